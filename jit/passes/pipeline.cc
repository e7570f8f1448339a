#include <span>

#include "jit/passes/barriers.h"
#include "jit/passes/loops/loops.h"
#include "jit/passes/objects/objects.h"
#include "jit/passes/passes.h"
#include "jit/passes/scalar/scalar.h"

namespace tenon::jit {

std::span<const Pass> Pipeline() {
  constexpr int kHotLoops = Pass::kLoops | Pass::kThoroughBudget;
  static constexpr Pass kPasses[] = {
      {"copies", RemoveCopies},
      {"branches", SimplifyBranches},
      {"values", NumberValues},
      {"peeling", PeelLoops, kHotLoops},
      {"threading", ThreadJumps},
      {"escapes", ReplaceObjects, Pass::kThoroughBudget},
      {"boxes", RemoveBoxes, Pass::kThoroughBudget},
      {"vector-boxes", RemoveVectorBoxes},
      {"recursive-locks", FindRecursiveLocks, Pass::kThoroughBudget},
      {"entry-tests", TestLoopsOnEntry, kHotLoops},
      {"counters", SimplifyCounters, kHotLoops},
      {"loops", OptimizeLoops, kHotLoops},
      {"values", NumberValues, kHotLoops},
      {"rotation", RotateLoops, kHotLoops},
      {"unswitching", UnswitchLoops, kHotLoops},
      {"dead-code", RemoveDeadCode, kHotLoops},
      {"branches", SimplifyBranches, kHotLoops},
      {"vectors", VectorizeLoops, kHotLoops},
      {"unrolling", UnrollLoops, kHotLoops},
      {"addresses", ShareAddresses, Pass::kThoroughBudget},
      {"divisions", ReduceDivisions},
      {"dead-code", RemoveDeadCode},
      {"sinking", SinkIntoTraps, Pass::kThoroughBudget},
      {"locks", MergeLocks, Pass::kThoroughBudget},
      {"null-checks", MergeNullChecks, Pass::kThoroughBudget},
      {"initializing-stores", MarkInitializingStores},
      {kLookingDown, RemoveUnusedBarriers},
      {kLookingUp, RemoveRepeatedBarriers},
  };
  return kPasses;
}

}  // namespace tenon::jit
