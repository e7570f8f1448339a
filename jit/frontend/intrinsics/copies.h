// Copying between arrays whose bounds and classes have been checked.

#ifndef TENON_JIT_FRONTEND_INTRINSICS_COPIES_H_
#define TENON_JIT_FRONTEND_INTRINSICS_COPIES_H_

#include "jit/frontend/intrinsics/call.h"
#include "jit/ir/graph.h"

namespace tenon::jit::intrinsics {

// Where a copy begins.
struct Run {
  Node* array;
  Node* index;
};

// The runs may overlap. `count` is in elements of `cell`.
void CopyUnchecked(Call& call, Cell cell, Run from, Run to, Node* count);

}  // namespace tenon::jit::intrinsics

#endif  // TENON_JIT_FRONTEND_INTRINSICS_COPIES_H_
