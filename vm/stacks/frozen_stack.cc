#include "vm/stacks/frozen_stack.h"

namespace tenon::vm {
namespace {

// In frames. Many a thread runs to its end after it has first been frozen.
constexpr uint32_t kFirstAppetite = 7;
constexpr uint32_t kGreatestAppetite = 128;

}  // namespace

constinit KnownField<Ref> FrozenStack::continuation_chunk_(
    "jdk/internal/vm/Continuation", "tail");
// Java takes a chunk to be empty when this is 0. Here it is the size in bytes.
constinit KnownField<int32_t> FrozenStack::chunk_size_(
    "jdk/internal/vm/StackChunk", "sp");

Bytes FrozenStack::Header::With(size_t references, Bytes frames) {
  return Bytes(sizeof(Header) + references * sizeof(uint32_t)) + frames;
}

FrozenStack::Room FrozenStack::RoomFor(const Batch& batch) const {
  size_t references = batch.objects.size() + batch.locks.size();
  Bytes frames = SizeWith(batch);
  // Most threads freeze at one depth. One that has grown is likely to again.
  if (exists()) {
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
  memory::Store(&chunk.At<HeapSlot>(pinned::kChunkWords), words);
  memory::Store(&chunk.At<HeapSlot>(pinned::kChunkReferences), references);
  continuation_chunk_.Set(continuation, chunk);
  ViewArrays(chunk, words, references);
  if (!old.exists()) {
    header_->appetite = kFirstAppetite * kPartsOfFrame;
    return;
  }
  const uint32_t count = old.header_->reference_count;
  set_size(old.size_);
  std::memcpy(header_, old.header_, Header::With(count, Bytes(0)).count());
  std::memcpy(At(old.size_).As(), old.At(old.size_).As(), old.size_.count());
  memory::CopyReferences(old.slots_.data(), slots_.data(), count);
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
  appetite = std::min(appetite + frames * kPartsOfFrame,
                      kGreatestAppetite * kPartsOfFrame);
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
