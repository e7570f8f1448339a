// What the passes over objects need of frame states.

#ifndef TENON_JIT_PASSES_OBJECTS_STATES_H_
#define TENON_JIT_PASSES_OBJECTS_STATES_H_

#include "base/function_ref.h"
#include "jit/ir/graph.h"

namespace tenon::jit {

// Whether the node's state is that of the place where the node stands. Some
// guards have that of the other side of a branch, or of an unfinished call.
bool CanRestartAt(const Node* node);

// Whether the interpreter must not do it a second time.
bool ForbidsRestart(const Node* node);

// Makes virtual objects of values in the node's state. `describe` adds those
// that stand for a value, unless they are there already, and returns the name
// of the first; or returns the value.
using Describe = FunctionRef<Node*(Node*, ZoneVector<VirtualObject>&)>;
void AddVirtualObjects(Graph& graph, Node* node, Describe describe);

// A name for the `part`th of the two objects that may stand for a value.
Node* NameFor(Graph& graph, const Node* value, int part = 0);

}  // namespace tenon::jit

#endif  // TENON_JIT_PASSES_OBJECTS_STATES_H_
