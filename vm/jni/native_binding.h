// Binding a native method to its function: one of the VM's own, or else one
// that a native library has under the method's JNI name.

#ifndef TENON_VM_JNI_NATIVE_BINDING_H_
#define TENON_VM_JNI_NATIVE_BINDING_H_

#include "vm/core/metadata.h"

namespace tenon::vm {

// Sets the method's `native_function`, or throws UnsatisfiedLinkError and
// returns false. The function takes the lock of a synchronized method itself.
[[nodiscard]] bool BindNative(Thread& thread, Method* method);

}  // namespace tenon::vm

#endif  // TENON_VM_JNI_NATIVE_BINDING_H_
