#include "evacuation/copy_buffer.h"

#include <algorithm>

namespace tenon::evacuation {

namespace {

constexpr Bytes kFirstBuffer = KiB(1);
constexpr size_t kBuffersPerRegion = 8;
// As for mutators: a larger object gets memory of its own.
constexpr size_t kLoneObjectShare = 128;

}  // namespace

void CopyBuffer::Open(heap::Space& space, Bytes limit) {
  space_ = &space;
  largest_size_ = std::min(limit, heap_.region_size() / kBuffersPerRegion);
  next_size_ = std::min(kFirstBuffer, largest_size_);
  exhausted_ = false;
}

void CopyBuffer::Close() {
  Abandon(rest_);
  rest_ = {};
}

heap::Offset CopyBuffer::Allocate(Bytes size) {
  if (!Fits(size)) {
    if (exhausted_) return {};
    if (size > heap_.region_size() / kLoneObjectShare) {
      const heap::Extent own = space_->Take(size, size).extent;
      if (!own.empty()) Abandon({own.begin + size, own.end});
      return own.begin;
    }
    const heap::Extent fresh = space_->Take(size, next_size_).extent;
    exhausted_ = fresh.empty();
    if (exhausted_) return {};
    Abandon(rest_);
    rest_ = fresh;
    next_size_ = std::min(next_size_ * 2, largest_size_);
  }
  Advance(size);
  return top() - size;
}

void CopyBuffer::Undo(heap::Offset place, Bytes size) {
  if (place + size == top()) {
    rest_.begin = place;
  } else {
    Abandon({place, place + size});
  }
}

void CopyBuffer::Abandon(heap::Extent extent) const { heap_.Fill(extent); }

}  // namespace tenon::evacuation
