// Waiting for a monitor, during which a virtual thread gives up its carrier if
// it can. Its frames are gone then, so the caller returns to generated code at
// once. The rest of the VM uses locks/monitors.h, and stays on the carrier.

#ifndef TENON_VM_CONTINUATIONS_BLOCKING_H_
#define TENON_VM_CONTINUATIONS_BLOCKING_H_

#include <cstdint>

#include "vm/core/handle.h"

namespace tenon::vm::continuations {

// monitorenter, and Object.wait.
void LockObjectForFrame(Thread& thread, Ref object);
void WaitOn(Thread& thread, Handle object, int64_t milliseconds);

}  // namespace tenon::vm::continuations

#endif  // TENON_VM_CONTINUATIONS_BLOCKING_H_
