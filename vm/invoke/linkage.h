// Linking what java.lang.invoke gives meaning to (JVMS 5.4.3.5, 5.4.3.6). The
// VM resolves the symbolic parts, and MethodHandleNatives builds the result.
// The callers keep the results and remember the failures.

#ifndef TENON_VM_INVOKE_LINKAGE_H_
#define TENON_VM_INVOKE_LINKAGE_H_

#include <cstdint>
#include <string_view>

#include "vm/core/handle.h"
#include "vm/core/metadata.h"

namespace tenon::vm {

Ref MakeMethodType(Thread& thread, Class* accessor,
                   std::string_view descriptor);
Ref MakeMethodHandleConstant(Thread& thread, Class* holder, uint16_t index);
Ref MakeDynamicConstant(Thread& thread, Class* holder, uint16_t index);

// Each returns the static method to call, or null if it throws, and sets the
// last argument for it.
Method* LinkDynamicCall(Thread& thread, Class* holder, uint16_t index,
                        Local& appendix);
// For invoke, invokeExact and VarHandle's access modes.
Method* LinkHandleCall(Thread& thread, Class* caller, Class* handle_class,
                       std::string_view name, std::string_view descriptor,
                       Local& appendix);

}  // namespace tenon::vm

#endif  // TENON_VM_INVOKE_LINKAGE_H_
