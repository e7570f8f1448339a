#ifndef TENON_COLLECTORS_COMMON_REFERENCE_PROCESSOR_H_
#define TENON_COLLECTORS_COMMON_REFERENCE_PROCESSOR_H_

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include "base/units.h"
#include "evacuation/object_batches.h"
#include "evacuation/tracer.h"
#include "evacuation/worker_pool.h"
#include "heap/client.h"
#include "heap/heap.h"
#include "heap/root_rounds.h"

namespace tenon::collectors {

// Decides about reference objects and weak roots once a trace has found all
// that is strongly reachable. It serves any trace whose workers have
//
//   Offset SurvivorOf(Offset object)   its place now, or null if not reached
//   void Update(Slot* slot, Offset target)
//
// Several threads may call those of one worker at once.
template <heap::Client Client, typename Worker>
class ReferenceProcessor {
 public:
  ReferenceProcessor(const heap::Heap& heap, Client& client,
                     evacuation::Crew<Worker>& crew)
      : base_(heap.base()),
        client_(client),
        crew_(crew),
        findings_(crew.workers().size()) {}

  // All of it, by all workers, while the world is stopped. A scope other than
  // kAll is for workers that have `Verdict VerdictOn(Offset survivor)`.
  void Run(heap::RootScope scope = heap::RootScope::kAll) {
    ProcessReferences();
    const heap::RootRound round = {.is_weak = true, .scope = scope};
    crew_.Share(heap::BeginRound(client_, round), [&](int, size_t partition) {
      heap::VisitRound(client_, round, partition,
                       [this](Slot* root) { return Judge(root); });
    });
    if constexpr (heap::LinksInBatches<Client>) {
      EnqueueInBatches();
    } else {
      Enqueue();
    }
  }

  // The same in stages. They read each referent once and write only what has
  // changed, so they may run beside mutators that can do no more than clear
  // one.
  void ProcessReferences() {
    // What is revived may hold more reference objects, hence the loop.
    for (Batches found; !(found = TakeDiscovered()).empty();) {
      ForEachIn(std::exchange(found, {}),
                [this](heap::Object reference, Findings& findings) {
                  switch (ShapeOf(reference).ReferenceKindOf(reference)) {
                    case heap::ReferenceKind::kFinal:
                      return findings.finals.Add(reference);
                    case heap::ReferenceKind::kPhantom:
                      return findings.phantoms.Add(reference);
                    default:
                      return ClearIfDead(reference, findings);
                  }
                });
      ReviveIfDead(Take(&Findings::finals));
    }
    ForEachIn(Take(&Findings::phantoms),
              [this](heap::Object reference, Findings& findings) {
                ClearIfDead(reference, findings);
              });
  }

  void UpdateWeakRoots() {
    client_.VisitWeakRoots(
        [this](Slot* root) { return Judge(root) != heap::Verdict::kDead; });
  }

  // Last, because it writes to slots that a trace would have to see.
  void Enqueue() {
    for (const Batch& batch : Take(&Findings::notified)) {
      client_.Enqueue(batch);
    }
  }

 private:
  using Slot = Client::Slot;
  using References = evacuation::ObjectBatches;
  using Batch = References::Batch;
  using Batches = std::vector<Batch>;

  // One worker's.
  struct alignas(kCacheLineSize) Findings {
    References finals;
    References phantoms;
    References notified;
    std::vector<Slot*> to_revive;
  };

  Client::Shape ShapeOf(heap::Object object) const {
    return client_.ShapeOf(object.header().class_index());
  }

  Batches TakeDiscovered() {
    Batches batches;
    for (const auto& worker : crew_.workers()) {
      worker->discovered().MoveTo(batches);
    }
    return batches;
  }
  Batches Take(References Findings::* list) {
    Batches batches;
    for (Findings& findings : findings_) (findings.*list).MoveTo(batches);
    return batches;
  }

  template <typename Visitor>
  void ForEachIn(Batches batches, const Visitor& visit) {
    crew_.Share(batches.size(), [&](int worker, size_t i) {
      const Batch batch = std::move(batches[i]);
      for (const heap::Object reference : batch) {
        visit(reference, findings_[worker]);
      }
    });
  }

  heap::Verdict Judge(Slot* root) const {
    const heap::Offset object = root->Load(base_);
    const heap::Offset survivor = crew_.leader().SurvivorOf(object);
    if (survivor.is_null()) return heap::Verdict::kDead;
    if (survivor != object) root->Store(base_, survivor);
    if constexpr (requires { crew_.leader().VerdictOn(survivor); }) {
      return crew_.leader().VerdictOn(survivor);
    } else {
      return heap::Verdict::kOld;
    }
  }

  // Returns the referent's slot if the trace has not reached it. One that a
  // mutator has cleared since a concurrent trace came by is left alone.
  Slot* UpdateUnlessDead(heap::Object reference, Findings& findings) const {
    Slot* const referent = ShapeOf(reference).Referent(reference);
    const heap::Offset object = referent->Load(base_);
    if (object.is_null()) return nullptr;
    const heap::Offset survivor = crew_.leader().SurvivorOf(object);
    if (survivor.is_null()) {
      findings.notified.Add(reference);
      return referent;
    }
    // An object that an evacuation has left in place may need a card marked.
    if (crew_.leader().MayDie(object)) {
      crew_.leader().Update(referent, survivor);
    }
    return nullptr;
  }

  void ClearIfDead(heap::Object reference, Findings& findings) const {
    if (Slot* const dead = UpdateUnlessDead(reference, findings)) {
      crew_.leader().Update(dead, heap::Offset());
    }
  }

  // All are judged before any is revived, so that objects which reach each
  // other are finalized together.
  void ReviveIfDead(Batches finals) {
    ForEachIn(std::move(finals),
              [this](heap::Object reference, Findings& findings) {
                if (Slot* const slot = UpdateUnlessDead(reference, findings)) {
                  findings.to_revive.push_back(slot);
                }
              });
    if (std::ranges::all_of(findings_, [](const Findings& findings) {
          return findings.to_revive.empty();
        })) {
      return;
    }
    evacuation::Claimer lists;
    lists.Reset(findings_.size());
    crew_.Trace([&](Worker& worker) {
      lists.ForEachClaimed([&](size_t i) {
        for (Slot* slot : findings_[i].to_revive) worker.Push(slot);
        findings_[i].to_revive.clear();
        worker.Drain();
      });
    });
  }

  void EnqueueInBatches() {
    const Batches batches = Take(&Findings::notified);
    if (batches.empty()) return;
    crew_.Share(batches.size(), [&](int, size_t i) {
      client_.Link(batches[i], i == 0 ? nullptr : &batches[i - 1].back());
    });
    client_.EnqueueLinked(batches.front().front(), batches.back().back());
  }

  const Address base_;
  Client& client_;
  evacuation::Crew<Worker>& crew_;
  std::vector<Findings> findings_;
};

}  // namespace tenon::collectors

#endif  // TENON_COLLECTORS_COMMON_REFERENCE_PROCESSOR_H_
