#include "vm/continuations/blocking.h"

#include "vm/continuations/freezer.h"
#include "vm/continuations/unmounted_waiter.h"
#include "vm/core/mount.h"
#include "vm/locks/events.h"
#include "vm/locks/monitors.h"

namespace tenon::vm::continuations {
namespace {

bool MayUnmount(const Thread& thread) {
  return thread.mount->is_virtual_thread && thread.current != thread.carrier &&
         VirtualThread(thread.current).is_running();
}

// Null if the thread has to stay on its carrier, as it does in a full heap.
UnmountedWaiter* PrepareToWait(Thread& thread, Handle object,
                               UnmountedWaiter::Purpose purpose,
                               Freezer& freezer) {
  if (!MayUnmount(thread)) return nullptr;
  UnmountedWaiter* waiter = UnmountedWaiter::New(thread, object, purpose);
  if (waiter != nullptr) {
    if (freezer.Prepare() == Pinning::kNone) return waiter;
    waiter->Delete();
  }
  thread.TakeException();
  return nullptr;
}

// Both return false if the thread is pinned.
bool LockOrUnmount(Thread& thread, Handle object) {
  Freezer freezer(thread);
  UnmountedWaiter* waiter =
      PrepareToWait(thread, object, UnmountedWaiter::Purpose::kLock, freezer);
  if (waiter == nullptr) return false;
  if (AcquireOrQueue(thread, *waiter)) {
    waiter->Finish(thread);
  } else {
    VirtualThread(thread.current).BeginBlocking();
    freezer.Unmount(waiter);
  }
  return true;
}

bool UnmountToWait(Thread& thread, Handle object, int64_t milliseconds) {
  Freezer freezer(thread);
  UnmountedWaiter* waiter =
      PrepareToWait(thread, object, UnmountedWaiter::Purpose::kWait, freezer);
  if (waiter == nullptr) return false;
  VirtualThread(thread.current).BeginWaiting(milliseconds);
  BeginWait(thread, *waiter);
  freezer.Unmount(waiter);
  return true;
}

}  // namespace

void LockObjectForFrame(Thread& thread, Ref object) {
  if (TryLock(thread, object)) return;
  const Local contended(thread, object);
  lock_events.contended.Post(thread, contended);
  if (thread.mount != nullptr && LockOrUnmount(thread, contended)) return;
  SleepUntilLocked(thread, *contended);
}

void WaitOn(Thread& thread, Handle object, int64_t milliseconds) {
  if (!MayWait(thread, *object)) return;
  lock_events.waiting.Post(thread, object, milliseconds);
  if (thread.mount != nullptr && UnmountToWait(thread, object, milliseconds)) {
    return;
  }
  SleepUntilNotified(thread, *object, milliseconds);
}

}  // namespace tenon::vm::continuations
