// The instruction set (JVMS 6.5).
#ifndef TENON_CLASSFILE_OPCODES_H_
#define TENON_CLASSFILE_OPCODES_H_

#include <cstdint>
#include <string_view>

// X(enumerator, mnemonic, length, slots popped, slots pushed), in opcode order.
// A length of 0 and a count of -1 depend on the operands.
#define TENON_FOR_EACH_OPCODE(X)                    \
  X(kNop, "nop", 1, 0, 0)                           \
  X(kAconstNull, "aconst_null", 1, 0, 1)            \
  X(kIconstM1, "iconst_m1", 1, 0, 1)                \
  X(kIconst0, "iconst_0", 1, 0, 1)                  \
  X(kIconst1, "iconst_1", 1, 0, 1)                  \
  X(kIconst2, "iconst_2", 1, 0, 1)                  \
  X(kIconst3, "iconst_3", 1, 0, 1)                  \
  X(kIconst4, "iconst_4", 1, 0, 1)                  \
  X(kIconst5, "iconst_5", 1, 0, 1)                  \
  X(kLconst0, "lconst_0", 1, 0, 2)                  \
  X(kLconst1, "lconst_1", 1, 0, 2)                  \
  X(kFconst0, "fconst_0", 1, 0, 1)                  \
  X(kFconst1, "fconst_1", 1, 0, 1)                  \
  X(kFconst2, "fconst_2", 1, 0, 1)                  \
  X(kDconst0, "dconst_0", 1, 0, 2)                  \
  X(kDconst1, "dconst_1", 1, 0, 2)                  \
  X(kBipush, "bipush", 2, 0, 1)                     \
  X(kSipush, "sipush", 3, 0, 1)                     \
  X(kLdc, "ldc", 2, 0, 1)                           \
  X(kLdcW, "ldc_w", 3, 0, 1)                        \
  X(kLdc2W, "ldc2_w", 3, 0, 2)                      \
  X(kIload, "iload", 2, 0, 1)                       \
  X(kLload, "lload", 2, 0, 2)                       \
  X(kFload, "fload", 2, 0, 1)                       \
  X(kDload, "dload", 2, 0, 2)                       \
  X(kAload, "aload", 2, 0, 1)                       \
  X(kIload0, "iload_0", 1, 0, 1)                    \
  X(kIload1, "iload_1", 1, 0, 1)                    \
  X(kIload2, "iload_2", 1, 0, 1)                    \
  X(kIload3, "iload_3", 1, 0, 1)                    \
  X(kLload0, "lload_0", 1, 0, 2)                    \
  X(kLload1, "lload_1", 1, 0, 2)                    \
  X(kLload2, "lload_2", 1, 0, 2)                    \
  X(kLload3, "lload_3", 1, 0, 2)                    \
  X(kFload0, "fload_0", 1, 0, 1)                    \
  X(kFload1, "fload_1", 1, 0, 1)                    \
  X(kFload2, "fload_2", 1, 0, 1)                    \
  X(kFload3, "fload_3", 1, 0, 1)                    \
  X(kDload0, "dload_0", 1, 0, 2)                    \
  X(kDload1, "dload_1", 1, 0, 2)                    \
  X(kDload2, "dload_2", 1, 0, 2)                    \
  X(kDload3, "dload_3", 1, 0, 2)                    \
  X(kAload0, "aload_0", 1, 0, 1)                    \
  X(kAload1, "aload_1", 1, 0, 1)                    \
  X(kAload2, "aload_2", 1, 0, 1)                    \
  X(kAload3, "aload_3", 1, 0, 1)                    \
  X(kIaload, "iaload", 1, 2, 1)                     \
  X(kLaload, "laload", 1, 2, 2)                     \
  X(kFaload, "faload", 1, 2, 1)                     \
  X(kDaload, "daload", 1, 2, 2)                     \
  X(kAaload, "aaload", 1, 2, 1)                     \
  X(kBaload, "baload", 1, 2, 1)                     \
  X(kCaload, "caload", 1, 2, 1)                     \
  X(kSaload, "saload", 1, 2, 1)                     \
  X(kIstore, "istore", 2, 1, 0)                     \
  X(kLstore, "lstore", 2, 2, 0)                     \
  X(kFstore, "fstore", 2, 1, 0)                     \
  X(kDstore, "dstore", 2, 2, 0)                     \
  X(kAstore, "astore", 2, 1, 0)                     \
  X(kIstore0, "istore_0", 1, 1, 0)                  \
  X(kIstore1, "istore_1", 1, 1, 0)                  \
  X(kIstore2, "istore_2", 1, 1, 0)                  \
  X(kIstore3, "istore_3", 1, 1, 0)                  \
  X(kLstore0, "lstore_0", 1, 2, 0)                  \
  X(kLstore1, "lstore_1", 1, 2, 0)                  \
  X(kLstore2, "lstore_2", 1, 2, 0)                  \
  X(kLstore3, "lstore_3", 1, 2, 0)                  \
  X(kFstore0, "fstore_0", 1, 1, 0)                  \
  X(kFstore1, "fstore_1", 1, 1, 0)                  \
  X(kFstore2, "fstore_2", 1, 1, 0)                  \
  X(kFstore3, "fstore_3", 1, 1, 0)                  \
  X(kDstore0, "dstore_0", 1, 2, 0)                  \
  X(kDstore1, "dstore_1", 1, 2, 0)                  \
  X(kDstore2, "dstore_2", 1, 2, 0)                  \
  X(kDstore3, "dstore_3", 1, 2, 0)                  \
  X(kAstore0, "astore_0", 1, 1, 0)                  \
  X(kAstore1, "astore_1", 1, 1, 0)                  \
  X(kAstore2, "astore_2", 1, 1, 0)                  \
  X(kAstore3, "astore_3", 1, 1, 0)                  \
  X(kIastore, "iastore", 1, 3, 0)                   \
  X(kLastore, "lastore", 1, 4, 0)                   \
  X(kFastore, "fastore", 1, 3, 0)                   \
  X(kDastore, "dastore", 1, 4, 0)                   \
  X(kAastore, "aastore", 1, 3, 0)                   \
  X(kBastore, "bastore", 1, 3, 0)                   \
  X(kCastore, "castore", 1, 3, 0)                   \
  X(kSastore, "sastore", 1, 3, 0)                   \
  X(kPop, "pop", 1, 1, 0)                           \
  X(kPop2, "pop2", 1, 2, 0)                         \
  X(kDup, "dup", 1, 1, 2)                           \
  X(kDupX1, "dup_x1", 1, 2, 3)                      \
  X(kDupX2, "dup_x2", 1, 3, 4)                      \
  X(kDup2, "dup2", 1, 2, 4)                         \
  X(kDup2X1, "dup2_x1", 1, 3, 5)                    \
  X(kDup2X2, "dup2_x2", 1, 4, 6)                    \
  X(kSwap, "swap", 1, 2, 2)                         \
  X(kIadd, "iadd", 1, 2, 1)                         \
  X(kLadd, "ladd", 1, 4, 2)                         \
  X(kFadd, "fadd", 1, 2, 1)                         \
  X(kDadd, "dadd", 1, 4, 2)                         \
  X(kIsub, "isub", 1, 2, 1)                         \
  X(kLsub, "lsub", 1, 4, 2)                         \
  X(kFsub, "fsub", 1, 2, 1)                         \
  X(kDsub, "dsub", 1, 4, 2)                         \
  X(kImul, "imul", 1, 2, 1)                         \
  X(kLmul, "lmul", 1, 4, 2)                         \
  X(kFmul, "fmul", 1, 2, 1)                         \
  X(kDmul, "dmul", 1, 4, 2)                         \
  X(kIdiv, "idiv", 1, 2, 1)                         \
  X(kLdiv, "ldiv", 1, 4, 2)                         \
  X(kFdiv, "fdiv", 1, 2, 1)                         \
  X(kDdiv, "ddiv", 1, 4, 2)                         \
  X(kIrem, "irem", 1, 2, 1)                         \
  X(kLrem, "lrem", 1, 4, 2)                         \
  X(kFrem, "frem", 1, 2, 1)                         \
  X(kDrem, "drem", 1, 4, 2)                         \
  X(kIneg, "ineg", 1, 1, 1)                         \
  X(kLneg, "lneg", 1, 2, 2)                         \
  X(kFneg, "fneg", 1, 1, 1)                         \
  X(kDneg, "dneg", 1, 2, 2)                         \
  X(kIshl, "ishl", 1, 2, 1)                         \
  X(kLshl, "lshl", 1, 3, 2)                         \
  X(kIshr, "ishr", 1, 2, 1)                         \
  X(kLshr, "lshr", 1, 3, 2)                         \
  X(kIushr, "iushr", 1, 2, 1)                       \
  X(kLushr, "lushr", 1, 3, 2)                       \
  X(kIand, "iand", 1, 2, 1)                         \
  X(kLand, "land", 1, 4, 2)                         \
  X(kIor, "ior", 1, 2, 1)                           \
  X(kLor, "lor", 1, 4, 2)                           \
  X(kIxor, "ixor", 1, 2, 1)                         \
  X(kLxor, "lxor", 1, 4, 2)                         \
  X(kIinc, "iinc", 3, 0, 0)                         \
  X(kI2l, "i2l", 1, 1, 2)                           \
  X(kI2f, "i2f", 1, 1, 1)                           \
  X(kI2d, "i2d", 1, 1, 2)                           \
  X(kL2i, "l2i", 1, 2, 1)                           \
  X(kL2f, "l2f", 1, 2, 1)                           \
  X(kL2d, "l2d", 1, 2, 2)                           \
  X(kF2i, "f2i", 1, 1, 1)                           \
  X(kF2l, "f2l", 1, 1, 2)                           \
  X(kF2d, "f2d", 1, 1, 2)                           \
  X(kD2i, "d2i", 1, 2, 1)                           \
  X(kD2l, "d2l", 1, 2, 2)                           \
  X(kD2f, "d2f", 1, 2, 1)                           \
  X(kI2b, "i2b", 1, 1, 1)                           \
  X(kI2c, "i2c", 1, 1, 1)                           \
  X(kI2s, "i2s", 1, 1, 1)                           \
  X(kLcmp, "lcmp", 1, 4, 1)                         \
  X(kFcmpl, "fcmpl", 1, 2, 1)                       \
  X(kFcmpg, "fcmpg", 1, 2, 1)                       \
  X(kDcmpl, "dcmpl", 1, 4, 1)                       \
  X(kDcmpg, "dcmpg", 1, 4, 1)                       \
  X(kIfeq, "ifeq", 3, 1, 0)                         \
  X(kIfne, "ifne", 3, 1, 0)                         \
  X(kIflt, "iflt", 3, 1, 0)                         \
  X(kIfge, "ifge", 3, 1, 0)                         \
  X(kIfgt, "ifgt", 3, 1, 0)                         \
  X(kIfle, "ifle", 3, 1, 0)                         \
  X(kIfIcmpeq, "if_icmpeq", 3, 2, 0)                \
  X(kIfIcmpne, "if_icmpne", 3, 2, 0)                \
  X(kIfIcmplt, "if_icmplt", 3, 2, 0)                \
  X(kIfIcmpge, "if_icmpge", 3, 2, 0)                \
  X(kIfIcmpgt, "if_icmpgt", 3, 2, 0)                \
  X(kIfIcmple, "if_icmple", 3, 2, 0)                \
  X(kIfAcmpeq, "if_acmpeq", 3, 2, 0)                \
  X(kIfAcmpne, "if_acmpne", 3, 2, 0)                \
  X(kGoto, "goto", 3, 0, 0)                         \
  X(kJsr, "jsr", 3, 0, 1)                           \
  X(kRet, "ret", 2, 0, 0)                           \
  X(kTableswitch, "tableswitch", 0, 1, 0)           \
  X(kLookupswitch, "lookupswitch", 0, 1, 0)         \
  X(kIreturn, "ireturn", 1, 1, 0)                   \
  X(kLreturn, "lreturn", 1, 2, 0)                   \
  X(kFreturn, "freturn", 1, 1, 0)                   \
  X(kDreturn, "dreturn", 1, 2, 0)                   \
  X(kAreturn, "areturn", 1, 1, 0)                   \
  X(kReturn, "return", 1, 0, 0)                     \
  X(kGetstatic, "getstatic", 3, -1, -1)             \
  X(kPutstatic, "putstatic", 3, -1, -1)             \
  X(kGetfield, "getfield", 3, -1, -1)               \
  X(kPutfield, "putfield", 3, -1, -1)               \
  X(kInvokevirtual, "invokevirtual", 3, -1, -1)     \
  X(kInvokespecial, "invokespecial", 3, -1, -1)     \
  X(kInvokestatic, "invokestatic", 3, -1, -1)       \
  X(kInvokeinterface, "invokeinterface", 5, -1, -1) \
  X(kInvokedynamic, "invokedynamic", 5, -1, -1)     \
  X(kNew, "new", 3, 0, 1)                           \
  X(kNewarray, "newarray", 2, 1, 1)                 \
  X(kAnewarray, "anewarray", 3, 1, 1)               \
  X(kArraylength, "arraylength", 1, 1, 1)           \
  X(kAthrow, "athrow", 1, 1, 0)                     \
  X(kCheckcast, "checkcast", 3, 1, 1)               \
  X(kInstanceof, "instanceof", 3, 1, 1)             \
  X(kMonitorenter, "monitorenter", 1, 1, 0)         \
  X(kMonitorexit, "monitorexit", 1, 1, 0)           \
  X(kWide, "wide", 0, 0, 0)                         \
  X(kMultianewarray, "multianewarray", 4, -1, 1)    \
  X(kIfnull, "ifnull", 3, 1, 0)                     \
  X(kIfnonnull, "ifnonnull", 3, 1, 0)               \
  X(kGotoW, "goto_w", 5, 0, 0)                      \
  X(kJsrW, "jsr_w", 5, 0, 1)

namespace tenon::classfile {

enum class Opcode : uint8_t {
#define TENON_OPCODE(enumerator, ...) enumerator,
  TENON_FOR_EACH_OPCODE(TENON_OPCODE)
#undef TENON_OPCODE
};

inline constexpr int kOpcodeCount = static_cast<int>(Opcode::kJsrW) + 1;

struct OpcodeShape {
  uint8_t length;
  int8_t pops;
  int8_t pushes;
};

inline constexpr OpcodeShape kOpcodeShapes[kOpcodeCount] = {
#define TENON_OPCODE(enumerator, mnemonic, ...) {__VA_ARGS__},
    TENON_FOR_EACH_OPCODE(TENON_OPCODE)
#undef TENON_OPCODE
};

constexpr OpcodeShape ShapeOf(Opcode opcode) {
  return kOpcodeShapes[static_cast<uint8_t>(opcode)];
}

// Whether `opcode` lies in `first` to `last`, inclusive.
constexpr bool InRange(Opcode opcode, Opcode first, Opcode last) {
  return first <= opcode && opcode <= last;
}

// The position of `opcode` in the family that begins with `first`.
constexpr int Distance(Opcode first, Opcode opcode) {
  return static_cast<int>(opcode) - static_cast<int>(first);
}

// The mnemonic, or "<illegal>".
std::string_view OpcodeName(Opcode opcode);

}  // namespace tenon::classfile

#endif  // TENON_CLASSFILE_OPCODES_H_
