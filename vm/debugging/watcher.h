// What turns the interpreter's doings into JVMTI's events.

#ifndef TENON_VM_DEBUGGING_WATCHER_H_
#define TENON_VM_DEBUGGING_WATCHER_H_

#include "vm/core/thread.h"

namespace tenon::vm::debugging {

// Before a thread is first suspended or watched, or a breakpoint or a watch
// set. Reaches no safepoint.
void InstallWatcher();

// After a change to the events that are enabled. `thread` is null if no Java
// has run yet; otherwise it is a safepoint.
void UpdateWatcher(Thread* thread);

// The thread has started. It may have to be watched from the first.
void WatchIfWanted(Thread& thread);

}  // namespace tenon::vm::debugging

#endif  // TENON_VM_DEBUGGING_WATCHER_H_
