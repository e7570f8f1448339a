#ifndef TENON_COLLECTORS_CONCURRENT_REMEMBERED_SLOTS_H_
#define TENON_COLLECTORS_CONCURRENT_REMEMBERED_SLOTS_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "collectors/concurrent/card_scanner.h"
#include "collectors/concurrent/client.h"
#include "collectors/concurrent/regions.h"
#include "heap/heap.h"
#include "heap/snapshot.h"

namespace tenon::collectors::concurrent {

// The old slots that a young marking has found to refer to young objects.
//
// Between cycles, each such slot lies on a dirty card. The marking cleans the
// cards and lists the slots here, so that updating need not search those cards
// again. Updating then marks the card of each slot that still refers to a young
// object, and the list is dropped.
template <Client C>
class RememberedSlots {
  using Offset = heap::Offset;
  using Slot = C::Slot;

 public:
  RememberedSlots(heap::Heap& heap, Regions& regions)
      : heap_(heap), regions_(regions) {}

  // Makes an empty list for each old region, and returns how many there are.
  size_t Begin() {
    regions_.ForEachStamped([&](heap::RegionIndex head) {
      if (regions_.AgeOf(head) != Age::kOld) return;
      for (uint32_t i = 0; i < heap_.region(head).run_length; ++i) {
        lists_.push_back({head + i, {}});
      }
    });
    return lists_.size();
  }
  void End() { lists_.clear(); }

  // Fills one list, and keeps what it refers to. Returns how much was dirty.
  Bytes Gather(size_t index, CardScanner<C>& scanner) {
    constexpr size_t kSlotsAhead = 8;
    List& list = lists_[index];
    const Address base = heap_.base();
    const Address first = heap_.At(heap_.BeginOf(list.region)).address();
    const Bytes dirty = scanner.Scan(list.region, [&](Slot* slot) {
      if (regions_.IsYoung(slot->Load(base))) {
        list.slots.push_back(static_cast<uint32_t>(slot - first.As<Slot>()));
      }
    });
    // A slot that has changed since has had its object kept by the barrier.
    heap::Snapshot& snapshot = regions_.young_snapshot();
    const auto target = [&](size_t i) {
      return first.As<Slot>()[list.slots[i]].Load(base);
    };
    for (size_t i = 0; i < list.slots.size(); ++i) {
      if (i + kSlotsAhead < list.slots.size()) {
        snapshot.marks().Prefetch(target(i + kSlotsAhead));
      }
      snapshot.Keep(target(i));
    }
    return dirty;
  }

  // Counted in slots from the region's beginning.
  std::span<const uint32_t> In(heap::RegionIndex region) const {
    const auto list =
        std::ranges::lower_bound(lists_, region, {}, &List::region);
    if (list == lists_.end() || list->region != region) return {};
    return list->slots;
  }

 private:
  struct List {
    heap::RegionIndex region;
    std::vector<uint32_t> slots;
  };

  heap::Heap& heap_;
  Regions& regions_;
  std::vector<List> lists_;
};

}  // namespace tenon::collectors::concurrent

#endif  // TENON_COLLECTORS_CONCURRENT_REMEMBERED_SLOTS_H_
