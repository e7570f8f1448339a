// An optional part of the client contract, for a language that holds roots on
// behalf of something that can itself become garbage. For Java that is a class
// loader's metadata, and compiled code.
//
// Such roots are *dependent*. Client::VisitRoots lists them like any other, so
// a collector that only moves objects need not tell them apart. A marking that
// is to free their owners goes through these steps instead:
//
//   1. It starts from VisitMarkingRoots, which leaves them out.
//   2. With each object that it scans, it follows ForEachDependentRoot.
//   3. Once it has run dry, it traces from VisitCachedRoots for as long as that
//      returns true, and only then turns to weak references.
//   4. When nothing more can be revived, it calls DropDependents. From then on
//      VisitRoots lists no root of a dead owner.
//   5. It calls ReleaseDependents when it will never again ask for the shape of
//      a dead object, and each mutator has since passed a safepoint.
//
// A marking may be abandoned at any step, and step 5 may be left to the next
// one. Steps 2 to 5 may run beside the mutators if the marking takes a
// snapshot at the beginning. The slots that a marking is given are only to be
// read; they may be null, and may come more than once.

#ifndef TENON_HEAP_DEPENDENTS_H_
#define TENON_HEAP_DEPENDENTS_H_

#include <cstddef>
#include <cstdint>

#include "base/function_ref.h"
#include "heap/client.h"
#include "heap/object.h"

namespace tenon::heap {

// Whether the mutators have been stopped ever since the marking began.
enum class Marking : uint8_t { kInOnePause, kConcurrent };

// The functions below are the client's members of the same names, or else what
// is right for a client with no dependent roots.
template <typename C>
concept HasDependents = requires(C client) { client.ReleaseDependents(); };

template <typename C>
using RootReader = FunctionRef<void(typename C::Slot*)>;
// Whether the marking counts the object of a non-null root as live.
template <typename C>
using RootTest = FunctionRef<bool(const typename C::Slot*)>;

template <Client C>
void VisitMarkingRoots(C& client, size_t partition, RootReader<C> visit) {
  if constexpr (HasDependents<C>) {
    client.VisitMarkingRoots(partition, visit);
  } else {
    client.VisitRoots(partition, visit);
  }
}

// The roots that live as long as `object`. This one is a member of the shape.
// Their slots stay valid until the marking ends.
template <Client C, typename Visitor>
[[gnu::always_inline]] inline void ForEachDependentRoot(typename C::Shape shape,
                                                        Object object,
                                                        const Visitor& visit) {
  if constexpr (HasDependents<C>) shape.ForEachDependentRoot(object, visit);
}

// The roots of what the client can rebuild, and so discards rather than let it
// keep an unmarked owner alive. `round` counts from 0 in each marking. `visit`
// must read its slot before it returns.
template <Client C>
bool VisitCachedRoots(C& client, Marking marking, int round,
                      RootTest<C> is_marked, RootReader<C> visit) {
  if constexpr (HasDependents<C>) {
    return client.VisitCachedRoots(marking, round, is_marked, visit);
  } else {
    return false;
  }
}

template <Client C>
void DropDependents(C& client, RootTest<C> is_marked) {
  if constexpr (HasDependents<C>) client.DropDependents(is_marked);
}

template <Client C>
void ReleaseDependents(C& client) {
  if constexpr (HasDependents<C>) client.ReleaseDependents();
}

}  // namespace tenon::heap

#endif  // TENON_HEAP_DEPENDENTS_H_
