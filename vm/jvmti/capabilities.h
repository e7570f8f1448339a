#ifndef TENON_VM_JVMTI_CAPABILITIES_H_
#define TENON_VM_JVMTI_CAPABILITIES_H_

#include "vm/agents/environment.h"

namespace tenon::vm::jvmti {

// After any change to an environment's prefixes or capabilities.
void PublishNativePrefixes();

}  // namespace tenon::vm::jvmti

#endif  // TENON_VM_JVMTI_CAPABILITIES_H_
