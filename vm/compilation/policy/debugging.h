#ifndef TENON_VM_COMPILATION_POLICY_DEBUGGING_H_
#define TENON_VM_COMPILATION_POLICY_DEBUGGING_H_

#include <atomic>

namespace tenon::vm::compiler {

// Since ReportExceptions. It changes while no compilation is under way.
inline constinit std::atomic<bool> are_exceptions_reported = false;

}  // namespace tenon::vm::compiler

#endif  // TENON_VM_COMPILATION_POLICY_DEBUGGING_H_
