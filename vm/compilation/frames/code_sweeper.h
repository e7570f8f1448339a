// What the policy asks of the sweeper, beyond vm/compiler/compiler.h.

#ifndef TENON_VM_COMPILATION_FRAMES_CODE_SWEEPER_H_
#define TENON_VM_COMPILATION_FRAMES_CODE_SWEEPER_H_

#include "vm/core/thread.h"

namespace tenon::vm::compiler {

// Retires the older half of the code, for the next sweep to free.
void EvictOldCode();

// `SweepCode`, however little there is to free.
void SweepCodeNow(Thread& thread);

}  // namespace tenon::vm::compiler

#endif  // TENON_VM_COMPILATION_FRAMES_CODE_SWEEPER_H_
