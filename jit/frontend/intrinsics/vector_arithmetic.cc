// The operations of the Vector API that compute.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <limits>
#include <optional>
#include <utility>

#include "jit/frontend/intrinsics/call.h"
#include "jit/frontend/intrinsics/routines.h"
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
  kCompressBits,
  kExpandBits,
  kSaturatingAdd = 119,
  kSaturatingSub,
  kSaturatingUnsignedAdd,
  kSaturatingUnsignedSub,
  kUnsignedMin,
  kUnsignedMax,
  kUnknown = 255,
};

Operation OperationOf(const Node* number) {
  return number->IsConstant() ? number->As<Operation>() : Operation::kUnknown;
}

std::optional<Op> BinaryOp(Operation operation) {
  constexpr Op kOps[] = {Op::kAdd, Op::kSub, Op::kMul, Op::kDiv, Op::kMin,
                         Op::kMax, Op::kAnd, Op::kOr,  Op::kXor};
  if (operation < Operation::kAdd || operation > Operation::kXor) {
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
      return lanes.Unary(Op::kReverseBits, x);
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

// For ints or longs, with the instruction for one.
Node* ComputeEach(Call& call, const Lanes& lanes, Op op, Node* a, Node* b) {
  const Type type = TypeOf(lanes.shape().cell);
  return lanes.Assemble([&](int lane) {
    Node* left = lanes.Lane(a, call.graph.Int(lane));
    Node* right = lanes.Lane(b, call.graph.Int(lane));
    // The library has seen to this, but the passes must know what it protects.
    if (op == Op::kDiv) {
      call.Guard({Condition::kNotEqual, right, call.graph.Constant(type, 0)});
    }
    return call.builder.Compute(op, type, {left, right});
  });
}

Node* ComputeBinary(Call& call, const Lanes& lanes, Operation operation,
                    Node* a, Node* b) {
  if (const std::optional<Op> op = BinaryOp(operation)) {
    return op == Op::kDiv && lanes.shape().cell == Cell::kLong
               ? ComputeEach(call, lanes, *op, a, b)
               : lanes.Binary(*op, a, b);
  }
  switch (operation) {
    case Operation::kCompressBits:
    case Operation::kExpandBits:
      if (!call.machine.has_bit_fields || lanes.shape().cell < Cell::kInt) {
        return nullptr;
      }
      return ComputeEach(call, lanes,
                         operation == Operation::kCompressBits
                             ? Op::kExtractBits
                             : Op::kDepositBits,
                         a, b);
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

// For a method whose first operand is followed by `kMore`, and then by a mask.
// A lane that is left out keeps the first operand.
template <size_t kMore, typename Compute>
Result Lanewise(Call& call, Compute compute) {
  const auto [operation, klass, mask_class, lane_type, length, first] =
      First<6>(call);
  const auto rest = call.arguments.subspan<6, kMore + 1>();
  const auto species = Species::Of(call, klass, lane_type, length);
  const auto masking = Masking::Of(species, mask_class, rest.back());
  if (!species || !masking) return std::nullopt;
  Node* x = species->Unbox(first);
  return species->Box(masking->Apply(
      species->lanes(), compute(*species, OperationOf(operation), x, rest), x));
}

Result Unary(Call& call) {
  return Lanewise<0>(
      call, [](const Species& species, Operation operation, Node* x, auto) {
        return ComputeUnary(species.lanes(), operation, x);
      });
}

Result Binary(Call& call) {
  return Lanewise<1>(call, [&](const Species& species, Operation operation,
                               Node* a, auto more) {
    return ComputeBinary(call, species.lanes(), operation, a,
                         species.Unbox(more[0]));
  });
}

Result Ternary(Call& call) {
  return Lanewise<2>(
      call,
      [&](const Species& species, Operation operation, Node* a,
          auto more) -> Node* {
        if (operation != Operation::kFma || !call.machine.has_fma) {
          return nullptr;
        }
        return species.lanes().Make(
            Op::kFma, {a, species.Unbox(more[0]), species.Unbox(more[1])});
      });
}

Result ShiftAll(Call& call) {
  return Lanewise<1>(call, [&](const Species& species, Operation operation,
                               Node* x, auto count) {
    return ComputeShift(call, species.lanes(), operation, x, count[0]);
  });
}

// The library has looked a transcendental function up in the JDK's own
// libjsvml.
Result CallUnary(Call& call) {
  const auto [address, klass, lane_type, length, name, x] = First<6>(call);
  const auto species = Species::Of(call, klass, lane_type, length);
  if (!species) return std::nullopt;
  return species->Box(
      species->lanes().Make(Op::kCallLanes, {address, species->Unbox(x)}));
}

Result CallBinary(Call& call) {
  const auto [address, klass, lane_type, length, name, a, b] = First<7>(call);
  const auto species = Species::Of(call, klass, lane_type, length);
  if (!species) return std::nullopt;
  return species->Box(species->lanes().Make(
      Op::kCallLanes, {address, species->Unbox(a), species->Unbox(b)}));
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
  const auto [number, klass, mask_class, lane_type, length, object, mask] =
      First<7>(call);
  const auto species = Species::Of(call, klass, lane_type, length);
  const auto masking = Masking::Of(species, mask_class, mask);
  const Operation operation = OperationOf(number);
  const bool is_unsigned = operation == Operation::kUnsignedMin ||
                           operation == Operation::kUnsignedMax;
  const std::optional<Op> op = !is_unsigned ? BinaryOp(operation)
                               : operation == Operation::kUnsignedMin
                                   ? Op::kMin
                                   : Op::kMax;
  if (!species || !masking || !op) return std::nullopt;
  const Lanes lanes = species->lanes();
  const auto combine = [&](Node* a, Node* b) {
    return is_unsigned ? lanes.UnsignedExtremum(*op, a, b)
                       : lanes.Binary(*op, a, b);
  };
  Node* identity = IdentityOf(call.graph, lanes, *op);
  Node* vector = masking->Apply(lanes, species->Unbox(object), identity);
  // The library starts from that even where it is none. So its sum is never -0,
  // and an unsigned extremum never passes the signed one's start.
  if (is_unsigned || (species->shape().is_floating() && op == Op::kAdd)) {
    vector = combine(vector, identity);
  }
  Node* bits = lanes.Reduce(vector, combine);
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
  const auto [number, klass, mask_class, lane_type, length, left, right, mask] =
      First<8>(call);
  const auto species = Species::Of(call, klass, lane_type, length);
  if (!species || !number->IsConstant()) return std::nullopt;
  const auto masks = species->Companion(mask_class);
  const auto masking = Masking::Of(species, mask_class, mask);
  if (!masks || !masking) return std::nullopt;
  const int64_t comparison = number->imm & ~kUnsigned;
  const bool is_unsigned = comparison != number->imm;
  const bool is_floating = species->shape().is_floating();
  Node* a = species->Unbox(left);
  Node* b = species->Unbox(right);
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
  const auto [question, klass, lane_type, length, mask] = First<5>(call);
  const auto masks = Species::Of(call, klass, lane_type, length);
  if (!masks || !question->IsConstant()) return std::nullopt;
  Node* bits = masks->lanes().BitsOf(masks->Unbox(mask));
  Node* all =
      call.graph.Constant(Type::kInt, (int64_t{1} << masks->shape().lanes) - 1);
  return call.builder.BitOf(
      question->imm == kAllTrue
          ? Test{Condition::kEqual, bits, all}
          : Test{Condition::kNotEqual, bits, call.graph.Int(0)});
}

Result ReduceMask(Call& call) {
  const auto [operation, klass, lane_type, length, mask] = First<5>(call);
  const auto masks = Species::Of(call, klass, lane_type, length);
  if (!masks) return std::nullopt;
  Builder& builder = call.builder;
  Node* bits = builder.Compute(Op::kZeroExtend, Type::kLong,
                               {masks->lanes().BitsOf(masks->Unbox(mask))});
  const auto as_long = [&](Op op, std::initializer_list<Node*> inputs) {
    return builder.Compute(Op::kConvert, Type::kLong,
                           {builder.Compute(op, Type::kInt, inputs)});
  };
  switch (OperationOf(operation)) {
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
  const auto [number, from_class, from_type, from_length, to_class, to_type,
              to_length, object] = First<8>(call);
  const auto from = Species::Of(call, from_class, from_type, from_length);
  const auto to = Species::Of(call, to_class, to_type, to_length);
  const Operation operation = OperationOf(number);
  if (!from || !to || operation == Operation::kUnknown) return std::nullopt;
  Shape filled = from->shape();
  Node* vector = from->Unbox(object);
  if (operation != Operation::kReinterpret) {
    filled = {to->shape().cell, std::min(filled.lanes, to->shape().lanes)};
    vector = to->lanes().In(filled).Convert(vector, from->shape().cell,
                                            operation == Operation::kCast);
  }
  const bool has_gap = filled.size() < to->shape().size();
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
    {"libraryUnaryOp",
     "(J" TENON_JIT_CLASS TENON_JIT_CLASS
     "ILjava/lang/String;" TENON_JIT_OF_VECTORS(Vector)
         TENON_JIT_OF_VECTORS(UnaryOperation) ")" TENON_JIT_OF_VECTORS(Vector),
     CallUnary},
    {"libraryBinaryOp",
     "(J" TENON_JIT_CLASS TENON_JIT_CLASS
     "ILjava/lang/String;" TENON_JIT_OF_VECTORS(VectorPayload)
         TENON_JIT_OF_VECTORS(VectorPayload) TENON_JIT_OF_VECTORS(
             BinaryOperation) ")" TENON_JIT_OF_VECTORS(VectorPayload),
     CallBinary},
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
