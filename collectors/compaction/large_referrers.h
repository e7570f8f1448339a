#ifndef TENON_COLLECTORS_COMPACTION_LARGE_REFERRERS_H_
#define TENON_COLLECTORS_COMPACTION_LARGE_REFERRERS_H_

#include <utility>
#include <vector>

#include "base/mutex.h"
#include "heap/heap.h"

namespace tenon::collectors {

// A full collection cleans every card. This finds the slots that refer to
// humongous objects as they are adjusted, so that those objects can be watched
// afterwards. See heap::Region::is_watched.
class LargeReferrers {
 public:
  explicit LargeReferrers(heap::Heap& heap) : heap_(heap) {
    for (heap::RegionIndex i = heap.first_region(); i < heap.used_limit();
         ++i) {
      heap.region(i).referrers.store(0, std::memory_order_relaxed);
    }
  }

  // For any worker. `target` is an old place, and the other two are new ones.
  void Note(heap::Offset target, heap::Offset new_target, heap::Offset slot) {
    heap::Region& region = heap_.RegionOf(target);
    if (!region.is_humongous() || !region.has_few_referrers()) return;
    const MutexLock lock(mutex_);
    if (!region.CountReferrer()) return;
    slots_.emplace_back(slot, new_target);
    if (!region.has_few_referrers()) popular_.push_back(new_target);
  }

  // Once the regions have been relabelled.
  void Watch() {
    const MutexLock lock(mutex_);
    heap_.ForEachRun([this](heap::RegionIndex head) {
      heap_.region(head).is_watched = heap_.region(head).is_humongous();
    });
    for (const heap::Offset object : popular_) {
      heap_.RegionOf(object).is_watched = false;
    }
    for (const auto& [slot, target] : slots_) {
      if (heap_.RegionOf(target).is_watched) heap_.cards().MarkYoung(slot);
    }
  }

 private:
  heap::Heap& heap_;
  Mutex mutex_;
  // Each with its target.
  std::vector<std::pair<heap::Offset, heap::Offset>> slots_
      TENON_GUARDED_BY(mutex_);
  std::vector<heap::Offset> popular_ TENON_GUARDED_BY(mutex_);
};

}  // namespace tenon::collectors

#endif  // TENON_COLLECTORS_COMPACTION_LARGE_REFERRERS_H_
