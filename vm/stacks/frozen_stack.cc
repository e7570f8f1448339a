// The long[] is
//
//   Header | a place for each element of the Object[] | room | frames
//
// A *depth* is a distance from its end. Saved frame pointers, the only stack
// addresses in a frame, are kept as negated depths. The *place* of a reference
// is the depth to which it goes back; the newest frames' come last.

#include "vm/stacks/frozen_stack.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <memory>
#include <ranges>

#include "vm/core/known_field.h"
#include "vm/core/mount.h"
#include "vm/core/stubs.h"

namespace tenon::vm {
namespace {

constexpr char kChunk[] = "jdk/internal/vm/StackChunk";
// Java takes a chunk to be empty when this is 0. Here it is the size in bytes.
constinit KnownField<int32_t> chunk_size(kChunk, "sp");
constinit KnownField<Ref> continuation_chunk("jdk/internal/vm/Continuation",
                                             "tail");

// Places beyond every frame. Any other odd one is no word's.
constexpr uint32_t kLock = UINT32_MAX - 2;
constexpr uint32_t kRecursiveLock = UINT32_MAX;

// In frames. Many a thread runs to its end after it has first been frozen.
constexpr uint32_t kFirstAppetite = 7;
constexpr uint32_t kGreatestAppetite = 128;

struct Link {
  uint64_t fp;
  Address return_address;
};

HeapSlot* SlotOf(Ref chunk, uint32_t offset) {
  return &chunk.At<HeapSlot>(offset);
}

// The barriers of a copy are paid once for all of its elements.
void CopyObjects(std::span<const Ref> objects, HeapSlot* to) {
  memory::CopyReferences(reinterpret_cast<const HeapSlot*>(objects.data()), to,
                         objects.size());
}

void Clear(std::span<HeapSlot> slots) {
  static constexpr std::array<Ref, 64> kNulls = {};
  while (!slots.empty()) {
    const size_t count = std::min(slots.size(), kNulls.size());
    CopyObjects(std::span(kNulls).first(count), slots.data());
    slots = slots.subspan(count);
  }
}

}  // namespace

Bytes FrozenStack::Header::With(size_t references, Bytes frames) {
  return Bytes(sizeof(Header) + references * sizeof(uint32_t)) + frames;
}

void FrozenStack::View(Ref continuation) {
  if (const Ref chunk = continuation_chunk.Get(continuation)) {
    ViewArrays(chunk, memory::Load(SlotOf(chunk, pinned::kChunkWords)),
               memory::Load(SlotOf(chunk, pinned::kChunkReferences)));
  } else {
    *this = {};
  }
}

[[gnu::always_inline]] inline void FrozenStack::ViewArrays(Ref chunk, Ref words,
                                                           Ref references) {
  size_in_chunk_ = &chunk.At<int32_t>(chunk_size.offset());
  size_ = Bytes(*size_in_chunk_);
  const std::span<uint64_t> elements = words.Elements<uint64_t>();
  header_ = reinterpret_cast<Header*>(elements.data());
  end_ = Address(std::to_address(elements.end()));
  slots_ = references.Elements<HeapSlot>();
}

void FrozenStack::set_size(Bytes size) {
  size_ = size;
  *size_in_chunk_ = static_cast<int32_t>(size.count());
}

FrozenStack::Room FrozenStack::RoomFor(const Batch& batch) const {
  size_t references = batch.objects.size() + batch.locks.size();
  Bytes frames = SizeWith(batch.size);
  // Most threads freeze at one depth. One that has grown is likely to again.
  if (header_ != nullptr) {
    references += header_->reference_count;
    references = std::max(references + references / 2, slots_.size());
    frames += frames / 2;
  }
  return {.words = static_cast<int32_t>(
              Header::With(references, frames).count() / sizeof(uint64_t) + 1),
          .references = static_cast<int32_t>(references)};
}

void FrozenStack::Move(Ref continuation, Ref chunk, Ref words, Ref references) {
  const FrozenStack old(continuation);
  memory::Store(SlotOf(chunk, pinned::kChunkWords), words);
  memory::Store(SlotOf(chunk, pinned::kChunkReferences), references);
  continuation_chunk.Set(continuation, chunk);
  ViewArrays(chunk, words, references);
  if (old.header_ == nullptr) {
    header_->appetite = kFirstAppetite * kPartsOfFrame;
    return;
  }
  const uint32_t count = old.header_->reference_count;
  set_size(old.size_);
  std::memcpy(header_, old.header_, Header::With(count, Bytes(0)).count());
  std::memcpy(At(old.size_).As(), old.At(old.size_).As(), old.size_.count());
  memory::CopyReferences(old.slots_.data(), slots_.data(), count);
}

[[gnu::always_inline]] inline void FrozenStack::PlanMount(const Batch& batch) {
  uint32_t& appetite = header_->appetite;
  if (appetite > 0) appetite -= 1 + appetite / (8 * kPartsOfFrame);
  const size_t older_frames = (appetite + kPartsOfFrame - 1) / kPartsOfFrame;
  const uint32_t depth =
      batch.links[std::min(older_frames, batch.links.size() - 1)];
  uint32_t staying = 0;
  while (staying < batch.objects.size() && batch.places[staying] <= depth) {
    ++staying;
  }
  header_->depth_after_mount = depth;
  header_->references_after_mount = header_->reference_count + staying;
  // Locks are not among the words.
  header_->era = batch.locks.empty() ? batch.era : Era();
}

void FrozenStack::Push(const Batch& batch, Address waiter) {
  if (empty()) *At(kLinkSize).As<Link>() = {0, Address(tenon_entry_return)};
  set_size(SizeWith(batch.size));
  const Address end = end_;
  Address link = At(size_);
  std::memcpy(link.As(), batch.top.As(), batch.size.count());
#pragma clang loop unroll(disable)
  for (const uint64_t next : batch.links) {
    link.As<Link>()->fp = -next;
    link = end - Bytes(next);
  }
  PlanMount(batch);

  uint32_t count = header_->reference_count;
  CopyObjects(batch.objects, slots_.data() + count);
  std::copy_n(batch.places, batch.objects.size(), places() + count);
  count += batch.objects.size();
  for (const auto [object, recursive] : std::views::reverse(batch.locks)) {
    memory::Store(&slots_[count], object);
    places()[count++] = recursive != 0 ? kRecursiveLock : kLock;
  }
  header_->waiter = waiter;
  header_->reference_count = count;
}

std::vector<LockStack::Entry> FrozenStack::Locks() const {
  std::vector<LockStack::Entry> locks;
  for (uint32_t i = empty() ? 0 : header_->reference_count;
       i > 0 && places()[i - 1] >= kLock;) {
    --i;
    locks.push_back({memory::Load(&slots_[i]), places()[i] == kRecursiveLock});
  }
  return locks;
}

void FrozenStack::NoteLateThaw(uint32_t frames) {
  uint32_t& appetite = header_->appetite;
  appetite = std::min(appetite + appetite / 8 + frames * kPartsOfFrame,
                      kGreatestAppetite * kPartsOfFrame);
}

Bytes FrozenStack::SizeOfLargest() const {
  Bytes largest;
  for (Bytes depth = size_; depth > kLinkSize;) {
    const Bytes older = OlderThan(depth);
    largest = std::max(largest, std::exchange(depth, older) - older);
  }
  return largest + kLinkSize;
}

uint32_t FrozenStack::RestoreReferences(Thread& thread, Address exit_frame,
                                        Bytes size) {
  const Bytes left = size_ - size + kLinkSize;
  uint32_t count = header_->reference_count;
  HeapSlot* const slots = slots_.data();
  const uint32_t* const all_places = places();
  const Address origin = exit_frame + size_;  // Where depth 0 would be.
  for (; count > 0 && all_places[count - 1] > left.count(); --count) {
    const uint32_t place = all_places[count - 1];
    const HeapSlot* slot = &slots[count - 1];
    if (place % 2 == 0) [[likely]] {
      *(origin - Bytes(place)).As<Ref>() = memory::Load(slot);
    } else if (place >= kLock) {
      thread.locks.Push({memory::Load(slot), place == kRecursiveLock});
    }
  }
  return count;
}

void FrozenStack::Drop(Address exit_frame, Bytes size,
                       uint32_t references_left) {
  // The last link stays here too, as the first of what is left.
  const Address entry_sp = exit_frame + size;
  *(entry_sp - kLinkSize).As<Link>() = {
      entry_sp.value() - Frame::kOuterExitOffset, Address(tenon_entry_return)};
  const Bytes left = size_ - size + kLinkSize;
  Clear(slots_.first(header_->reference_count).subspan(references_left));
  header_->waiter = {};
  header_->reference_count = references_left;
  header_->era = {};
  set_size(left > kLinkSize ? left : Bytes(0));
}

std::vector<uint64_t> FrozenStack::Copy() const {
  std::vector<uint64_t> words(size_.count() / sizeof(uint64_t));
  if (empty()) return words;
  const Address top(words.data());
  CopyNewest(top, size_, [](const Frame& /*frame*/) {});
  for (uint32_t i = 0;
       const uint32_t place : std::span(places(), header_->reference_count)) {
    if (place % 2 == 0) {
      *(top + (size_ - Bytes(place))).As<Ref>() = memory::Load(&slots_[i]);
    }
    ++i;
  }
  return words;
}

}  // namespace tenon::vm
