// An optional part of the client contract, for a collector that visits roots
// while the mutators run. It deals with one mutator at a time, by errands.

#ifndef TENON_HEAP_ERRANDS_H_
#define TENON_HEAP_ERRANDS_H_

#include <concepts>
#include <cstddef>
#include <cstdint>

#include "base/function_ref.h"
#include "heap/client.h"
#include "heap/mutator_state.h"

namespace tenon::heap {

// Work for each mutator, to be done at a safepoint of its own: by itself, or by
// another thread while it is safe. Errands of several mutators may overlap.
using Errand = FunctionRef<void(MutatorState&)>;

// In nanoseconds from the request to stop.
struct PauseTimes {
  int64_t stopped = 0;
  int64_t resumed = 0;
};

// A client that unloads classes leaves its dependent roots out of a marking.
enum class RootUse : uint8_t { kMark, kUpdate };

// Runs `prepare` beside the mutators, and `pause` while none is running. Each
// does the errand before it runs again. Returns when all have, with the times
// of the part in which they were stopped. A client that logs its stops takes
// the `reason` too.
template <typename C>
auto Pause(C& client, const char* /*reason*/, FunctionRef<void()> prepare,
           FunctionRef<void()> pause, Errand errand)
    -> decltype(client.Pause(prepare, pause, errand)) {
  return client.Pause(prepare, pause, errand);
}
template <typename C>
auto Pause(C& client, const char* reason, FunctionRef<void()> prepare,
           FunctionRef<void()> pause, Errand errand)
    -> decltype(client.Pause(reason, prepare, pause, errand)) {
  return client.Pause(reason, prepare, pause, errand);
}

// A mutator is *running*, and then polls for safepoints, or *safe*, and then
// keeps off the heap. But for WhileSafe, the collector calls these from a safe
// mutator or from a thread of its own, one at a time. It calls WithWorldStopped
// in the same way, and may call any of these within it.
//
// VisitWeakRoots and Enqueue are called while the mutators run. So is whatever
// unloads classes.
template <typename C>
concept RunsErrands =
    Client<C> && requires(C client, FunctionRef<void()> action, Errand errand,
                          MutatorState& mutator, RootUse use,
                          FunctionRef<void(typename C::Slot*)> visit) {
      // The calling mutator is safe while `action` runs.
      client.WhileSafe(action);

      { Pause(client, "", action, action, errand) } -> std::same_as<PauseTimes>;
      // The same without stopping anyone.
      client.Handshake(errand);

      // In an errand: the roots that this mutator uses without
      // barriers.
      client.VisitRootsOf(mutator, use, visit);
      // All the other strong roots, while the mutators run. They
      // use these through the barriers, and move none that a visit
      // might then miss.
      client.VisitSharedRoots(use, visit);
    };

// Optional. Constants are strong roots that are read without barriers and never
// written; for updating, they need not be among the shared roots. This skips
// the `first` ones, and returns how many there are. While a call of Pause is
// under way, constants are only added, at the end.
template <RunsErrands C>
size_t VisitConstants(C& client, size_t first,
                      FunctionRef<void(typename C::Slot*)> visit) {
  if constexpr (requires { client.VisitConstants(first, visit); }) {
    return client.VisitConstants(first, visit);
  } else {
    return 0;
  }
}

}  // namespace tenon::heap

#endif  // TENON_HEAP_ERRANDS_H_
