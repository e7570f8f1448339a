// Binding a native method to a function of a native library.

#ifndef TENON_VM_JNI_NATIVE_BINDING_H_
#define TENON_VM_JNI_NATIVE_BINDING_H_

#include "vm/core/metadata.h"

namespace tenon::vm {

// Finds the function by its JNI name and sets the method's `native_function`,
// or throws UnsatisfiedLinkError and returns false.
[[nodiscard]] bool BindJniNative(Thread& thread, Method* method);

}  // namespace tenon::vm

#endif  // TENON_VM_JNI_NATIVE_BINDING_H_
