// A continuation's frames, while they are in the heap.
//
// No collector knows of them. The stack's words are kept in a long[], and the
// references among them in an Object[], through the ordinary barriers. So a
// parked thread is plain old data that a young pause does not look at.
//
// It is a stack itself. Frames are thawed a few at a time, as control returns
// to them, and a freeze pushes only what is on the thread's stack by then. So a
// switch costs the same at any depth.

#ifndef TENON_VM_STACKS_FROZEN_STACK_H_
#define TENON_VM_STACKS_FROZEN_STACK_H_

#include <cstdint>
#include <span>
#include <vector>

#include "base/units.h"
#include "vm/core/thread.h"
#include "vm/memory/ref.h"

namespace tenon::vm {

// A view, which dies at a safepoint.
class FrozenStack {
 public:
  // A saved frame pointer and a return address. Frames begin and end with one.
  static constexpr Bytes kLinkSize = Bytes(2 * sizeof(Address));
  // The one that yielded, and one to go on with.
  static constexpr uint32_t kFewestFramesToThaw = 2;

  // What a thread has on its stack, from its exit frame to an entry frame.
  struct Batch {
    struct Reference {
      // For what only keeps a frame's code or class alive.
      static uint32_t KeptFor(uint32_t fp_offset) { return fp_offset - 1; }

      Ref object;
      uint32_t offset;  // From the exit frame.
    };

    Address exit_frame;
    Bytes size;                             // Without the last link.
    std::span<const Reference> references;  // The newest frame's first.
    std::span<const LockStack::Entry> locks;
  };

  FrozenStack() = default;
  explicit FrozenStack(Ref continuation);

  bool empty() const { return size_ == Bytes(0); }
  Bytes size() const { return size_; }

  bool HasRoomFor(const Batch& batch) const;
  // The lengths of the arrays to Move to, if it has not.
  struct Room {
    int32_t words;
    int32_t references;
  };
  Room RoomFor(const Batch& batch) const;
  // Into a new StackChunk, long[] and Object[].
  static void Move(Ref continuation, Ref chunk, Ref words, Ref references);

  // `waiter` is the caller's own note of why the thread has left, or null.
  void Push(const Batch& batch, Address waiter);

  // From a push to the next pop.
  Address waiter() const;
  std::vector<LockStack::Entry> Locks() const;

  // A thread tends to return through as many frames as it did the last times.
  // Thawing them in one go is cheaper, but a frame too many is frozen again for
  // nothing.
  uint32_t FramesToThawAtMount();
  void NoteLateThaw(uint32_t frames);

  // Of as many of the newest frames as there are, with both links.
  Bytes SizeOfNewest(uint32_t frames) const;
  // The same of the largest frame, for which it looks at them all.
  Bytes SizeOfLargest() const;
  // Moves that much to just below an entry frame, and any locks to the thread.
  void Pop(Thread& thread, Address exit_frame, Bytes size);

  // Frames that can be walked, and whose references last until a safepoint. The
  // last link has a null frame pointer.
  std::vector<uint64_t> Copy() const;

 private:
  struct Header;

  Header& header() const;
  std::span<uint32_t> places() const;
  Address At(Bytes depth) const;
  void CopyNewest(Address to, Bytes size) const;
  Ref ReferenceAt(uint32_t index) const;
  void set_size(Bytes size);

  Ref chunk_;  // Null until the first freeze, as are the arrays.
  Ref words_;
  Ref references_;
  Bytes size_;
};

}  // namespace tenon::vm

#endif  // TENON_VM_STACKS_FROZEN_STACK_H_
