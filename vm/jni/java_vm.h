// The JavaVM, through which native threads attach and an embedder ends the VM.

#ifndef TENON_VM_JNI_JAVA_VM_H_
#define TENON_VM_JNI_JAVA_VM_H_

#include <jni.h>

namespace tenon::vm::jni {

JavaVM* TheJavaVm();

// For boot: what GetEnv calls for a version of JVMTI.
using JvmtiFactory = jint (*)(void** environment, jint version);
void SetJvmtiFactory(JvmtiFactory factory);

}  // namespace tenon::vm::jni

#endif  // TENON_VM_JNI_JAVA_VM_H_
