// A go-between spawns the dumper. It borrows the program's memory, as after
// vfork, so nothing is copied and no fork handler runs, and the calling thread
// waits until it is gone. It has no exit signal, which hides it from the
// program's SIGCHLD handler and from wait(). The dumper cannot hide like that,
// because exec restores the signal; so it is the go-between's child.

#include "cds/dumper.h"

#include <fcntl.h>
#include <sched.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <string_view>

#include "base/function_ref.h"
#include "base/units.h"
#include "base/virtual_memory.h"
#include "cds/blocked_signals.h"

namespace tenon::cds {
namespace {

constexpr Bytes kStackSize = KiB(256);
constexpr int kNiceness = 10;
constexpr std::string_view kNicenessText = "10";
// The C library of the toolchain is older than this call.
constexpr int kCloseRangeSystemCall = 436;

// What each of the dumper's descriptors is to be a copy of.
using Descriptors = std::array<int, Dumper::kClaimDescriptor + 1>;

// Whether the child exited with status 0.
bool Reap(pid_t child, int options = 0) {
  if (child < 0) return false;
  int status = 0;
  while (waitpid(child, &status, options) < 0) {
    if (errno != EINTR) return false;
  }
  return status == 0;
}

void CloseFrom(int first) {
  if (syscall(kCloseRangeSystemCall, first, ~0U, 0) == 0) return;
  for (int i = first, limit = getdtablesize(); i < limit; ++i) close(i);
}

// The program may have closed a standard stream, so one of them may be where
// another is to go.
bool KeepOnly(Descriptors wanted) {
  constexpr int kCount = std::tuple_size_v<Descriptors>;
  for (int& descriptor : wanted) {
    descriptor = fcntl(descriptor, F_DUPFD, kCount);
  }
  for (int i = 0; i < kCount; ++i) {
    if (dup2(wanted[i], i) != i) return false;
  }
  CloseFrom(kCount);
  return true;
}

File InMemory(const std::string& bytes) {
  File file(memfd_create("tenon-dumper", MFD_CLOEXEC));
  return file && file.WriteAt(0, bytes) ? std::move(file) : File();
}

std::vector<char*> PointersTo(const std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (const std::string& word : words) {
    pointers.push_back(const_cast<char*>(word.c_str()));
  }
  pointers.push_back(nullptr);
  return pointers;
}

// Runs `body` in a go-between, and tells whether it returned true.
bool RunGoBetween(FunctionRef<bool()> body) {
  const VirtualMemory stack = VirtualMemory::Allocate(kStackSize);
  if (!stack) return false;
  const auto start = [](void* argument) -> int {
    // It must not keep the memory of a program that has been killed.
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    signal(SIGCHLD, SIG_DFL);  // If it is ignored, a status is thrown away.
    _exit((*static_cast<FunctionRef<bool()>*>(argument))() ? 0 : 1);
  };
  const BlockedSignals blocked;
  return Reap(clone(start, stack.end().As(), CLONE_VM | CLONE_VFORK, &body),
              __WALL);
}

// Returns the process, or -1.
pid_t Spawn(char* const* command, char* const* environment) {
  sigset_t all;
  sigset_t none;
  sigfillset(&all);
  sigemptyset(&none);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigdefault(&attributes, &all);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setflags(&attributes,
                           POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);
  pid_t child = -1;
  const int failure = posix_spawn(&child, command[0], nullptr, &attributes,
                                  command, environment);
  posix_spawnattr_destroy(&attributes);
  return failure == 0 ? child : -1;
}

// A kernel that groups by session would give the new one as much time as all
// the program's threads together, however nice its processes are.
void MoveToBackground() {
  setsid();
  static_cast<void>(nice(kNiceness));
  const File group("/proc/self/autogroup", O_WRONLY);
  static_cast<void>(
      write(group.descriptor(), kNicenessText.data(), kNicenessText.size()));
}

// One with a claim works in the background.
bool Launch(const Dumper& dumper, const Claim* claim) {
  const bool shares_errors =
      claim == nullptr && fcntl(STDERR_FILENO, F_GETFD) >= 0;
  const bool is_attended = claim == nullptr || AdoptsOrphans();
  const File nothing("/dev/null", O_RDWR);
  const File input = InMemory(dumper.input);
  const File options = InMemory(dumper.options);
  const Descriptors descriptors = {
      input.descriptor(), nothing.descriptor(),
      shares_errors ? STDERR_FILENO : nothing.descriptor(),
      options.descriptor(),
      claim != nullptr ? claim->descriptor() : nothing.descriptor()};
  const std::vector<char*> command = PointersTo(dumper.command);
  const std::vector<char*> environment = PointersTo(dumper.environment);
  return RunGoBetween([&] {
    if (claim != nullptr) MoveToBackground();
    if (!KeepOnly(descriptors) || chdir(dumper.directory.c_str()) != 0) {
      return false;
    }
    const pid_t child = Spawn(command.data(), environment.data());
    return is_attended ? Reap(child) : child > 0;
  });
}

}  // namespace

bool AdoptsOrphans() {
  int is_subreaper = 0;
  prctl(PR_GET_CHILD_SUBREAPER, &is_subreaper);
  return getpid() == 1 || is_subreaper != 0;
}

bool StartDumper(const Dumper& dumper, const Claim& claim) {
  return Launch(dumper, &claim);
}

bool RunDumper(const Dumper& dumper) { return Launch(dumper, nullptr); }

}  // namespace tenon::cds
