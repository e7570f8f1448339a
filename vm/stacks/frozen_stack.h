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

  // What a thread has on its stack, from its exit frame to an entry frame. Its
  // words are named by the depth that they will have, which for the top is
  // SizeWith(size), and is less for each later one.
  struct Batch {
    // The place of an object that only keeps a frame's code or class alive.
    static uint32_t KeptFor(uint32_t fp_depth) { return fp_depth + 1; }

    Address top;
    Bytes size;                       // Without the last link.
    std::span<const Ref> objects;     // The oldest frame's first.
    const uint32_t* places;           // The depth of each.
    std::span<const uint32_t> links;  // That of each frame's end.
    std::span<const LockStack::Entry> locks;
    Era era;  // None, if the frames must be visited as they thaw.
  };

  FrozenStack() = default;
  explicit FrozenStack(Ref continuation) { View(continuation); }
  // In place: copying a view that has just been made stalls the processor.
  void View(Ref continuation);

  bool empty() const { return size_ == Bytes(0); }
  Bytes size() const { return size_; }
  Bytes SizeWith(Bytes batch) const {
    return std::max(size_, kLinkSize) + batch;
  }

  bool HasRoomFor(const Batch& batch) const {
    return header_ != nullptr &&
           header_->reference_count + batch.objects.size() +
                   batch.locks.size() <=
               slots_.size() &&
           Address(places() + slots_.size()) + SizeWith(batch.size) <= end_;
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

  // What to thaw first after a push, with both links. A thread tends to return
  // through as many frames as it did the last times. Thawing them in one go is
  // cheaper, but a frame too many is frozen again for nothing.
  Bytes SizeToThawAtMount() const {
    return size_ - Bytes(header_->depth_after_mount) + kLinkSize;
  }
  void NoteLateThaw(uint32_t frames);

  // Of as many of the newest frames as there are, with both links.
  Bytes SizeOfNewest(uint32_t frames) const {
    Bytes depth = size_;
    for (; frames > 0 && depth > kLinkSize; --frames) {
      depth = OlderThan(depth);
    }
    return size_ - depth + kLinkSize;
  }
  // The same of the largest frame, for which it looks at them all.
  Bytes SizeOfLargest() const;
  // Moves that much to just below an entry frame, and any locks to the thread.
  // `visit` gets each Frame, before it has its references, unless nothing can
  // have happened to the frames. `now` is the thread's era.
  template <typename Visit>
  void Pop(Thread& thread, Era now, Address exit_frame, Bytes size,
           const Visit& visit) {
    if (header_->era.IsSameAs(now) && size == SizeToThawAtMount()) [[likely]] {
      CopyNewest(exit_frame, size, [](const Frame& /*frame*/) {});
      Drop(exit_frame, size, header_->references_after_mount);
    } else {
      CopyNewest(exit_frame, size, visit);
      Drop(exit_frame, size, RestoreReferences(thread, exit_frame, size));
    }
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
    // From a push to the next pop: the batch's era, and what the mount leaves.
    Era era;
    uint32_t depth_after_mount;
    uint32_t references_after_mount;
  };

  void ViewArrays(Ref chunk, Ref words, Ref references);
  uint32_t* places() const { return reinterpret_cast<uint32_t*>(header_ + 1); }
  Address At(Bytes depth) const { return end_ - depth; }
  void PlanMount(const Batch& batch);
  // All but the last link.
  template <typename Visit>
  void CopyNewest(Address to, Bytes size, const Visit& visit) const {
    const Bytes copied = size - kLinkSize;
    std::memcpy(to.As(), At(size_).As(), copied.count());
    // A height is a negated depth.
    const char* const end = end_.As<char>();
    char* const origin = (to + size_).As<char>();  // Where depth 0 would be.
    const auto last = -static_cast<ptrdiff_t>((size_ - copied).count());
    for (auto height = -static_cast<ptrdiff_t>(size_.count()); height < last;) {
      const Address link(origin + height);
      height = *reinterpret_cast<const ptrdiff_t*>(end + height);
      *link.As<char*>() = origin + height;
      visit(Frame::CallerOf(link));
    }
  }
  // Returns how many references are left.
  uint32_t RestoreReferences(Thread& thread, Address exit_frame, Bytes size);
  void Drop(Address exit_frame, Bytes size, uint32_t references_left);
  Bytes OlderThan(Bytes depth) const {
    return Bytes(-*At(depth).As<uint64_t>());
  }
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
