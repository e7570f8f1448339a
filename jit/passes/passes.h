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

// Keeps an object's fields in registers, and takes no lock on it, until it
// escapes; and allocates it only then.
void ReplaceObjects(Graph& graph);

// Takes a boxed number from where it came from, and leaves a box that only
// states refer to for deoptimisation to make.
void RemoveBoxes(Graph& graph);

// Hoists invariant computations, loads and guards, and range checks.
void OptimizeLoops(Graph& graph);

// These two put a faster loop in front of a simple one, which is left to do the
// last few iterations.
void VectorizeLoops(Graph& graph);
void UnrollLoops(Graph& graph);

// Reaches neighbouring elements of an array from one address.
void ShareAddresses(Graph& graph);

// Replaces division by a constant with multiplication and shifts.
void ReduceDivisions(Graph& graph);

void RemoveDeadCode(Graph& graph);

// Marks the stores to an object that no collection can have seen yet.
void MarkInitializingStores(Graph& graph);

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
