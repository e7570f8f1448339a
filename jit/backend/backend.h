// From lowered IR to code, for any `Target`.

#ifndef TENON_JIT_BACKEND_BACKEND_H_
#define TENON_JIT_BACKEND_BACKEND_H_

#include "jit/backend/target.h"
#include "jit/code/compiled_method.h"
#include "jit/ir/graph.h"
#include "jit/request.h"
#include "jit/runtime.h"

namespace tenon::jit {

// Allocates registers and writes all of `result` but its assumptions. The
// blocks are in their final order. Returns why there is no code, or null.
const char* GenerateCode(const Target& target, const Layout& layout,
                         const Request& request, Graph& graph,
                         CompiledMethod& result);

}  // namespace tenon::jit

#endif  // TENON_JIT_BACKEND_BACKEND_H_
