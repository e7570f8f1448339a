// Takes the innermost continuation off its thread.

#ifndef TENON_VM_CONTINUATIONS_FREEZER_H_
#define TENON_VM_CONTINUATIONS_FREEZER_H_

#include <cstdint>
#include <optional>

#include "base/units.h"
#include "vm/core/frame.h"
#include "vm/core/mount.h"
#include "vm/core/thread.h"
#include "vm/stacks/frozen_stack.h"

namespace tenon::vm::continuations {

class Carrier;
class UnmountedWaiter;

// Why a continuation cannot leave its thread, as Continuation numbers it.
enum class Pinning : uint8_t {
  kNone = 0,
  kCriticalSection = 2,
  kNative = 3,  // There is C or C++ between its frames.
  kMonitor = 4,
  kException = 5,
};

// Of the thread's continuations from the innermost out to `last`. It reaches no
// safepoint.
Pinning PinningOf(const Thread& thread, const Mount& last);

class Freezer {
 public:
  explicit Freezer(Thread& thread) : thread_(thread), mount_(*thread.mount) {}

  // It may collect, and if the heap is full it throws.
  Pinning Prepare();

  // After kNone, with no safepoint between. The frames are then gone, and the
  // present call of the runtime returns from Continuation.enterSpecial instead.
  void Unmount(UnmountedWaiter* waiter);

 private:
  // Nothing, if a token or the room for the frames has yet to be made.
  std::optional<Pinning> Examine();
  [[gnu::noinline]] Pinning PrepareHeap();
  // Returns false if it meets C or C++ before the continuation's oldest frame.
  template <typename Bits>
  bool ListReferences(Carrier& carrier);

  Thread& thread_;
  Mount& mount_;
  FrozenStack::Batch batch_;
  bool has_all_tokens_ = false;
  FrozenStack* stack_ = nullptr;  // As Prepare last saw it.
};

}  // namespace tenon::vm::continuations

#endif  // TENON_VM_CONTINUATIONS_FREEZER_H_
