// What async-profiler needs of a Java thread before it calls AsyncGetCallTrace
// in a signal handler. It looks through the POSIX thread keys for the one that
// has the value of Thread.eetop, and it may ask for the thread's JNIEnv, which
// a handler could not make. A profiler may attach at any time, so every thread
// has both.

#ifndef TENON_VM_SAMPLING_THREAD_BRIDGE_H_
#define TENON_VM_SAMPLING_THREAD_BRIDGE_H_

#include "vm/core/thread.h"

namespace tenon::vm::sampling {

// Listeners to the start and the end of a thread.
void OpenBridge(Thread& thread);
void CloseBridge(Thread& thread);

}  // namespace tenon::vm::sampling

#endif  // TENON_VM_SAMPLING_THREAD_BRIDGE_H_
