// A thread that a short run never starts, and so does not pay for.

#ifndef TENON_VM_SIGNALS_LATE_THREAD_H_
#define TENON_VM_SIGNALS_LATE_THREAD_H_

#include <csignal>
#include <cstdint>

namespace tenon::vm {

// By default it is ignored, and debuggers pass it on in silence.
inline constexpr int kLateThreadSignal = SIGURG;

// Runs `body` on a new thread once `nanoseconds` have passed, unless the system
// refuses one. For once, after StartSignalDispatcher.
void StartLateThread(const char* name, void (*body)(), int64_t nanoseconds);

// For whoever wants that signal for another use.
void GiveUpLateThreadSignal();

}  // namespace tenon::vm

#endif  // TENON_VM_SIGNALS_LATE_THREAD_H_
