// What compiled code calls.

#ifndef TENON_VM_COMPILATION_POLICY_ENTRIES_H_
#define TENON_VM_COMPILATION_POLICY_ENTRIES_H_

#include "base/units.h"
#include "jit/handles.h"

namespace tenon::vm::compiler {

Address AddressOf(jit::Entry entry);

}  // namespace tenon::vm::compiler

#endif  // TENON_VM_COMPILATION_POLICY_ENTRIES_H_
