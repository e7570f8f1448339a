// The operations of the Vector API that compute. The first argument of each
// method says which, and the next ones give the classes, the lanes' type and
// their number.

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <limits>
#include <optional>
#include <utility>

#include "jit/frontend/intrinsics/call.h"
#include "jit/frontend/intrinsics/species.h"
#include "jit/frontend/intrinsics/tables.h"
#include "jit/ir/lanes.h"

namespace tenon::jit::intrinsics {
namespace {

// As VectorSupport numbers them.
enum class Operation : uint8_t {
  kAbs,
  kNeg,
  kSqrt,
  kBitCount,
  kAdd,
  kSub,
  kMul,
  kDiv,
  kMin,
  kMax,
  kAnd,
  kOr,
  kXor,
  kFma,
  kShl,
  kShr,
  kUnsignedShr,
  kCast,
  kUnsignedCast,
  kReinterpret,
  kTrueCount,
  kFirstTrue,
  kLastTrue,
  kToLong,
  kRotateLeft,
  kRotateRight,
  kTrailingZeros = 29,
  kLeadingZeros,
  kReverseBits,
  kReverseBytes,
  kSaturatingAdd = 119,
  kSaturatingSub,
  kSaturatingUnsignedAdd,
  kSaturatingUnsignedSub,
  kUnsignedMin,
  kUnsignedMax,
  kUnknown = 255,
};

Operation OperationOf(const Call& call) {
  const Node* number = call.arguments[0];
  return number->IsConstant() ? number->As<Operation>() : Operation::kUnknown;
}

// Those that `Lanes::Binary` has.
std::optional<Op> BinaryOp(Operation operation, Shape shape) {
  constexpr Op kOps[] = {Op::kAdd, Op::kSub, Op::kMul, Op::kDiv, Op::kMin,
                         Op::kMax, Op::kAnd, Op::kOr,  Op::kXor};
  if (operation < Operation::kAdd || operation > Operation::kXor ||
      (operation == Operation::kDiv && !shape.is_floating())) {
    return std::nullopt;
  }
  return kOps[static_cast<int>(operation) - static_cast<int>(Operation::kAdd)];
}

// These three give null for what they lack.
Node* ComputeUnary(const Lanes& lanes, Operation operation, Node* x) {
  switch (operation) {
    case Operation::kAbs:
      return lanes.Unary(Op::kAbs, x);
    case Operation::kNeg:
      return lanes.Unary(Op::kNeg, x);
    case Operation::kSqrt:
      return lanes.Unary(Op::kSqrt, x);
    case Operation::kBitCount:
      return lanes.Unary(Op::kPopCount, x);
    case Operation::kTrailingZeros:
      return lanes.Unary(Op::kTrailingZeros, x);
    case Operation::kLeadingZeros:
      return lanes.Unary(Op::kLeadingZeros, x);
    case Operation::kReverseBytes:
      return lanes.Unary(Op::kByteSwap, x);
    case Operation::kReverseBits:
      return lanes.ReverseBits(x);
    default:
      return nullptr;
  }
}

// The library has taken the count of a shift modulo the lane's bits.
Node* ComputeShift(Call& call, const Lanes& lanes, Operation operation, Node* x,
                   Node* count) {
  switch (operation) {
    case Operation::kShl:
      return lanes.Shift(Op::kShl, x, count);
    case Operation::kShr:
      return lanes.Shift(Op::kShr, x, count);
    case Operation::kUnsignedShr:
      return lanes.Shift(Op::kUnsignedShr, x, count);
    case Operation::kRotateRight:
      count = count->IsVector()
                  ? lanes.Unary(Op::kNeg, count)
                  : call.builder.Compute(Op::kNeg, Type::kInt, {count});
      [[fallthrough]];
    case Operation::kRotateLeft: {
      const int last = lanes.shape().bits() - 1;
      return lanes.Shift(
          Op::kRotateLeft, x,
          count->IsVector()
              ? lanes.Binary(Op::kAnd, count, lanes.Constant(last))
              : call.builder.Compute(Op::kAnd, Type::kInt,
                                     {count, call.graph.Int(last)}));
    }
    default:
      return nullptr;
  }
}

Node* ComputeBinary(Call& call, const Lanes& lanes, Operation operation,
                    Node* a, Node* b) {
  if (const std::optional<Op> op = BinaryOp(operation, lanes.shape())) {
    return lanes.Binary(*op, a, b);
  }
  switch (operation) {
    case Operation::kSaturatingAdd:
    case Operation::kSaturatingUnsignedAdd:
      return lanes.Saturate(Op::kAdd, operation == Operation::kSaturatingAdd, a,
                            b);
    case Operation::kSaturatingSub:
    case Operation::kSaturatingUnsignedSub:
      return lanes.Saturate(Op::kSub, operation == Operation::kSaturatingSub, a,
                            b);
    case Operation::kUnsignedMin:
      return lanes.UnsignedExtremum(Op::kMin, a, b);
    case Operation::kUnsignedMax:
      return lanes.UnsignedExtremum(Op::kMax, a, b);
    default:
      return ComputeShift(call, lanes, operation, a, b);
  }
}

// For a method that takes its operands from argument 5 on, and then a mask. A
// lane that is left out keeps the first operand.
template <typename Compute>
Result Lanewise(Call& call, Compute compute) {
  const auto species = Species::Of(call, 1, 3, 4);
  const auto masking =
      species ? Masking::Of(call, *species, 2, call.arguments.size() - 2)
              : std::nullopt;
  if (!species || !masking) return std::nullopt;
  Node* first = species->Unbox(5);
  return species->Box(
      masking->Apply(species->lanes(), compute(*species, first), first));
}

Result Unary(Call& call) {
  return Lanewise(call, [&](const Species& species, Node* x) {
    return ComputeUnary(species.lanes(), OperationOf(call), x);
  });
}

Result Binary(Call& call) {
  return Lanewise(call, [&](const Species& species, Node* a) {
    return ComputeBinary(call, species.lanes(), OperationOf(call), a,
                         species.Unbox(6));
  });
}

Result Ternary(Call& call) {
  if (OperationOf(call) != Operation::kFma || !call.machine.has_fma) {
    return std::nullopt;
  }
  return Lanewise(call, [](const Species& species, Node* a) {
    return species.lanes().Make(Op::kFma,
                                {a, species.Unbox(6), species.Unbox(7)});
  });
}

Result ShiftAll(Call& call) {
  return Lanewise(call, [&](const Species& species, Node* x) {
    return ComputeShift(call, species.lanes(), OperationOf(call), x,
                        call.arguments[6]);
  });
}

// What leaves any value as it is.
Node* IdentityOf(Graph& graph, const Lanes& lanes, Op op) {
  const Shape shape = lanes.shape();
  if (shape.is_floating()) {
    constexpr double kInfinity = std::numeric_limits<double>::infinity();
    const double value = op == Op::kMul   ? 1
                         : op == Op::kMin ? kInfinity
                         : op == Op::kMax ? -kInfinity
                                          : 0;
    return lanes.Broadcast(shape.cell == Cell::kFloat
                               ? graph.Float(static_cast<float>(value))
                               : graph.Double(value));
  }
  const int64_t most = INT64_MAX >> (64 - shape.bits());
  switch (op) {
    case Op::kMul:
      return lanes.Constant(1);
    case Op::kAnd:
      return lanes.Constant(-1);
    case Op::kMin:
      return lanes.Constant(most);
    case Op::kMax:
      return lanes.Constant(~most);
    default:
      return lanes.Constant(0);
  }
}

Result Reduce(Call& call) {
  const auto species = Species::Of(call, 1, 3, 4);
  if (!species) return std::nullopt;
  const auto masking = Masking::Of(call, *species, 2, 6);
  const std::optional<Op> op = BinaryOp(OperationOf(call), species->shape());
  if (!masking || !op) return std::nullopt;
  const Lanes lanes = species->lanes();
  Node* identity = IdentityOf(call.graph, lanes, *op);
  Node* vector = masking->Apply(lanes, species->Unbox(5), identity);
  // The library's own sum starts from 0, and so is never -0.
  if (species->shape().is_floating() && op == Op::kAdd) {
    vector = lanes.Binary(Op::kAdd, vector, identity);
  }
  Node* bits = lanes.Reduce(
      vector, [&](Node* a, Node* b) { return lanes.Binary(*op, a, b); });
  return bits->type == Type::kLong
             ? bits
             : call.builder.Compute(Op::kConvert, Type::kLong, {bits});
}

// As VectorSupport numbers them. A bit of its own marks those without signs.
enum Comparison : uint8_t {
  kEq = 0,
  kGt = 1,
  kAllTrue = 2,
  kLt = 3,
  kNe = 4,
  kLe = 5,
  kGe = 7,
  kUnsigned = 16
};

Result Compare(Call& call) {
  const auto species = Species::Of(call, 1, 3, 4);
  if (!species || !call.arguments[0]->IsConstant()) return std::nullopt;
  const auto masks = species->Companion(2);
  const auto masking = Masking::Of(call, *species, 2, 7);
  if (!masks || !masking) return std::nullopt;
  const int64_t comparison = call.arguments[0]->imm & ~kUnsigned;
  const bool is_unsigned = comparison != call.arguments[0]->imm;
  const bool is_floating = species->shape().is_floating();
  Node* a = species->Unbox(5);
  Node* b = species->Unbox(6);
  if (comparison == kGt || comparison == kGe) std::swap(a, b);
  Condition condition =
      comparison == kEq ? Condition::kEqual : Condition::kNotEqual;
  if (comparison == kLt || comparison == kGt) {
    condition = is_floating   ? Condition::kFloatLess
                : is_unsigned ? Condition::kBelow
                              : Condition::kLess;
  } else if (comparison == kLe || comparison == kGe) {
    condition = is_floating   ? Condition::kFloatLessOrEqual
                : is_unsigned ? Condition::kBelowOrEqual
                              : Condition::kLessOrEqual;
  }
  return masks->Box(masking->Apply(masks->lanes(),
                                   species->lanes().Compare(condition, a, b)));
}

// The library asks only whether any lane is true, or all are.
Result TestMask(Call& call) {
  const auto masks = Species::Of(call, 1, 2, 3);
  if (!masks || !call.arguments[0]->IsConstant()) return std::nullopt;
  Node* bits = masks->lanes().BitsOf(masks->Unbox(4));
  Node* all =
      call.graph.Constant(Type::kInt, (int64_t{1} << masks->shape().lanes) - 1);
  return call.builder.BitOf(
      call.arguments[0]->imm == kAllTrue
          ? Test{Condition::kEqual, bits, all}
          : Test{Condition::kNotEqual, bits, call.graph.Int(0)});
}

Result ReduceMask(Call& call) {
  const auto masks = Species::Of(call, 1, 2, 3);
  if (!masks) return std::nullopt;
  Builder& builder = call.builder;
  Node* bits = builder.Compute(Op::kZeroExtend, Type::kLong,
                               {masks->lanes().BitsOf(masks->Unbox(4))});
  const auto as_long = [&](Op op, std::initializer_list<Node*> inputs) {
    return builder.Compute(Op::kConvert, Type::kLong,
                           {builder.Compute(op, Type::kInt, inputs)});
  };
  switch (OperationOf(call)) {
    case Operation::kToLong:
      return bits;
    case Operation::kTrueCount:
      return as_long(Op::kPopCount, {bits});
    case Operation::kFirstTrue:
      return as_long(
          Op::kTrailingZeros,
          {builder.Compute(
              Op::kOr, Type::kLong,
              {bits, call.graph.Long(int64_t{1} << masks->shape().lanes)})});
    case Operation::kLastTrue:
      return as_long(Op::kSub,
                     {call.graph.Int(63),
                      builder.Compute(Op::kLeadingZeros, Type::kInt, {bits})});
    default:
      return std::nullopt;
  }
}

// The result has what fits of the source, and zeros after that.
Result Convert(Call& call) {
  const auto from = Species::Of(call, 1, 2, 3);
  const auto to = Species::Of(call, 4, 5, 6);
  const Operation operation = OperationOf(call);
  if (!from || !to || operation == Operation::kUnknown) return std::nullopt;
  Shape filled = from->shape();
  Node* vector = from->Unbox(7);
  if (operation != Operation::kReinterpret) {
    filled = {to->shape().cell, std::min(filled.lanes, to->shape().lanes)};
    vector = to->lanes().In(filled).Convert(vector, from->shape().cell,
                                            operation == Operation::kCast);
  }
  const bool has_gap = vector != nullptr && filled.size() < to->shape().size();
  return to->Box(has_gap ? to->lanes().In(filled).ClearRest(vector) : vector);
}

constexpr Row kSupport[] = {
    {"unaryOp",
     "(I" TENON_JIT_CLASS TENON_JIT_CLASS TENON_JIT_CLASS
     "I" TENON_JIT_OF_VECTORS(Vector) TENON_JIT_OF_VECTORS(VectorMask)
         TENON_JIT_OF_VECTORS(UnaryOperation) ")" TENON_JIT_OF_VECTORS(Vector),
     Unary},
    {"binaryOp",
     "(I" TENON_JIT_CLASS TENON_JIT_CLASS TENON_JIT_CLASS
     "I" TENON_JIT_OF_VECTORS(VectorPayload) TENON_JIT_OF_VECTORS(VectorPayload)
         TENON_JIT_OF_VECTORS(VectorMask) TENON_JIT_OF_VECTORS(
             BinaryOperation) ")" TENON_JIT_OF_VECTORS(VectorPayload),
     Binary},
    {"ternaryOp",
     "(I" TENON_JIT_CLASS TENON_JIT_CLASS TENON_JIT_CLASS
     "I" TENON_JIT_OF_VECTORS(Vector) TENON_JIT_OF_VECTORS(Vector)
         TENON_JIT_OF_VECTORS(Vector) TENON_JIT_OF_VECTORS(VectorMask)
             TENON_JIT_OF_VECTORS(TernaryOperation) ")" TENON_JIT_OF_VECTORS(
                 Vector),
     Ternary},
    {"broadcastInt",
     "(I" TENON_JIT_CLASS TENON_JIT_CLASS TENON_JIT_CLASS
     "I" TENON_JIT_OF_VECTORS(Vector) "I" TENON_JIT_OF_VECTORS(VectorMask)
         TENON_JIT_OF_VECTORS(VectorBroadcastIntOp) ")" TENON_JIT_OF_VECTORS(
             Vector),
     ShiftAll},
    {"reductionCoerced",
     "(I" TENON_JIT_CLASS TENON_JIT_CLASS TENON_JIT_CLASS
     "I" TENON_JIT_OF_VECTORS(Vector) TENON_JIT_OF_VECTORS(VectorMask)
         TENON_JIT_OF_VECTORS(ReductionOperation) ")J",
     Reduce},
    {"compare",
     "(I" TENON_JIT_CLASS TENON_JIT_CLASS TENON_JIT_CLASS
     "I" TENON_JIT_OF_VECTORS(Vector) TENON_JIT_OF_VECTORS(Vector)
         TENON_JIT_OF_VECTORS(VectorMask) TENON_JIT_OF_VECTORS(
             VectorCompareOp) ")" TENON_JIT_OF_VECTORS(VectorMask),
     Compare},
    {"test",
     "(I" TENON_JIT_CLASS TENON_JIT_CLASS "I" TENON_JIT_OF_VECTORS(VectorMask)
         TENON_JIT_OF_VECTORS(VectorMask) "Ljava/util/function/BiFunction;)Z",
     TestMask},
    {"maskReductionCoerced",
     "(I" TENON_JIT_CLASS TENON_JIT_CLASS "I" TENON_JIT_OF_VECTORS(VectorMask)
         TENON_JIT_OF_VECTORS(VectorMaskOp) ")J",
     ReduceMask},
    {"convert",
     "(I" TENON_JIT_CLASS TENON_JIT_CLASS "I" TENON_JIT_CLASS TENON_JIT_CLASS
     "I" TENON_JIT_OF_VECTORS(VectorPayload) TENON_JIT_OF_VECTORS(VectorSpecies)
         TENON_JIT_OF_VECTORS(VectorConvertOp) ")" TENON_JIT_OF_VECTORS(
             VectorPayload),
     Convert},
};

constexpr Holder kTable[] = {{TENON_JIT_VECTOR_SUPPORT, kSupport}};

}  // namespace

Table VectorArithmeticTable() { return kTable; }

}  // namespace tenon::jit::intrinsics
