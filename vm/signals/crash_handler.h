// The report of a crash in the VM or in a native library.

#ifndef TENON_VM_SIGNALS_CRASH_HANDLER_H_
#define TENON_VM_SIGNALS_CRASH_HANDLER_H_

#include <string>
#include <vector>

namespace tenon::vm {

// -XX:OnError: shell commands to run after the report.
std::vector<std::string>& crash_commands();

// On a fault or an abort that the host has no handler for, prints the native
// and the Java stack on stderr, and then aborts the process. It also keeps
// harmless signals from ending the process.
void InstallCrashHandler();

// Whether the processor raises this signal.
bool IsFaultSignal(int number);

}  // namespace tenon::vm

#endif  // TENON_VM_SIGNALS_CRASH_HANDLER_H_
