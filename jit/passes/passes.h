// The order of the passes over the IR. None of them knows Java or the machine.
//
// Each expects `AnalyzeControlFlow` to be up to date, and leaves it so.

#ifndef TENON_JIT_PASSES_PASSES_H_
#define TENON_JIT_PASSES_PASSES_H_

#include <span>
#include <string_view>

#include "jit/ir/graph.h"

namespace tenon::jit {

struct Pass {
  std::string_view name;
  void (*run)(Graph& graph);
  // When it is not worth running.
  enum Needs : uint8_t { kLoops = 1, kThoroughBudget = 2 };
  int needs = 0;
};

// The passes in the order that a compilation runs them.
std::span<const Pass> Pipeline();

// Puts the blocks in their final order: loops unbroken, likely successors next,
// rare paths last, and every block after its dominator. This is no longer a
// reverse postorder, so no pass above may follow it.
void LayOutBlocks(Graph& graph);

}  // namespace tenon::jit

#endif  // TENON_JIT_PASSES_PASSES_H_
