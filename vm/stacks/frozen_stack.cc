// The long[] is
//
//   Header | a place for each element of the Object[] | a Floor for each frame
//   | room | the frames' words
//
// A *depth* is a distance from its end. Saved frame pointers, the only stack
// addresses in a frame, are written anew from the floors. The oldest frame
// comes first among the elements and the floors, and locks come last.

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

// Places in no frame.
constexpr int32_t kLock = FrozenStack::kKept + 1;
constexpr int32_t kRecursiveLock = FrozenStack::kKept + 2;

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
void Clear(HeapSlot* slots, size_t count) {
  static constexpr std::array<Ref, 64> kNulls = {};
  for (size_t done = 0; done < count; done += kNulls.size()) {
    memory::CopyReferences(reinterpret_cast<const HeapSlot*>(kNulls.data()),
                           SlotAfter(slots, done),
                           std::min(count - done, kNulls.size()));
  }
}

}  // namespace

Bytes FrozenStack::Header::With(size_t references, size_t frames, Bytes words) {
  return Bytes(sizeof(Header) + references * sizeof(int32_t) +
               frames * sizeof(Floor)) +
         words;
}

void FrozenStack::View(Ref continuation) {
  if (const Ref chunk = continuation_chunk.Get(continuation)) {
    ViewArrays(chunk, memory::Load(SlotOf(chunk, pinned::kChunkWords)),
               memory::Load(SlotOf(chunk, pinned::ChunkReferences())));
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
  slots_ = references.ElementSlot(0);
  slot_count_ = references.length();
}

void FrozenStack::set_size(Bytes size) {
  size_ = size;
  *size_in_chunk_ = static_cast<int32_t>(size.count());
}

FrozenStack::Room FrozenStack::RoomFor(const Batch& batch) const {
  size_t references = batch.places.size() + batch.locks.size();
  size_t frames = batch.frames.size();
  Bytes words = SizeWith(batch);
  // Most threads freeze at one depth. One that has grown is likely to again.
  if (header_ != nullptr) {
    references += header_->reference_count;
    references = std::max(references + references / 2, slot_count_);
    frames += header_->frame_count;
    frames += frames / 2;
    words += words / 2;
  }
  return {
      .words = static_cast<int32_t>(
          Header::With(references, frames, words).count() / sizeof(uint64_t) +
          1),
      .references = static_cast<int32_t>(references)};
}

void FrozenStack::Move(Ref continuation, Ref chunk, Ref words, Ref references) {
  const FrozenStack old(continuation);
  memory::Store(SlotOf(chunk, pinned::kChunkWords), words);
  memory::Store(SlotOf(chunk, pinned::ChunkReferences()), references);
  continuation_chunk.Set(continuation, chunk);
  ViewArrays(chunk, words, references);
  if (old.header_ == nullptr) {
    header_->appetite = kFirstAppetite * kPartsOfFrame;
    return;
  }
  const uint32_t count = old.header_->reference_count;
  set_size(old.size_);
  std::memcpy(header_, old.header_, Header::With(count, 0, Bytes(0)).count());
  std::copy_n(old.floors(), old.header_->frame_count, floors());
  std::memcpy(At(old.size_).As(), old.At(old.size_).As(), old.size_.count());
  memory::CopyReferences(old.slots_, slots_, count);
}

void FrozenStack::Push(const Batch& batch, Address waiter) {
  Header& header = *header_;
  if (!header.era.IsSameAs(batch.era) || header.era_depth > size_.count()) {
    header.era = batch.era;
    header.era_depth = static_cast<uint32_t>(size_.count());
  }
  if (header.appetite > 0) {
    header.appetite -= 1 + header.appetite / (8 * kPartsOfFrame);
  }
  set_size(SizeWith(batch));
  std::memcpy(At(size_).As(), batch.top.As(), batch.size.count());

  uint32_t count = header.reference_count;
  memory::CopyReferences(batch.objects, slot(count), batch.places.size());
  std::ranges::copy(batch.places, places() + count);
  count += batch.places.size();
  const auto depth = static_cast<uint32_t>(size_.count());
  Floor* floor = floors() + header.frame_count;
#pragma clang loop unroll(disable)
  for (const Batch::Extent extent : batch.frames) {
    *floor++ = {depth - extent.size, count - extent.objects};
  }
  header.frame_count += batch.frames.size();
  for (const auto [object, recursive] : std::views::reverse(batch.locks)) {
    memory::Store(slot(count), object);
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
    locks.push_back({memory::Load(slot(i)), places()[i] == kRecursiveLock});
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
  Bytes depth = size_;
  for (const Floor floor :
       std::views::reverse(std::span(floors(), header_->frame_count))) {
    const Bytes older(floor.depth);
    largest = std::max(largest, std::exchange(depth, older) - older);
  }
  return largest + kLinkSize;
}

uint32_t FrozenStack::RestoreLocks(Thread& thread) const {
  uint32_t count = header_->reference_count;
  for (; count > 0 && places()[count - 1] >= kLock; --count) {
    thread.locks.Push(
        {memory::Load(slot(count - 1)), places()[count - 1] == kRecursiveLock});
  }
  return count;
}

void FrozenStack::RestoreReferences(const Frame& frame, uint32_t first,
                                    uint32_t end) const {
  for (uint32_t i = first; i < end; ++i) {
    if (const int32_t place = places()[i]; place < kKept) {
      frame.At<Ref>(place) = memory::Load(slot(i));
    }
  }
}

void FrozenStack::Drop(Address exit_frame, Bytes size, const Floor* floor) {
  // The last link stays here too, as the first of what is left.
  const Address entry_sp = exit_frame + size;
  *(entry_sp - kLinkSize).As<Link>() = {
      entry_sp.value() - Frame::kOuterExitOffset, Address(tenon_entry_return)};
  const Bytes left(floor->depth);
  Clear(slot(floor->references), header_->reference_count - floor->references);
  header_->waiter = {};
  header_->frame_count = static_cast<uint32_t>(floor - floors());
  header_->reference_count = floor->references;
  set_size(left > kLinkSize ? left : Bytes(0));
}

std::vector<uint64_t> FrozenStack::Copy() const {
  std::vector<uint64_t> words(size_.count() / sizeof(uint64_t));
  if (empty()) return words;
  uint32_t end = header_->reference_count;
  CopyNewest(Address(words.data()), size_,
             [&](const Frame& frame, Floor floor) {
               RestoreReferences(frame, floor.references,
                                 std::exchange(end, floor.references));
             });
  return words;
}

}  // namespace tenon::vm
