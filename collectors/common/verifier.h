#ifndef TENON_COLLECTORS_COMMON_VERIFIER_H_
#define TENON_COLLECTORS_COMMON_VERIFIER_H_

#include <cinttypes>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "base/check.h"
#include "base/function_ref.h"
#include "base/units.h"
#include "heap/client.h"
#include "heap/heap.h"

namespace tenon::collectors {

// Whether objects may still bear the mark of having been left in place.
enum class SelfForwarding : uint8_t { kForbidden, kAllowed };

// One check of the heap while the world is stopped. It aborts with a
// description of the first fault, and writes nothing to the heap or its tables.
// Under any collector:
//   - each slot is null, or refers to the used part of a region or to an
//     immortal object;
//   - each object has a known class, has not moved, and fits its regions;
//   - each immortal slot that refers to a mortal object is on a dirty card.
// A collector adds its own invariants as a Rule. No check can tell a stale
// reference that happens to hit another object.
template <heap::Client Client>
class Verifier {
  using Offset = heap::Offset;
  using Slot = Client::Slot;

 public:
  struct Edge {
    Offset holder;  // Null for a root.
    Slot* slot = nullptr;
    Offset target;
  };
  // Sees each edge into a region, before its target is taken for an object.
  using Rule = FunctionRef<void(const Edge&)>;

  // `when` completes "heap verification failed".
  Verifier(heap::Heap& heap, Client& client, const char* when,
           SelfForwarding self_forwarding)
      : heap_(heap),
        client_(client),
        when_(when),
        self_forwarding_(self_forwarding),
        seen_(WordOf(heap.BeginOf(heap.used_limit()))) {}

  // Checks all that the roots, the weak roots and the immortal objects reach.
  void TraceFromRoots(Rule rule) {
    const heap::Extent immortals = heap_.immortals().extent();
    for (Offset object = immortals.begin; object < immortals.end;) {
      const Bytes size = CheckHeader(object);
      Scan(object, rule);
      object += size;
    }
    for (size_t i = 0, count = client_.CountRootPartitions(); i < count; ++i) {
      client_.VisitRoots(i, [&](Slot* root) { Follow({}, root, rule); });
    }
    client_.VisitWeakRoots([&](Slot* root) {
      Follow({}, root, rule);
      return true;
    });
    Drain(rule);
  }

  // The same for an object that has passed CheckObject, reachable or not.
  void TraceFrom(Offset object, Rule rule) {
    if (TrySee(object)) unscanned_.push_back(object);
    Drain(rule);
  }

  // Checks a mortal object but for its slots, and returns its size.
  Bytes CheckObject(Offset object) const {
    CheckPlace(object);
    const Bytes size = CheckHeader(object);
    const heap::Region& region = heap_.RegionOf(object);
    Require(
        object + size <= heap_.region(region.head + region.run_length - 1).top,
        "overruns its region", object);
    return size;
  }

  void Require(bool condition, const char* fault, Offset object) const {
    if (condition) [[likely]] {
      return;
    }
    if (edge_.slot == nullptr) {
      Fatal("heap verification failed %s: %s: object 0x%" PRIx64, when_, fault,
            object.value());
    }
    const bool from_root = edge_.holder.is_null();
    Fatal("heap verification failed %s: %s: object 0x%" PRIx64
          ", reached through slot %p of %s 0x%" PRIx64 " (class %u)",
          when_, fault, object.value(), static_cast<void*>(edge_.slot),
          from_root ? "the roots" : "object", edge_.holder.value(),
          from_root ? 0 : heap_.At(edge_.holder).header().class_index());
  }

 private:
  size_t WordOf(Offset place) const {
    return (place - heap_.BeginOf(heap_.first_region())) /
           Bytes(heap::kWordSize);
  }

  // Returns false if it has been seen before.
  bool TrySee(Offset object) {
    if (seen_[WordOf(object)]) return false;
    seen_[WordOf(object)] = true;
    return true;
  }

  void CheckPlace(Offset object) const {
    Require(
        object >= heap_.BeginOf(heap_.first_region()) && object < heap_.limit(),
        "outside the heap", object);
    const heap::Region& region = heap_.RegionOf(object);
    Require(!region.is_free() && object < region.top, "in free memory", object);
    Require(!region.is_humongous() || object == heap_.BeginOf(region.head),
            "inside a humongous object", object);
  }

  Bytes CheckHeader(Offset object) const {
    const heap::Header header = heap_.At(object).header();
    Require(self_forwarding_ == SelfForwarding::kAllowed
                ? !header.is_forwarded()
                : !header.is_claimed(),
            "forwarded", object);
    Require(client_.IsClassIndex(header.class_index()), "unknown class",
            object);
    return client_.ShapeOf(header.class_index()).SizeOf(heap_.At(object));
  }

  void Drain(Rule rule) {
    while (!unscanned_.empty()) {
      const Offset object = unscanned_.back();
      unscanned_.pop_back();
      Scan(object, rule);
    }
  }

  void Scan(Offset holder, Rule rule) {
    const heap::Object object = heap_.At(holder);
    heap::ForEverySlot(client_.ShapeOf(object.header().class_index()), object,
                       [&](Slot* slot) { Follow(holder, slot, rule); });
  }

  void Follow(Offset holder, Slot* slot, Rule rule) {
    const Offset target = slot->Load(heap_.base());
    if (target.is_null() || heap_.immortals().Contains(target)) return;
    edge_ = {holder, slot, target};
    if (heap_.immortals().Contains(holder)) {
      Require(heap_.cards().IsDirty(heap_.OffsetOf(slot)),
              "mortal, but the immortal slot's card is clean", target);
    }
    CheckPlace(target);
    rule(edge_);
    if (TrySee(target)) {
      CheckObject(target);
      unscanned_.push_back(target);
    }
    edge_ = {};
  }

  heap::Heap& heap_;
  Client& client_;
  const char* const when_;
  const SelfForwarding self_forwarding_;
  std::vector<bool> seen_;  // By word.
  std::vector<Offset> unscanned_;
  // The one being followed, for the report.
  Edge edge_;
};

}  // namespace tenon::collectors

#endif  // TENON_COLLECTORS_COMMON_VERIFIER_H_
