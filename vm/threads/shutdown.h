// The end of the VM.

#ifndef TENON_VM_THREADS_SHUTDOWN_H_
#define TENON_VM_THREADS_SHUTDOWN_H_

#include "vm/core/thread.h"

namespace tenon::vm {

// Waits for the other threads that are no daemons, runs the shutdown hooks,
// ends the calling Java thread, and stops all others for good.
void ShutDown(Thread& thread);

// Stops the other threads and ends the process.
[[noreturn]] void Halt(Thread& thread, int status);

// Whether either has stopped the world, after which no thread may enter the VM.
bool HasEnded();

}  // namespace tenon::vm

#endif  // TENON_VM_THREADS_SHUTDOWN_H_
