#ifndef TENON_COLLECTORS_COMMON_REFERENCE_PROCESSOR_H_
#define TENON_COLLECTORS_COMMON_REFERENCE_PROCESSOR_H_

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
    ProcessReferences();
    UpdateWeakRoots();
    Enqueue();
  }

  // The stages of Run. They read each referent once and write only what has
  // changed, so they may run beside mutators that can do no more than clear
  // one.
  void ProcessReferences() {
    // What is revived may hold more reference objects, hence the loop.
    for (References found; !(found = crew_.TakeDiscovered()).empty();) {
      References finals;
      for (const heap::Object reference : found) {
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
  }

  void UpdateWeakRoots() {
    client_.VisitWeakRoots([this](Slot* root) {
      const heap::Offset object = root->Load(base_);
      const heap::Offset survivor = crew_.leader().SurvivorOf(object);
      if (!survivor.is_null() && survivor != object) {
        root->Store(base_, survivor);
      }
      return !survivor.is_null();
    });
  }

  // Last, because it writes to slots that a trace would have to see.
  void Enqueue() {
    if (!notified_.empty()) client_.Enqueue(notified_);
  }

 private:
  using Slot = Client::Slot;
  using References = std::vector<heap::Object>;

  Client::Shape ShapeOf(heap::Object object) const {
    return client_.ShapeOf(object.header().class_index());
  }

  // Returns the referent's slot if the trace has not reached it. One that a
  // mutator has cleared since a concurrent trace came by is left alone.
  Slot* UpdateUnlessDead(heap::Object reference) {
    Slot* const referent = ShapeOf(reference).Referent(reference);
    const heap::Offset object = referent->Load(base_);
    if (object.is_null()) return nullptr;
    const heap::Offset survivor = crew_.leader().SurvivorOf(object);
    if (survivor.is_null()) {
      notified_.push_back(reference);
      return referent;
    }
    // An object that an evacuation has left in place may need a card marked.
    if (crew_.leader().MayDie(object)) {
      crew_.leader().Update(referent, survivor);
    }
    return nullptr;
  }

  void ClearIfDead(heap::Object reference) {
    if (Slot* const dead = UpdateUnlessDead(reference)) {
      crew_.leader().Update(dead, heap::Offset());
    }
  }

  // All are judged before any is revived, so that objects which reach each
  // other are finalized together.
  void ReviveIfDead(const References& finals) {
    std::vector<Slot*> dead;
    for (const heap::Object reference : finals) {
      if (Slot* const slot = UpdateUnlessDead(reference)) dead.push_back(slot);
    }
    if (!dead.empty()) crew_.Revive(dead);
  }

  const Address base_;
  Client& client_;
  evacuation::Crew<Worker>& crew_;
  References phantoms_;
  References notified_;
};

}  // namespace tenon::collectors

#endif  // TENON_COLLECTORS_COMMON_REFERENCE_PROCESSOR_H_
