#ifndef TENON_COLLECTORS_CONCURRENT_INVARIANTS_H_
#define TENON_COLLECTORS_CONCURRENT_INVARIANTS_H_

#include "collectors/common/verifier.h"
#include "collectors/concurrent/client.h"
#include "collectors/concurrent/relocation.h"
#include "heap/errands.h"
#include "heap/heap.h"

namespace tenon::collectors::concurrent {

// What moving objects beside the mutators adds to the verifier's checks. Which
// of them hold depends on the phase.
template <Client C>
class Invariants {
  using Offset = heap::Offset;
  using Slot = C::Slot;
  using Edge = Verifier<C>::Edge;

 public:
  Invariants(heap::Heap& heap, C& client, const Relocation<C>& relocation,
             const char* when)
      : heap_(heap),
        client_(client),
        relocation_(relocation),
        verifier_(heap, client, when, SelfForwarding::kAllowed) {}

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

  // Before evacuation and after updating: no reachable slot does either.
  void CheckGraph() {
    verifier_.TraceFromRoots([&](const Edge& edge) { CheckHealed(edge); });
  }

  // After marking: the same, and all that is reachable has been found.
  void CheckMarkedGraph() {
    verifier_.TraceFromRoots([&](const Edge& edge) {
      CheckHealed(edge);
      verifier_.Require(!heap_.snapshot().IsUnreached(edge.target),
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
  const Relocation<C>& relocation_;
  Verifier<C> verifier_;
};

}  // namespace tenon::collectors::concurrent

#endif  // TENON_COLLECTORS_CONCURRENT_INVARIANTS_H_
