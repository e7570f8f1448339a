// Threads that wait for an object, to lock it or to be notified, queue in a
// bucket chosen by its identity hash. The contended bit asks the next unlock to
// wake one contender. That unlock clears the bit, so only one woken thread is
// ever on its way; once it has the lock, it sets the bit for those behind it.

#include "vm/core/monitors.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <span>

#include "base/check.h"
#include "heap/header.h"
#include "vm/core/exceptions.h"
#include "vm/core/objects.h"
#include "vm/core/special_accesses.h"
#include "vm/core/thread_status.h"

namespace tenon::vm {
namespace {

using heap::Header;

constexpr int kSpinsBeforeQueueing = 100;
constexpr size_t kFirstLockStackSize = 16;

struct Waiter {
  enum class State : uint8_t { kAwaitingNotify, kAwaitingLock, kWoken };

  Thread* thread;  // Its `awaited` is the object.
  State state;
  Waiter* next = nullptr;
};

// First in, first out. Only a running thread may look for an object.
struct alignas(kCacheLineSize) Bucket {
  void Append(Waiter& waiter) TENON_REQUIRES(mutex) {
    waiter.next = nullptr;
    (last == nullptr ? first : last->next) = &waiter;
    last = &waiter;
  }
  void Remove(Waiter& waiter) TENON_REQUIRES(mutex) {
    Waiter* previous = nullptr;
    for (Waiter* w = first; w != &waiter; w = w->next) previous = w;
    (previous == nullptr ? first : previous->next) = waiter.next;
    if (last == &waiter) last = previous;
  }
  static Waiter* Find(Waiter* from, Ref object, Waiter::State state) {
    while (from != nullptr && (from->state != state ||
                               LoadRoot(from->thread->awaited) != object)) {
      from = from->next;
    }
    return from;
  }

  Mutex mutex;
  Waiter* first = nullptr;
  Waiter* last = nullptr;
};

constinit std::array<Bucket, 256> buckets;

Bucket& BucketOf(Thread& thread, Ref object) {
  return buckets[IdentityHash(thread, object) % buckets.size()];
}

std::span<LockStack::Entry> EntriesOf(const Thread& thread) {
  return {thread.locks.bottom, thread.locks.top};
}

void Push(LockStack& locks, LockStack::Entry entry) {
  if (locks.top == locks.end) {
    const size_t size = locks.top - locks.bottom;
    const size_t capacity = std::max(size * 2, kFirstLockStackSize);
    auto* grown = static_cast<LockStack::Entry*>(
        std::realloc(locks.bottom, capacity * sizeof(entry)));
    if (grown == nullptr) ExitForLackOfMemory("a lock stack");
    locks = {.top = grown + size, .end = grown + capacity, .bottom = grown};
  }
  *locks.top++ = entry;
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

Waiter::State StateOf(Bucket& bucket, const Waiter& waiter) {
  // The lock also keeps this thread alive until its waker has let go of it.
  MutexLock lock(bucket.mutex);
  return waiter.state;
}

void SleepUntilWoken(Thread& thread, Bucket& bucket, const Waiter& waiter) {
  SafeScope safe(thread);
  while (StateOf(bucket, waiter) != Waiter::State::kWoken) {
    thread.monitor_parker.Park();
  }
}

// Returns false if the lock came free instead.
bool QueueForLock(Thread& thread, Bucket& bucket, Waiter& waiter) {
  MutexLock lock(bucket.mutex);
  const Header old(thread.awaited.header_word().fetch_or(Header::kContended));
  if (old.is_locked()) bucket.Append(waiter);
  return old.is_locked();
}

// Takes the lock of `thread.awaited`, and returns that object.
Ref AcquireAwaited(Thread& thread) {
  Bucket& bucket = BucketOf(thread, thread.awaited);
  while (!TryAcquire(thread.awaited)) {
    EnterStatus(thread, ThreadStatus::kBlocked);
    Waiter waiter = {&thread, Waiter::State::kAwaitingLock};
    if (QueueForLock(thread, bucket, waiter)) {
      SleepUntilWoken(thread, bucket, waiter);
    }
  }
  EnterStatus(thread, ThreadStatus::kRunnable);
  const Ref object = std::exchange(thread.awaited, nullptr);
  MutexLock lock(bucket.mutex);
  if (Bucket::Find(bucket.first, object, Waiter::State::kAwaitingLock)) {
    object.header_word().fetch_or(Header::kContended);
  }
  return object;
}

Ref AcquireContended(Thread& thread, Ref object) {
  for (int spin = 0; spin < kSpinsBeforeQueueing; ++spin) {
    SpinPause();
    if (TryAcquire(object)) return object;
  }
  thread.awaited = object;
  return AcquireAwaited(thread);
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

// A notified thread sleeps on, as a contender for the notifier's lock.
void Notify(Thread& thread, Ref object, bool all) {
  if (!CheckOwner(thread, object) || object.header().hash() == 0) return;
  Bucket& bucket = BucketOf(thread, object);
  MutexLock lock(bucket.mutex);
  Waiter* waiter = bucket.first;
  while ((waiter = Bucket::Find(waiter, object,
                                Waiter::State::kAwaitingNotify)) != nullptr) {
    waiter->state = Waiter::State::kAwaitingLock;
    EnterStatus(*waiter->thread, ThreadStatus::kBlocked);
    object.header_word().fetch_or(Header::kContended);
    if (!all) return;
  }
}

// Returns whether it was notified; if not, the waiter has left the queue.
bool SleepUntilNotified(Thread& thread, Bucket& bucket, Waiter& waiter,
                        Deadline deadline) {
  while (true) {
    {
      MutexLock lock(bucket.mutex);
      if (waiter.state != Waiter::State::kAwaitingNotify) return true;
      if (IsInterrupted(thread) || deadline.HasPassed()) {
        bucket.Remove(waiter);
        return false;
      }
    }
    SafeScope safe(thread);
    thread.monitor_parker.Park(deadline);
  }
}

}  // namespace

void LockObject(Thread& thread, Ref object) {
  if (TryAcquire(object)) return Push(thread.locks, {object, 0});
  if (HoldsLock(thread, object)) return Push(thread.locks, {object, 1});
  object = AcquireContended(thread, object);
  Push(thread.locks, {object, 0});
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
  Bucket& bucket = BucketOf(thread, object);
  MutexLock lock(bucket.mutex);
  object.header_word().fetch_and(~Header::kContended);
  if (Waiter* waiter =
          Bucket::Find(bucket.first, object, Waiter::State::kAwaitingLock)) {
    bucket.Remove(*waiter);
    waiter->state = Waiter::State::kWoken;
    waiter->thread->monitor_parker.Unpark();
  }
}

bool HoldsLock(const Thread& thread, Ref object) {
  for (const LockStack::Entry* entry = thread.locks.top;
       entry != thread.locks.bottom;) {
    if ((--entry)->object == object) return true;
  }
  return false;
}

void WaitOn(Thread& thread, Handle object, Deadline deadline) {
  if (!CheckOwner(thread, *object)) return;
  if (!IsInterrupted(thread)) {
    Bucket& bucket = BucketOf(thread, *object);
    Waiter waiter = {&thread, Waiter::State::kAwaitingNotify};
    thread.awaited = *object;
    EnterStatus(thread, deadline.is_never() ? ThreadStatus::kWaiting
                                            : ThreadStatus::kTimedWaiting);
    {
      MutexLock lock(bucket.mutex);
      bucket.Append(waiter);
    }
    // The lock stack keeps its entries, for when the lock is back.
    Release(thread, *object);
    const bool notified = SleepUntilNotified(thread, bucket, waiter, deadline);
    if (notified) SleepUntilWoken(thread, bucket, waiter);
    AcquireAwaited(thread);
    // Returning normally keeps the notification from being lost.
    if (notified) return;
  }
  if (TakeInterrupt(thread)) Throw(thread, Throwable::kInterruptedException);
}

void NotifyOne(Thread& thread, Ref object) { Notify(thread, object, false); }
void NotifyAll(Thread& thread, Ref object) { Notify(thread, object, true); }

}  // namespace tenon::vm
