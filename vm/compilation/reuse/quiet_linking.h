// Links ahead of execution what no program could notice being linked: this
// loads and initialises no class, and calls no bootstrap method. Whatever would
// need more is left as it is. Each may reach a safepoint, and none throws.

#ifndef TENON_VM_COMPILATION_REUSE_QUIET_LINKING_H_
#define TENON_VM_COMPILATION_REUSE_QUIET_LINKING_H_

#include <cstdint>

#include "vm/core/metadata.h"
#include "vm/core/thread.h"

namespace tenon::vm::compiler {

// A field access or an invocation.
void LinkQuietly(Thread& thread, Method* method, uint32_t bci);
// A class or a string.
void ResolveQuietly(Thread& thread, Class* holder, uint16_t index);
void MakeArrayClassQuietly(Thread& thread, Class* component);

}  // namespace tenon::vm::compiler

#endif  // TENON_VM_COMPILATION_REUSE_QUIET_LINKING_H_
