// What a `kCall` knows of its callee, in `imm`.

#ifndef TENON_JIT_IR_CALLEE_H_
#define TENON_JIT_IR_CALLEE_H_

#include <cstdint>

namespace tenon::jit {

enum class Callee : uint8_t {
  kAny,
  // Its entry is never compiled code, and leaves a floating-point result in the
  // first floating-point register too.
  kNative,
};

}  // namespace tenon::jit

#endif  // TENON_JIT_IR_CALLEE_H_
