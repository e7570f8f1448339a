// The compiler's threads, and the work that waits for them.

#ifndef TENON_VM_COMPILATION_POLICY_QUEUE_H_
#define TENON_VM_COMPILATION_POLICY_QUEUE_H_

#include "base/function_ref.h"
#include "vm/compilation/policy/task.h"
#include "vm/core/thread.h"

namespace tenon::vm::compiler {

// Has the task done, at once if there is no background compilation. A task that
// is submitted again while it waits moves up. Reaches no safepoint.
void Submit(Thread& thread, const Task& task);

// Whether a request would be heeded. A short run never gets that far.
bool HasProvedBusy();

// Has the compiler's thread, if there is one, see whether code needs sweeping.
void WakeCompilerThread();
// Has it see whether code needs refining, even with no background compilation.
void StartOrWakeCompilerThread();

// Visits the tasks that are waiting, and those that have been taken.
void ForEachTask(FunctionRef<void(const Task&)> visit);

// While one lives, nothing is compiled in the background. Making it waits for
// what is under way, and is a safepoint.
class CompilerPause {
 public:
  explicit CompilerPause(Thread& thread);
  CompilerPause(const CompilerPause&) = delete;
  CompilerPause& operator=(const CompilerPause&) = delete;
  ~CompilerPause();
};

}  // namespace tenon::vm::compiler

#endif  // TENON_VM_COMPILATION_POLICY_QUEUE_H_
