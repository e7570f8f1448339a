// Three processes stand between a program and its archive:
//
//   program -> go-between -> supervisor -> dumper
//
// The go-between borrows the program's memory, as after vfork, so it is cheap,
// and the calling thread waits until it is gone. It has no exit signal, which
// hides it from the program's SIGCHLD handler and from wait(). It lets go of
// the program's session and descriptors, and only then forks. So the supervisor
// never holds a pipe open, no kill of the program's group reaches it, and it is
// nobody's child; and being made by the C library's fork, it can allocate.
//
// The supervisor has a copy of the program's memory. It prepares the input,
// runs the dumper and keeps the accounts.

#include "cds/dumper.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdint>

#include "base/units.h"
#include "base/virtual_memory.h"
#include "cds/claim.h"

namespace tenon::cds {
namespace {

constexpr Bytes kStackSize = MiB(8);
constexpr int kNiceness = 10;
// A writer that hangs must not keep the others waiting for ever.
constexpr unsigned kTimeLimitSeconds = 600;
// The C library of the toolchain is older than this call.
constexpr int kCloseRangeSystemCall = 436;

// Whether the child exited with status 0.
bool Reap(pid_t child, int options = 0) {
  if (child < 0) return false;
  int status = 0;
  while (waitpid(child, &status, options) < 0) {
    if (errno != EINTR) return false;
  }
  return status == 0;
}

void CloseRange(unsigned first, unsigned last) {
  if (first > last || syscall(kCloseRangeSystemCall, first, last, 0) == 0) {
    return;
  }
  const auto limit = static_cast<unsigned>(getdtablesize());
  for (unsigned i = first; i <= last && i < limit; ++i) {
    close(static_cast<int>(i));
  }
}

// Leaves only `kept` open, and /dev/null as the other standard streams.
bool CloseAllExcept(int kept) {
  CloseRange(0, kept - 1);
  CloseRange(kept + 1, ~0U);
  for (int stream = 0; stream <= STDERR_FILENO; ++stream) {
    if (stream != kept && open("/dev/null", O_RDWR) != stream) return false;
  }
  return true;
}

void ResetSignals() {
  for (int number = 1; number < NSIG; ++number) signal(number, SIG_DFL);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
}

// Runs `body` in a go-between, and tells whether it returned true.
bool RunGoBetween(FunctionRef<bool()> body) {
  const VirtualMemory stack = VirtualMemory::Allocate(kStackSize);
  if (!stack) return false;
  const auto start = [](void* argument) -> int {
    _exit((*static_cast<FunctionRef<bool()>*>(argument))() ? 0 : 1);
  };
  // None of the program's handlers may run in a process that shares its memory.
  sigset_t all;
  sigset_t previous;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &previous);
  const pid_t child =
      clone(start, stack.end().As(), CLONE_VM | CLONE_VFORK, &body);
  pthread_sigmask(SIG_SETMASK, &previous, nullptr);
  return Reap(child, __WALL);
}

pid_t ForkSupervisor(FunctionRef<bool()> body) {
  const pid_t supervisor = fork();
  if (supervisor != 0) return supervisor;
  ResetSignals();
  _exit(body() ? 0 : 1);
}

bool BecomeStandardInput(const std::string& bytes) {
  const File input(memfd_create("tenon-dumper-input", 0));
  return !bytes.empty() && input && input.WriteAt(0, bytes) &&
         dup2(input.descriptor(), STDIN_FILENO) == STDIN_FILENO;
}

bool Execute(const Command& command, unsigned time_limit_seconds) {
  std::vector<char*> arguments;
  for (const std::string& argument : command) {
    arguments.push_back(const_cast<char*>(argument.c_str()));
  }
  arguments.push_back(nullptr);
  const pid_t dumper = fork();
  if (dumper != 0) return Reap(dumper);
  alarm(time_limit_seconds);
  execv(arguments[0], arguments.data());
  _exit(1);
}

// That of this process and its finished children.
int64_t CpuMicroseconds() {
  int64_t total = 0;
  for (const int who : {RUSAGE_SELF, RUSAGE_CHILDREN}) {
    rusage usage;
    getrusage(who, &usage);
    for (const timeval& time : {usage.ru_utime, usage.ru_stime}) {
      total += time.tv_sec * 1'000'000 + time.tv_usec;
    }
  }
  return total;
}

bool Supervise(const Cache& cache, const Claim& claim, Prepare prepare,
               const Command& command) {
  static_cast<void>(nice(kNiceness));
  // The dumper shares the claim, in case it outlives this process.
  fcntl(claim.descriptor(), F_SETFD, 0);
  claim.AwaitTurn();
  alarm(kTimeLimitSeconds);
  const bool prepared = BecomeStandardInput(prepare());
  alarm(0);
  const bool written = prepared && Execute(command, kTimeLimitSeconds);
  cache.Trim();
  claim.Finish(written, CpuMicroseconds());
  return written;
}

}  // namespace

const char* StartDetachedDumper(const Cache& cache, const std::string& entry,
                                const FileIdentity& seen, Prepare prepare,
                                const Command& command) {
  if (getpid() == 1) return "no process outlives the first of a container";
  Claim claim;
  if (const char* refusal = claim.Take(cache, entry, seen)) return refusal;
  const auto supervise = [&] {
    return Supervise(cache, claim, prepare, command);
  };
  const bool started = RunGoBetween([&] {
    return setsid() >= 0 && CloseAllExcept(claim.descriptor()) &&
           ForkSupervisor(supervise) > 0;
  });
  return started ? nullptr : "no process could be started";
}

bool RunDumper(Prepare prepare, const Command& command) {
  const auto supervise = [&] {
    return BecomeStandardInput(prepare()) && Execute(command, 0);
  };
  return RunGoBetween([&] {
    signal(SIGCHLD, SIG_DFL);  // If it is ignored, the status is thrown away.
    if (fcntl(STDERR_FILENO, F_GETFD) < 0) {
      dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);
    }
    return CloseAllExcept(STDERR_FILENO) && Reap(ForkSupervisor(supervise));
  });
}

}  // namespace tenon::cds
