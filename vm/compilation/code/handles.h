// The compiler's handles for metadata are the pointers themselves.

#ifndef TENON_VM_COMPILATION_CODE_HANDLES_H_
#define TENON_VM_COMPILATION_CODE_HANDLES_H_

#include <cstdint>

#include "jit/handles.h"
#include "vm/core/metadata.h"
#include "vm/core/method_code.h"

namespace tenon::vm::compiler {

inline jit::ClassHandle Wrap(const Class* klass) {
  return jit::ClassHandle{reinterpret_cast<uintptr_t>(klass)};
}
inline jit::MethodHandle Wrap(const Method* method) {
  return jit::MethodHandle{reinterpret_cast<uintptr_t>(method)};
}
inline jit::SelectorHandle Wrap(const Selector* selector) {
  return jit::SelectorHandle{reinterpret_cast<uintptr_t>(selector)};
}

inline Class* Unwrap(jit::ClassHandle handle) {
  return reinterpret_cast<Class*>(handle);
}
inline Method* Unwrap(jit::MethodHandle handle) {
  return reinterpret_cast<Method*>(handle);
}
inline Selector* Unwrap(jit::SelectorHandle handle) {
  return reinterpret_cast<Selector*>(handle);
}

// The traps that an instruction's profile flags remember.
inline constexpr jit::Trap kRememberedTraps[] = {
    jit::Trap::kUnreached, jit::Trap::kCheck, jit::Trap::kReceiver,
    jit::Trap::kIntrinsic, jit::Trap::kLoop,  jit::Trap::kBoldLoop};

// 0 for any other trap.
constexpr uint8_t ProfileFlagOf(jit::Trap trap) {
  uint8_t flag = MethodCode::kFirstCompilerFlag;
  for (const jit::Trap remembered : kRememberedTraps) {
    if (remembered == trap) return flag;
    flag <<= 1;
  }
  return 0;
}

}  // namespace tenon::vm::compiler

#endif  // TENON_VM_COMPILATION_CODE_HANDLES_H_
