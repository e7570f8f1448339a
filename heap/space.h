#ifndef TENON_HEAP_SPACE_H_
#define TENON_HEAP_SPACE_H_

#include <cstdint>

#include "base/mutex.h"
#include "base/units.h"
#include "heap/heap.h"

namespace tenon::heap {

// Deals out regions of one kind to many threads, in pieces of whole cards.
class Space {
 public:
  static constexpr uint32_t kUnlimited = UINT32_MAX;

  Space(Heap& heap, RegionKind kind) : heap_(heap), kind_(kind) {}

  // At least `least` bytes, which is not humongous, and `wanted` if that is at
  // hand. The grant is empty if the budget or the heap has run out.
  Grant Take(Bytes least, Bytes wanted);
  // Room for one young humongous object. It may overdraw the budget.
  Grant TakeHumongous(Bytes size);
  // Room for one small object in the heap's spare regions, which no other
  // request shares.
  Grant TakeSpare(Bytes size);

  // Lets go of the regions in hand, and may then claim `budget` new ones.
  void Reset(uint32_t budget);
  // Goes on from the top of a region of this kind.
  void Resume(RegionIndex region);
  uint32_t claimed_regions();
  uint32_t budget();

 private:
  Grant Carve(Bytes least, Bytes wanted);
  Grant TakeFrom(Grant& rest, Bytes size) TENON_REQUIRES(mutex_);

  Heap& heap_;
  const RegionKind kind_;

  Mutex mutex_;
  // What is left of the newest region, and of an earlier one that a large
  // request did not fit into. Smaller requests use that up first.
  Grant current_ TENON_GUARDED_BY(mutex_);
  Grant leftover_ TENON_GUARDED_BY(mutex_);
  Grant spare_ TENON_GUARDED_BY(mutex_);
  uint32_t budget_ TENON_GUARDED_BY(mutex_) = kUnlimited;
  uint32_t claimed_ TENON_GUARDED_BY(mutex_) = 0;
};

}  // namespace tenon::heap

#endif  // TENON_HEAP_SPACE_H_
