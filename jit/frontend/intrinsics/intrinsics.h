// Methods of the class library that the compiler knows better than their
// bytecode, or that have none.

#ifndef TENON_JIT_FRONTEND_INTRINSICS_INTRINSICS_H_
#define TENON_JIT_FRONTEND_INTRINSICS_INTRINSICS_H_

#include "jit/frontend/intrinsics/call.h"
#include "jit/runtime.h"

namespace tenon::jit::intrinsics {

bool Exists(const MethodFacts& method);
Result Expand(Call& call);

}  // namespace tenon::jit::intrinsics

#endif  // TENON_JIT_FRONTEND_INTRINSICS_INTRINSICS_H_
