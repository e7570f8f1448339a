// A handler may do next to nothing, so it only counts its signal and wakes the
// dispatcher. That becomes a Java thread only when a signal comes for Java, and
// under the JDK's launcher it does not exist at all until the first signal.

#include "vm/signals/signals.h"

#include <dlfcn.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <bitset>
#include <cerrno>
#include <csignal>
#include <string>

#include "base/check.h"
#include "base/mutex.h"
#include "base/os_thread.h"
#include "vm/core/events.h"
#include "vm/objects/known.h"
#include "vm/objects/strings.h"
#include "vm/settings/messages.h"
#include "vm/settings/options.h"
#include "vm/signals/crash_handler.h"
#include "vm/signals/late_thread.h"
#include "vm/threads/java_thread.h"
#include "vm/threads/shutdown.h"

namespace tenon::vm {
namespace {

using Handler = void (*)(int);

constexpr int64_t kJavaHandler = 2;
constexpr int64_t kRefused = -1;

constinit KnownMethod dispatch_signal("jdk/internal/misc/Signal", "dispatch",
                                      "(I)V");

constinit std::array<std::atomic<uint32_t>, NSIG> pending_counts = {};
constinit Parker dispatcher;
constinit sigset_t inherited_mask = {};

// The kernel ends a process at a fault whose signal is blocked.
constexpr int kNeededSignals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE,
                                  SIGHUP,  SIGINT, SIGTERM};
constinit thread_local std::bitset<std::size(kNeededSignals)> were_blocked;

constinit bool is_first_thread_idle = false;
// Set while the dispatcher is left to the first signal to start.
constinit std::atomic<bool> is_start_deferred = false;

void RunDispatcher(void* argument);

bool StartDispatcherThread() {
  OsThread thread;
  if (!thread.Start("Signal Dispatcher", RunDispatcher, nullptr)) return false;
  thread.Detach();
  return true;
}

bool IsFirstThread() { return syscall(SYS_gettid) == getpid(); }

void CountSignal(int number) {
  const int saved_errno = errno;
  if (is_start_deferred && !IsFirstThread()) {
    syscall(SYS_tgkill, getpid(), getpid(), number);
  } else {
    ++pending_counts[number];
    dispatcher.Unpark();
    if (!HasEnded() && is_start_deferred.exchange(false)) {
      is_start_deferred = !StartDispatcherThread();
    }
  }
  errno = saved_errno;
}

// Returns the old handler, or SIG_ERR.
Handler SetHandler(int number, Handler handler) {
  struct sigaction action = {};
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART;
  // Both handlers may start a thread.
  sigaddset(&action.sa_mask, kLateThreadSignal);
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

void PassToJava(Thread& thread, int number) {
  const Local group(thread, SystemThreadGroup());
  if (thread.carrier ||
      BecomeJavaThread(thread, {"Signal Dispatcher", group, true})) {
    dispatch_signal.Call(thread, int32_t{number});
  }
  if (const Ref exception = thread.TakeException()) {
    Print(stderr, "Tenon could not pass signal %d to its handler: %s\n", number,
          exception.klass()->ExternalName().c_str());
  }
}

void RunDispatcher(void* /*argument*/) {
  // A thread that a handler started has inherited that handler's mask. SIGQUIT
  // can come to this thread if the host blocks it in all of its own.
  sigset_t mask = inherited_mask;
  if (!options().reduce_signal_usage) sigdelset(&mask, SIGQUIT);
  pthread_sigmask(SIG_SETMASK, &mask, nullptr);
  UnblockSignals();
  dispatcher.Park();
  Thread& thread = AttachOsThread();
  for (;;) {
    for (int number = 1; number < NSIG; ++number) {
      for (uint32_t n = pending_counts[number].exchange(0); n > 0; --n) {
        if (number == SIGQUIT) {
          events.quit_signalled.Post(thread);
        } else {
          PassToJava(thread, number);
        }
      }
    }
    const SafeScope safe(thread);
    dispatcher.Park();
  }
}

// Returns the mask as it was.
sigset_t Unblock() {
  sigset_t needed;
  sigemptyset(&needed);
  for (const int number : kNeededSignals) {
    if (!IsShutdownSignal(number) || !options().reduce_signal_usage) {
      sigaddset(&needed, number);
    }
  }
  sigset_t before = {};
  pthread_sigmask(SIG_UNBLOCK, &needed, &before);
  for (size_t i = 0; i < std::size(kNeededSignals); ++i) {
    were_blocked[i] = sigismember(&before, kNeededSignals[i]) == 1;
  }
  return before;
}

int32_t FindSignal(Thread& /*thread*/, Ref name) {
  return SignalNamed(ToUtf8(name));
}

int64_t HandleSignal(Thread& /*thread*/, int32_t number, int64_t handler) {
  return SetSignalHandler(number, handler);
}

void RaiseSignal(Thread& thread, int32_t number) {
  const SafeScope safe(thread);
  raise(number);
}

constexpr NativeEntry kSignalMethods[] = {
    {"findSignal0", kNative<FindSignal>},
    {"handle0", kNative<HandleSignal>},
    {"raise0", kNative<RaiseSignal>},
};

constexpr NativeClass kClasses[] = {
    {"jdk/internal/misc/Signal", kSignalMethods}};

}  // namespace

void InstallSignalHandlers() {
  if (!options().reduce_signal_usage) SetHandler(SIGQUIT, CountSignal);
  inherited_mask = Unblock();
}

void UnblockSignals() { Unblock(); }

void BlockSignalsAgain() {
  if (were_blocked.none()) return;
  sigset_t blocked;
  sigemptyset(&blocked);
  for (size_t i = 0; i < std::size(kNeededSignals); ++i) {
    if (were_blocked[i]) sigaddset(&blocked, kNeededSignals[i]);
  }
  pthread_sigmask(SIG_BLOCK, &blocked, nullptr);
}

// The launcher's first thread only waits for the one that runs `main`. It holds
// no lock meanwhile, so a handler that runs there may safely start a thread,
// and a program that gets no signal is spared 4% of its start. That thread
// still has the inherited mask, and must be able to take any signal.
void StartSignalDispatcher() {
  const std::string* launcher = options().Property("sun.java.launcher");
  if (launcher != nullptr && *launcher == "SUN_STANDARD" && !IsFirstThread() &&
      sigisemptyset(&inherited_mask) == 1 &&
      dlsym(RTLD_DEFAULT, "JLI_Launch") != nullptr) {
    is_start_deferred = is_first_thread_idle = true;
    // A signal that came during boot has been counted already.
    const bool is_needed = std::ranges::any_of(
        pending_counts, [](const auto& count) { return count != 0; });
    if (!is_needed || !is_start_deferred.exchange(false)) return;
  }
  if (!StartDispatcherThread()) {
    Fatal("cannot start the thread that dispatches signals");
  }
}

bool IsFirstThreadIdle() { return is_first_thread_idle; }

int32_t SignalNamed(std::string_view name) {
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
  if (name.starts_with("SIG")) name.remove_prefix(3);
  for (const Entry& entry : kSignals) {
    if (name == entry.name) return entry.number;
  }
  return -1;
}

int64_t SetSignalHandler(int32_t number, int64_t handler) {
  if (number == SIGQUIT || IsFaultSignal(number)) return kRefused;
  if (number == kLateThreadSignal) GiveUpLateThreadSignal();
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

std::span<const NativeClass> SignalNatives() { return kClasses; }

}  // namespace tenon::vm
