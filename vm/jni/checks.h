// -Xcheck:jni: what native code gives JNI's functions is checked before they
// run. A mistake that may do harm ends the VM, and any other gets a warning.

#ifndef TENON_VM_JNI_CHECKS_H_
#define TENON_VM_JNI_CHECKS_H_

#include "vm/jni/function_table.h"

namespace tenon::vm::jni {

constinit inline bool checks_calls = false;

// Puts a check in front of each function.
void AddChecks(FunctionTable& table);

// Java will now see any exception that the native method has not looked for.
void NoteReturnFromNativeMethod();

}  // namespace tenon::vm::jni

#endif  // TENON_VM_JNI_CHECKS_H_
