#include "vm/continuations/unmounted_waiter.h"

#include "base/spares.h"
#include "vm/core/class_group.h"
#include "vm/locks/events.h"
#include "vm/locks/monitors.h"
#include "vm/locks/thread_status.h"
#include "vm/objects/known.h"
#include "vm/objects/objects.h"

namespace tenon::vm::continuations {
namespace {

constexpr int32_t kWaitersPerArray = 1024;

[[clang::no_destroy]] constinit Spares spares;

}  // namespace

bool UnmountedWaiter::AddSpares(Thread& thread) {
  if (!PrepareToUnblock(thread)) return false;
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
  while ((waiter = static_cast<UnmountedWaiter*>(spares.TryTake())) ==
         nullptr) {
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
  spares.GiveBack(this);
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
  const Local awaited(thread, object());
  if (purpose_ == Purpose::kLock) {
    thread.locks.Push({*awaited, 0});
    lock_events.entered.Post(thread, awaited);
  } else {
    lock_events.waited.Post(thread, awaited,
                            !was_notified() && !IsInterrupted(thread));
    EndWait(thread, was_notified());
  }
  Delete();
}

}  // namespace tenon::vm::continuations
