#include <span>

#include "jit/passes/passes.h"

namespace tenon::jit {

std::span<const Pass> Pipeline() {
  static constexpr Pass kPasses[] = {
      {"copies", RemoveCopies},
      {"branches", SimplifyBranches},
      {"values", NumberValues},
      {"divisions", ReduceDivisions},
      {"dead-code", RemoveDeadCode},
      {"initializing-stores", MarkInitializingStores},
  };
  return kPasses;
}

}  // namespace tenon::jit
