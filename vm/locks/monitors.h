// Object locks, and wait and notify. docs/execution.md has the design.

#ifndef TENON_VM_LOCKS_MONITORS_H_
#define TENON_VM_LOCKS_MONITORS_H_

#include <cstdint>

#include "base/mutex.h"
#include "vm/core/handle.h"

namespace tenon::vm {

class Waiter;

// The object is not null.

// Pushes an entry on the lock stack. It may block, and never throws.
void LockObject(Thread& thread, Ref object);
// Its two halves. The first returns false if the thread would have to wait for
// longer than a short spin, and reaches no safepoint.
bool TryLock(Thread& thread, Ref object);
void SleepUntilLocked(Thread& thread, Ref object);
// Removes the object's newest entry, wherever it is. Throws
// IllegalMonitorStateException and returns false if there is none.
bool UnlockObject(Thread& thread, Ref object);

// For JNI, whose locks may outlive any frame. They are kept at the bottom of
// the lock stack, out of the way of the entries that frames count.
void LockObjectUnstructured(Thread& thread, Ref object);
bool UnlockObjectUnstructured(Thread& thread, Ref object);

// These three reach no safepoint.
void UnlockNewest(Thread& thread, uint64_t count);
// For generated code that has cleared the lock bit and found the contended bit.
void WakeContender(Thread& thread, Ref object);
bool HoldsLock(const Thread& thread, Ref object);

// Object's methods, with their exceptions. `wait` has two halves, of which the
// first returns false if it throws.
bool MayWait(Thread& thread, Ref object);
void SleepUntilNotified(Thread& thread, Ref object, int64_t milliseconds);
void NotifyOne(Thread& thread, Ref object);
void NotifyAll(Thread& thread, Ref object);

// The steps of the above, for a virtual thread that takes them on different
// carriers. Only EndWait, which may throw, reaches a safepoint.
// Sets the lock bit and returns true, or else queues the waiter.
bool AcquireOrQueue(Thread& thread, Waiter& waiter);
// Queues the waiter, and lets go of the lock.
void BeginWait(Thread& thread, Waiter& waiter);
void EndWait(Thread& thread, bool was_notified);

// `synchronized`, for C++. A null object locks nothing.
class ObjectLock {
 public:
  ObjectLock(Thread& thread, Handle object) : thread_(thread), object_(object) {
    if (object_) LockObject(thread_, *object_);
  }
  ObjectLock(const ObjectLock&) = delete;
  ObjectLock& operator=(const ObjectLock&) = delete;
  ~ObjectLock() {
    if (object_) UnlockObject(thread_, *object_);
  }

 private:
  Thread& thread_;
  Handle object_;
};

}  // namespace tenon::vm

#endif  // TENON_VM_LOCKS_MONITORS_H_
