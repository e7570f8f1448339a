// The entry points of the machine code that vm/interpreter generates at build
// time. Unless it says otherwise, a stub is called from Java code, follows
// docs/execution.md, and may change every register but rbp, r12 and r15.

#ifndef TENON_VM_CORE_STUBS_H_
#define TENON_VM_CORE_STUBS_H_

#include <cstddef>
#include <cstdint>

#include "vm/memory/ref.h"

namespace tenon::vm {
struct Method;
struct Thread;
}  // namespace tenon::vm

extern "C" {

// The bounds of all of it. The start is the interpreter's method entry, and is
// Thread::code_base.
extern const uint8_t tenon_interpreter_entry[];
extern const uint8_t tenon_stubs_end[];

// The interpreter's code for each of its opcodes.
extern const void* const tenon_dispatch_table[256];
// Puts the code for wide slots into that table. It is called from C++, before
// there is a thread.
void tenon_use_wide_handlers();

// Method entries.
extern const uint8_t tenon_native_entry[];
extern const uint8_t tenon_invoke_basic_entry[];
extern const uint8_t tenon_wide_invoke_basic_entry[];
extern const uint8_t tenon_link_to_static_entry[];
extern const uint8_t tenon_link_to_special_entry[];
extern const uint8_t tenon_link_to_virtual_entry[];  // And linkToInterface.
extern const uint8_t tenon_square_root_entry[];

// These three change only rax, r10 and r11.
//
// Sets the zero flag if the Class in rax is a subtype of the Class in r10,
// which need not be primary.
extern const uint8_t tenon_is_subtype[];
// From the Class in rax and the Selector in r10, to the Method in rax.
extern const uint8_t tenon_select_method[];
// Sets the zero flag if the object in rax is among the thread's newest locks.
extern const uint8_t tenon_has_locked_lately[];

// Calls the C++ function in rax through an exit frame, with the Thread as its
// first argument and rsi, rdx, rcx, r8 and r9 as the rest. Returns its result
// in rax, or throws the exception that it left.
extern const uint8_t tenon_call_runtime[];

// Throws Thread::exception from the caller's frame.
extern const uint8_t tenon_throw_pending[];

// Return addresses, by which the stack walker knows a frame.
extern const uint8_t tenon_entry_return[];
extern const uint8_t tenon_native_return[];

// Ways into an interpreter frame that is on the stack already, with rbp and rsp
// set and its instruction stored in it. They are jumped or returned to.
//
// Executes the instruction.
extern const uint8_t tenon_interpreter_resume[];
// The instruction is an invocation whose arguments are popped. Pushes rax as a
// result of 0, 1 or 2 slots, and goes on.
extern const uint8_t tenon_interpreter_resume_void[];
extern const uint8_t tenon_interpreter_resume_single[];
extern const uint8_t tenon_interpreter_resume_wide[];
// Throws Thread::exception from the instruction.
extern const uint8_t tenon_interpreter_resume_throwing[];

}  // extern "C"

// Calls Java from C++, with every argument in Thread::arguments. See call.h.
tenon::vm::Slot tenon_call_java(
    tenon::vm::Thread* thread,
    tenon::vm::Method* method) asm("tenon_call_java");

#endif  // TENON_VM_CORE_STUBS_H_
