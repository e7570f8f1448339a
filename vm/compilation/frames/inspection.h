// Compiled frames as a debugger sees them. vm/compiler/debugging.h has the
// rest.

#ifndef TENON_VM_COMPILATION_FRAMES_INSPECTION_H_
#define TENON_VM_COMPILATION_FRAMES_INSPECTION_H_

#include <atomic>

namespace tenon::vm::compiler {

// Since ReportExceptions. It changes while no compilation is under way.
inline constinit std::atomic<bool> are_exceptions_reported = false;

}  // namespace tenon::vm::compiler

#endif  // TENON_VM_COMPILATION_FRAMES_INSPECTION_H_
