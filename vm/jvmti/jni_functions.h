#ifndef TENON_VM_JVMTI_JNI_FUNCTIONS_H_
#define TENON_VM_JVMTI_JNI_FUNCTIONS_H_

#include "vm/core/thread.h"

namespace tenon::vm::jvmti {

// From now on JNI's accesses to watched fields are reported too. It may stop
// the world.
void WatchFieldsInJni(Thread& thread);

}  // namespace tenon::vm::jvmti

#endif  // TENON_VM_JVMTI_JNI_FUNCTIONS_H_
