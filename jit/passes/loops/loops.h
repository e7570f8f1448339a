// The passes over loops.

#ifndef TENON_JIT_PASSES_LOOPS_LOOPS_H_
#define TENON_JIT_PASSES_LOOPS_LOOPS_H_

#include "jit/ir/graph.h"

namespace tenon::jit {

// Hoists invariant computations, loads and guards, and range checks.
void OptimizeLoops(Graph& graph);

// These two put a faster loop in front of a simple one, which is left to do the
// last few iterations.
void VectorizeLoops(Graph& graph);
void UnrollLoops(Graph& graph);

}  // namespace tenon::jit

#endif  // TENON_JIT_PASSES_LOOPS_LOOPS_H_
