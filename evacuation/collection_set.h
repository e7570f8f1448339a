#ifndef TENON_EVACUATION_COLLECTION_SET_H_
#define TENON_EVACUATION_COLLECTION_SET_H_

#include <atomic>
#include <cstdint>
#include <span>
#include <vector>

#include "base/function_ref.h"
#include "base/virtual_memory.h"
#include "evacuation/leases.h"
#include "evacuation/plan.h"
#include "heap/heap.h"
#include "heap/region_table.h"

namespace tenon::evacuation {

// What one evacuation does with the objects of a region.
enum class Fate : uint8_t {
  kOld,       // Nothing. Null has this fate too, and so needs no test.
  kSurvivor,  // Nothing, but an old slot that refers here needs a dirty card.
  kRemember,  // Old, and to be evacuated later: the slot is remembered.
  kStay,      // Traced in place, because the region is pinned or humongous.
              // A watched object is only noted.
  kEvacuate,
};

// The regions of one evacuation, in tables dense enough to stay in the cache.
//
// An object that cannot move, for whatever reason, is self-forwarded and
// marked. Its region then simply counts as young until the next evacuation.
class CollectionSet {
 public:
  // A view for the copy loop. It has an entry for each piece of the size of the
  // smallest region, because a shift by a constant is a third of the work.
  class Fates {
   public:
    explicit Fates(Address table) : table_(table.As<std::atomic<Fate>>()) {}
    Fate operator[](heap::Offset offset) const {
      return EntryOf(offset).load(std::memory_order_relaxed);
    }
    // Thread-safe, if all set the same.
    void Set(heap::Extent regions, Fate fate) const;

   private:
    std::atomic<Fate>& EntryOf(heap::Offset offset) const {
      return table_[offset.value() / heap::Heap::kMinRegionSize.count()];
    }

    std::atomic<Fate>* table_;
  };

  explicit CollectionSet(heap::Heap& heap);

  Fates fates() const { return Fates(fates_.start()); }
  Leases& leases() { return leases_; }

  // Selects every young region, the watched objects, and the plan's groups of
  // old ones.
  void Select(const Plan& plan);
  // The used part of each other old region, as it was before anything was
  // promoted.
  std::span<const heap::Extent> old_extents() const { return old_extents_; }
  // The used size of the selected regions that are not humongous.
  Bytes movable_size() const { return movable_size_; }

  // These four are for workers.
  void NoteSurvivorSpace(heap::Offset place) {
    SetFate(heap_.IndexOf(place), Fate::kSurvivor);
  }
  void NoteStayed(heap::Offset object) {
    heap_.marks().TryMark(object);
    Keep(heap_.IndexOf(object));
  }
  void Keep(heap::RegionIndex region) {
    if (!IsKept(region)) {
      retained_[region].store(true, std::memory_order_relaxed);
    }
  }
  bool IsWatchedAndKept(heap::Offset object) const {
    return heap_.RegionOf(object).is_watched && IsKept(heap_.IndexOf(object));
  }

  // Frees the regions in which nothing stayed, and restores the others. A live
  // humongous object becomes old, and watched, if `promotes` says so.
  void Finish(FunctionRef<Bytes(heap::Object)> size_of,
              FunctionRef<bool(heap::Object)> promotes);

 private:
  bool IsKept(heap::RegionIndex region) const {
    return retained_[region].load(std::memory_order_relaxed);
  }
  void SetFate(heap::RegionIndex index, Fate fate) {
    fates().Set({heap_.BeginOf(index), heap_.BeginOf(index + 1)}, fate);
  }
  Fate FateOfOld(heap::RegionIndex index, const Plan& plan) const;
  void RetainHumongous(heap::RegionIndex head,
                       FunctionRef<bool(heap::Object)> promotes);

  heap::Heap& heap_;
  Leases leases_;
  VirtualMemory fates_;
  heap::RegionTable<std::atomic<bool>> retained_;
  std::vector<heap::RegionIndex> selected_;
  std::vector<heap::Extent> old_extents_;
  Bytes movable_size_;
};

}  // namespace tenon::evacuation

#endif  // TENON_EVACUATION_COLLECTION_SET_H_
