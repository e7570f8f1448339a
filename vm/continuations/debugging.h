#ifndef TENON_VM_CONTINUATIONS_DEBUGGING_H_
#define TENON_VM_CONTINUATIONS_DEBUGGING_H_

#include <atomic>

#include "vm/core/thread.h"

namespace tenon::vm::continuations {

// A debugger's, called as a virtual thread is about to be mounted. It is
// `Thread::current` already. The function may block, and leaves no exception.
// While there is one, a mount thaws all frames that fit.
inline constinit std::atomic<void (*)(Thread&)> before_mount = nullptr;

}  // namespace tenon::vm::continuations

#endif  // TENON_VM_CONTINUATIONS_DEBUGGING_H_
