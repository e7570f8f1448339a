// When to compile, and when to compile again. policy.cc also has the hooks by
// which the interpreter reports hot code.

#ifndef TENON_VM_COMPILATION_POLICY_POLICY_H_
#define TENON_VM_COMPILATION_POLICY_POLICY_H_

#include "vm/core/thread.h"

namespace tenon::vm::compiler {

// The thread's top frame has taken the slow path of a poll, perhaps because it
// is quick code that has run long. This may reach a safepoint.
void OnCompiledPoll(Thread& thread);

}  // namespace tenon::vm::compiler

#endif  // TENON_VM_COMPILATION_POLICY_POLICY_H_
