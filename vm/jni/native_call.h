// Calls from a native method's frame to a JNI function.

#ifndef TENON_VM_JNI_NATIVE_CALL_H_
#define TENON_VM_JNI_NATIVE_CALL_H_

#include "vm/core/metadata.h"

namespace tenon::vm::jni {

// Makes the native method call `function` from now on. Null unbinds it, so that
// its next call looks for a function by name. Reaches no safepoint.
void SetJniFunction(Method* method, void* function);

}  // namespace tenon::vm::jni

#endif  // TENON_VM_JNI_NATIVE_CALL_H_
