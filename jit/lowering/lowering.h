// Spells out what Java's object model costs, as plain loads, stores,
// comparisons and calls. Before it, passes see an allocation or a class test as
// one node that they can move or remove. After it, a back end needs to know
// nothing of classes, buffers or locks.

#ifndef TENON_JIT_LOWERING_LOWERING_H_
#define TENON_JIT_LOWERING_LOWERING_H_

#include "jit/ir/graph.h"
#include "jit/runtime.h"

namespace tenon::jit {

// Leaves no operation that `IsAbstract`, and no class test. Only layout may
// follow: an object is half built, and a lock half taken, between the new
// nodes.
void Lower(Runtime& runtime, Graph& graph);

}  // namespace tenon::jit

#endif  // TENON_JIT_LOWERING_LOWERING_H_
