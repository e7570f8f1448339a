// Code that may go into an archive loads the program's constants where other
// code folds them (see reuse/public_values.h). Thorough code of that kind is
// *provisional*: if the process lasts, it is compiled again for this process
// alone. That is the last thing that the compiler's thread does, and it may
// take a share of the time that grows with the run. So a program with a few hot
// methods has its best code at once, and a short one with many hardly pays.

#ifndef TENON_VM_COMPILATION_POLICY_REFOLDING_H_
#define TENON_VM_COMPILATION_POLICY_REFOLDING_H_

#include <optional>

#include "base/mutex.h"
#include "vm/compilation/policy/task.h"
#include "vm/core/thread.h"

namespace tenon::vm::compiler {

// Some has been installed. Returns whether TimeToRefold has changed.
bool NoteProvisionalCode();

// The rest is for the compiler's thread.

Deadline TimeToRefold();
// Nothing if it is too soon, or if none is left. The thread is running, and the
// task's class stays alive until its next safepoint.
std::optional<Task> NextToRefold(Thread& thread);
// The task has been done, and it took so long.
void OnRefolded(const Task& task, int64_t nanoseconds);

}  // namespace tenon::vm::compiler

#endif  // TENON_VM_COMPILATION_POLICY_REFOLDING_H_
