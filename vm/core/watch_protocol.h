// What the interpreter's machine code shares with vm/interpreter/watching.h.

#ifndef TENON_VM_CORE_WATCH_PROTOCOL_H_
#define TENON_VM_CORE_WATCH_PROTOCOL_H_

#include <cstdint>

#include "classfile/bytecodes.h"

namespace tenon::vm::watching {

// Its own has no use, as the interpreter returns a float as it does an int.
inline constexpr classfile::Opcode kTrap = classfile::Opcode::kFreturn;

// Why the watcher is asked about an instruction.
enum class Reason : uint8_t {
  kReached,
  kEntered,  // It is the first of a call.
  kLinked,   // It has been reached before, and Java may have run since.
};

// What tenon_watch has the interpreter do. It is returned in rax.
struct Step {
  // In place of an opcode: go on as after a jump to the frame's instruction.
  static constexpr uint32_t kDispatchAnew = 256;

  uint32_t opcode = 0;
  uint16_t pops = 0;    // In slots,
  uint16_t pushes = 0;  // and likewise, from Thread::arguments.
};

}  // namespace tenon::vm::watching

#endif  // TENON_VM_CORE_WATCH_PROTOCOL_H_
