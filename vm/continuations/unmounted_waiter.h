// A virtual thread that has given up its carrier in monitorenter or wait.

#ifndef TENON_VM_CONTINUATIONS_UNMOUNTED_WAITER_H_
#define TENON_VM_CONTINUATIONS_UNMOUNTED_WAITER_H_

#include <cstdint>

#include "vm/continuations/virtual_thread.h"
#include "vm/core/handle.h"
#include "vm/locks/wait_queues.h"
#include "vm/memory/root.h"
#include "vm/stacks/frozen_stack.h"

namespace tenon::vm::continuations {

// There may be millions, so they are not roots: the thread and its object are
// kept in an array that many waiters share.
class UnmountedWaiter final : public Waiter {
 public:
  enum class Purpose : uint8_t { kLock, kWait };

  // For the current thread. Returns null if it throws.
  static UnmountedWaiter* New(Thread& thread, Handle object, Purpose purpose);
  void Delete();
  // Null if the thread has yielded of its own accord.
  static UnmountedWaiter* Of(const FrozenStack& stack) {
    return stack.waiter().As<UnmountedWaiter>();
  }

  Ref object() const override;

  // The thread has a carrier again. Returns whether it has the lock now, and
  // may be thawed; otherwise it is to unmount at once. Reaches no safepoint.
  bool Retry(Thread& thread);
  // Completes the operation once the frames are back, and deletes the waiter.
  void Finish(Thread& thread);

 private:
  UnmountedWaiter(Root* array, int32_t index)
      : Waiter(/*is_unmounted=*/true), array_(array), index_(index) {}

  [[nodiscard]] static bool AddSpares(Thread& thread);

  VirtualThread virtual_thread() const;
  void OnNotified() override { virtual_thread().Notify(); }
  void Wake() override { virtual_thread().Unblock(); }

  Root* const array_;
  const int32_t index_;  // Of the thread, which the object follows.
  Purpose purpose_ = Purpose::kLock;
};

}  // namespace tenon::vm::continuations

#endif  // TENON_VM_CONTINUATIONS_UNMOUNTED_WAITER_H_
