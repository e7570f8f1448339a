#ifndef TENON_VM_INTERPRETER_PREPARE_H_
#define TENON_VM_INTERPRETER_PREPARE_H_

#include <cstdint>

#include "vm/core/method_code.h"

namespace tenon::vm {

// The code that the interpreter runs, which is made at the first call. Reaches
// no safepoint.
MethodCode* PreparedCodeOf(Method* method);

// What the instruction begins with before it is first executed.
uint8_t UnlinkedOpcode(const MethodCode& code, uint32_t bci);

}  // namespace tenon::vm

#endif  // TENON_VM_INTERPRETER_PREPARE_H_
