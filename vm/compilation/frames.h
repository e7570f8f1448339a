// Compiled frames: reading them, and turning them into interpreted ones.

#ifndef TENON_VM_COMPILATION_FRAMES_H_
#define TENON_VM_COMPILATION_FRAMES_H_

#include <cstddef>
#include <cstdint>

#include "base/function_ref.h"
#include "base/units.h"
#include "vm/compilation/code.h"
#include "vm/core/frame.h"
#include "vm/core/thread.h"

namespace tenon::vm::compiler {

// Redirects the return into each chosen frame of the current or a stopped
// thread to a stub that deoptimises it. The frame keeps the true address in a
// word of its own, so it can still be walked.
void DeoptimizeOnReturn(Thread& thread,
                        FunctionRef<bool(const Code&)> is_chosen);

// The same for one compiled frame.
void DeoptimizeOnReturn(const Frame& frame);

// An allocation by the thread's top frame has found the heap full.
void OnAllocationFailed(Thread& thread);

// Interpreter frames for a stub to put in a compiled frame's place.
struct Replacement {
  Continuation continuation;
  const uint64_t* words;  // To be copied to the new stack pointer.
  size_t word_count;
};

// What the stubs call. They reach a safepoint only to allocate virtual objects,
// or the error for a fault.
extern "C" {
const Replacement* tenon_replace_at_trap(Thread& thread, Address exit_frame);
const Replacement* tenon_replace_on_return(Thread& thread, Address exit_frame,
                                           Slot result);
}

Code& CodeOf(const Frame& frame);

// Visits the code of each compiled frame of a stopped thread.
void ForEachRunningCode(Thread& thread, FunctionRef<void(Code&)> visit);

}  // namespace tenon::vm::compiler

#endif  // TENON_VM_COMPILATION_FRAMES_H_
