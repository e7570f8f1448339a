// /tmp/perf-PID.map, from which `perf` takes the names of compiled code.

#ifndef TENON_VM_COMPILATION_CODE_PERF_MAP_H_
#define TENON_VM_COMPILATION_CODE_PERF_MAP_H_

#include <string>

#include "vm/compilation/code/code.h"

namespace tenon::vm::compiler {

// The caller is running.
void AddToPerfMap(const Code& code, const std::string& name);

}  // namespace tenon::vm::compiler

#endif  // TENON_VM_COMPILATION_CODE_PERF_MAP_H_
