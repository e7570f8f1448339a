// The vocabulary of the IR: types, conditions and operations.

#ifndef TENON_JIT_IR_OPCODES_H_
#define TENON_JIT_IR_OPCODES_H_

#include <cstdint>

namespace tenon::jit {

// A `kLong` also serves as a pointer outside the heap.
enum class Type : uint8_t { kVoid, kInt, kLong, kFloat, kDouble, kRef };

constexpr bool IsFloating(Type type) {
  return type == Type::kFloat || type == Type::kDouble;
}
constexpr bool IsWide(Type type) {
  return type == Type::kLong || type == Type::kDouble;
}
// The number of JVM local variables or stack slots that a value takes.
constexpr int SlotCount(Type type) {
  return type == Type::kVoid ? 0 : 1 + static_cast<int>(IsWide(type));
}

// What a memory cell holds.
enum class Cell : uint8_t {
  kBoolean,
  kByte,
  kChar,
  kShort,
  kInt,
  kLong,
  kFloat,
  kDouble,
  kRef,
};

constexpr Type TypeOf(Cell cell) {
  switch (cell) {
    case Cell::kLong:
      return Type::kLong;
    case Cell::kFloat:
      return Type::kFloat;
    case Cell::kDouble:
      return Type::kDouble;
    case Cell::kRef:
      return Type::kRef;
    default:
      return Type::kInt;
  }
}

constexpr Cell WholeCellOf(Type type) {
  constexpr Cell kCells[] = {Cell::kInt, Cell::kLong, Cell::kFloat,
                             Cell::kDouble, Cell::kRef};
  return kCells[static_cast<int>(type) - static_cast<int>(Type::kInt)];
}

// These three are for primitives. The `Graph` has the same for any cell.
constexpr int SizeShift(Cell cell) {
  if (cell <= Cell::kByte) return 0;
  if (cell <= Cell::kShort) return 1;
  return IsWide(TypeOf(cell)) ? 3 : 2;
}

constexpr int SizeOf(Cell cell) { return 1 << SizeShift(cell); }

inline constexpr int32_t kArrayLengthOffset = 8;
constexpr int32_t FirstElementOffset(Cell cell) {
  return SizeShift(cell) == 3 ? 16 : 12;
}

// A test of two values. Each stands next to its negation.
// `X(name, text, negation's name, negation's text)`.
#define TENON_JIT_CONDITIONS(X)                                             \
  X(Equal, "eq", NotEqual, "ne")                                            \
  /* Signed integers. */                                                    \
  X(Less, "lt", GreaterOrEqual, "ge")                                       \
  X(Greater, "gt", LessOrEqual, "le")                                       \
  /* Unsigned integers. */                                                  \
  X(Below, "ult", AboveOrEqual, "uge")                                      \
  X(Above, "ugt", BelowOrEqual, "ule")                                      \
  /* Floating point: a NaN fails the first of each pair. */                 \
  X(FloatLess, "flt", NotFloatLess, "not_flt")                              \
  X(FloatLessOrEqual, "fle", NotFloatLessOrEqual, "not_fle")                \
  /* Signed integers, whose result would not fit. */                        \
  X(SumOverflows, "sum_overflows", SumFits, "sum_fits")                     \
  X(DifferenceOverflows, "difference_overflows", DifferenceFits,            \
    "difference_fits")                                                      \
  X(ProductOverflows, "product_overflows", ProductFits, "product_fits")     \
  /* An object and a class. Null is castable, but no instance; an object */ \
  /* that is asked for its exact class is not null. */                      \
  X(InstanceOf, "instance", NotInstanceOf, "not_instance")                  \
  X(Castable, "castable", NotCastable, "not_castable")                      \
  X(HasClass, "has_class", NotHasClass, "not_has_class")

enum class Condition : uint8_t {
#define TENON_JIT_CONDITION(name, text, negation, negation_text) \
  k##name, k##negation,
  TENON_JIT_CONDITIONS(TENON_JIT_CONDITION)
#undef TENON_JIT_CONDITION
};

constexpr Condition Negate(Condition condition) {
  return static_cast<Condition>(static_cast<uint8_t>(condition) ^ 1U);
}
constexpr bool IsNegation(Condition condition) {
  return (static_cast<uint8_t>(condition) & 1U) != 0;
}
constexpr bool IsClassTest(Condition condition) {
  return condition >= Condition::kInstanceOf;
}
constexpr bool IsOverflowTest(Condition condition) {
  return condition >= Condition::kSumOverflows && !IsClassTest(condition);
}
constexpr bool CanSwap(Condition condition) {
  return condition <= Condition::kBelowOrEqual;
}

// The condition that gives the same answer with the operands exchanged.
constexpr Condition Swap(Condition condition) {
  if (condition <= Condition::kNotEqual) return condition;
  const int first = condition <= Condition::kLessOrEqual
                        ? static_cast<int>(Condition::kLess)
                        : static_cast<int>(Condition::kBelow);
  return static_cast<Condition>(first +
                                ((static_cast<int>(condition) - first) ^ 2));
}

// What passes may assume about an operation.
enum OpTrait : uint8_t {
  kEffect = 0,           // Stays, and stays in order.
  kFloating = 1 << 0,    // A constant. It is in no block and needs no register.
  kPure = 1 << 1,        // Depends on its inputs alone.
  kRemovable = 1 << 2,   // May go if its value is unused.
  kCommutes = 1 << 3,    //
  kTests = 1 << 4,       // Applies its condition to its first two inputs.
  kCalls = 1 << 5,       // Destroys every register.
  kClobbers = 1 << 6,    // May change, or must observe, any memory.
  kTerminates = 1 << 7,  // Ends a block.
  kValue = kPure | kRemovable,
};

// `X(name, text, traits)`, with the inputs and the meaning of `Node::imm`.
//
// A pure operation may still rely on a guard before it (a divisor is not zero,
// an object is not null), so it can give way to a dominating twin but cannot
// be moved upwards.
#define TENON_JIT_OPS(X)                                                       \
  X(Constant, "constant", kFloating) /* imm: the bits; null is 0 */            \
  X(Object, "object", kFloating)     /* imm: ObjectHandle */                   \
  X(Class, "class", kFloating)       /* imm: ClassHandle */                    \
  X(Method, "method", kFloating)     /* imm: MethodHandle */                   \
  X(ClassIndex, "index", kFloating)  /* imm: ClassHandle */                    \
  X(Header, "header", kFloating)     /* Of a new object; likewise */           \
  X(Selector, "selector", kFloating) /* imm: SelectorHandle */                 \
  X(Thread, "thread", kFloating)                                               \
  X(Virtual, "virtual", kFloating) /* In states only; see `VirtualObject` */   \
  X(Parameter, "parameter", kRemovable) /* imm: the argument slot */           \
  X(Caught, "caught", kEffect) /* The exception; first in a landing block */   \
  X(Phi, "phi", kRemovable)    /* One input for each predecessor */            \
  X(Refine, "refine", kRemovable) /* Its input, with more known of it */       \
  X(Box, "box", kRemovable)       /* object, content, class; imm: the field */ \
  X(Copy, "copy", kRemovable)     /* Puts a constant in a register */          \
  X(Add, "add", kValue | kCommutes)                                            \
  X(Sub, "sub", kValue)                                                        \
  X(Mul, "mul", kValue | kCommutes)                                            \
  X(MulHigh, "mul_high", kValue | kCommutes)                                   \
  X(UnsignedMulHigh, "umul_high", kValue | kCommutes)                          \
  X(Div, "div", kValue)                                                        \
  X(Rem, "rem", kValue) /* Integers only */                                    \
  X(Neg, "neg", kValue)                                                        \
  X(And, "and", kValue | kCommutes)                                            \
  X(Or, "or", kValue | kCommutes)                                              \
  X(Xor, "xor", kValue | kCommutes)                                            \
  X(Shl, "shl", kValue)                                                        \
  X(Shr, "shr", kValue)                                                        \
  X(UnsignedShr, "ushr", kValue)                                               \
  X(RotateLeft, "rol", kValue)                                                 \
  X(Convert, "convert", kValue)        /* As Java's casts do */                \
  X(ZeroExtend, "zero_extend", kValue) /* An int, as an unsigned long */       \
  X(Narrow, "narrow", kValue) /* An int, cut to `cell` and extended */         \
  X(Bitcast, "bitcast", kValue)                                                \
  X(Abs, "abs", kValue)             /* Floating point only */                  \
  X(Min, "min", kValue | kCommutes) /* Likewise. A NaN wins; -0 < 0. */        \
  X(Max, "max", kValue | kCommutes)                                            \
  X(Fma, "fma", kValue) /* a * b + c, rounded once */                          \
  X(Sqrt, "sqrt", kValue)                                                      \
  X(Round, "round", kValue) /* imm: Rounding */                                \
  X(PopCount, "popcount", kValue)                                              \
  X(LeadingZeros, "leading_zeros", kValue)                                     \
  X(TrailingZeros, "trailing_zeros", kValue)                                   \
  X(ByteSwap, "byte_swap", kValue)                                             \
  X(ReverseBits, "reverse_bits", kValue)                                       \
  X(ExtractBits, "extract_bits", kValue) /* Those of a mask, side by side */   \
  X(DepositBits, "deposit_bits", kValue) /* The reverse */                     \
  X(FromHalf, "from_half", kValue) /* A float from the 16 bits of a number */  \
  X(ToHalf, "to_half", kValue)     /* The reverse, in an int's low bits */     \
  X(Compare, "compare", kValue)    /* -1, 0 or 1; imm: the answer for NaN */   \
  X(Select, "select", kValue | kTests) /* a, b, if true, if false */           \
  X(ArrayLength, "array_length", kValue)                                       \
  X(Unbox, "unbox", kValue) /* An object of the Vector API; imm: Payload */    \
  /* No address may be live at a safepoint. */                                 \
  X(AddressOf, "address_of", kRemovable) /* base, index: where that is now */  \
  X(ObjectAt, "object_at", kRemovable)   /* So many bytes into the heap */     \
  /* Vectors only. ir/lanes.h says which shapes have which operations. */      \
  X(Bits, "bits", kValue) /* Four constant longs, the lowest first */          \
  X(Broadcast, "broadcast", kValue)        /* Its input, in every lane */      \
  X(CompareLanes, "compare_lanes", kValue) /* To a mask; imm: Condition */     \
  X(Blend, "blend", kValue)                /* mask, if true, if false */       \
  X(ShuffleBytes, "shuffle_bytes", kValue) /* In each half; negative is 0 */   \
  X(ShuffleInts, "shuffle_ints", kValue)   /* Across all eight */              \
  X(SwapLanes, "swap_lanes", kValue) /* Byte n is byte n ^ imm: 4, 8 or 16 */  \
  X(FirstLane, "first_lane", kValue) /* An int or a long */                    \
  X(SignBits, "sign_bits", kValue)   /* An int, of lanes of imm bytes */       \
  /* array, indices; imm: its `Cell`. A wider lane ends with the element. */   \
  X(Gather, "gather", kRemovable)                                              \
  X(CallLanes, "call_lanes", kCalls | kRemovable) /* address, vectors */       \
  X(LeaveVectors, "leave_vectors", kEffect) /* Follows a vector's last use */  \
  /* An access is at base + index * size + imm; see `Node::Index`. */          \
  /* A load or store of a vector may have a mask as its last input. */         \
  X(Load, "load", kRemovable)             /* base, index */                    \
  X(Store, "store", kEffect)              /* base, index, value */             \
  X(CompareAndSet, "cas", kClobbers)      /* base, index, expected, value */   \
  X(CompareAndExchange, "cax", kClobbers) /* The same; gives the old value */  \
  X(Exchange, "exchange", kClobbers)      /* base, index, value */             \
  X(FetchAdd, "fetch_add", kClobbers)     /* base, index, addend */            \
  X(Fence, "fence", kEffect)              /* imm: FenceKind */                 \
  X(Prefetch, "prefetch", kEffect)        /* base, index */                    \
  X(KeepAlive, "keep_alive", kEffect)                                          \
  /* Lowering replaces these eight, `kUnbox`, and every class test. */         \
  X(ClassOf, "class_of", kValue)                                               \
  X(New, "new", kRemovable)              /* class; imm: the size in bytes */   \
  X(NewArray, "new_array", kEffect)      /* class, length; of `cell` */        \
  X(VectorBox, "vector_box", kRemovable) /* imm: Payload, which see */         \
  X(MonitorEnter, "monitor_enter", kClobbers)                                  \
  X(MonitorExit, "monitor_exit", kClobbers) /* Releases the newest lock */     \
  X(NewestLock, "newest_lock", kRemovable)  /* Its object */                   \
  X(SelectMethod, "select_method", kValue)  /* class; imm: SelectorHandle */   \
  X(Call, "call", kCalls | kClobbers)       /* method, arguments */            \
  X(CallRuntime, "call_runtime", kCalls | kClobbers) /* imm: Entry */          \
  X(CallLeaf, "call_leaf", kCalls | kClobbers)       /* imm: Entry */          \
  /* These two keep every register. imm: Entry. The first passes the thread */ \
  /* too, and is a safepoint if it has a state. */                             \
  X(CallAside, "call_aside", kClobbers)                                        \
  X(CallStub, "call_stub", kRemovable)                                         \
  X(LoopEntry, "loop_entry",                                                   \
    kRemovable) /* A state for hoisted guards; imm: Daring */                  \
  X(Checkpoint, "checkpoint", kRemovable) /* A state for late allocations */   \
  X(Poll, "poll", kEffect)                                                     \
  X(Guard, "guard", kTests) /* Deoptimises unless true; imm: Trap */           \
  X(Goto, "goto", kTerminates)                                                 \
  X(If, "if", kTerminates | kTests) /* To successor 0 if true */               \
  X(Switch, "switch", kTerminates)  /* To successor `Block::cases[input]` */   \
  X(Catch, "catch", kTerminates) /* To successor 1 if the call before threw */ \
  X(Return, "return", kTerminates)                                             \
  X(Deoptimize, "deoptimize", kTerminates) /* imm: Trap */                     \
  X(Unreachable, "unreachable", kTerminates)

enum class Op : uint8_t {
#define TENON_JIT_OP(name, text, traits) k##name,
  TENON_JIT_OPS(TENON_JIT_OP)
#undef TENON_JIT_OP
};

inline constexpr uint8_t kOpTraits[] = {
#define TENON_JIT_OP(name, text, traits) (traits),
    TENON_JIT_OPS(TENON_JIT_OP)
#undef TENON_JIT_OP
};

constexpr bool IsAbstract(Op op) {
  return (op >= Op::kClassOf && op <= Op::kSelectMethod) || op == Op::kUnbox;
}

constexpr bool IsAccess(Op op) {
  return op >= Op::kLoad && op <= Op::kFetchAdd;
}

constexpr bool IsAtomicUpdate(Op op) {
  return op >= Op::kCompareAndSet && op <= Op::kFetchAdd;
}

inline constexpr int kVectorSize = 32;  // In bytes.

// What other threads may rely on of an access. Passes heed it, and only the
// back end knows which instructions it takes.
enum class Ordering : uint8_t {
  kPlain,     // It may be merged with another, hoisted or vectorised.
  kOpaque,    // It takes place each time, in order with others to its cell.
  kAcquire,   // And no later access comes before it.
  kRelease,   // Opaque, and no earlier access comes after it.
  kVolatile,  // Both, and all such accesses are in one order.
};

constexpr bool Acquires(Ordering ordering) {
  return ordering == Ordering::kAcquire || ordering == Ordering::kVolatile;
}

enum class FenceKind : uint8_t {
  // Earlier stores come before later ones. If the fence has an input, that is
  // needed only so that nobody sees that object half built.
  kStoreStore,
  kRelease,  // Earlier accesses come before later stores.
  kAcquire,  // Earlier loads come before later accesses.
  kFull,
  // Orders nothing, but memory is read again after it, and the processor rests.
  kPause,
};

// Which guards may be moved in front of a loop.
enum class Daring : uint8_t {
  kBold,  // Also those that it may well do without; they trap as `kBoldLoop`.
  kCautious,  // Those that each iteration comes to.
};

// An object of the Vector API has one field, which holds an array of its lanes.
// The inputs of a box are the vector, the object's class, the array's, and the
// number of lanes, which are of `cell`.
enum class Payload : uint8_t {
  kLanes,
  kBooleans,  // The vector is a mask.
};
inline constexpr int32_t kPayloadOffset = 8;
inline constexpr int32_t kVectorBoxSize = 16;

enum class Rounding : uint8_t { kNearest, kDown, kUp };

}  // namespace tenon::jit

#endif  // TENON_JIT_IR_OPCODES_H_
