#ifndef TENON_EVACUATION_REMEMBERED_SET_H_
#define TENON_EVACUATION_REMEMBERED_SET_H_

#include <atomic>
#include <cstdint>

#include "base/virtual_memory.h"
#include "heap/heap.h"
#include "heap/region_table.h"

namespace tenon::evacuation {

// Finds the old slots that refer into old regions which are to be evacuated.
//
// Those regions are chosen beforehand and put in at most eight groups, one for
// each evacuation. A byte for each card then has a bit for each group that the
// card may refer to. Mutators pay nothing: whatever they write is on a dirty
// card, and the next evacuation notes it here.
class RememberedSet {
 public:
  // A set of groups, a bit for each.
  using Groups = uint8_t;
  static constexpr int kMaxGroups = 8;

  explicit RememberedSet(const heap::Heap& heap);

  // None if the region is not to be evacuated.
  Groups GroupOf(heap::RegionIndex region) const { return groups_[region]; }
  void Assign(heap::RegionIndex region, Groups group) {
    groups_[region] = group;
  }

  // Thread-safe.
  void Note(const void* slot, heap::Offset target) const {
    const Groups group = groups_[heap_.IndexOf(target)];
    if (group == 0) return;
    const std::atomic_ref<Groups> card(*CardOf(heap_.OffsetOf(slot)));
    if ((card.load(std::memory_order_relaxed) & group) == 0) {
      card.fetch_or(group, std::memory_order_relaxed);
    }
  }

  // Dirties the cards of `extent` that may refer to `group`.
  void DirtyCards(heap::Extent extent, Groups group) const;

 private:
  Groups* CardOf(heap::Offset offset) const {
    return cards_.start().As<Groups>() + (offset.value() >> heap::kCardShift);
  }

  const heap::Heap& heap_;
  heap::RegionTable<Groups> groups_;
  VirtualMemory cards_;
};

}  // namespace tenon::evacuation

#endif  // TENON_EVACUATION_REMEMBERED_SET_H_
