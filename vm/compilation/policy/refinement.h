// Work that makes good code better. It is the last thing that the compiler
// does, and may take a share of the time that grows with the run. So a program
// with a few hot methods has its best code at once, and a short one with many
// hardly pays.
//
// *Refolding.* Code that may go into an archive loads the program's constants
// where other code folds them (see reuse/public_values.h). Thorough code of
// that kind is *provisional*, and is compiled again for this process alone.
//
// *Tuning.* Thorough code that has lasted is compiled with probes (see
// jit/context_profile.h). Once that has run for a while it is compiled from
// what it saw. If the result has to be replaced, the program has changed its
// ways, and it is all done again after twice the delay.

#ifndef TENON_VM_COMPILATION_POLICY_REFINEMENT_H_
#define TENON_VM_COMPILATION_POLICY_REFINEMENT_H_

#include <cstdint>
#include <optional>

#include "base/mutex.h"
#include "vm/compilation/code/code.h"
#include "vm/compilation/policy/task.h"
#include "vm/core/thread.h"

namespace tenon::vm::compiler {

// Sets `due` in code that is about to be installed.
void PlanRefinement(Code& code, Task::Purpose purpose);
// It has been. Returns whether TimeToRefine has changed.
bool NoteInstalled(const Code& code);

// These two are for one thread of the compiler.

Deadline TimeToRefine();
// Nothing if it is too soon, or if none is left. The thread is running, and the
// task's class stays alive until its next safepoint.
std::optional<Task> NextToRefine(Thread& thread);

// The task has been done, and it took so long.
void OnRefined(const Task& task, int64_t nanoseconds);

}  // namespace tenon::vm::compiler

#endif  // TENON_VM_COMPILATION_POLICY_REFINEMENT_H_
