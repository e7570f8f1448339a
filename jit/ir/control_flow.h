// Block order, dominators and loops.

#ifndef TENON_JIT_IR_CONTROL_FLOW_H_
#define TENON_JIT_IR_CONTROL_FLOW_H_

#include "jit/ir/graph.h"

namespace tenon::jit {

// Drops unreachable blocks, puts the rest in reverse postorder, and finds their
// dominators and natural loops. A cycle with several entries is no loop.
void AnalyzeControlFlow(Graph& graph);

// Makes the edge from `block` to its successor `index` pass through a new
// block, which it returns.
Block* SplitEdge(Graph& graph, Block* block, size_t index);

// Ends `block` with a jump to the successor of the given index alone.
void KeepOnlySuccessor(Graph& graph, Block* block, size_t index);

}  // namespace tenon::jit

#endif  // TENON_JIT_IR_CONTROL_FLOW_H_
