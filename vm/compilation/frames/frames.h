// Compiled frames: reading them, unwinding them, and redirecting their returns.

#ifndef TENON_VM_COMPILATION_FRAMES_FRAMES_H_
#define TENON_VM_COMPILATION_FRAMES_FRAMES_H_

#include <cstdint>

#include "base/function_ref.h"
#include "vm/compilation/code/code.h"
#include "vm/core/frame.h"
#include "vm/core/thread.h"

// In stubs.S.
extern "C" {
extern const uint8_t tenon_deoptimize_at_trap[];
extern const uint8_t tenon_deoptimize_on_return[];
}

namespace tenon::vm::compiler {

// Redirects the return into each chosen frame of a thread that is current,
// stopped or on an errand, to a stub that deoptimises it. The frame keeps the
// true address in a word of its own, so it can still be walked.
void DeoptimizeOnReturn(Thread& thread,
                        FunctionRef<bool(const Code&)> is_chosen);

// The same for one compiled frame.
void DeoptimizeOnReturn(const Frame& frame);

Code& CodeOf(const Frame& frame);

// Visits the code of each compiled frame of a stopped thread.
void ForEachRunningCode(Thread& thread, FunctionRef<void(Code&)> visit);

}  // namespace tenon::vm::compiler

#endif  // TENON_VM_COMPILATION_FRAMES_FRAMES_H_
