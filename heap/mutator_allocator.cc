#include "heap/mutator_allocator.h"

#include <algorithm>
#include <cstring>

namespace tenon::heap {

namespace {

constexpr Bytes kSmallestBuffer = KiB(2);
constexpr size_t kBuffersPerRegion = 4;
// Giving up a buffer for an object wastes less than the object's size. Beyond
// this share of a region, the object gets memory of its own instead.
constexpr size_t kLoneObjectShare = 64;
// Fits the first-level cache with room to spare.
constexpr Bytes kZeroingStep = KiB(4);

void Zero(const Heap& heap, Offset begin, Bytes size) {
  std::memset(heap.At(begin).address().As(), 0, size.count());
}

}  // namespace

void MutatorAllocator::Attach(MutatorState& mutator) const {
  heap_.snapshot().Inform(mutator);
  mutator.cards = heap_.cards().cards();
  mutator.biased_cards = heap_.cards().biased_cards();
}

void MutatorAllocator::Retire(MutatorState& mutator) {
  mutator.granted_bytes = mutator.allocated_bytes();
  mutator.top = mutator.end = mutator.limit = 0;
  mutator.next_buffer_size /= 2;
}

Offset MutatorAllocator::TryAllocate(MutatorState& mutator, Bytes size) {
  if (size.count() > mutator.limit - mutator.top) {
    if (size > heap_.region_size() / kLoneObjectShare || NeedsSpare(mutator)) {
      return AllocateAlone(mutator, size);
    }
    if (!Refill(mutator, size)) return {};
  }
  const Offset object(mutator.top);
  mutator.top += size.count();
  if (mutator.top > mutator.end) {
    const uint64_t end =
        mode_ == Inline::kNever
            ? mutator.top
            : std::min(
                  mutator.limit,
                  AlignUp(mutator.top + kZeroingStep.count(), kCacheLineSize));
    Zero(heap_, Offset(mutator.end), Bytes(end - mutator.end));
    mutator.end = end;
  }
  return object;
}

Offset MutatorAllocator::AllocateAlone(MutatorState& mutator, Bytes size) {
  const Grant grant = heap_.IsHumongous(size) ? eden_.TakeHumongous(size)
                      : NeedsSpare(mutator)   ? eden_.TakeSpare(size)
                                              : eden_.Take(size, size);
  if (grant.extent.empty()) return {};
  if (grant.is_zeroed) {
    mutator.leave_dirty = false;
  } else if (!mutator.leave_dirty) {
    Zero(heap_, grant.extent.begin, size);
  }
  mutator.granted_bytes += size.count();
  return grant.extent.begin;
}

bool MutatorAllocator::Refill(MutatorState& mutator, Bytes size) {
  const Bytes wanted =
      std::clamp(Bytes(mutator.next_buffer_size), kSmallestBuffer,
                 heap_.region_size() / kBuffersPerRegion);
  const Grant grant = eden_.Take(size, wanted);
  if (grant.extent.empty()) return false;
  mutator.granted_bytes =
      mutator.allocated_bytes() + grant.extent.size().count();
  mutator.top = grant.extent.begin.value();
  mutator.limit = grant.extent.end.value();
  mutator.end = grant.is_zeroed && mode_ == Inline::kAllowed ? mutator.limit
                                                             : mutator.top;
  mutator.next_buffer_size = (wanted * 2).count();
  return true;
}

}  // namespace tenon::heap
