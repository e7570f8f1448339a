// The process is lost already, so the report takes risks that a signal handler
// should not, the least first: a second fault only cuts it short.

#include "vm/signals/crash_handler.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <jni.h>
#include <poll.h>
#include <pthread.h>
#include <spawn.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>
#include <unwind.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <climits>
#include <csignal>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "absl/debugging/symbolize.h"
#include "vm/core/events.h"
#include "vm/core/frame.h"
#include "vm/core/stubs.h"
#include "vm/core/thread.h"
#include "vm/diagnostics/thread_dump.h"
#include "vm/settings/options.h"
#include "vm/settings/text.h"
#include "vm/signals/mapping_faults.h"
#include "vm/signals/signal_chain.h"
#include "vm/stacks/java_frames.h"
#include "vm/threads/java_thread.h"

namespace tenon::vm {
namespace {

constexpr int kFaultSignals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE};
constexpr int kMostFrames = 48;
constexpr unsigned kSecondsForReport = 10;

constinit std::atomic<pthread_t> reporting_thread = 0;
// The one that runs the commands and aborts. It is another if the alarm came.
constinit std::atomic<pthread_t> ending_thread = 0;

constinit int error_file = -1;
[[clang::no_destroy]] constinit std::vector<std::string> commands;

// Once the alarm is off nothing may wait. So this takes no memory from the C
// library, and then leaves out a pipe that has no room.
[[gnu::format(printf, 1, 2)]] void Say(const char* format, ...) {
  char text[PIPE_BUF];
  va_list arguments;
  va_start(arguments, format);
  std::vsnprintf(text, sizeof(text), format, arguments);
  va_end(arguments);
  for (const int output : {error_file, STDERR_FILENO}) {
    pollfd room = {.fd = output, .events = POLLOUT, .revents = 0};
    if (output >= 0 && (ending_thread == 0 || poll(&room, 1, 0) == 1)) {
      TEMP_FAILURE_RETRY(write(output, text, std::strlen(text)));
    }
  }
}

bool IsInStubs(Address pc) {
  return pc >= Address(tenon_interpreter_entry) &&
         pc < Address(tenon_stubs_end);
}

void PrintNativeFrame(Address pc) {
  Dl_info place;
  if (dladdr(pc.As(), &place) == 0) {
    Say("  %p (generated code)\n", pc.As());
    return;
  }
  char name[256] = "";
  absl::Symbolize(pc.As(), name, sizeof(name));
  const char* slash = std::strrchr(place.dli_fname, '/');
  Say("  %s+0x%zx %s\n", slash != nullptr ? slash + 1 : place.dli_fname,
      (pc - Address(place.dli_fbase)).count(), name);
}

// The unwinder starts in this handler, whose frames are left out.
void PrintNativeStack(Address fault_pc) {
  struct Walk {
    Address fault_pc;
    int printed = 0;
  } walk = {fault_pc};
  Say("Native frames:\n");
  PrintNativeFrame(fault_pc);
  _Unwind_Backtrace(
      [](_Unwind_Context* context, void* argument) {
        Walk& walk = *static_cast<Walk*>(argument);
        const Address pc(_Unwind_GetIP(context));
        if (walk.printed > 0 && !pc.is_null()) PrintNativeFrame(pc - Bytes(1));
        if (walk.printed > 0 || pc == walk.fault_pc) ++walk.printed;
        return walk.printed < kMostFrames ? _URC_NO_REASON : _URC_END_OF_STACK;
      },
      &walk);
}

void PrintRegisters(const greg_t* registers) {
  // In the order of gregset_t.
  static constexpr char kNames[][4] = {"r8",  "r9",  "r10", "r11", "r12", "r13",
                                       "r14", "r15", "rdi", "rsi", "rbp", "rbx",
                                       "rdx", "rax", "rcx", "rsp"};
  for (size_t i = 0; i < std::size(kNames); ++i) {
    Say("  %3s=%016llx%s", kNames[i], registers[i], i % 4 == 3 ? "\n" : "");
  }
}

void PrintJavaStack(Thread& thread, Address pc, Address fp) {
  Say("Java frames of \"%s\":\n", NameOfThread(thread.current).c_str());
  // A fault in Java code leaves no exit frame. An interpreted frame can be read
  // at any instruction, so one is made up; a compiled frame cannot be, and
  // serves as the exit frame itself.
  const std::array<Address, 2> made_up_exit = {fp, pc};
  if (Dl_info place; IsInStubs(pc)) {
    thread.exit_frame = Address(made_up_exit.data());
  } else if (dladdr(pc.As(), &place) == 0) {
    Say("  in compiled code\n");
    thread.exit_frame = fp;
  }
  JavaFrames frames = JavaFrames::OnStack(thread);
  JavaFrame frame;
  for (int i = 0; i < kMostFrames && frames.Next(frame); ++i) {
    Say("  at %s, bci %u\n", DescribeActivation(frame).c_str(), frame.bci);
  }
}

// The C library's heap may be broken, or locked by this very thread.
void RunCommand(std::string_view pattern) {
  static constinit std::array<char, 8192> command = {};
  size_t size = 0;
  for (size_t i = 0; i < pattern.size() && size < command.size(); ++i) {
    const std::string_view rest = pattern.substr(i);
    char* end = &command[size];
    if (rest.starts_with("%p")) {
      size += std::snprintf(end, command.size() - size, "%d", getpid());
    } else {
      command[size++] = rest.front();
    }
    if (rest.starts_with("%p") || rest.starts_with("%%")) ++i;
  }
  if (size >= command.size()) {
    return Say("# A command of -XX:OnError is too long\n");
  }
  command[size] = '\0';
  Say("# Executing /bin/sh -c \"%s\"...\n", command.data());
  // Unlike fork, it runs no library's handlers, and copies no page tables.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  const sigset_t none = {};
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setflags(&attributes,
                           POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_USEVFORK);
  char shell[] = "/bin/sh";
  char option[] = "-c";
  char* words[] = {shell, option, command.data(), nullptr};
  if (pid_t child;
      posix_spawn(&child, shell, nullptr, &attributes, words, environ) == 0) {
    TEMP_FAILURE_RETRY(waitpid(child, nullptr, 0));
  } else {
    Say("# The shell could not be started\n");
  }
}

// A command may be a debugger, so it has as long as it likes, even if a report
// that the alarm had given up for lost comes to its end meanwhile.
[[noreturn]] void Die() {
  alarm(0);
  if (pthread_t first = 0;
      ending_thread.compare_exchange_strong(first, pthread_self())) {
    reporting_thread = pthread_self();
    for (const std::string& command : commands) RunCommand(command);
  } else {
    while (first != pthread_self()) pause();
  }
  signal(SIGABRT, SIG_DFL);
  if (const auto hook = std::exchange(options().hooks.abort, nullptr)) hook();
  std::abort();
}

[[noreturn]] void ReportCrash(int number, siginfo_t* info, void* context) {
  if (pthread_t first = 0;
      !reporting_thread.compare_exchange_strong(first, pthread_self())) {
    while (first != pthread_self()) pause();
    Die();
  }
  // The crash may have left a lock held that the report needs.
  signal(SIGALRM, [](int /*number*/) {
    if (ending_thread == 0) Die();
  });
  alarm(kSecondsForReport);
  if (const std::string& path = options().diagnostics.crash_report_path;
      !path.empty()) {
    error_file = open(WithProcessId(path).c_str(),
                      O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
  }

  const greg_t* registers =
      static_cast<ucontext_t*>(context)->uc_mcontext.gregs;
  const Address pc(static_cast<uintptr_t>(registers[REG_RIP]));
  Say("\nTenon has crashed: %s", strsignal(number));
  if (IsFaultSignal(number)) {
    Say(" at address %p\n", info->si_addr);
    PrintRegisters(registers);
  }
  Say("\n");
  PrintNativeStack(pc);
  if (Thread* thread = Thread::Current()) {
    PrintJavaStack(*thread, pc,
                   Address(static_cast<uintptr_t>(registers[REG_RBP])));
  }
  events.crashing.Post();
  Die();
}

// A write that causes one of the first two fails, and Java gets an IOException.
// Scripts send the third to have a server reopen its logs. Unlike SIG_IGN, a
// handler is not inherited by child processes.
bool IsHarmless(int number) {
  return number == SIGPIPE || number == SIGXFSZ || number == SIGUSR2;
}

bool IsAbortOfVm(int number, const siginfo_t* info) {
  const Thread* thread = Thread::Current();
  return number == SIGABRT && info != nullptr && info->si_code == SI_TKILL &&
         thread != nullptr && thread->state == Thread::State::kRunning;
}

// A host such as another language's runtime may cause faults on purpose, even
// in Java code that it has given a buffer. Returns false if nobody wants it.
bool Absorb(int number, siginfo_t* info, void* context) {
  if (number == SIGBUS && info != nullptr && context != nullptr &&
      info->si_code == BUS_ADRERR &&
      RecoverFromMappingFault(*static_cast<ucontext_t*>(context))) {
    return true;
  }
  if (IsAbortOfVm(number, info)) return false;
  return PassToHost(number, info, context) || IsHarmless(number);
}

void HandleSignal(int number, siginfo_t* info, void* context) {
  const int saved_errno = errno;
  if (!Absorb(number, info, context)) ReportCrash(number, info, context);
  errno = saved_errno;
}

}  // namespace

std::vector<std::string>& crash_commands() { return commands; }

void InstallCrashHandler() {
  ShareSignals({SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGPIPE, SIGXFSZ},
               {SIGABRT, SIGUSR2}, HandleSignal);
}

// For a handler that has taken the VM's place. Returns whether the signal has
// been dealt with.
extern "C" JNIEXPORT int JVM_handle_linux_signal(int number, siginfo_t* info,
                                                 void* context,
                                                 int crash_if_not) {
  if (Absorb(number, info, context)) return 1;
  if (crash_if_not == 0) return 0;
  if (info == nullptr || context == nullptr) Die();
  ReportCrash(number, info, context);
}

bool IsFaultSignal(int number) {
  return std::ranges::find(kFaultSignals, number) != std::end(kFaultSignals);
}

}  // namespace tenon::vm
