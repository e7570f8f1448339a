#ifndef TENON_COLLECTORS_GENERATIONAL_INVARIANTS_H_
#define TENON_COLLECTORS_GENERATIONAL_INVARIANTS_H_

#include "base/units.h"
#include "collectors/common/verifier.h"
#include "heap/client.h"
#include "heap/heap.h"

namespace tenon::collectors {

// What a heap of two generations adds to the verifier's checks. A young
// collection takes every old object for alive unless a marking has found it
// dead, so the trace starts from all of those too.
//   - Each old slot that refers to a young or watched object is on a dirty
//   card.
//   - No slot refers to an object that a marking has found dead.
//   - Old regions can be walked, and agree with the table of object starts.
template <heap::Client Client>
class GenerationInvariants {
 public:
  GenerationInvariants(heap::Heap& heap, Client& client, const char* when)
      : heap_(heap),
        verifier_(heap, client, when, SelfForwarding::kForbidden) {}

  void Check() {
    const auto rule = [this](const Edge& edge) { CheckEdge(edge); };
    for (heap::RegionIndex i = heap_.first_region(); i < heap_.used_limit();
         ++i) {
      if (heap_.region(i).is_old() && heap_.region(i).head == i) {
        WalkOld(i, rule);
      }
    }
    verifier_.TraceFromRoots(rule);
  }

 private:
  using Offset = heap::Offset;
  using Edge = Verifier<Client>::Edge;

  void CheckEdge(const Edge& edge) const {
    verifier_.Require(!heap_.snapshot().IsGarbage(edge.target),
                      "missed by concurrent marking", edge.target);
    if (!edge.holder.is_null() && heap_.RegionOf(edge.holder).is_old() &&
        (!heap_.RegionOf(edge.target).is_old() ||
         heap_.RegionOf(edge.target).is_watched)) {
      verifier_.Require(heap_.cards().IsDirty(heap_.OffsetOf(edge.slot)),
                        "young, but the old slot's card is clean", edge.target);
    }
  }

  void WalkOld(heap::RegionIndex region, Verifier<Client>::Rule rule) {
    const heap::Extent used = heap_.UsedPartOf(region);
    for (Offset object = used.begin; object < used.end;) {
      const heap::Header header = heap_.At(object).header();
      const Bytes size = header.is_filler() ? Bytes(header.filler_size())
                                            : verifier_.CheckObject(object);
      if (!header.is_filler() && !heap_.snapshot().IsGarbage(object)) {
        verifier_.TraceFrom(object, rule);
      }
      if (heap_.region(region).is_humongous()) return;
      for (Offset card = object.AlignUp(Bytes(heap::kCardSize));
           card < object + size; card += Bytes(heap::kCardSize)) {
        verifier_.Require(heap_.object_starts().ObjectCovering(card) == object,
                          "missing from the object starts", object);
      }
      object += size;
    }
  }

  heap::Heap& heap_;
  Verifier<Client> verifier_;
};

}  // namespace tenon::collectors

#endif  // TENON_COLLECTORS_GENERATIONAL_INVARIANTS_H_
