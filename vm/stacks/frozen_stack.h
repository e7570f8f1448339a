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

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

#include "base/units.h"
#include "vm/core/frame.h"
#include "vm/core/thread.h"
#include "vm/memory/ref.h"

namespace tenon::vm {

// A view, which dies at a safepoint.
class FrozenStack {
 public:
  // A saved frame pointer and a return address. Frames begin and end with one.
  static constexpr Bytes kLinkSize = Bytes(2 * sizeof(Address));

  // What a thread has on its stack, from its exit frame to an entry frame.
  struct Batch {
    // The offset of an object that only keeps a frame's code or class alive.
    static uint32_t KeptFor(uint32_t fp_offset) { return fp_offset - 1; }

    Address top;
    Bytes size;                       // Without the last link.
    std::span<const Ref> objects;     // The oldest frame's first.
    const uint32_t* offsets;          // Of each, from the top.
    std::span<const uint32_t> links;  // The offset of each frame's end.
    std::span<const LockStack::Entry> locks;
  };

  FrozenStack() = default;
  explicit FrozenStack(Ref continuation) { View(continuation); }
  // In place: copying a view that has just been made stalls the processor.
  void View(Ref continuation);

  bool empty() const { return size_ == Bytes(0); }
  Bytes size() const { return size_; }

  bool HasRoomFor(const Batch& batch) const {
    return header_ != nullptr &&
           header_->reference_count + batch.objects.size() +
                   batch.locks.size() <=
               slots_.size() &&
           Address(places() + slots_.size()) + SizeWith(batch) <= end_;
  }
  // The lengths of the arrays to Move to, if it has not.
  struct Room {
    int32_t words;
    int32_t references;
  };
  Room RoomFor(const Batch& batch) const;
  // Into a new StackChunk, long[] and Object[], which this then views.
  void Move(Ref continuation, Ref chunk, Ref words, Ref references);

  // `waiter` is the caller's own note of why the thread has left, or null.
  void Push(const Batch& batch, Address waiter);

  // From a push to the next pop.
  Address waiter() const { return empty() ? Address() : header_->waiter; }
  std::vector<LockStack::Entry> Locks() const;

  // A thread tends to return through as many frames as it did the last times.
  // Thawing them in one go is cheaper, but a frame too many is frozen again for
  // nothing.
  uint32_t FramesToThawAtMount() {
    uint32_t& appetite = header_->appetite;
    if (appetite > 0) appetite -= 1 + appetite / (8 * kPartsOfFrame);
    return 1 + (appetite + kPartsOfFrame - 1) / kPartsOfFrame;
  }
  void NoteLateThaw(uint32_t frames);

  // Of as many of the newest frames as there are, with both links.
  Bytes SizeOfNewest(uint32_t frames) const {
    Bytes depth = size_;
    for (; frames > 0 && depth > kLinkSize; --frames) {
      depth = *At(depth).As<Bytes>();
    }
    return size_ - depth + kLinkSize;
  }
  // The same of the largest frame, for which it looks at them all.
  Bytes SizeOfLargest() const;
  // Moves that much to just below an entry frame, and any locks to the thread.
  // `visit` gets each Frame, before it has its references.
  template <typename Visit>
  void Pop(Thread& thread, Address exit_frame, Bytes size, const Visit& visit) {
    CopyNewest(exit_frame, size, visit);
    FinishPop(thread, exit_frame, size);
  }

  // Frames that can be walked, and whose references last until a safepoint. The
  // last link has a null frame pointer.
  std::vector<uint64_t> Copy() const;

 private:
  static constexpr uint32_t kPartsOfFrame = 32;

  struct Header {
    // What a long[] needs for this and the rest.
    static Bytes With(size_t references, Bytes frames);

    Address waiter;
    uint32_t reference_count;
    // In parts of a frame. It grows when the thread has to thaw more later, and
    // shrinks a little at each mount.
    uint32_t appetite;
  };

  void ViewArrays(Ref chunk, Ref words, Ref references);
  uint32_t* places() const { return reinterpret_cast<uint32_t*>(header_ + 1); }
  Address At(Bytes depth) const { return end_ - depth; }
  Bytes SizeWith(const Batch& batch) const {
    return std::max(size_, kLinkSize) + batch.size;
  }
  // All but the last link.
  template <typename Visit>
  void CopyNewest(Address to, Bytes size, const Visit& visit) const {
    const Bytes copied = size - kLinkSize;
    std::memcpy(to.As(), At(size_).As(), copied.count());
    const Address end = end_;
    const Address origin = to + size_;  // Where depth 0 would be.
    const Bytes left = size_ - copied;
    for (Bytes depth = size_; depth > left;) {
      const Address link = origin - depth;
      depth = *(end - depth).As<Bytes>();
      *link.As<Address>() = origin - depth;
      visit(Frame::CallerOf(link));
    }
  }
  void FinishPop(Thread& thread, Address exit_frame, Bytes size);
  void set_size(Bytes size);

  // All null until the first freeze.
  int32_t* size_in_chunk_ = nullptr;
  Header* header_ = nullptr;
  Address end_;  // Of the long[].
  std::span<HeapSlot> slots_;
  Bytes size_;
};

}  // namespace tenon::vm

#endif  // TENON_VM_STACKS_FROZEN_STACK_H_
