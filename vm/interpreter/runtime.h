// The C++ that the generated code calls. Those that take a Thread are called
// through an exit frame, and work on the instruction of the top frame.

#ifndef TENON_VM_INTERPRETER_RUNTIME_H_
#define TENON_VM_INTERPRETER_RUNTIME_H_

#include <cstdint>

#include "vm/core/frame.h"
#include "vm/core/metadata.h"
#include "vm/core/method_code.h"

namespace tenon::vm {

// What an instruction that C++ has executed does to the operand stack. It is
// returned in rax and rdx.
struct Outcome {
  Slot value;
  uint16_t pops;    // In slots,
  uint16_t pushes;  // and likewise.
  uint32_t length;  // Of the instruction.
};

// C linkage is for the plain names alone.
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wreturn-type-c-linkage"
extern "C" {

// Executes a field access, ldc, or an allocation, and quickens it if it can.
Outcome tenon_execute(Thread& thread);
// Returns the opcode to execute this time.
uint32_t tenon_link_invocation(Thread& thread);
void tenon_link_type(Thread& thread);

Ref tenon_new_primitive_array(Thread& thread, uint32_t type, int32_t length);
Ref tenon_new_reference_array(Thread& thread, uint32_t index, int32_t length);
void tenon_register_finalizer(Thread& thread, Ref object);

void tenon_lock(Thread& thread, Ref object);
void tenon_unlock(Thread& thread, Ref object);
void tenon_wake_contender(Thread& thread, Ref object);
void tenon_check_return(Thread& thread);

void tenon_poll(Thread& thread);
// Returns the method if it is to be called afresh, with Thread::arguments.
Method* tenon_call_budget_spent(Thread& thread);
uintptr_t tenon_loop_budget_spent(Thread& thread);

// Stands in for a native function that is not bound yet.
Slot tenon_bind_and_call(Thread& thread, Method* method, Slot* arguments);

void tenon_throw_null_pointer(Thread& thread);
void tenon_throw_division_by_zero(Thread& thread);
void tenon_throw_stack_overflow(Thread& thread);
void tenon_throw_index(Thread& thread, Ref array, int32_t index);
void tenon_throw_class_cast(Thread& thread, Ref object, Class* target);
void tenon_throw_array_store(Thread& thread, Ref value);

// Finds where the pending exception goes.
void tenon_unwind(Thread& thread, Continuation& continuation);

// Whether a call that takes the stack down to `sp`, which is past the limit,
// may go ahead because of @ReservedStackAccess. It reaches no safepoint.
bool tenon_may_use_reserve(Method* callee, uintptr_t sp);

// These two reach no safepoint, and are called with no exit frame.
MethodCode* tenon_prepare(Method* method);
Method* tenon_select(Class* receiver, const Selector* selector);

// A way into an interpreter frame, as in stubs.h: pushes the exception in rax
// and executes the instruction.
extern const uint8_t tenon_interpreter_catch[];

}  // extern "C"
#pragma clang diagnostic pop

}  // namespace tenon::vm

#endif  // TENON_VM_INTERPRETER_RUNTIME_H_
