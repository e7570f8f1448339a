#ifndef TENON_VM_JNI_GLOBAL_ROOTS_H_
#define TENON_VM_JNI_GLOBAL_ROOTS_H_

#include "vm/memory/root.h"

namespace tenon::vm::jni {

// The strong global references, for one who tells roots apart.
void VisitGlobalReferences(RootVisitor visit);

}  // namespace tenon::vm::jni

#endif  // TENON_VM_JNI_GLOBAL_ROOTS_H_
