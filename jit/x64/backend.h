// From optimised IR to x86-64 code that follows docs/execution.md.

#ifndef TENON_JIT_X64_BACKEND_H_
#define TENON_JIT_X64_BACKEND_H_

#include "jit/code/compiled_method.h"
#include "jit/ir/graph.h"
#include "jit/request.h"
#include "jit/x64/target.h"

namespace tenon::jit::x64 {

// Allocates registers and writes all of `result` but its assumptions. The
// blocks are in their final order. Returns why there is no code, or null.
const char* GenerateCode(const Target& target, const Request& request,
                         Graph& graph, CompiledMethod& result);

}  // namespace tenon::jit::x64

#endif  // TENON_JIT_X64_BACKEND_H_
