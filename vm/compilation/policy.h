// When to compile, and when to compile again. policy.cc also has the hooks by
// which the interpreter reports hot code.

#ifndef TENON_VM_COMPILATION_POLICY_H_
#define TENON_VM_COMPILATION_POLICY_H_

#include "jit/handles.h"
#include "vm/compilation/code.h"
#include "vm/core/thread.h"

namespace tenon::vm::compiler {

// Neither reaches a safepoint.

// A frame of `code` has had to give up.
void OnTrap(Code& code, jit::Trap trap);
// The code is about to leave service with nothing to take its place.
void OnCodeLost(const Code& code);

// The thread's top frame has taken the slow path of a poll, perhaps because it
// is quick code that has run long. This may reach a safepoint.
void OnCompiledPoll(Thread& thread);

}  // namespace tenon::vm::compiler

#endif  // TENON_VM_COMPILATION_POLICY_H_
