// A continuation's frames, while they are in the heap.
//
// No collector knows of them. The stack's words are copied to a long[], and the
// references among them to an Object[] through the ordinary barriers. So a
// parked thread is plain old data that a young pause does not look at. Frames
// hold no stack address but the saved frame pointers, which are adjusted.

#ifndef TENON_VM_CONTINUATIONS_FROZEN_STACK_H_
#define TENON_VM_CONTINUATIONS_FROZEN_STACK_H_

#include <cstdint>
#include <span>
#include <vector>

#include "base/units.h"
#include "vm/core/frame.h"
#include "vm/core/ref.h"
#include "vm/core/thread.h"

namespace tenon::vm::continuations {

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

// Copies the frames and locks of the innermost one to the heap, or says why
// not. It may collect, and if the heap is full it throws. After kNone, one of
// the next two must follow before any safepoint.
Pinning Freeze(Thread& thread, UnmountedWaiter* waiter);
// Returns from Continuation.enterSpecial. No destructor is run on the way.
[[noreturn]] void Unmount(Thread& thread);
void Unfreeze(Thread& thread);

// A view of a continuation that has been frozen. It dies at a safepoint.
class FrozenStack {
 public:
  explicit FrozenStack(Ref continuation);

  // It has not begun, is running or has ended.
  bool empty() const { return size() == Bytes(0); }
  Bytes size() const;
  // Null if it has yielded of its own accord.
  UnmountedWaiter* waiter() const;

  // Makes the frames the thread's newest, from `exit_frame` up, and gives the
  // thread the locks. It is empty afterwards.
  void MoveTo(Thread& thread, Address exit_frame);

  // The frames are read from `buffer`, and hold no valid reference.
  JavaFrames Frames(Thread& thread, std::vector<uint64_t>& buffer) const;
  std::vector<LockStack::Entry> Locks() const;

 private:
  friend class Freezer;
  friend void Unfreeze(Thread& thread);
  struct Header;

  Header& header() const;
  uint32_t& place(uint32_t reference) const;
  void CopyWords(Address to) const;
  void Clear();

  Ref chunk_;  // Null until the first freeze, as are the arrays.
  Ref words_;
  Ref references_;
};

}  // namespace tenon::vm::continuations

#endif  // TENON_VM_CONTINUATIONS_FROZEN_STACK_H_
