#include "base/arena.h"

#include <algorithm>
#include <cstdlib>

#include "base/check.h"

namespace tenon {
namespace {

// Chunks grow with the arena, so that a loader of one class stays small.
constexpr Bytes kSmallestChunk = KiB(2);
constexpr Bytes kLargestChunk = KiB(256);

}  // namespace

Arena::~Arena() {
  while (newest_ != nullptr) {
    std::free(std::exchange(newest_, newest_->previous));
  }
}

void Arena::Seal() {
  TENON_CHECK(newest_ == nullptr);
  top_ = end_ = Address();
  source_ = nullptr;
  footprint_ = Bytes(0);
}

void* Arena::NewChunk(Bytes capacity) {
  void* memory = std::calloc(1, sizeof(Chunk) + capacity.count());
  if (memory == nullptr) ExitForLackOfMemory("classes or compilations");
  newest_ = new (memory) Chunk{newest_};
  return newest_ + 1;
}

void* Arena::AllocateInNewChunk(Bytes size) {
  const Bytes usual = std::clamp(footprint_, kSmallestChunk, kLargestChunk);
  const bool oversized = size > usual / 4;
  const Bytes capacity = oversized ? size : usual;
  const Address start(source_ != nullptr ? source_(capacity)
                                         : NewChunk(capacity));
  footprint_ += capacity;
  if (!oversized) {
    top_ = start + size;
    end_ = start + capacity;
  }
  return start.As();
}

}  // namespace tenon
