#ifndef TENON_VM_INVOKE_INVOCATIONS_H_
#define TENON_VM_INVOKE_INVOCATIONS_H_

#include <cstdint>

#include "vm/core/method_code.h"

namespace tenon::vm {

// Links the invocation at `bci`, unless it is linked. Initialises no class.
// Returns null if it throws.
Site* LinkInvocation(Thread& thread, MethodCode* code, uint32_t bci);

}  // namespace tenon::vm

#endif  // TENON_VM_INVOKE_INVOCATIONS_H_
