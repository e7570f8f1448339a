#ifndef TENON_COLLECTORS_COMMON_SNAPSHOT_MARKING_H_
#define TENON_COLLECTORS_COMMON_SNAPSHOT_MARKING_H_

#include <algorithm>
#include <cstddef>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "base/units.h"
#include "collectors/common/snapshot_marker.h"
#include "evacuation/leaf_table.h"
#include "evacuation/tracer.h"
#include "evacuation/worker_pool.h"
#include "heap/client.h"
#include "heap/heap.h"
#include "heap/snapshot.h"

namespace tenon::collectors {

// Marks a snapshot with a crew of markers, beside the mutators or in a
// pause. The collector says what the snapshot covers and has it Keep the roots'
// objects; this traces from whatever has been kept.
template <heap::Client Client, MarkerSupervisor Supervisor>
class SnapshotMarking {
  using Offset = heap::Offset;
  using Marker = SnapshotMarker<Client, Supervisor>;

 public:
  SnapshotMarking(heap::Heap& heap, Client& client, Supervisor supervisor,
                  evacuation::WorkerPool& pool)
      : SnapshotMarking(heap, client, supervisor, pool, heap.snapshot()) {}
  SnapshotMarking(heap::Heap& heap, Client& client, Supervisor supervisor,
                  evacuation::WorkerPool& pool, heap::Snapshot& snapshot)
      : heap_(heap),
        client_(client),
        supervisor_(supervisor),
        snapshot_(snapshot),
        crew_(pool) {}

  // After Trace, for processing references. What it traces then is not broken
  // off.
  evacuation::Crew<Marker>& crew() { return crew_; }

  // For this marking: records with equal leaves come to share one.
  void Deduplicate() {
    leaves_ = std::make_unique<evacuation::LeafTable>(heap_);
  }
  // Makes it ready for another marking, whether or not this one was complete.
  // No thread may be in a barrier that keeps.
  void End(std::span<const heap::RegionIndex> covered) {
    for (const auto& marker : crew_.workers()) {
      for (const heap::RegionIndex head : covered) marker->ForgetLive(head);
      marker->discovered().Clear();
    }
    snapshot_.DropKept();
    seeds_ = std::vector<Offset>();
    crew_.End();
    leaves_.reset();
    workers_ = 1;
  }

  // Traces until nothing is kept, or returns false if it has had to break off.
  bool Trace(int workers) {
    // No worker may drop out, for it holds its findings.
    workers_ = std::max(workers_, workers);
    crew_.Begin(workers_, evacuation::SoftReferences::kKeep, heap_, client_,
                supervisor_, snapshot_);
    for (const auto& marker : crew_.workers()) {
      marker->set_leaves(leaves_.get());
    }
    while (Gather()) {
      if (!supervisor_.ShouldGoOn()) return false;
      TraceSeeds();
    }
    return true;
  }

  // For a pause after Trace: whether the barriers have kept nothing since.
  bool IsComplete() const { return seeds_.empty() && !snapshot_.MayHaveKept(); }

  // After Trace: whether an object may turn out to need finalization.
  bool MayRevive() const {
    const auto may_revive = [&](heap::Object reference) {
      const auto shape = client_.ShapeOf(reference.header().class_index());
      return shape.ReferenceKindOf(reference) == heap::ReferenceKind::kFinal &&
             snapshot_.IsUnreached(
                 shape.Referent(reference)->Load(heap_.base()));
    };
    return std::ranges::any_of(crew_.workers(), [&](const auto& marker) {
      return marker->discovered().HasAny(may_revive);
    });
  }

  // The size of the marked objects that begin in a region.
  Bytes LiveIn(heap::RegionIndex region) const {
    Bytes live;
    for (const auto& marker : crew_.workers()) live += marker->LiveIn(region);
    return live;
  }

 private:
  void AddSeeds(const std::vector<Offset>& objects) {
    seeds_.insert(seeds_.end(), objects.begin(), objects.end());
  }

  bool Gather() {
    AddSeeds(snapshot_.TakeKept());
    return !seeds_.empty();
  }

  // Only the newest, so that breaking off costs no pass over all that wait.
  void TraceSeeds() {
    constexpr size_t kBatch = 64;
    constexpr size_t kMostAtOnce = size_t{1} << 16;
    const std::span<const Offset> newest =
        std::span(seeds_).last(std::min(seeds_.size(), kMostAtOnce));
    const std::vector<Offset> seeds(newest.begin(), newest.end());
    seeds_.resize(seeds_.size() - seeds.size());
    evacuation::Claimer batches;
    batches.Reset(AlignUp(seeds.size(), kBatch) / kBatch);
    for (const auto& marker : crew_.workers()) marker->set_may_break_off(true);
    crew_.Trace([&](Marker& marker) {
      batches.ForEachClaimed([&](size_t batch) {
        const auto rest = std::span(seeds).subspan(batch * kBatch);
        const auto objects = rest.first(std::min(kBatch, rest.size()));
        for (const Offset object : objects) marker.Prefetch(object);
        for (const Offset object : objects) marker.VisitMarked(object);
        marker.Drain();
      });
    });
    for (const auto& marker : crew_.workers()) {
      marker->set_may_break_off(false);
      AddSeeds(marker->TakePutOff());
    }
  }

  heap::Heap& heap_;
  Client& client_;
  const Supervisor supervisor_;
  heap::Snapshot& snapshot_;
  evacuation::Crew<Marker> crew_;
  int workers_ = 1;
  // Each marking sees every live leaf, so the table need not outlast it.
  std::unique_ptr<evacuation::LeafTable> leaves_;
  // Marked, and yet to be scanned.
  std::vector<Offset> seeds_;
};

}  // namespace tenon::collectors

#endif  // TENON_COLLECTORS_COMMON_SNAPSHOT_MARKING_H_
