// The two rules that take the barrier off a load of a reference.
//
// Such a barrier makes the loaded value, and the slot, refer to the object's
// newest copy. It is part of the load until the code is written, so a load that
// any pass folds, forwards, merges or hoists takes its barrier along, and no
// constant, parameter, allocation or call result ever has one. These passes
// come last, and deal with the loads that are left. A load of a referent always
// keeps its barrier.

#ifndef TENON_JIT_PASSES_BARRIERS_H_
#define TENON_JIT_PASSES_BARRIERS_H_

#include <cstdint>
#include <string_view>

#include "jit/ir/graph.h"

namespace tenon::jit {

// Looking down, at the uses: an old copy is as good as the newest for a test of
// null, of its class or of its length, up to the next safepoint.
void RemoveUnusedBarriers(Graph& graph);
inline constexpr std::string_view kLookingDown = "barriers-down";

// Looking up, at the slot: it cannot hold an old copy if, since the last
// safepoint, it was allocated, written, or loaded with a barrier.
void RemoveRepeatedBarriers(Graph& graph);
inline constexpr std::string_view kLookingUp = "barriers-up";

// What has become of the barriers on loads of references.
struct BarrierCounts {
  // To be called after translation, and then after each pass.
  void Record(std::string_view step, const Graph& graph);

  int64_t parsed = 0;
  int64_t copied = 0;  // Along with the code around them.
  int64_t removed_looking_up = 0;
  int64_t removed_looking_down = 0;
  int64_t emitted = 0;
};

}  // namespace tenon::jit

#endif  // TENON_JIT_PASSES_BARRIERS_H_
