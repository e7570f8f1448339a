#ifndef TENON_JIT_BACKEND_PLAN_H_
#define TENON_JIT_BACKEND_PLAN_H_

#include <cstddef>

#include "jit/code/compiled_method.h"
#include "jit/ir/graph.h"
#include "jit/regalloc/allocation.h"
#include "jit/request.h"
#include "jit/runtime.h"

namespace tenon::jit {

inline constexpr size_t kMaxCodeSize = size_t{512} << 10;

// A method that needs only its instructions: it is lowered, its blocks are in
// order, and its values have their places.
struct Plan {
  const Request& request;
  const Layout& layout;
  Graph& graph;
  const Allocation& allocation;
  CompiledMethod& result;
};

}  // namespace tenon::jit

#endif  // TENON_JIT_BACKEND_PLAN_H_
