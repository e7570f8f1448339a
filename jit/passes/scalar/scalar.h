// The passes over single values and branches.

#ifndef TENON_JIT_PASSES_SCALAR_SCALAR_H_
#define TENON_JIT_PASSES_SCALAR_SCALAR_H_

#include "jit/ir/graph.h"

namespace tenon::jit {

// Removes refinements, and phis that have only one value.
void RemoveCopies(Graph& graph);

// Turns small diamonds into selects, and joins blocks that always run in
// sequence.
void SimplifyBranches(Graph& graph);

// Sends a path whose next branch is certain straight to its target.
void ThreadJumps(Graph& graph);

// Folds constants, and removes computations, loads, guards and branches whose
// result is known from what dominates them.
void NumberValues(Graph& graph);

// Reaches neighbouring elements of an array from one address.
void ShareAddresses(Graph& graph);

// Replaces division by a constant with multiplication and shifts.
void ReduceDivisions(Graph& graph);

void RemoveDeadCode(Graph& graph);

// Removes dead stores, and does what a loop needs only for deoptimising when it
// does that.
void SinkIntoTraps(Graph& graph);

// Leaves a check for null to the next check, if null would fail that too.
// Nothing may be moved or numbered after it.
void MergeNullChecks(Graph& graph);

// Marks the stores to an object that no collection can have seen yet.
void MarkInitializingStores(Graph& graph);

}  // namespace tenon::jit

#endif  // TENON_JIT_PASSES_SCALAR_SCALAR_H_
