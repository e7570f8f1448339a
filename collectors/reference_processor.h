#ifndef TENON_COLLECTORS_REFERENCE_PROCESSOR_H_
#define TENON_COLLECTORS_REFERENCE_PROCESSOR_H_

#include <cstddef>
#include <vector>

#include "evacuation/tracer.h"
#include "heap/client.h"
#include "heap/heap.h"

namespace tenon::collectors {

// Decides about reference objects and weak roots once a trace has found all
// that is strongly reachable. It serves any trace whose workers have
//
//   Offset SurvivorOf(Offset object)   its place now, or null if not reached
//   void Update(Slot* slot, Offset target)
template <heap::Client Client, typename Worker>
class ReferenceProcessor {
 public:
  ReferenceProcessor(const heap::Heap& heap, Client& client,
                     evacuation::Crew<Worker>& crew)
      : base_(heap.base()), client_(client), crew_(crew) {}

  void Run() {
    // What is revived may hold more reference objects, hence the loop.
    for (References found; !(found = crew_.TakeDiscovered()).empty();) {
      References finals;
      for (const heap::Object reference : found) {
        // A mutator may have cleared it since a concurrent trace came by.
        if (ShapeOf(reference).Referent(reference)->Load(base_).is_null()) {
          continue;
        }
        switch (ShapeOf(reference).ReferenceKindOf(reference)) {
          case heap::ReferenceKind::kFinal:
            finals.push_back(reference);
            break;
          case heap::ReferenceKind::kPhantom:
            phantoms_.push_back(reference);
            break;
          default:
            ClearIfDead(reference);
        }
      }
      ReviveIfDead(finals);
    }
    for (const heap::Object reference : phantoms_) ClearIfDead(reference);
    UpdateWeakRoots();
    // Last, because it writes to slots that a trace would have to see.
    if (!notified_.empty()) client_.Enqueue(notified_);
  }

 private:
  using Slot = Client::Slot;
  using References = std::vector<heap::Object>;

  Client::Shape ShapeOf(heap::Object object) const {
    return client_.ShapeOf(object.header().class_index());
  }

  void ClearIfDead(heap::Object reference) {
    Slot* const referent = ShapeOf(reference).Referent(reference);
    const heap::Offset survivor =
        crew_.leader().SurvivorOf(referent->Load(base_));
    crew_.leader().Update(referent, survivor);
    if (survivor.is_null()) notified_.push_back(reference);
  }

  // All are judged before any is revived, so that objects which reach each
  // other are finalized together.
  void ReviveIfDead(const References& finals) {
    std::vector<Slot*> dead;
    for (const heap::Object reference : finals) {
      Slot* const referent = ShapeOf(reference).Referent(reference);
      const heap::Offset survivor =
          crew_.leader().SurvivorOf(referent->Load(base_));
      if (survivor.is_null()) {
        dead.push_back(referent);
        notified_.push_back(reference);
      } else {
        crew_.leader().Update(referent, survivor);
      }
    }
    if (!dead.empty()) crew_.Revive(dead);
  }

  void UpdateWeakRoots() {
    client_.VisitWeakRoots([this](Slot* root) {
      const heap::Offset survivor =
          crew_.leader().SurvivorOf(root->Load(base_));
      if (!survivor.is_null()) root->Store(base_, survivor);
      return !survivor.is_null();
    });
  }

  const Address base_;
  Client& client_;
  evacuation::Crew<Worker>& crew_;
  References phantoms_;
  References notified_;
};

}  // namespace tenon::collectors

#endif  // TENON_COLLECTORS_REFERENCE_PROCESSOR_H_
