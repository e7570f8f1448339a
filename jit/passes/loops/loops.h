// The passes over loops.

#ifndef TENON_JIT_PASSES_LOOPS_LOOPS_H_
#define TENON_JIT_PASSES_LOOPS_LOOPS_H_

#include "jit/ir/graph.h"

namespace tenon::jit {

// Runs the first iteration of a loop that seldom has a second in code of its
// own.
void PeelLoops(Graph& graph);

// Tests whether a loop has any iteration before it is entered, so that a guard
// that is moved in front of it cannot fail for an empty array.
void TestLoopsOnEntry(Graph& graph);

// Makes a long counter an int, a test with != one of order, and other counters
// functions of the one that is tested.
void SimplifyCounters(Graph& graph);

// Hoists invariant computations, loads and guards, and range checks.
void OptimizeLoops(Graph& graph);

// Puts a loop that tests its counter first in front of one that tests it last,
// which is left to do the final iteration.
void RotateLoops(Graph& graph);

// Makes two versions of a loop with a branch that it never changes.
void UnswitchLoops(Graph& graph);

// These two put a faster loop in front of a counted one, which is left to do
// the last few iterations.
void VectorizeLoops(Graph& graph);
void UnrollLoops(Graph& graph);

}  // namespace tenon::jit

#endif  // TENON_JIT_PASSES_LOOPS_LOOPS_H_
