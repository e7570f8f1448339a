// Signals that Java handles, and SIGQUIT.

#ifndef TENON_VM_SIGNALS_SIGNALS_H_
#define TENON_VM_SIGNALS_SIGNALS_H_

#include <cstdint>
#include <span>
#include <string_view>

#include "vm/reflection/native_table.h"

namespace tenon::vm {

// Sets the handler of SIGQUIT, and does UnblockSignals.
void InstallSignalHandlers();
// Lets faults and the signals that end the VM reach the calling thread, and
// those that it starts, whatever mask it came with.
void UnblockSignals();
// Undoes that, for a thread that goes back to its host.
void BlockSignalsAgain();
// Begins to pass signals to Java, those that have come already too.
void StartSignalDispatcher();
// Whether that has found the process's first thread to be a launcher's, which
// only waits. A signal handler that runs there may start a thread.
bool IsFirstThreadIdle();

// With or without "SIG"; -1 if there is no such signal.
int32_t SignalNamed(std::string_view name);
// A handler is 0 for the default, 1 to ignore, 2 for Java's, or a function.
// Returns the old one, or -1 if the VM keeps the signal to itself.
int64_t SetSignalHandler(int32_t number, int64_t handler);

// Those of jdk.internal.misc.Signal.
std::span<const NativeClass> SignalNatives();

}  // namespace tenon::vm

#endif  // TENON_VM_SIGNALS_SIGNALS_H_
