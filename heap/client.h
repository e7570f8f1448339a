// The client contract: all that the memory components know about the language
// whose objects they hold. heap/testing/fake_client.h is a small example.

#ifndef TENON_HEAP_CLIENT_H_
#define TENON_HEAP_CLIENT_H_

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>

#include "base/function_ref.h"
#include "base/units.h"
#include "heap/mutator_state.h"
#include "heap/object.h"

namespace tenon::heap {

enum class ObjectKind : uint8_t {
  kLeaf,       // Has no slots, so it is copied and never scanned.
  kRecord,     // Has a moderate number of slots.
  kArray,      // Has one run of slots, which may be split among workers.
  kReference,  // A record with one more slot, the referent, that may be weak.
};

// How a reference object holds its referent. Once nothing stronger reaches the
// referent, the collector hands the reference object to the client.
enum class ReferenceKind : uint8_t {
  kStrong,
  kSoft,     // Cleared only before memory runs out.
  kWeak,     // Cleared before anything is revived for finalization.
  kFinal,    // Not cleared: the referent is revived.
  kPhantom,  // Cleared after that.
};

// What a class index says about its objects; small enough to pass by value. The
// answers may depend on the object's own fields, but not on its header, nor on
// any other object: the collector asks while those are moving.
template <typename S, typename Slot>
concept Shape = requires(const S shape, Object object, void (*visit)(Slot*)) {
  { shape.kind() } -> std::same_as<ObjectKind>;
  // With the header; a whole number of words.
  { shape.SizeOf(object) } -> std::same_as<Bytes>;
  // For records and references: visits each slot but the referent once. From
  // last to first is best: a trace then follows the first slot first, which
  // tends to be the order of allocation.
  shape.ForEachSlot(object, visit);
  // For arrays.
  { shape.Elements(object) } -> std::same_as<std::span<Slot>>;
  // For references.
  { shape.Referent(object) } -> std::same_as<Slot*>;
  { shape.ReferenceKindOf(object) } -> std::same_as<ReferenceKind>;
};

// Runs `pause` while every other mutator is stopped. Other pauses may run
// before and after it. A client that logs its stops takes the `reason`, a
// literal word.
template <typename C>
concept StopsTheWorld = requires(C client, FunctionRef<void()> pause) {
  client.WithWorldStopped(pause);
} || requires(C client, const char* reason, FunctionRef<void()> pause) {
  client.WithWorldStopped(reason, pause);
};

template <StopsTheWorld C>
void WithWorldStopped(C& client, [[maybe_unused]] const char* reason,
                      FunctionRef<void()> pause) {
  if constexpr (requires { client.WithWorldStopped(reason, pause); }) {
    client.WithWorldStopped(reason, pause);
  } else {
    client.WithWorldStopped(pause);
  }
}

template <typename C>
concept Client =
    Shape<typename C::Shape, typename C::Slot> && StopsTheWorld<C> &&
    requires(C client, uint32_t class_index, size_t partition,
             std::span<const Object> references,
             FunctionRef<void(typename C::Slot*)> visit,
             FunctionRef<bool(typename C::Slot*)> survives,
             FunctionRef<void(MutatorState&)> visit_mutator) {
      // May be called on any thread, also outside a pause.
      { client.ShapeOf(class_index) } -> std::same_as<typename C::Shape>;
      // Used by verification only.
      { client.IsClassIndex(class_index) } -> std::same_as<bool>;

      // The rest is called only during a pause.
      client.ForEachMutator(visit_mutator);

      // Workers visit different partitions at the same time.
      // Together the partitions hold each root exactly once. A
      // root may be null.
      { client.CountRootPartitions() } -> std::same_as<size_t>;
      client.VisitRoots(partition, visit);
      // Weak roots have phantom strength. `survives` updates a
      // root, and says whether its object lives. If not, the
      // client clears or drops the root.
      client.VisitWeakRoots(survives);

      // Takes one or more reference objects whose referents have
      // died. It may link them to live objects and roots, through
      // the barriers, but may not allocate. From then on a final
      // reference must say that it is strong.
      client.Enqueue(references);
    };

// Optional, for deduplication. A record may have one slot whose target is an
// immutable leaf with no identity of its own, so that any leaf of the same
// class and bytes would do. SharedSlotOf returns that slot, or null for other
// records.
template <typename C>
concept SharesLeaves = requires(C client, Object record) {
  { client.SharedSlotOf(record) } -> std::same_as<typename C::Slot*>;
};

// Optional. The client says that WithWorldStopped may also be called on a
// thread that is no mutator. A collector then does chores that no allocation
// prompts.
template <typename C>
concept StopsFromAnyThread = C::kStopsFromAnyThread;

// Optional. The client is told when a collection is over, in its pause or
// beside the mutators; no object is moving. It may not allocate.
struct CollectionEnd {
  Bytes free;
  // Whether any object could have been found dead, however old.
  bool was_whole_heap;
};
template <Client C>
void AfterCollection(C& client, [[maybe_unused]] CollectionEnd end) {
  if constexpr (requires { client.AfterCollection(end); }) {
    client.AfterCollection(end);
  }
}

// Visits every slot of an object, however weak.
template <typename S, typename Visitor>
void ForEverySlot(S shape, Object object, const Visitor& visit) {
  switch (shape.kind()) {
    case ObjectKind::kLeaf:
      return;
    case ObjectKind::kArray:
      for (auto& slot : shape.Elements(object)) visit(&slot);
      return;
    case ObjectKind::kReference:
      visit(shape.Referent(object));
      [[fallthrough]];
    case ObjectKind::kRecord:
      shape.ForEachSlot(object, visit);
  }
}

// The same for the slots in [low, high), except that an array's are given to
// `visit_elements` as one span.
template <typename S, typename Visitor, typename ElementVisitor>
void ForEverySlotWithin(S shape, Object object, Address low, Address high,
                        const Visitor& visit,
                        const ElementVisitor& visit_elements) {
  if (shape.kind() != ObjectKind::kArray) {
    return ForEverySlot(shape, object, [&](auto* slot) {
      if (low <= Address(slot) && Address(slot) < high) visit(slot);
    });
  }
  const auto all = shape.Elements(object);
  using Slot = decltype(all)::element_type;
  Slot* const first = std::max(low.As<Slot>(), all.data());
  Slot* const last = std::min(high.As<Slot>(), all.data() + all.size());
  if (first < last) visit_elements(std::span(first, last));
}

}  // namespace tenon::heap

#endif  // TENON_HEAP_CLIENT_H_
