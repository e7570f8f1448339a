#include <span>

#include "jit/passes/barriers.h"
#include "jit/passes/passes.h"

namespace tenon::jit {

std::span<const Pass> Pipeline() {
  static constexpr Pass kPasses[] = {
      {"copies", RemoveCopies},
      {"branches", SimplifyBranches},
      {"values", NumberValues},
      {"loops", OptimizeLoops},
      {"divisions", ReduceDivisions},
      {"dead-code", RemoveDeadCode},
      {"initializing-stores", MarkInitializingStores},
      {kLookingDown, RemoveUnusedBarriers},
      {kLookingUp, RemoveRepeatedBarriers},
  };
  return kPasses;
}

}  // namespace tenon::jit
