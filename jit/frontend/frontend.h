// From bytecode to IR. This is the only part of the compiler that knows Java.

#ifndef TENON_JIT_FRONTEND_FRONTEND_H_
#define TENON_JIT_FRONTEND_FRONTEND_H_

#include <vector>

#include "jit/ir/graph.h"
#include "jit/request.h"
#include "jit/runtime.h"

namespace tenon::jit {

// Fills an empty graph with the method and all that it inlines, and lists what
// that relies on. Returns why the method cannot be compiled, or null.
const char* BuildGraph(Runtime& runtime, const Request& request,
                       Capabilities machine, Graph& graph,
                       std::vector<Assumption>& assumptions);

}  // namespace tenon::jit

#endif  // TENON_JIT_FRONTEND_FRONTEND_H_
