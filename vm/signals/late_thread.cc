// If the launcher's first thread is idle, a timer has it start the thread in a
// signal handler. Otherwise the thread is started at once, and sleeps.

#include "vm/signals/late_thread.h"

#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <ctime>

#include "base/mutex.h"
#include "base/os_thread.h"
#include "vm/signals/signals.h"
#include "vm/threads/shutdown.h"

namespace tenon::vm {
namespace {

constexpr int64_t kSecond = 1'000'000'000;
constexpr int kNoTimer = -1;

struct Plan {
  const char* name = nullptr;
  void (*body)() = nullptr;
  int64_t time = 0;
};
constinit Plan plan;
// The kernel's own number: the C library's functions would need librt.
constinit std::atomic<int> timer = kNoTimer;

void Run(void* /*argument*/) {
  UnblockSignals();
  for (Parker sleeper; MonotonicNanoseconds() < plan.time;) {
    sleeper.Park(Deadline::After(plan.time - MonotonicNanoseconds()));
  }
  plan.body();
}

void Start() {
  if (OsThread thread; !HasEnded() && thread.Start(plan.name, Run, nullptr)) {
    thread.Detach();
  }
}

void OnSignal(int /*number*/, siginfo_t* info, void* /*context*/) {
  const int saved_errno = errno;
  if (info->si_code == SI_TIMER && syscall(SYS_gettid) == getpid()) {
    GiveUpLateThreadSignal();
  }
  errno = saved_errno;
}

bool SetTimer(int64_t nanoseconds) {
  struct sigaction action = {};
  if (sigaction(kLateThreadSignal, nullptr, &action) != 0 ||
      action.sa_handler != SIG_DFL) {
    return false;
  }
  sigevent event = {};
  event.sigev_signo = kLateThreadSignal;
  event.sigev_notify = SIGEV_THREAD_ID;
  event._sigev_un._tid = getpid();
  int made = kNoTimer;
  if (syscall(SYS_timer_create, CLOCK_MONOTONIC, &event, &made) != 0) {
    return false;
  }
  timer = made;
  action.sa_sigaction = OnSignal;
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  // Another handler might start a thread too.
  sigfillset(&action.sa_mask);
  sigaction(kLateThreadSignal, &action, nullptr);
  const itimerspec once = {.it_interval = {},
                           .it_value = {.tv_sec = nanoseconds / kSecond,
                                        .tv_nsec = nanoseconds % kSecond}};
  syscall(SYS_timer_settime, made, 0, &once, nullptr);
  return true;
}

}  // namespace

void StartLateThread(const char* name, void (*body)(), int64_t nanoseconds) {
  plan = {name, body, MonotonicNanoseconds() + nanoseconds};
  if (nanoseconds <= 0 || !IsFirstThreadIdle() || !SetTimer(nanoseconds)) {
    Start();
  }
}

void GiveUpLateThreadSignal() {
  const int taken = timer.exchange(kNoTimer);
  if (taken == kNoTimer) return;
  syscall(SYS_timer_delete, taken);
  // A library that has put a handler in front, and chains, keeps its own.
  if (struct sigaction action = {};
      sigaction(kLateThreadSignal, nullptr, &action) == 0 &&
      action.sa_sigaction == OnSignal) {
    signal(kLateThreadSignal, SIG_DFL);
  }
  Start();
}

}  // namespace tenon::vm
