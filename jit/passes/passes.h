// The passes over the IR. None of them knows Java or the machine.
//
// Each expects `AnalyzeControlFlow` to be up to date, and leaves it so.

#ifndef TENON_JIT_PASSES_PASSES_H_
#define TENON_JIT_PASSES_PASSES_H_

#include <span>
#include <string_view>

#include "jit/ir/graph.h"

namespace tenon::jit {

// Removes refinements, and phis that have only one value.
void RemoveCopies(Graph& graph);

// Turns small diamonds into selects, sends a path whose next branch is certain
// straight to its target, and joins blocks that always run in sequence.
void SimplifyBranches(Graph& graph);

// Folds constants, and removes computations, loads, guards and branches whose
// result is known from what dominates them.
void NumberValues(Graph& graph);

// Hoists invariant computations, loads and guards, and range checks.
void OptimizeLoops(Graph& graph);

// Replaces division by a constant with multiplication and shifts.
void ReduceDivisions(Graph& graph);

void RemoveDeadCode(Graph& graph);

// Marks the stores to an object that no collection can have seen yet.
void MarkInitializingStores(Graph& graph);

struct Pass {
  std::string_view name;
  void (*run)(Graph& graph);
};

// The passes in the order that a compilation runs them.
std::span<const Pass> Pipeline();

// Puts the blocks in their final order: loops unbroken, likely successors next,
// rare paths last, and every block after its dominator. This is no longer a
// reverse postorder, so no pass above may follow it.
void LayOutBlocks(Graph& graph);

}  // namespace tenon::jit

#endif  // TENON_JIT_PASSES_PASSES_H_
