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
// The long[] is
//
//   Header | a place for each element of the Object[] | room | frames
//
// A *depth* is a distance from its end. Saved frame pointers, the only stack
// addresses in a frame, are kept as depths. So is the *place* of a reference,
// which says where it goes back; the newest frames' come last.

#ifndef TENON_VM_STACKS_FROZEN_STACK_H_
#define TENON_VM_STACKS_FROZEN_STACK_H_

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <memory>
#include <ranges>
#include <span>
#include <utility>
#include <vector>

#include "base/units.h"
#include "vm/core/frame.h"
#include "vm/core/known_field.h"
#include "vm/core/mount.h"
#include "vm/core/stubs.h"
#include "vm/core/thread.h"
#include "vm/memory/memory.h"
#include "vm/memory/ref.h"

namespace tenon::vm {

// A view, which dies at a safepoint. All that a switch needs is inline, so that
// the view can stay in registers.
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
  [[gnu::always_inline]] explicit FrozenStack(Ref continuation) {
    View(continuation);
  }
  // In place: copying a view that has just been made stalls the processor.
  void View(Ref continuation);

  // Whether it has ever been frozen.
  bool exists() const { return header_ != nullptr; }
  bool empty() const { return size_ == Bytes(0); }
  Bytes size() const { return size_; }

  bool HasRoomFor(const Batch& batch) const {
    return exists() &&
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
      depth = Bytes(At(depth).As<Link>()->fp);
    }
    return size_ - depth + kLinkSize;
  }
  // The same of the largest frame, for which it looks at them all.
  Bytes SizeOfLargest() const {
    Bytes largest;
    for (Bytes depth = size_; depth > kLinkSize;) {
      const Bytes older(At(depth).As<Link>()->fp);
      largest = std::max(largest, std::exchange(depth, older) - older);
    }
    return largest + kLinkSize;
  }
  // Moves that much to just below an entry frame, and any locks to the thread.
  // `visit` gets each Frame, before it has its references.
  template <typename Visit>
  void Pop(Thread& thread, Address exit_frame, Bytes size, const Visit& visit);

  // Frames that can be walked, and whose references last until a safepoint. The
  // last link has a null frame pointer.
  std::vector<uint64_t> Copy() const;

 private:
  static constexpr uint32_t kPartsOfFrame = 32;
  // Places beyond every frame. Any other odd one is no word's.
  static constexpr uint32_t kLock = UINT32_MAX - 2;
  static constexpr uint32_t kRecursiveLock = UINT32_MAX;

  struct Header {
    // What a long[] needs for this and the rest.
    static Bytes With(size_t references, Bytes frames);

    Address waiter;
    uint32_t reference_count;
    // In parts of a frame. It grows when the thread has to thaw more later, and
    // shrinks a little at each mount.
    uint32_t appetite;
  };
  struct Link {
    uint64_t fp;
    Address return_address;
  };

  static void CopyObjects(std::span<const Ref> objects, HeapSlot* to) {
    // The barriers of a copy are paid once for all of its elements.
    memory::CopyReferences(reinterpret_cast<const HeapSlot*>(objects.data()),
                           to, objects.size());
  }
  static void Clear(std::span<HeapSlot> slots);

  void ViewArrays(Ref chunk, Ref words, Ref references);
  uint32_t* places() const { return reinterpret_cast<uint32_t*>(header_ + 1); }
  Address At(Bytes depth) const { return end_ - depth; }
  Bytes SizeWith(const Batch& batch) const {
    return std::max(size_, kLinkSize) + batch.size;
  }
  void set_size(Bytes size) {
    size_ = size;
    *size_in_chunk_ = static_cast<int32_t>(size.count());
  }
  template <typename Visit>
  void CopyNewest(Address to, Bytes size, const Visit& visit) const;

  static KnownField<Ref> continuation_chunk_;
  static KnownField<int32_t> chunk_size_;

  // All null until the first freeze.
  int32_t* size_in_chunk_ = nullptr;
  Header* header_ = nullptr;
  Address end_;  // Of the long[].
  std::span<HeapSlot> slots_;
  Bytes size_;
};

[[gnu::always_inline]] inline void FrozenStack::View(Ref continuation) {
  if (const Ref chunk = continuation_chunk_.Get(continuation)) {
    ViewArrays(chunk, memory::Load(&chunk.At<HeapSlot>(pinned::kChunkWords)),
               memory::Load(&chunk.At<HeapSlot>(pinned::kChunkReferences)));
  } else {
    *this = {};
  }
}

[[gnu::always_inline]] inline void FrozenStack::ViewArrays(Ref chunk, Ref words,
                                                           Ref references) {
  size_in_chunk_ = &chunk.At<int32_t>(chunk_size_.offset());
  size_ = Bytes(*size_in_chunk_);
  const std::span<uint64_t> elements = words.Elements<uint64_t>();
  header_ = reinterpret_cast<Header*>(elements.data());
  end_ = Address(std::to_address(elements.end()));
  slots_ = references.Elements<HeapSlot>();
}

[[gnu::always_inline]] inline void FrozenStack::Push(const Batch& batch,
                                                     Address waiter) {
  if (empty()) *At(kLinkSize).As<Link>() = {0, Address(tenon_entry_return)};
  const Bytes size = SizeWith(batch);
  set_size(size);
  uint32_t count = header_->reference_count;
  uint32_t* place = places() + count;
  // These lists are short, and a wide load of what has just been stored in
  // pieces would stall.
#pragma clang loop vectorize(disable) unroll(disable)
  for (const uint32_t offset : std::span(batch.offsets, batch.objects.size())) {
    *place++ = static_cast<uint32_t>(size.count()) - offset;
  }
  const Address top = At(size);
  std::memcpy(top.As(), batch.top.As(), batch.size.count());
  Address link = top;
#pragma clang loop unroll(disable)
  for (const uint32_t next : batch.links) {
    link.As<Link>()->fp = size.count() - next;
    link = top + Bytes(next);
  }
  CopyObjects(batch.objects, slots_.data() + count);
  count += batch.objects.size();
  for (const auto [object, recursive] : std::views::reverse(batch.locks)) {
    memory::Store(&slots_[count], object);
    places()[count++] = recursive != 0 ? kRecursiveLock : kLock;
  }
  header_->waiter = waiter;
  header_->reference_count = count;
}

// All but the last link.
template <typename Visit>
[[gnu::always_inline]] inline void FrozenStack::CopyNewest(
    Address to, Bytes size, const Visit& visit) const {
  const Bytes copied = size - kLinkSize;
  std::memcpy(to.As(), At(size_).As(), copied.count());
  const Address origin = to + size_;  // Where depth 0 would be.
  const Bytes left = size_ - copied;
  for (Bytes depth = size_; depth > left;) {
    const Address link = origin - depth;
    depth = Bytes(At(depth).As<Link>()->fp);
    *link.As<Address>() = origin - depth;
    visit(Frame::CallerOf(link));
  }
}

[[gnu::always_inline]] inline void FrozenStack::Clear(
    std::span<HeapSlot> slots) {
  static constexpr std::array<Ref, 64> kNulls = {};
  while (!slots.empty()) {
    const size_t count = std::min(slots.size(), kNulls.size());
    CopyObjects(std::span(kNulls).first(count), slots.data());
    slots = slots.subspan(count);
  }
}

template <typename Visit>
[[gnu::always_inline]] inline void FrozenStack::Pop(Thread& thread,
                                                    Address exit_frame,
                                                    Bytes size,
                                                    const Visit& visit) {
  CopyNewest(exit_frame, size, visit);
  // The last link stays here too, as the first of what is left.
  const Address entry_sp = exit_frame + size;
  *(entry_sp - kLinkSize).As<Link>() = {
      entry_sp.value() - Frame::kOuterExitOffset, Address(tenon_entry_return)};
  const Bytes left = size_ - size + kLinkSize;

  const Address origin = exit_frame + size_;
  const size_t all = header_->reference_count;
  size_t count = all;
  for (; count > 0 && places()[count - 1] > left.count(); --count) {
    const uint32_t place = places()[count - 1];
    const HeapSlot* slot = &slots_[count - 1];
    if (place % 2 == 0) [[likely]] {
      *(origin - Bytes(place)).As<Ref>() = memory::Load(slot);
    } else if (place >= kLock) [[unlikely]] {
      thread.locks.Push({memory::Load(slot), place == kRecursiveLock});
    }
  }
  header_->waiter = {};
  header_->reference_count = static_cast<uint32_t>(count);
  set_size(left > kLinkSize ? left : Bytes(0));
  Clear(slots_.subspan(count, all - count));
}

}  // namespace tenon::vm

#endif  // TENON_VM_STACKS_FROZEN_STACK_H_
