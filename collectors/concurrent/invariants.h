#ifndef TENON_COLLECTORS_CONCURRENT_INVARIANTS_H_
#define TENON_COLLECTORS_CONCURRENT_INVARIANTS_H_

#include "collectors/common/verifier.h"
#include "collectors/concurrent/client.h"
#include "collectors/concurrent/common.h"
#include "collectors/concurrent/regions.h"
#include "collectors/concurrent/relocation.h"
#include "heap/errands.h"
#include "heap/heap.h"
#include "heap/snapshot.h"

namespace tenon::collectors::concurrent {

// What moving objects beside the mutators adds to the verifier's checks. Which
// of them hold depends on the phase.
template <Client C>
class Invariants {
  using Offset = heap::Offset;
  using Slot = C::Slot;
  using Edge = Verifier<C>::Edge;

 public:
  Invariants(Common<C>& common, const char* when)
      : heap_(common.heap),
        client_(common.client),
        regions_(common.regions),
        relocation_(common.relocation),
        verifier_(heap_, client_, when, SelfForwarding::kAllowed) {}

  // Always: no mutator's root and no constant refers to from-space.
  void CheckStrongInvariant() {
    const auto check = [&](Slot* root) {
      const Offset target = root->Load(heap_.base());
      verifier_.Require(!IsInFromSpace(target), "a thread holds from-space",
                        target);
    };
    client_.ForEachMutator([&](heap::MutatorState& mutator) {
      client_.VisitRootsOf(mutator, RootUse::kUpdate, check);
    });
    heap::VisitConstants(client_, 0, check);
  }

  // After updating: no reachable slot does either, each old object is listed,
  // and each old slot that refers to a young one is on a dirty card.
  void CheckGraph() {
    verifier_.TraceFromRoots([&](const Edge& edge) {
      CheckHealed(edge);
      const bool is_young = regions_.IsYoung(edge.target);
      verifier_.Require(regions_.objects().IsMarked(edge.target) != is_young,
                        is_young ? "young, but marked" : "old, but not listed",
                        edge.target);
      if (is_young && !edge.holder.is_null() &&
          !regions_.IsYoung(edge.holder)) {
        verifier_.Require(heap_.cards().IsDirty(heap_.OffsetOf(edge.slot)),
                          "young, but the old slot's card is clean",
                          edge.target);
      }
    });
  }

  // After a marking: nothing has moved, and all that is reachable has been
  // found.
  void CheckMarkedGraph(const heap::Snapshot& snapshot) {
    verifier_.TraceFromRoots([&](const Edge& edge) {
      CheckHealed(edge);
      verifier_.Require(!snapshot.IsUnreached(edge.target),
                        "missed by the marking", edge.target);
    });
  }

 private:
  bool HasStayed(Offset object) const {
    return heap_.At(object).header().is_self_forwarded();
  }
  bool IsInFromSpace(Offset object) const {
    return relocation_.IsInCollectionSet(object) && !HasStayed(object);
  }

  void CheckHealed(const Edge& edge) const {
    const Offset target = edge.target;
    verifier_.Require(!IsInFromSpace(target), "in from-space", target);
    verifier_.Require(
        !HasStayed(target) || relocation_.IsInCollectionSet(target),
        "forwarded", target);
  }

  heap::Heap& heap_;
  C& client_;
  const Regions& regions_;
  const Relocation<C>& relocation_;
  Verifier<C> verifier_;
};

}  // namespace tenon::collectors::concurrent

#endif  // TENON_COLLECTORS_CONCURRENT_INVARIANTS_H_
