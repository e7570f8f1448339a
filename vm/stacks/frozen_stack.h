// A continuation's frames, while they are in the heap.
//
// No collector knows of them. The stack's words are kept in a long[], and the
// references among them in an Object[], through the ordinary barriers. So a
// parked thread is plain old data that a young pause does not look at.
//
// It is a stack itself. Frames are thawed a few at a time, as control returns
// to them, and a freeze pushes only what is on the thread's stack by then. So a
// switch costs the same at any depth.
//
// The words keep their copies of the references too. Those are right for as
// long as the era lasts, and so are the frames' code and classes. So frames
// that thaw in the era in which they froze need only be copied.

#ifndef TENON_VM_STACKS_FROZEN_STACK_H_
#define TENON_VM_STACKS_FROZEN_STACK_H_

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

#include "base/units.h"
#include "vm/core/era.h"
#include "vm/core/frame.h"
#include "vm/core/thread.h"
#include "vm/memory/ref.h"

namespace tenon::vm {

// A view, which dies at a safepoint.
class FrozenStack {
 public:
  // A saved frame pointer and a return address. Frames begin and end with one.
  static constexpr Bytes kLinkSize = Bytes(2 * sizeof(Address));

  // The *place* of an object is its offset from its frame's frame pointer,
  // which is negative, or this if it only keeps the frame's code or class
  // alive.
  static constexpr int32_t kKept = 0;

  // What a thread has on its stack, from its exit frame to an entry frame. The
  // lists have the oldest frame first.
  struct Batch {
    // From the top, as far as the frame pointer of one frame.
    struct Extent {
      uint32_t size;
      uint32_t objects;
    };

    Address top;
    Bytes size;               // Without the last link.
    const HeapSlot* objects;  // Not in the heap, but as they would lie there.
    std::span<const int32_t> places;
    std::span<const Extent> frames;
    std::span<const LockStack::Entry> locks;
    Era era;  // None, if the frames must be visited as they thaw.
  };

  FrozenStack() = default;
  explicit FrozenStack(Ref continuation) { View(continuation); }
  // In place: copying a view that has just been made stalls the processor.
  void View(Ref continuation);

  bool empty() const { return size_ == Bytes(0); }
  Bytes size() const { return size_; }

  bool HasRoomFor(const Batch& batch) const {
    return header_ != nullptr &&
           header_->reference_count + batch.places.size() +
                   batch.locks.size() <=
               slot_count_ &&
           Address(floors() + header_->frame_count + batch.frames.size()) +
                   SizeWith(batch) <=
               end_;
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

  // With both links. A thread tends to return
  // through as many frames as it did the last times. Thawing them in one go is
  // cheaper, but a frame too many is frozen again for nothing.
  Bytes SizeToThawAtMount() const {
    return SizeOfNewest(1 + (header_->appetite + kPartsOfFrame - 1) /
                                kPartsOfFrame);
  }
  void NoteLateThaw(uint32_t frames);

  // Of as many of the newest frames as there are, with both links.
  Bytes SizeOfNewest(uint32_t frames) const {
    const uint32_t all = header_->frame_count;
    return size_ - Bytes(floors()[all - std::min(frames, all)].depth) +
           kLinkSize;
  }
  // The same of the largest frame, for which it looks at them all.
  Bytes SizeOfLargest() const;
  // Moves that much to just below an entry frame, and any locks to the thread.
  // `visit` gets each Frame, unless nothing can
  // have happened to the frames. `now` is the thread's era.
  template <typename Visit>
  void Pop(Thread& thread, Era now, Address exit_frame, Bytes size,
           const Visit& visit) {
    uint32_t references = header_->reference_count;
    if (references > 0 && places()[references - 1] > kKept) [[unlikely]] {
      references = RestoreLocks(thread);
    }
    const Bytes left = size_ - size + kLinkSize;
    if (header_->era.IsSameAs(now) && left.count() >= header_->era_depth) {
      Drop(exit_frame, size,
           CopyNewest(exit_frame, size,
                      [](const Frame& /*frame*/, Floor /*floor*/) {}));
      return;
    }
    Drop(exit_frame, size,
         CopyNewest(exit_frame, size, [&](const Frame& frame, Floor floor) {
           RestoreReferences(frame, floor.references, references);
           references = floor.references;
           visit(frame);
         }));
  }

  // Frames that can be walked, and whose references last until a safepoint. The
  // last link has a null frame pointer.
  std::vector<uint64_t> Copy() const;

 private:
  static constexpr uint32_t kPartsOfFrame = 32;

  // What is left without a frame and those that are newer.
  struct Floor {
    uint32_t depth;  // That of its frame pointer.
    uint32_t references;
  };

  struct Header {
    // What a long[] needs for this and the rest.
    static Bytes With(size_t references, size_t frames, Bytes words);

    Address waiter;
    // That in which the frames beyond `era_depth` were frozen.
    Era era;
    uint32_t era_depth;
    uint32_t frame_count;
    uint32_t reference_count;
    // In parts of a frame. It grows when the thread has to thaw more later, and
    // shrinks a little at each push.
    uint32_t appetite;
  };

  void ViewArrays(Ref chunk, Ref words, Ref references);
  HeapSlot* slot(size_t index) const { return SlotAfter(slots_, index); }
  int32_t* places() const { return reinterpret_cast<int32_t*>(header_ + 1); }
  Floor* floors() const {
    return reinterpret_cast<Floor*>(places() + slot_count_);
  }
  Address At(Bytes depth) const { return end_ - depth; }
  Bytes SizeWith(const Batch& batch) const {
    return std::max(size_, kLinkSize) + batch.size;
  }
  // All but the last link. Returns the floor of the oldest frame that it
  // copies.
  template <typename Visit>
  const Floor* CopyNewest(Address to, Bytes size, const Visit& visit) const {
    const Address last = to + (size - kLinkSize);
    const Address origin = to + size_;  // Where depth 0 would be.
    const Floor* floor = floors() + header_->frame_count;
    std::memcpy(to.As(), At(size_).As(), (last - to).count());
    for (Address link = to; link != last;) {
      const Address fp = origin - Bytes((--floor)->depth);
      *link.As<Address>() = fp;
      visit(Frame::CallerOf(link), *floor);
      link = fp;
    }
    return floor;
  }
  // Returns how many references are left.
  uint32_t RestoreLocks(Thread& thread) const;
  void RestoreReferences(const Frame& frame, uint32_t first,
                         uint32_t end) const;
  void Drop(Address exit_frame, Bytes size, const Floor* floor);
  void set_size(Bytes size);

  // All null until the first freeze.
  int32_t* size_in_chunk_ = nullptr;
  Header* header_ = nullptr;
  Address end_;  // Of the long[].
  HeapSlot* slots_ = nullptr;
  size_t slot_count_ = 0;
  Bytes size_;
};

}  // namespace tenon::vm

#endif  // TENON_VM_STACKS_FROZEN_STACK_H_
