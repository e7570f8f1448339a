#ifndef TENON_COLLECTORS_COMPACTION_COMPACTOR_H_
#define TENON_COLLECTORS_COMPACTION_COMPACTOR_H_

#include <cstddef>
#include <optional>

#include "collectors/common/collector_log.h"
#include "collectors/common/marking_end.h"
#include "collectors/compaction/compaction_plan.h"
#include "collectors/compaction/large_referrers.h"
#include "collectors/compaction/live_map.h"
#include "collectors/compaction/marker.h"
#include "evacuation/leaf_table.h"
#include "evacuation/tracer.h"
#include "evacuation/worker_pool.h"
#include "heap/client.h"
#include "heap/dependents.h"
#include "heap/heap.h"
#include "heap/root_rounds.h"
#include "heap/roots.h"

namespace tenon::collectors {

// One full collection: parallel marking, then parallel sliding compaction. It
// needs no free region, and leaves every survivor old.
template <heap::Client Client>
class Compactor {
 public:
  Compactor(heap::Heap& heap, Client& client, evacuation::WorkerPool& pool,
            int workers, evacuation::LeafTable* leaves = nullptr)
      : heap_(heap),
        client_(client),
        roots_(heap, client),
        pool_(pool),
        workers_(workers),
        leaves_(leaves),
        live_(heap),
        plan_(heap, live_) {}

  // Before Run, for a collector with a young generation.
  void WatchLargeObjects() { referrers_.emplace(heap_); }

  // Returns the old region that has room at its top.
  std::optional<heap::RegionIndex> Run(Thoroughness thoroughness,
                                       LogEntry& log) {
    Mark(thoroughness == Thoroughness::kLastResort
             ? evacuation::SoftReferences::kClear
             : evacuation::SoftReferences::kKeep);
    log.EndPhase("Mark live objects");

    ForEachRegion([&](heap::RegionIndex region) { plan_.Count(region); });
    plan_.Lay(thoroughness, [&](Offset object) {
      return ShapeOf(object).SizeOf(heap_.At(object));
    });
    log.EndPhase("Plan compaction");

    AdjustRoots();
    ForEachRegion([&](heap::RegionIndex region) {
      if (!plan_.HasLive(region)) return;
      AdjustRegion(region);
      if (!plan_.Stays(region)) plan_.Move(region);
    });
    const std::optional<heap::RegionIndex> open = plan_.Commit();
    if (referrers_) referrers_->Watch();
    heap_.ReclaimTails([&](heap::RegionIndex head) { return head != open; });
    heap::ReleaseDependents(client_);
    log.EndPhase("Adjust and move");
    return open;
  }

 private:
  using Offset = heap::Offset;
  using Slot = Client::Slot;

  Client::Shape ShapeOf(Offset object) const {
    return client_.ShapeOf(heap_.At(object).header().class_index());
  }

  void ForEachRegion(FunctionRef<void(heap::RegionIndex)> body) {
    pool_.ForEach(
        workers_, heap_.used_limit() - heap_.first_region(), [&](size_t i) {
          body(heap_.first_region() + static_cast<heap::RegionIndex>(i));
        });
  }

  void Mark(evacuation::SoftReferences soft) {
    evacuation::Crew<Marker<Client>> crew(pool_);
    crew.Begin(workers_, soft, heap_, client_, live_, leaves_);
    evacuation::Claimer partitions;
    partitions.Reset(roots_.CountPartitions());
    crew.Trace([&](Marker<Client>& marker) {
      partitions.ForEachClaimed([&](size_t partition) {
        roots_.VisitForMarking(partition,
                               [&](Slot* root) { marker.VisitRoot(root); });
        marker.Drain();
      });
    });
    EndMarking(heap_, client_, crew, heap::Marking::kInOnePause);
  }

  // Returns what the slot referred to.
  Offset Adjust(Slot* slot, Address base) const {
    const Offset target = slot->Load(base);
    const Offset place = plan_.NewPlaceOf(target);
    if (place != target) slot->Store(base, place);
    return target;
  }

  [[gnu::noinline]] void NoteReferrer(Offset holder, Slot* slot,
                                      Offset target) {
    if (!referrers_) return;
    referrers_->Note(
        target, plan_.NewPlaceOf(target),
        plan_.NewPlaceOf(holder) + (heap_.OffsetOf(slot) - holder));
  }

  void AdjustRoots() {
    const auto adjust = [&](Slot* root) {
      Adjust(root, heap_.base());
      return heap::Verdict::kOld;
    };
    pool_.ForEach(workers_, roots_.CountPartitions(), [&](size_t partition) {
      roots_.Visit(partition, [&](Slot* root) { adjust(root); });
    });
    const heap::RootRound weak = {.is_weak = true,
                                  .scope = heap::RootScope::kAll};
    pool_.ForEach(workers_, heap::BeginRound(client_, weak),
                  [&](size_t partition) {
                    heap::VisitRound(client_, weak, partition, adjust);
                  });
    if (leaves_ == nullptr) return;
    leaves_->Update(pool_, workers_, [&](Offset leaf) {
      return live_.IsLive(leaf) ? plan_.NewPlaceOf(leaf) : Offset();
    });
  }

  // Also makes the region's objects walkable at their new places.
  void AdjustRegion(heap::RegionIndex region) {
    const Address base = heap_.base();
    const heap::Extent used = heap_.UsedPartOf(region);
    const bool is_humongous = heap_.region(region).is_humongous();
    const uint64_t within_region = heap_.region_size().count() - 1;
    for (Offset end = used.begin; end < used.end;) {
      const Offset offset = live_.NextLive({end, used.end});
      if (offset != end && plan_.Stays(region)) heap_.Fill({end, offset});
      if (offset == used.end) return;

      const heap::Object object = heap_.At(offset);
      const auto shape = ShapeOf(offset);
      const Bytes size = shape.SizeOf(object);
      heap::ForEverySlot(shape, object, [&](Slot* slot) {
        // A humongous object begins a region. Null must not cost a branch.
        const Offset target = Adjust(slot, base);
        if (((target.value() & within_region) | (target.is_null() ? 1 : 0)) ==
            0) [[unlikely]] {
          NoteReferrer(offset, slot, target);
        }
      });
      if (const heap::Header header = object.header();
          header != header.Oldest()) {
        object.set_header(header.Oldest());
      }
      if (is_humongous) return;
      heap_.object_starts().Record(plan_.NewPlaceOf(offset), size);
      end = offset + size;
    }
  }

  heap::Heap& heap_;
  Client& client_;
  const heap::Roots<Client> roots_;
  evacuation::WorkerPool& pool_;
  const int workers_;
  evacuation::LeafTable* const leaves_;
  LiveMap live_;
  CompactionPlan plan_;
  std::optional<LargeReferrers> referrers_;
};

}  // namespace tenon::collectors

#endif  // TENON_COLLECTORS_COMPACTION_COMPACTOR_H_
