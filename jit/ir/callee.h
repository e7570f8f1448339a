// What a `kCall` knows of its callee, in `imm`.

#ifndef TENON_JIT_IR_CALLEE_H_
#define TENON_JIT_IR_CALLEE_H_

#include <cstdint>

namespace tenon::jit {

enum class Callee : uint8_t {
  kAny,
  kNative,  // Its entry is never compiled code.
};

}  // namespace tenon::jit

#endif  // TENON_JIT_IR_CALLEE_H_
