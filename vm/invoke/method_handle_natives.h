#ifndef TENON_VM_INVOKE_METHOD_HANDLE_NATIVES_H_
#define TENON_VM_INVOKE_METHOD_HANDLE_NATIVES_H_

#include <span>

#include "vm/reflection/native_table.h"

namespace tenon::vm {

// The natives of java.lang.invoke.
std::span<const NativeClass> MethodHandleNatives();

}  // namespace tenon::vm

#endif  // TENON_VM_INVOKE_METHOD_HANDLE_NATIVES_H_
