#include "vm/continuations/unmounted_waiter.h"

#include "base/mutex.h"
#include "vm/continuations/freezer.h"
#include "vm/core/class_group.h"
#include "vm/core/mount.h"
#include "vm/core/upcalls.h"
#include "vm/locks/monitors.h"
#include "vm/objects/known.h"
#include "vm/objects/objects.h"

namespace tenon::vm {
namespace continuations {
namespace {

constexpr int32_t kWaitersPerArray = 1024;

constinit Mutex spares_mutex;
constinit UnmountedWaiter* spares TENON_GUARDED_BY(spares_mutex) = nullptr;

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

}  // namespace

UnmountedWaiter* UnmountedWaiter::TakeSpare() {
  const MutexLock lock(spares_mutex);
  return spares != nullptr ? std::exchange(spares, spares->next_spare_)
                           : nullptr;
}

bool UnmountedWaiter::AddSpares(Thread& thread) {
  Class* object_class = known::object.IfLoaded();
  const Ref array = NewArrayOf(thread, object_class, 2 * kWaitersPerArray);
  if (!array) return false;
  Root* root = object_class->group->Keep(array);
  for (int32_t i = 0; i < kWaitersPerArray; ++i) {
    (new UnmountedWaiter(root, 2 * i))->Delete();
  }
  return true;
}

UnmountedWaiter* UnmountedWaiter::New(Thread& thread, Handle object,
                                      Purpose purpose) {
  UnmountedWaiter* waiter = nullptr;
  while ((waiter = TakeSpare()) == nullptr) {
    if (!AddSpares(thread)) return nullptr;
  }
  waiter->purpose_ = purpose;
  SetElement(waiter->array_->Get(), waiter->index_, thread.current);
  SetElement(waiter->array_->Get(), waiter->index_ + 1, *object);
  return waiter;
}

void UnmountedWaiter::Delete() {
  SetElement(array_->Get(), index_, nullptr);
  SetElement(array_->Get(), index_ + 1, nullptr);
  const MutexLock lock(spares_mutex);
  next_spare_ = std::exchange(spares, this);
}

Ref UnmountedWaiter::object() const {
  return ElementAt(array_->Get(), index_ + 1);
}

VirtualThread UnmountedWaiter::virtual_thread() const {
  return VirtualThread(ElementAt(array_->Get(), index_));
}

// Java also runs the thread for a timeout or an interrupt, and for a wake-up
// that was meant for its last wait.
bool UnmountedWaiter::Retry(Thread& thread) {
  if (purpose_ == Purpose::kWait) {
    WaitQueues(thread, object()).StopAwaitingNotify(*this);
  }
  if (state() == State::kFree && AcquireOrQueue(thread, *this)) return true;
  virtual_thread().BeginBlocking();
  return false;
}

void UnmountedWaiter::Finish(Thread& thread) {
  if (purpose_ == Purpose::kLock) {
    PushLock(thread, {object(), 0});
  } else {
    EndWait(thread, was_notified());
  }
  Delete();
}

}  // namespace continuations

using continuations::UnmountedWaiter;
using continuations::VirtualThread;

bool LockOrUnmount(Thread& thread, Handle object) {
  continuations::Freezer freezer(thread);
  UnmountedWaiter* waiter = continuations::PrepareToWait(
      thread, object, UnmountedWaiter::Purpose::kLock, freezer);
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
  continuations::Freezer freezer(thread);
  UnmountedWaiter* waiter = continuations::PrepareToWait(
      thread, object, UnmountedWaiter::Purpose::kWait, freezer);
  if (waiter == nullptr) return false;
  VirtualThread(thread.current).BeginWaiting(milliseconds);
  BeginWait(thread, *waiter);
  freezer.Unmount(waiter);
  return true;
}

}  // namespace tenon::vm
