// The long[] is
//
//   Header | a place for each element of the Object[] | room | frames
//
// A *depth* is a distance from its end. Saved frame pointers, the only stack
// addresses in a frame, are kept as depths. So is the *place* of a reference,
// which says where it goes back; the newest frames' come last.

#include "vm/stacks/frozen_stack.h"

#include <algorithm>
#include <cstring>
#include <ranges>

#include "vm/core/frame.h"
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

constexpr uint32_t kPartsOfFrame = 32;
constexpr uint32_t kGreatestAppetite = 24 * kPartsOfFrame;

struct Link {
  uint64_t fp;
  Address return_address;
};

HeapSlot* SlotOf(Ref chunk, uint32_t offset) {
  return &chunk.At<HeapSlot>(offset);
}

}  // namespace

struct FrozenStack::Header {
  // What a long[] needs for this and the rest.
  static Bytes With(size_t references, Bytes frames) {
    return Bytes(sizeof(Header) + references * sizeof(uint32_t)) + frames;
  }

  Address waiter;
  uint32_t reference_count;
  // In parts of a frame. It grows by what the thread had to thaw later, and
  // loses a part at each mount.
  uint32_t appetite;
};

FrozenStack::FrozenStack(Ref continuation)
    : chunk_(continuation_chunk.Get(continuation)) {
  if (!chunk_) return;
  words_ = memory::Load(SlotOf(chunk_, pinned::kChunkWords));
  references_ = memory::Load(SlotOf(chunk_, pinned::kChunkReferences));
  size_ = Bytes(chunk_size.Get(chunk_));
}

FrozenStack::Header& FrozenStack::header() const {
  return *reinterpret_cast<Header*>(words_.Elements<uint64_t>().data());
}

std::span<uint32_t> FrozenStack::places() const {
  return {reinterpret_cast<uint32_t*>(&header() + 1),
          static_cast<size_t>(references_.length())};
}

Address FrozenStack::At(Bytes depth) const {
  const std::span<uint64_t> words = words_.Elements<uint64_t>();
  return Address(words.data() + words.size()) - depth;
}

Ref FrozenStack::ReferenceAt(uint32_t index) const {
  return memory::Load(&references_.Elements<HeapSlot>()[index]);
}

void FrozenStack::set_size(Bytes size) {
  size_ = size;
  chunk_size.Set(chunk_, static_cast<int32_t>(size.count()));
}

bool FrozenStack::HasRoomFor(const Batch& batch) const {
  return chunk_ &&
         header().reference_count + batch.references.size() +
                 batch.locks.size() <=
             places().size() &&
         Header::With(places().size(), std::max(size_, kLinkSize) + batch.size)
                 .count() <= words_.Elements<uint64_t>().size_bytes();
}

FrozenStack::Room FrozenStack::RoomFor(const Batch& batch) const {
  size_t references = (chunk_ ? header().reference_count : 0) +
                      batch.references.size() + batch.locks.size();
  Bytes frames = std::max(size_, kLinkSize) + batch.size;
  // Most threads freeze at one depth. One that has grown is likely to again.
  if (chunk_) {
    references = std::max(references + references / 2, places().size());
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
  if (old.empty()) return;
  const uint32_t count = old.header().reference_count;
  FrozenStack grown(continuation);
  grown.set_size(old.size_);
  std::memcpy(&grown.header(), &old.header(),
              Header::With(count, Bytes(0)).count());
  std::memcpy(grown.At(old.size_).As(), old.At(old.size_).As(),
              old.size_.count());
  memory::CopyReferences(old.references_.Elements<HeapSlot>().data(),
                         references.Elements<HeapSlot>().data(), count);
}

void FrozenStack::Push(const Batch& batch, Address waiter) {
  if (empty()) *At(kLinkSize).As<Link>() = {0, Address(tenon_entry_return)};
  set_size(std::max(size_, kLinkSize) + batch.size);
  const Address top = At(size_);
  std::memcpy(top.As(), batch.exit_frame.As(), batch.size.count());
  for (Bytes offset; offset < batch.size;) {
    Link& link = *(top + offset).As<Link>();
    offset = Address(link.fp) - batch.exit_frame;
    link.fp = (size_ - offset).count();
  }

  uint32_t count = header().reference_count;
  const std::span<HeapSlot> slots = references_.Elements<HeapSlot>();
  const auto add = [&, places = places()](Ref object, uint32_t place) {
    memory::Store(&slots[count], object);
    places[count++] = place;
  };
  for (const auto [object, offset] : std::views::reverse(batch.references)) {
    add(object, static_cast<uint32_t>(size_.count() - offset));
  }
  for (const auto [object, recursive] : std::views::reverse(batch.locks)) {
    add(object, recursive != 0 ? kRecursiveLock : kLock);
  }
  header().waiter = waiter;
  header().reference_count = count;
}

Address FrozenStack::waiter() const {
  return empty() ? Address() : header().waiter;
}

std::vector<LockStack::Entry> FrozenStack::Locks() const {
  std::vector<LockStack::Entry> locks;
  for (uint32_t i = empty() ? 0 : header().reference_count;
       i > 0 && places()[i - 1] >= kLock;) {
    --i;
    locks.push_back({ReferenceAt(i), places()[i] == kRecursiveLock});
  }
  return locks;
}

uint32_t FrozenStack::FramesToThawAtMount() {
  uint32_t& appetite = header().appetite;
  if (appetite > 0) --appetite;
  return kFewestFramesToThaw + (appetite + kPartsOfFrame - 1) / kPartsOfFrame;
}

void FrozenStack::NoteLateThaw(uint32_t frames) {
  uint32_t& appetite = header().appetite;
  appetite = std::min(appetite + frames * kPartsOfFrame, kGreatestAppetite);
}

Bytes FrozenStack::SizeOfNewest(uint32_t frames) const {
  Bytes depth = size_;
  for (; frames > 0 && depth > kLinkSize; --frames) {
    depth = Bytes(At(depth).As<Link>()->fp);
  }
  return size_ - depth + kLinkSize;
}

Bytes FrozenStack::SizeOfLargest() const {
  Bytes largest;
  for (Bytes depth = size_; depth > kLinkSize;) {
    const Bytes older(At(depth).As<Link>()->fp);
    largest = std::max(largest, std::exchange(depth, older) - older);
  }
  return largest + kLinkSize;
}

// All but the last link.
void FrozenStack::CopyNewest(Address to, Bytes size) const {
  const Bytes copied = size - kLinkSize;
  std::memcpy(to.As(), At(size_).As(), copied.count());
  for (Bytes offset; offset < copied;) {
    Link& link = *(to + offset).As<Link>();
    offset = size_ - Bytes(link.fp);
    link.fp = (to + offset).value();
  }
}

void FrozenStack::Pop(Thread& thread, Address exit_frame, Bytes size) {
  CopyNewest(exit_frame, size);
  // The last link stays here too, as the first of what is left.
  const Address entry_sp = exit_frame + size;
  *(entry_sp - kLinkSize).As<Link>() = {
      entry_sp.value() - Frame::kOuterExitOffset, Address(tenon_entry_return)};
  const Bytes left = size_ - size + kLinkSize;

  uint32_t count = header().reference_count;
  const std::span<HeapSlot> slots = references_.Elements<HeapSlot>();
  const std::span<const uint32_t> all_places = places();
  for (; count > 0 && all_places[count - 1] > left.count(); --count) {
    const uint32_t place = all_places[count - 1];
    HeapSlot* slot = &slots[count - 1];
    if (place >= kLock) {
      thread.locks.Push({memory::Load(slot), place == kRecursiveLock});
    } else if (place % 2 == 0) {
      *(exit_frame + (size_ - Bytes(place))).As<Ref>() = memory::Load(slot);
    }
    memory::Store(slot, nullptr);
  }
  header().waiter = {};
  header().reference_count = count;
  set_size(left > kLinkSize ? left : Bytes(0));
}

std::vector<uint64_t> FrozenStack::Copy() const {
  std::vector<uint64_t> words(size_.count() / sizeof(uint64_t));
  if (empty()) return words;
  const Address top(words.data());
  CopyNewest(top, size_);
  for (uint32_t i = 0;
       const uint32_t place : places().first(header().reference_count)) {
    if (place % 2 == 0) {
      *(top + (size_ - Bytes(place))).As<Ref>() = ReferenceAt(i);
    }
    ++i;
  }
  return words;
}

}  // namespace tenon::vm
