#include "base/arena.h"

#include <malloc.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>

#include "base/check.h"

namespace tenon {
namespace {

// Chunks grow with the arena, so that a loader of one class stays small.
constexpr Bytes kSmallestChunk = KiB(2);
constexpr Bytes kLargestChunk = KiB(256);
constexpr Bytes kSmallestLastingChunk = KiB(1);
constexpr Bytes kLargestLastingChunk = KiB(32);
// Less is not worth a chunk's place among the spares.
constexpr Bytes kSmallestSpare = kSmallestLastingChunk / 4;
// The C library has to search its whole heap.
constexpr Bytes kWorthTrimming = MiB(4);

constinit std::atomic<size_t> lasting_size = 0;
constinit std::atomic<size_t> lasting_peak = 0;  // Since the last trim.

void* AllocateZeroed(Bytes size) {
  void* memory = std::calloc(1, size.count());
  if (memory == nullptr) ExitForLackOfMemory("classes or compilations");
  return memory;
}

// A block of the C library has a word before it.
size_t CostOf(Bytes size) {
  return (size + Bytes(sizeof(size_t))).AlignUp(Bytes(16)).count();
}

}  // namespace

void* LastingMemory::Allocate(Bytes size) {
  const size_t total = lasting_size += CostOf(size);
  if (total > lasting_peak.load(std::memory_order_relaxed)) {
    lasting_peak.store(total, std::memory_order_relaxed);
  }
  return AllocateZeroed(size);
}

void LastingMemory::Free(void* memory, Bytes size) {
  lasting_size -= CostOf(size);
  std::free(memory);
}

Bytes LastingMemory::size() { return Bytes(lasting_size); }

void LastingMemory::Trim() {
  if (size() + kWorthTrimming > Bytes(lasting_peak)) return;
  lasting_peak = lasting_size.load();
  malloc_trim(0);
}

Arena::~Arena() {
  while (newest_ != nullptr) {
    Chunk* chunk = std::exchange(newest_, newest_->previous);
    if (is_lasting_) {
      LastingMemory::Free(chunk, chunk->size);
    } else {
      std::free(chunk);
    }
  }
}

void Arena::Seal() {
  TENON_CHECK(newest_ == nullptr);
  top_ = end_ = Address();
  spares_ = nullptr;
  source_ = nullptr;
  footprint_ = Bytes(0);
}

void* Arena::NewChunk(Bytes capacity) {
  if (source_ != nullptr) return source_(capacity);
  const Bytes size = Bytes(sizeof(Chunk)) + capacity;
  newest_ = new (is_lasting_ ? LastingMemory::Allocate(size)
                             : AllocateZeroed(size)) Chunk{newest_, size};
  return newest_ + 1;
}

Bytes Arena::UsualChunkSize() const {
  // Each allocation is then a block of its own, whose ends the sanitizer
  // guards.
  if (__has_feature(address_sanitizer) && source_ == nullptr) return Bytes(0);
  if (!is_lasting_ || source_ != nullptr) {
    return std::clamp(footprint_, kSmallestChunk, kLargestChunk);
  }
  return std::clamp(footprint_ / 8, kSmallestLastingChunk, kLargestLastingChunk)
      .AlignUp(Bytes(16));
}

void* Arena::AllocateInNewChunk(Bytes size) {
  const Bytes usual = UsualChunkSize();
  const bool oversized = size > usual / 4;
  const Bytes capacity = oversized ? size : usual;
  const Address start(NewChunk(capacity));
  footprint_ += capacity;
  if (!oversized) {
    top_ = start + size;
    end_ = start + capacity;
  }
  return start.As();
}

void Arena::TakeSpare() {
  top_ = Address(spares_);
  end_ = spares_->end;
  spares_ = spares_->next;
  std::memset(top_.As(), 0, sizeof(Spare));
}

// There are never more spares than there once were drafts at one time.
void Arena::AddRoom(Address start, Address end) {
  if (end - start > end_ - top_) {
    std::swap(start, top_);
    std::swap(end, end_);
  }
  if (end - start < kSmallestSpare) return;
  spares_ = new (start.AlignUp(Bytes(alignof(Spare))).As()) Spare{spares_, end};
}

DraftArena::DraftArena(Arena& parent)
    : Arena(Sharing::kOneThread, parent.source_), parent_(&parent) {
  TENON_CHECK(parent.is_lasting_);
  MutexLock lock(parent.mutex_);
  inherited_ = footprint_ = parent.footprint_;
  borrowed_start_ = top_ = std::exchange(parent.top_, Address());
  borrowed_end_ = end_ = std::exchange(parent.end_, Address());
  if (parent.spares_ != nullptr) parent.TakeSpare();
}

DraftArena::~DraftArena() {
  if (parent_ == nullptr || borrowed_start_.is_null()) return;
  const Address dirty_end = end_ == borrowed_end_ ? top_ : borrowed_end_;
  std::memset(borrowed_start_.As(), 0, (dirty_end - borrowed_start_).count());
  MutexLock lock(parent_->mutex_);
  parent_->AddRoom(borrowed_start_, borrowed_end_);
}

void DraftArena::Keep() {
  Arena& parent = *std::exchange(parent_, nullptr);
  MutexLock lock(parent.mutex_);
  while (newest_ != nullptr) {
    Chunk* chunk = std::exchange(newest_, newest_->previous);
    chunk->previous = std::exchange(parent.newest_, chunk);
  }
  parent.footprint_ += footprint_ - inherited_;
  parent.AddRoom(top_, end_);
}

}  // namespace tenon
