#ifndef TENON_EVACUATION_COLLECTION_SET_H_
#define TENON_EVACUATION_COLLECTION_SET_H_

#include <atomic>
#include <cstdint>
#include <span>
#include <vector>

#include "base/function_ref.h"
#include "evacuation/plan.h"
#include "heap/heap.h"

namespace tenon::evacuation {

// What one evacuation does with the objects of a region.
enum class Fate : uint8_t {
  kOld,       // Nothing. Null has this fate too, and so needs no test.
  kSurvivor,  // Nothing, but an old slot that refers here needs a dirty card.
  kRemember,  // Old, and to be evacuated later: the slot is remembered.
  kStay,      // Traced in place, because the region is pinned or humongous.
  kEvacuate,
};

// The regions of one evacuation, in tables dense enough to stay in the cache.
//
// An object that cannot move, for whatever reason, is self-forwarded and
// marked. Its region then simply counts as young until the next evacuation.
class CollectionSet {
 public:
  // A view for the copy loop.
  class Fates {
   public:
    Fates(const std::atomic<Fate>* table, int shift)
        : table_(table), shift_(shift) {}
    Fate operator[](heap::Offset offset) const {
      return table_[offset.value() >> shift_].load(std::memory_order_relaxed);
    }

   private:
    const std::atomic<Fate>* table_;
    int shift_;
  };

  explicit CollectionSet(heap::Heap& heap);

  Fates fates() const { return {fates_.data(), heap_.region_shift()}; }

  // Selects every young region, and the plan's groups of old ones.
  void Select(const Plan& plan);
  // The used part of each other old region, as it was before anything was
  // promoted.
  std::span<const heap::Extent> old_extents() const { return old_extents_; }
  // The used size of the selected regions that are not humongous.
  Bytes movable_size() const { return movable_size_; }

  // These two are for workers.
  void NoteSurvivorSpace(heap::Offset place) {
    fates_[heap_.IndexOf(place)].store(Fate::kSurvivor,
                                       std::memory_order_relaxed);
  }
  void NoteStayed(heap::Offset object) {
    heap_.marks().TryMark(object);
    retained_[heap_.IndexOf(object)].store(true, std::memory_order_relaxed);
  }

  // Frees the regions in which nothing stayed, and restores the others. A live
  // humongous object becomes old if `promotes` says so.
  void Finish(FunctionRef<Bytes(heap::Object)> size_of,
              FunctionRef<bool(heap::Object)> promotes);

 private:
  Fate FateOfOld(heap::RegionIndex index, const Plan& plan) const;
  void RetainHumongous(heap::RegionIndex head,
                       FunctionRef<bool(heap::Object)> promotes);

  heap::Heap& heap_;
  std::vector<std::atomic<Fate>> fates_;
  std::vector<std::atomic<bool>> retained_;
  std::vector<heap::RegionIndex> selected_;
  std::vector<heap::Extent> old_extents_;
  Bytes movable_size_;
};

}  // namespace tenon::evacuation

#endif  // TENON_EVACUATION_COLLECTION_SET_H_
