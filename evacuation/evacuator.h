#ifndef TENON_EVACUATION_EVACUATOR_H_
#define TENON_EVACUATION_EVACUATOR_H_

#include <cstddef>

#include "evacuation/collection_set.h"
#include "evacuation/copy_worker.h"
#include "evacuation/tracer.h"
#include "evacuation/worker_pool.h"
#include "heap/client.h"
#include "heap/heap.h"
#include "heap/root_rounds.h"

namespace tenon::evacuation {

// Moves the live objects out of the young regions, and perhaps some old ones,
// while the world is stopped. An evacuation is Evacuate, then the caller's
// treatment of whatever is weak, through crew(), and then Finish.
template <heap::Client Client, Techniques kUses = Techniques{}>
class Evacuator {
 public:
  using Worker = CopyWorker<Client, kUses>;

  Evacuator(heap::Heap& heap, Client& client, WorkerPool& pool)
      : heap_(heap), client_(client), pool_(pool), set_(heap), crew_(pool) {}

  // The first step of Evacuate, for a caller that drives the workers itself.
  void Begin(const Plan& plan) {
    set_.Select(plan);
    crew_.Begin(plan.workers, SoftReferences::kKeep, heap_, client_, set_);
    for (const auto& worker : crew_.workers()) worker->Open(plan);
  }

  // Evacuates all that is strongly or softly reachable from the roots and from
  // the dirty cards.
  void Evacuate(const Plan& plan) {
    Begin(plan);
    const heap::RootRound round = {.is_weak = false, .scope = plan.roots};
    Claimer partitions;
    Claimer old_regions;
    immortal_parts_ =
        heap_.immortals().Divide(heap_.base(), heap_.cards(), client_);
    partitions.Reset(immortal_parts_ + heap::BeginRound(client_, round));
    old_regions.Reset(set_.old_extents().size());
    crew_.Trace([&](Worker& worker) {
      worker.NoteArrival();
      partitions.ForEachClaimed([&](size_t partition) {
        pool_.Indivisible([&] { VisitRoots(worker, round, partition); });
        worker.Drain();
      });
      old_regions.ForEachClaimed([&](size_t i) {
        const heap::Extent extent = set_.old_extents()[i];
        if (plan.old_groups != 0) {
          plan.remembered->DirtyCards(extent, plan.old_groups);
        }
        worker.ScanCards(extent);
        worker.Drain();
      });
    });
  }

  Crew<Worker>& crew() { return crew_; }
  const CollectionSet& collection_set() const { return set_; }

  Outcome Finish() {
    Outcome sum;
    for (const auto& worker : crew_.workers()) {
      worker->Close();
      const Outcome& part = worker->outcome();
      for (size_t age = 0; age < sum.copied.size(); ++age) {
        sum.copied[age] += part.copied[age];
      }
      sum.failed += part.failed;
      sum.dirty_cards += part.dirty_cards;
    }
    crew_.End();
    // A leaf costs nothing to keep young, but slots would be scanned each time.
    const auto size_of = [&](heap::Object object) {
      return client_.ShapeOf(object.header().class_index()).SizeOf(object);
    };
    set_.Finish(size_of, [&](heap::Object humongous) {
      return client_.ShapeOf(humongous.header().class_index()).kind() !=
             heap::ObjectKind::kLeaf;
    });
    return sum;
  }

 private:
  void VisitRoots(Worker& worker, heap::RootRound round, size_t partition) {
    const auto visit = [&](Client::Slot* root) {
      return worker.VisitRoot(root);
    };
    if (partition >= immortal_parts_) {
      return heap::VisitRound(client_, round, partition - immortal_parts_,
                              visit);
    }
    heap_.immortals().VisitPart(partition, heap_.base(), client_,
                                [&](Client::Slot* root) { visit(root); });
  }

  heap::Heap& heap_;
  Client& client_;
  WorkerPool& pool_;
  CollectionSet set_;
  Crew<Worker> crew_;
  size_t immortal_parts_ = 0;
};

}  // namespace tenon::evacuation

#endif  // TENON_EVACUATION_EVACUATOR_H_
