// A handler may do next to nothing, so it only counts its signal and wakes the
// dispatcher. That is a bare OS thread until the first signal comes, which
// spares most programs the making of a Java thread.

#include "vm/threads/signals.h"

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <string>

#include "base/check.h"
#include "base/mutex.h"
#include "base/os_thread.h"
#include "vm/boot/crash_handler.h"
#include "vm/boot/messages.h"
#include "vm/boot/options.h"
#include "vm/core/known.h"
#include "vm/core/strings.h"
#include "vm/threads/java_thread.h"
#include "vm/threads/thread_dump.h"

namespace tenon::vm {
namespace {

using Handler = void (*)(int);

constexpr int64_t kJavaHandler = 2;
constexpr int64_t kRefused = -1;

constinit KnownMethod dispatch_signal("jdk/internal/misc/Signal", "dispatch",
                                      "(I)V");

constinit std::array<std::atomic<uint32_t>, NSIG> pending_counts = {};
constinit Parker dispatcher;

void CountSignal(int number) {
  const int saved_errno = errno;
  ++pending_counts[number];
  dispatcher.Unpark();
  errno = saved_errno;
}

// The call that caused the signal fails, and Java gets an IOException. Unlike
// SIG_IGN, a handler is not inherited by child processes.
void DisregardSignal(int /*number*/) {}

// Returns the old handler, or SIG_ERR.
Handler SetHandler(int number, Handler handler) {
  struct sigaction action = {};
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART;
  struct sigaction old = {};
  if (sigaction(number, &action, &old) != 0) return SIG_ERR;
  return old.sa_handler;
}

bool IsShutdownSignal(int number) {
  return number == SIGHUP || number == SIGINT || number == SIGTERM;
}

// As under `nohup`.
bool IsIgnored(int number) {
  struct sigaction action = {};
  return sigaction(number, nullptr, &action) == 0 &&
         action.sa_handler == SIG_IGN;
}

void Dispatch(Thread& thread, int number) {
  if (number == SIGQUIT) {
    Print(stdout, "%s", DescribeAllThreads(thread).c_str());
    return;
  }
  dispatch_signal.Call(thread, int32_t{number});
  if (const Ref exception = thread.TakeException()) {
    Print(stderr, "Tenon could not pass signal %d to its handler: %s\n", number,
          exception.klass()->ExternalName().c_str());
  }
}

void RunDispatcher(void* /*argument*/) {
  dispatcher.Park();
  Thread& thread = AttachOsThread();
  const Local group(thread, SystemThreadGroup());
  for (;;) {
    // If the heap is too full for this, the signals wait for the next one.
    if (thread.carrier ||
        BecomeJavaThread(thread, {"Signal Dispatcher", group, true})) {
      for (int number = 1; number < NSIG; ++number) {
        for (uint32_t n = pending_counts[number].exchange(0); n > 0; --n) {
          Dispatch(thread, number);
        }
      }
    }
    thread.TakeException();
    const SafeScope safe(thread);
    dispatcher.Park();
  }
}

}  // namespace

void InstallSignalHandlers() {
  SetHandler(SIGPIPE, DisregardSignal);
  SetHandler(SIGXFSZ, DisregardSignal);
  if (!options().reduce_signal_usage) SetHandler(SIGQUIT, CountSignal);
}

void StartSignalDispatcher() {
  OsThread thread;
  if (!thread.Start("Signal Dispatcher", RunDispatcher, nullptr)) {
    Fatal("cannot start the thread that dispatches signals");
  }
  thread.Detach();
}

int32_t FindSignal(Thread& /*thread*/, Ref name) {
  struct Entry {
    char name[7];
    int8_t number;
  };
  static constexpr Entry kSignals[] = {
      {"ABRT", SIGABRT},     {"ALRM", SIGALRM},     {"BUS", SIGBUS},
      {"CHLD", SIGCHLD},     {"CLD", SIGCHLD},      {"CONT", SIGCONT},
      {"FPE", SIGFPE},       {"HUP", SIGHUP},       {"ILL", SIGILL},
      {"INT", SIGINT},       {"IO", SIGIO},         {"IOT", SIGIOT},
      {"KILL", SIGKILL},     {"PIPE", SIGPIPE},     {"POLL", SIGPOLL},
      {"PROF", SIGPROF},     {"PWR", SIGPWR},       {"QUIT", SIGQUIT},
      {"SEGV", SIGSEGV},     {"STKFLT", SIGSTKFLT}, {"STOP", SIGSTOP},
      {"SYS", SIGSYS},       {"TERM", SIGTERM},     {"TRAP", SIGTRAP},
      {"TSTP", SIGTSTP},     {"TTIN", SIGTTIN},     {"TTOU", SIGTTOU},
      {"URG", SIGURG},       {"USR1", SIGUSR1},     {"USR2", SIGUSR2},
      {"VTALRM", SIGVTALRM}, {"WINCH", SIGWINCH},   {"XCPU", SIGXCPU},
      {"XFSZ", SIGXFSZ},
  };
  const std::string wanted = ToUtf8(name);
  for (const Entry& entry : kSignals) {
    if (wanted == entry.name) return entry.number;
  }
  return -1;
}

int64_t HandleSignal(Thread& /*thread*/, int32_t number, int64_t handler) {
  if (number == SIGQUIT || IsFaultSignal(number)) return kRefused;
  if (IsShutdownSignal(number)) {
    if (options().reduce_signal_usage) return kRefused;
    if (IsIgnored(number)) return reinterpret_cast<int64_t>(SIG_IGN);
  }
  const Handler old = SetHandler(
      number, handler == kJavaHandler ? CountSignal
                                      : reinterpret_cast<Handler>(handler));
  if (old == SIG_ERR) return kRefused;
  return old == CountSignal ? kJavaHandler : reinterpret_cast<int64_t>(old);
}

void RaiseSignal(Thread& thread, int32_t number) {
  const SafeScope safe(thread);
  raise(number);
}

}  // namespace tenon::vm
