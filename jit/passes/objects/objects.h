// The passes that do without objects.

#ifndef TENON_JIT_PASSES_OBJECTS_OBJECTS_H_
#define TENON_JIT_PASSES_OBJECTS_OBJECTS_H_

#include "jit/ir/graph.h"

namespace tenon::jit {

// Keeps an object's fields in registers, and takes no lock on it, until it
// escapes; and allocates it only then.
void ReplaceObjects(Graph& graph);

// Takes a boxed number from where it came from, and leaves a box that only
// states refer to for deoptimisation to make.
void RemoveBoxes(Graph& graph);

// Keeps the objects of the Vector API in registers, also through phis.
void RemoveVectorBoxes(Graph& graph);

// Marks the locks that the thread is known to hold already.
void FindRecursiveLocks(Graph& graph);

// Keeps a lock that would be released and soon taken again.
void MergeLocks(Graph& graph);

}  // namespace tenon::jit

#endif  // TENON_JIT_PASSES_OBJECTS_OBJECTS_H_
