#include "vm/locks/monitors.h"

#include <algorithm>
#include <span>
#include <unordered_map>

#include "base/check.h"
#include "heap/header.h"
#include "vm/core/mount.h"
#include "vm/core/special_accesses.h"
#include "vm/locks/events.h"
#include "vm/locks/thread_status.h"
#include "vm/locks/wait_queues.h"
#include "vm/objects/exceptions.h"

namespace tenon::vm {
namespace {

using heap::Header;

// Each look at a lock takes its cache line from the owner, so a thread looks
// seldom: after so many pauses, and then twice as many each time.
constexpr int kShortestSpin = 32;
constexpr int kLongestSpin = 128;
constexpr size_t kNewestLocks = 32;  // So many are simply looked at.

// A thread that sleeps while it waits for its `awaited`.
class Sleeper final : public Waiter {
 public:
  explicit Sleeper(Thread& thread)
      : Waiter(/*is_unmounted=*/false), thread_(thread) {
    waker_ = nullptr;
  }

  Ref object() const override { return LoadRoot(thread_.awaited); }

  void SleepUntilFree() const {
    const SafeScope safe(thread_);
    while (state() != State::kFree) thread_.monitor_parker.Park();
  }

  void SleepUntilNotified(Deadline deadline) const {
    while (state() == State::kAwaitingNotify && !IsInterrupted(thread_) &&
           !deadline.HasPassed()) {
      const SafeScope safe(thread_);
      thread_.monitor_parker.Park(deadline);
    }
  }

 private:
  void OnNotified() override {
    waker_ = Thread::Current();
    EnterStatus(thread_, ThreadStatus::kBlocked);
  }
  void Wake() override {
    if (!was_notified()) waker_ = Thread::Current();
    thread_.monitor_parker.Unpark();
  }

  Thread& thread_;
  const Thread*& waker_ = last_waker;
};

// A virtual thread does not hold the locks of its carrier.
std::span<LockStack::Entry> EntriesOf(const Thread& thread) {
  const Mount* mount = VirtualThreadMount(thread);
  return {thread.locks.bottom + (mount != nullptr ? mount->first_lock : 0),
          thread.locks.top};
}

// Searching a deep lock stack again and again would take quadratic time, so
// entries are remembered by object. Generated code and collections change them
// unannounced, so a remembered place is only a guess. A search that has to go
// some way notes the places for twice as far, which pays for the searches.
bool IsAmongOldLocks(std::span<const LockStack::Entry> entries, Ref object) {
  static thread_local std::unordered_map<uint64_t, size_t> places;
  if (const auto guess = places.find(object.bits());
      guess != places.end() && guess->second < entries.size() &&
      entries[guess->second].object == object) {
    return true;
  }
  size_t distance = 1;
  for (; entries[entries.size() - distance].object != object; ++distance) {
    if (distance == entries.size()) return false;
  }
  if (places.size() > 2 * entries.size()) places.clear();
  for (size_t i = entries.size() - std::min(entries.size(), 2 * distance);
       i < entries.size(); ++i) {
    places[entries[i].object.bits()] = i;
  }
  return true;
}

bool TryAcquire(Ref object) {
  return !object.header().is_locked() &&
         (object.header_word().fetch_or(Header::kLocked) & Header::kLocked) ==
             0;
}

void Release(Thread& thread, Ref object) {
  object.header_word().fetch_and(~Header::kLocked);
  if (object.header().is_contended()) WakeContender(thread, object);
}

// Takes the lock of `thread.awaited`, and returns that object.
Ref AcquireAwaited(Thread& thread, Sleeper& sleeper) {
  while (!TryAcquire(thread.awaited)) {
    EnterStatus(thread, ThreadStatus::kBlocked);
    if (WaitQueues(thread, thread.awaited).AwaitLock(sleeper)) {
      sleeper.SleepUntilFree();
    }
  }
  EnterStatus(thread, ThreadStatus::kRunnable);
  WaitQueues(thread, thread.awaited).KeepContended();
  return std::exchange(thread.awaited, nullptr);
}

bool CheckOwner(Thread& thread, Ref object) {
  return HoldsLock(thread, object) ||
         Throw(thread, Throwable::kIllegalMonitorStateException,
               "current thread is not owner");
}

// Takes out one of the object's entries. The oldest that remains is the one
// that stands for the lock bit.
void Remove(Thread& thread, LockStack::Entry* entry) {
  const LockStack::Entry removed = *entry;
  thread.locks.top = std::copy(entry + 1, thread.locks.top, entry);
  if (removed.recursive != 0) return;
  auto* heir = std::ranges::find(entry, thread.locks.top, removed.object,
                                 &LockStack::Entry::object);
  if (heir != thread.locks.top) {
    heir->recursive = 0;
  } else {
    Release(thread, removed.object);
  }
}

void Notify(Thread& thread, Ref object, bool all) {
  if (!CheckOwner(thread, object) || object.header().hash() == 0) return;
  WaitQueues queues(thread, object);
  while (queues.NotifyFirst() && all) {
  }
}

Deadline DeadlineOfWait(int64_t milliseconds) {
  constexpr int64_t kNanosecondsEach = 1'000'000;
  // Over a century, and still a timed wait.
  constexpr int64_t kLongest = INT64_MAX / 2 / kNanosecondsEach;
  if (milliseconds == 0) return Deadline::Never();
  return Deadline::After(std::min(milliseconds, kLongest) * kNanosecondsEach);
}

// Returns whether it was notified.
bool SleepOn(Thread& thread, Ref object, Deadline deadline) {
  Sleeper sleeper(thread);
  thread.awaited = object;
  EnterStatus(thread, deadline.is_never() ? ThreadStatus::kWaiting
                                          : ThreadStatus::kTimedWaiting);
  BeginWait(thread, sleeper);
  sleeper.SleepUntilNotified(deadline);
  WaitQueues(thread, thread.awaited).StopAwaitingNotify(sleeper);
  sleeper.SleepUntilFree();
  AcquireAwaited(thread, sleeper);
  return sleeper.was_notified();
}

}  // namespace

bool TryLock(Thread& thread, Ref object) {
  bool is_acquired = TryAcquire(object);
  if (!is_acquired && HoldsLock(thread, object)) {
    thread.locks.Push({object, 1});
    return true;
  }
  for (int spin = kShortestSpin; !is_acquired && spin <= kLongestSpin;
       spin *= 2) {
    for (int i = 0; i < spin; ++i) SpinPause();
    is_acquired = TryAcquire(object);
  }
  if (is_acquired) thread.locks.Push({object, 0});
  return is_acquired;
}

void SleepUntilLocked(Thread& thread, Ref object) {
  Sleeper sleeper(thread);
  thread.awaited = object;
  const Local locked(thread, AcquireAwaited(thread, sleeper));
  thread.locks.Push({*locked, 0});
  lock_events.entered.Post(thread, locked);
}

void LockObject(Thread& thread, Ref object) {
  if (TryLock(thread, object)) return;
  const Local contended(thread, object);
  lock_events.contended.Post(thread, contended);
  SleepUntilLocked(thread, *contended);
}

bool AcquireOrQueue(Thread& thread, Waiter& waiter) {
  const Ref object = waiter.object();
  WaitQueues queues(thread, object);
  while (!TryAcquire(object)) {
    if (queues.AwaitLock(waiter)) return false;
  }
  queues.KeepContended();
  return true;
}

bool UnlockObject(Thread& thread, Ref object) {
  if (!CheckOwner(thread, object)) return false;
  LockStack::Entry* entry = thread.locks.top - 1;
  while (entry->object != object) --entry;
  Remove(thread, entry);
  return true;
}

void LockObjectUnstructured(Thread& thread, Ref object) {
  LockObject(thread, object);
  const std::span<LockStack::Entry> entries = EntriesOf(thread);
  std::rotate(entries.begin(), entries.end() - 1, entries.end());
  if (entries.front().recursive == 0) return;
  for (LockStack::Entry& entry : entries) {
    if (entry.object == entries.front().object) entry.recursive = 1;
  }
  entries.front().recursive = 0;
}

bool UnlockObjectUnstructured(Thread& thread, Ref object) {
  if (!CheckOwner(thread, object)) return false;
  Remove(thread, &*std::ranges::find(EntriesOf(thread), object,
                                     &LockStack::Entry::object));
  return true;
}

void UnlockNewest(Thread& thread, uint64_t count) {
  for (; count > 0 && thread.locks.top != thread.locks.bottom; --count) {
    const LockStack::Entry entry = *--thread.locks.top;
    if (entry.recursive == 0) Release(thread, entry.object);
  }
}

void WakeContender(Thread& thread, Ref object) {
  WaitQueues(thread, object).WakeContenders();
}

bool HoldsLock(const Thread& thread, Ref object) {
  if (!object.header().is_locked()) return false;
  const std::span<const LockStack::Entry> entries = EntriesOf(thread);
  const size_t older = entries.size() - std::min(entries.size(), kNewestLocks);
  for (size_t i = entries.size(); i-- > older;) {
    if (entries[i].object == object) return true;
  }
  return older != 0 && IsAmongOldLocks(entries.first(older), object);
}

void BeginWait(Thread& thread, Waiter& waiter) {
  WaitQueues(thread, waiter.object()).AwaitNotify(waiter);
  // The lock stack keeps its entries, for when the lock is back.
  Release(thread, waiter.object());
}

void EndWait(Thread& thread, bool was_notified) {
  // Returning normally keeps the notification from being lost.
  if (!was_notified && TakeInterrupt(thread)) {
    Throw(thread, Throwable::kInterruptedException);
  }
}

bool MayWait(Thread& thread, Ref object) {
  if (!CheckOwner(thread, object)) return false;
  if (!IsInterrupted(thread)) return true;
  EndWait(thread, /*was_notified=*/false);
  return false;
}

void SleepUntilNotified(Thread& thread, Ref object, int64_t milliseconds) {
  const Local awaited(thread, object);
  const bool was_notified =
      SleepOn(thread, object, DeadlineOfWait(milliseconds));
  lock_events.waited.Post(thread, awaited,
                          !was_notified && !IsInterrupted(thread));
  EndWait(thread, was_notified);
}

void NotifyOne(Thread& thread, Ref object) { Notify(thread, object, false); }
void NotifyAll(Thread& thread, Ref object) { Notify(thread, object, true); }

}  // namespace tenon::vm
