// Signals that Java handles, and SIGQUIT's thread dump.

#ifndef TENON_VM_THREADS_SIGNALS_H_
#define TENON_VM_THREADS_SIGNALS_H_

#include <cstdint>

#include "vm/core/thread.h"

namespace tenon::vm {

// Sets the handlers that the VM itself needs.
void InstallSignalHandlers();
// Begins to pass signals to Java, those that have come already too.
void StartSignalDispatcher();

// The natives of jdk.internal.misc.Signal.

// From a name without "SIG"; -1 if there is no such signal.
int32_t FindSignal(Thread& thread, Ref name);
// A handler is 0 for the default, 1 to ignore, 2 for Java's, or a function.
// Returns the old one, or -1 if the VM keeps the signal to itself.
int64_t HandleSignal(Thread& thread, int32_t number, int64_t handler);
void RaiseSignal(Thread& thread, int32_t number);

}  // namespace tenon::vm

#endif  // TENON_VM_THREADS_SIGNALS_H_
