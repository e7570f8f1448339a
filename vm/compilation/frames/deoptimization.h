// Turning a compiled frame into interpreted ones.

#ifndef TENON_VM_COMPILATION_FRAMES_DEOPTIMIZATION_H_
#define TENON_VM_COMPILATION_FRAMES_DEOPTIMIZATION_H_

#include <cstddef>
#include <cstdint>

#include "base/units.h"
#include "vm/core/frame.h"
#include "vm/core/thread.h"

namespace tenon::vm::compiler {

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

}  // namespace tenon::vm::compiler

#endif  // TENON_VM_COMPILATION_FRAMES_DEOPTIMIZATION_H_
