// The code that the interpreter runs. It has the JVM's instructions at their
// original offsets, with these changes:
//
// - 16- and 32-bit operands are little-endian, except in switches.
// - A one-byte local variable index is complemented, as locals grow downwards.
// - The operand of an instruction with a Site is the site's number.
// - That of ldc, getstatic, putstatic and new is a slot of Class::resolved.
// - Every invocation is three bytes long; kSkip fills up the longer ones.
// - ldc, ldc_w and ldc2_w load numbers only, out of Class::resolved.
// - An instruction that needs linking is replaced, once it is linked, by one of
//   the opcodes below. The operand is written before the opcode, and linking
//   reads the original bytecode, so threads may race.

#ifndef TENON_VM_CORE_QUICK_OPCODES_H_
#define TENON_VM_CORE_QUICK_OPCODES_H_

#include <cstdint>

#include "classfile/bytecodes.h"

namespace tenon::vm {

enum class Quick : uint8_t {
  // The operand is the field's offset.
  kGetByte = classfile::kOpcodeCount,
  kGetChar,
  kGetShort,
  kGetInt,
  kGetLong,
  kGetReference,
  kGetReferent,
  kPutBoolean,
  kPutByte,
  kPutShort,
  kPutInt,
  kPutLong,
  kPutReference,
  kPutVolatileInt,
  kPutVolatileLong,
  kPutVolatileReference,

  // The class of each of these is initialised.
  kGetStaticByte,
  kGetStaticInt,
  kGetStaticLong,
  kGetStaticReference,
  kPutStaticInt,
  kPutStaticLong,
  kPutStaticReference,
  kNew,

  kLoadUnresolved,
  kLoadRoot,
  kLoadRootWide,
  kLoadMirror,
  kLoadMirrorWide,

  // Each stands for three opcodes, for results of 0, 1 and 2 slots.
  kInvokeStatic,
  kInvokeDirect = kInvokeStatic + 3,
  kInvokeVirtual = kInvokeDirect + 3,
  kInvokeInterface = kInvokeVirtual + 3,
  kInvokeDynamic = kInvokeInterface + 3,
  kInvokeHandle = kInvokeDynamic + 3,
  kInitObject = kInvokeHandle + 3,  // A call of Object's constructor.
  kSkip,                            // Two bytes that do nothing.

  // Returns that narrow their result.
  kReturnBoolean,
  kReturnByte,
  kReturnChar,
  kReturnShort,
  // A return from a method that uses locks, or from Object's constructor.
  kReturnChecked,
};

constexpr Quick WithResultSlots(Quick invocation, int slots) {
  return static_cast<Quick>(static_cast<int>(invocation) + slots);
}

inline bool HasSite(classfile::Instruction instruction) {
  return instruction.IsInvoke() ||
         classfile::InRange(instruction.opcode(), classfile::Opcode::kCheckcast,
                            classfile::Opcode::kInstanceof);
}

// The byte after `wide`.
enum class WideForm : uint8_t {
  kLoad,
  kLoadLong,
  kStore,
  kStoreLong,
  kIncrement,
  kRet,
};

}  // namespace tenon::vm

#endif  // TENON_VM_CORE_QUICK_OPCODES_H_
