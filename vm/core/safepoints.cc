// The list of threads, stopping them, and sending them errands.
//
// A thread that becomes running stores its state and then reads whether it is
// alerted; whoever wants something of it alerts it and then reads its state.
// Both are sequentially consistent, so one sees the other: the thread answers
// before it touches the heap, or the other waits for its next poll.
//
// The thread's fence is half the cost of a call of C. So once a program has
// made many, the roles change: such a return has no fence, and whoever alerts
// threads has the kernel run one on each processor that the process is using.
//
// A stop visits only the threads that are *present*. The others have been set
// aside: they are alerted, and become present as they answer, which they cannot
// do during a stop. So threads that sleep add nothing to a pause.

#include "vm/core/safepoints.h"

#include <linux/membarrier.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cinttypes>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "base/check.h"
#include "base/mutex.h"
#include "base/os_thread.h"
#include "vm/core/era.h"
#include "vm/memory/memory.h"
#include "vm/settings/logs.h"

namespace tenon::vm {
namespace {

// Held by the outermost NoPauseScope.
constinit Mutex world_mutex;
constinit thread_local int no_pause_depth = 0;
// The StoppedWorld::Length of the stop that is under way, or 0.
constinit std::atomic<uint32_t> stopping = 0;
constinit std::atomic<bool> world_is_stopped = false;
constinit std::atomic<uint32_t> arrivals = 0;
constinit std::atomic<bool> arrivals_are_awaited = false;

// The newest errand, which is alive until it is done.
constinit const Errand* errand = nullptr;
using internal::errands_sent;

// Guards these, and changes to `stopping`.
constinit Mutex list_mutex;
constinit Thread* first_thread = nullptr;
[[clang::no_destroy]] constinit std::vector<Thread*> present;
// It stays in the list, though the lock is free, while its errand is awaited.
constinit Thread* awaited_thread = nullptr;
constinit std::atomic<bool> is_setting_aside = false;

// A thread that becomes safe does not fence, so its signal can be missed.
constexpr int64_t kRecheckNanoseconds = 100'000;
constexpr int kSpinsForArrival = 200;
constexpr int kSpinsThroughBriefStop = 1000;

// By then, fences have cost a few milliseconds.
constexpr uint32_t kFencedReturns = 200'000;
constinit std::atomic<uint32_t> fenced_returns = 0;

bool Membarrier(int command) {
  return syscall(SYS_membarrier, command, 0) == 0;
}

// It takes milliseconds, so it has a thread of its own.
void RegisterForFencingAll(void* /*unused*/) {
  internal::alerters_fence_all =
      Membarrier(MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED);
}

// Between alerting threads and reading their states. If it finds that they
// still fence, then any that has since stopped doing so sees its alert.
void FenceAll() {
  if (internal::alerters_fence_all) {
    TENON_CHECK(Membarrier(MEMBARRIER_CMD_PRIVATE_EXPEDITED));
  }
}

void SignalArrival() {
  ++arrivals;
  if (arrivals_are_awaited) FutexWake(arrivals);
}

void AwaitArrivals(FunctionRef<bool()> is_done) {
  for (int round = 0;; ++round) {
    const uint32_t seen = arrivals;
    if (is_done()) return;
    if (round < kSpinsForArrival) {
      SpinPause();
    } else {
      arrivals_are_awaited = true;
      FutexWait(arrivals, seen, Deadline::After(kRecheckNanoseconds));
      arrivals_are_awaited = false;
    }
  }
}

void AwaitEndOfStop() {
  constexpr auto kBrief = static_cast<uint32_t>(StoppedWorld::Length::kBrief);
  for (int i = 0; i < kSpinsThroughBriefStop && stopping == kBrief; ++i) {
    SpinPause();
  }
  if (const uint32_t length = stopping) FutexWait(stopping, length);
}

bool IsStoppedByAnother() { return stopping != 0 && no_pause_depth == 0; }

void AlertPresent() TENON_REQUIRES(list_mutex) {
  for (Thread* thread : present) {
    thread->attendance.is_alerted = true;
    thread->stack_limit = Thread::kStopLimit;
  }
  // In a stop, all have been alerted already.
  if (!world_is_stopped) FenceAll();
}

std::atomic_ref<uint32_t> PlaceOf(Thread& thread) {
  return std::atomic_ref(thread.attendance.place);
}

void SetAside(Thread& thread) TENON_REQUIRES(list_mutex) {
  const uint32_t place = PlaceOf(thread);
  if (place == Attendance::kAside) return;
  present[place] = present.back();
  PlaceOf(*present[place]) = place;
  present.pop_back();
  PlaceOf(thread) = Attendance::kAside;
}

// All threads answer at once as a stop ends, so one that is present takes no
// lock. Whoever alerts it has first said why, and it looks for a reason after
// it has cleared the alert. So it sees the reason, or is alerted afresh.
bool TryAttendWhilePresent(Thread& thread) {
  thread.stack_limit = thread.overflow_limit.value();
  thread.attendance.is_alerted = false;
  if (!is_setting_aside && PlaceOf(thread) != Attendance::kAside &&
      !IsStoppedByAnother()) {
    return true;
  }
  thread.attendance.is_alerted = true;
  return false;
}

bool TryAttend(Thread& thread) {
  if (IsStoppedByAnother()) return false;
  if (TryAttendWhilePresent(thread)) return true;
  const MutexLock lock(list_mutex);
  if (IsStoppedByAnother()) return false;
  if (PlaceOf(thread) == Attendance::kAside) {
    PlaceOf(thread) = static_cast<uint32_t>(present.size());
    present.push_back(&thread);
  }
  thread.attendance.is_alerted = false;
  thread.stack_limit = thread.overflow_limit.value();
  return true;
}

bool AreOthersSafe() {
  const Thread* self = Thread::Current();
  const MutexLock lock(list_mutex);
  return std::ranges::all_of(present, [self](const Thread* thread) {
    return thread == self || thread->state == Thread::State::kSafe;
  });
}

Thread* AwaitNextThread() {
  const MutexLock lock(list_mutex);
  awaited_thread =
      awaited_thread == nullptr ? first_thread : awaited_thread->next;
  return awaited_thread;
}

void AwaitErrand(Thread& thread) {
  AwaitArrivals([&thread] {
    if (thread.state == Thread::State::kSafe || &thread == Thread::Current()) {
      Errand::DoFor(thread);
    }
    return thread.attendance.errands_done == errands_sent;
  });
}

// Times a stop, for a line in the form that HotSpot's log viewers read. Stops
// do not overlap, so there is one.
class StopTimer {
 public:
  void Request(const char* reason) {
    reason_ = logs.safepoints.enabled() ? reason : nullptr;
    requested_ = Now();
  }
  void Reach() { reached_ = Now(); }
  void Leave() { left_ = Now(); }

  void Report() {
    if (reason_ == nullptr) return;
    const int64_t now = Now();
    logs.safepoints.Info(
        "safepoint",
        "Safepoint \"%s\", Time since last: %" PRId64
        " ns, Reaching safepoint: %" PRId64 " ns, At safepoint: %" PRId64
        " ns, Leaving safepoint: %" PRId64 " ns, Total: %" PRId64 " ns",
        reason_, requested_ - last_end_.value_or(requested_),
        reached_ - requested_, left_ - reached_, now - left_, now - requested_);
    last_end_ = now;
  }

 private:
  int64_t Now() const {
    return reason_ != nullptr ? MonotonicNanoseconds() : 0;
  }

  const char* reason_ = nullptr;  // Null if the stop is not logged.
  int64_t requested_ = 0;
  int64_t reached_ = 0;
  int64_t left_ = 0;
  std::optional<int64_t> last_end_;
};
constinit StopTimer stop_timer;

}  // namespace

void Thread::AnnounceSafety() { SignalArrival(); }

void internal::ReturnFromCWithFence(Thread& thread) {
  if (fenced_returns.load(std::memory_order_relaxed) < kFencedReturns) {
    // A count that is lost in a race does no harm, and nor does a second
    // thread.
    const uint32_t count = fenced_returns.load(std::memory_order_relaxed) + 1;
    fenced_returns.store(count, std::memory_order_relaxed);
    if (OsThread helper;
        count == kFencedReturns &&
        helper.Start("Fence setup", RegisterForFencingAll, nullptr)) {
      helper.Detach();
    }
  }
  thread.BecomeRunning();
}

void Thread::Answer() {
  while (!TryAttend(*this)) {
    BecomeSafe();
    AwaitEndOfStop();
    state = State::kRunning;
  }
  Errand::DoFor(*this);
  attendance.is_stack_examined = false;
  if (detour != nullptr && no_pause_depth == 0) detour.exchange(nullptr)(*this);
}

void Enlist(Thread& thread) {
  // A running thread keeps any stop from beginning.
  std::optional<NoPauseScope> no_pause;
  if (Thread::Current() == nullptr) no_pause.emplace();
  // Under the lock, a thread either is attached after what an errand announces,
  // or gets the errand.
  const MutexLock lock(list_mutex);
  memory::Attach(thread);
  thread.attendance.errands_done = errands_sent.load();
  thread.next = std::exchange(first_thread, &thread);
  if (thread.next != nullptr) thread.next->previous = &thread;
}

void Delist(Thread& thread) {
  for (;; OsThread::Yield()) {
    Errand::DoFor(thread);
    const MutexLock lock(list_mutex);
    if (&thread == awaited_thread) continue;
    Thread*& link =
        thread.previous != nullptr ? thread.previous->next : first_thread;
    link = thread.next;
    if (thread.next != nullptr) thread.next->previous = thread.previous;
    SetAside(thread);
    break;
  }
  SignalArrival();
}

void SetSafeThreadsAside() {
  const auto for_each_present = [](FunctionRef<void(Thread&)> visit) {
    for (size_t left = SIZE_MAX;;) {
      const MutexLock lock(list_mutex);
      left = std::min(left, present.size());
      if (left == 0) return;
      visit(*present[--left]);
    }
  };
  is_setting_aside = true;
  for_each_present([](Thread& thread) { thread.attendance.is_alerted = true; });
  FenceAll();
  for_each_present([](Thread& thread) TENON_NO_LOCK_ANALYSIS {
    if (thread.attendance.is_alerted && thread.state == Thread::State::kSafe) {
      SetAside(thread);
    }
  });
  is_setting_aside = false;
}

bool IsHoldingOffPauses() { return no_pause_depth != 0; }

Errand::Errand(FunctionRef<void(Thread&)> body) : body_(body) {
  const MutexLock lock(list_mutex);
  errand = this;
  ++errands_sent;
  AlertPresent();
}

// The target alone falls one errand behind.
Errand::Errand(Thread& target, FunctionRef<void(Thread&)> body)
    : body_(body), target_(&target) {
  const MutexLock lock(list_mutex);
  errand = this;
  awaited_thread = &target;
  --target.attendance.errands_done;
  target.stack_limit = Thread::kStopLimit;
  if (!target.attendance.is_alerted.exchange(true)) FenceAll();
}

Errand::~Errand() {
  if (target_ == nullptr) {
    while (Thread* thread = AwaitNextThread()) AwaitErrand(*thread);
    return;
  }
  AwaitErrand(*target_);
  const MutexLock lock(list_mutex);
  awaited_thread = nullptr;
}

void Errand::DoFor(Thread& thread) {
  Attendance& attendance = thread.attendance;
  if (attendance.errands_done == errands_sent) return;
  const MutexLock lock(attendance.errand_mutex);
  if (attendance.errands_done == errands_sent) return;
  errand->body_(thread);
  ++attendance.errands_done;
  SignalArrival();
}

void ForEachThreadInTurn(Thread& current, FunctionRef<void(Thread&)> body) {
  const NoPauseScope no_pause(current);
  const Errand sent(body);
}

NoPauseScope::NoPauseScope() TENON_NO_LOCK_ANALYSIS {
  if (no_pause_depth == 0 && !world_mutex.TryLock()) {
    std::optional<SafeScope> safe;
    Thread* thread = Thread::Current();
    if (thread != nullptr && thread->state == Thread::State::kRunning) {
      safe.emplace(*thread);
    }
    world_mutex.Lock();
    ++no_pause_depth;  // Before it runs again, and might take a detour.
    return;
  }
  ++no_pause_depth;
}

NoPauseScope::~NoPauseScope() TENON_NO_LOCK_ANALYSIS {
  if (--no_pause_depth != 0) return;
  world_mutex.Unlock();
  if (Thread* thread = Thread::Current();
      thread != nullptr && thread->detour != nullptr) {
    thread->attendance.is_alerted = true;
    thread->stack_limit = Thread::kStopLimit;
  }
}

StoppedWorld::StoppedWorld(Length length, const char* reason)
    : nested_(world_is_stopped) {
  if (nested_) return;
  stop_timer.Request(reason);
  {
    const MutexLock lock(list_mutex);
    stopping = static_cast<uint32_t>(length);
    AlertPresent();
  }
  AwaitArrivals([] { return AreOthersSafe(); });
  world_is_stopped = true;
  stop_timer.Reach();
  if (length != Length::kForGood) return;
  stop_timer.Leave();
  stop_timer.Report();
}

StoppedWorld::~StoppedWorld() {
  ++internal::stops_ended;
  if (nested_) return;
  stop_timer.Leave();
  world_is_stopped = false;
  stopping = 0;
  FutexWake(stopping);
  stop_timer.Report();
}

void ForEachThread(FunctionRef<void(Thread&)> visit) {
  const auto visit_all = [visit] {
    for (Thread* thread = first_thread; thread != nullptr;
         thread = thread->next) {
      visit(*thread);
    }
  };
  if (world_is_stopped) return visit_all();
  const MutexLock lock(list_mutex);
  visit_all();
}

}  // namespace tenon::vm
