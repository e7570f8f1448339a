// The invocation interface, by which a launcher or an embedder makes the VM.

#ifndef TENON_VM_BOOT_INVOCATION_H_
#define TENON_VM_BOOT_INVOCATION_H_

#include <jni.h>

namespace tenon::vm {

JavaVM* TheJavaVm();

}  // namespace tenon::vm

#endif  // TENON_VM_BOOT_INVOCATION_H_
