#ifndef TENON_HEAP_SPACE_H_
#define TENON_HEAP_SPACE_H_

#include <array>
#include <atomic>
#include <cstdint>

#include "base/mutex.h"
#include "base/units.h"
#include "heap/heap.h"

namespace tenon::heap {

// Deals out regions of one kind to many threads, in pieces of whole cards.
//
// It takes no lock. A piece is cut from an *open* region by raising that
// region's top with compare-and-swap. A thread that finds no room claims a
// region, cuts its own piece and opens the rest. A region stays this space's
// until Reset, so cutting from one that is no longer open is as good.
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

  // These two are for when no thread is taking.
  // Lets go of the regions in hand, and may then claim `budget` new ones.
  void Reset(uint32_t budget);
  // Goes on from the top of a region of this kind.
  void Resume(RegionIndex region);

  uint32_t claimed_regions() const { return claimed_; }
  uint32_t budget() const { return budget_; }

 private:
  // No region has the index 0.
  struct alignas(8) Open {
    RegionIndex index;
    uint32_t is_zeroed;
  };

  Grant Carve(Bytes least, Bytes wanted);
  Grant CutFromOpen(Bytes least, Bytes wanted);
  Grant CutFromNew(Bytes wanted);
  Grant Cut(Open open, Bytes least, Bytes wanted) const;
  Bytes RoomIn(Open open) const;
  void Add(Open open);

  Heap& heap_;
  const RegionKind kind_;

  // The newest region, those that a large request did not fit into, and those
  // of threads that raced. Smaller requests use them all up.
  alignas(kCacheLineSize) std::array<std::atomic<Open>, 8> open_ = {};
  // The threads that are about to open a region.
  std::atomic<uint32_t> openers_ = 0;
  std::atomic<uint32_t> budget_ = kUnlimited;
  std::atomic<uint32_t> claimed_ = 0;

  Mutex spare_mutex_;
  Grant spare_ TENON_GUARDED_BY(spare_mutex_);
};

}  // namespace tenon::heap

#endif  // TENON_HEAP_SPACE_H_
