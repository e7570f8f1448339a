// Arithmetic, bits and boxes.

#include <array>
#include <bit>
#include <cstdint>
#include <limits>
#include <optional>

#include "classfile/descriptor.h"
#include "jit/builder/builder.h"
#include "jit/frontend/intrinsics/call.h"
#include "jit/frontend/intrinsics/routines.h"
#include "jit/frontend/intrinsics/tables.h"
#include "jit/ir/graph.h"
#include "jit/runtime.h"

namespace tenon::jit::intrinsics {
namespace {

template <Op kOp>
Result Operation(Call& call) {
  return call.builder.Compute(
      call.graph.NewNode(kOp, call.ResultType(), call.arguments));
}

template <Rounding kRounding>
Result Round(Call& call) {
  Node* node = call.graph.NewNode(Op::kRound, Type::kDouble, call.arguments);
  node->imm = static_cast<int64_t>(kRounding);
  return call.builder.Compute(node);
}

template <Condition kFirstWins>
Result MinOrMax(Call& call) {
  if (IsFloating(call.ResultType())) {
    return Operation<kFirstWins == Condition::kLess ? Op::kMin : Op::kMax>(
        call);
  }
  return call.builder.Select({kFirstWins, call.arguments[0], call.arguments[1]},
                             call.arguments[0], call.arguments[1]);
}

Result Abs(Call& call) {
  Node* x = call.arguments[0];
  if (IsFloating(x->type)) return Operation<Op::kAbs>(call);
  return call.builder.Select(
      {Condition::kLess, x, call.graph.Constant(x->type, 0)},
      call.builder.Compute(Op::kNeg, x->type, {x}), x);
}

Result NanoTime(Call& call) {
  return call.builder.CallLeaf(Entry::kNanoTime, Type::kLong, {});
}

template <Entry kEntry>
Result Leaf(Call& call) {
  Node* value =
      call.builder.CallLeaf(kEntry, call.ResultType(), call.arguments);
  value->flags |= kReadsOnly;
  return value;
}

template <Op kOp>
Result MoveBits(Call& call) {
  return call.machine.has_bit_fields ? Operation<kOp>(call) : std::nullopt;
}

// The library has its own idea of which NaN comes of which.
Test IsNumber(Call& call, Node* half) {
  constexpr int32_t kInfinity = 0x7c00;
  return {Condition::kLessOrEqual,
          call.builder.Compute(Op::kAnd, Type::kInt,
                               {half, call.graph.Int(INT16_MAX)}),
          call.graph.Int(kInfinity)};
}

Result FromHalf(Call& call) {
  if (!call.machine.has_vectors) return std::nullopt;
  Node* half = call.arguments[0];
  return ExpandIf(call, IsNumber(call, half), [&] {
    return call.builder.Compute(Op::kFromHalf, Type::kFloat, {half});
  });
}

// Testing the result leaves the floating-point units free.
Result ToHalf(Call& call) {
  if (!call.machine.has_vectors) return std::nullopt;
  Node* half = call.builder.Narrow(
      Cell::kShort,
      call.builder.Compute(Op::kToHalf, Type::kInt, {call.arguments[0]}));
  return call.OrRealMethod(IsNumber(call, half), half);
}

// The library's own code folds.
Result ReverseBits(Call& call) {
  return call.arguments[0]->IsConstant() ? std::nullopt
                                         : Operation<Op::kReverseBits>(call);
}

// Without the library's branches, which values of both signs defeat.
Result Signum(Call& call) {
  Builder& builder = call.builder;
  const bool is_wide = call.ResultType() == Type::kDouble;
  const Type type = is_wide ? Type::kLong : Type::kInt;
  const auto bits_of = [&](double value) {
    return call.graph.Constant(
        type, is_wide ? std::bit_cast<int64_t>(value)
                      : std::bit_cast<int32_t>(static_cast<float>(value)));
  };
  const auto with = [&](Op op, Node* left, Node* right) {
    return builder.Compute(op, type, {left, right});
  };
  Node* bits = builder.Compute(Op::kBitcast, type, {call.arguments[0]});
  Node* sign = with(Op::kAnd, bits, bits_of(-0.0));
  // Zero comes out above infinity, where NaN is.
  Node* size =
      with(Op::kSub, with(Op::kXor, bits, sign), call.graph.Constant(type, 1));
  return builder.Compute(
      Op::kBitcast, call.ResultType(),
      {builder.Select({Condition::kBelow, size,
                       bits_of(std::numeric_limits<double>::infinity())},
                      with(Op::kOr, sign, bits_of(1)), bits)});
}

template <Op kShift>
Result SwapTwoBytes(Call& call) {
  return call.builder.Compute(
      kShift, Type::kInt,
      {call.builder.Compute(Op::kByteSwap, Type::kInt, {call.arguments[0]}),
       call.graph.Int(16)});
}

Result Power(Call& call) {
  if (call.arguments[1] != call.graph.Double(2)) return Leaf<Entry::kPow>(call);
  return call.builder.Compute(Op::kMul, Type::kDouble,
                              {call.arguments[0], call.arguments[0]});
}

Result Fma(Call& call) {
  return call.machine.has_fma ? Operation<Op::kFma>(call) : std::nullopt;
}

Result RotateRight(Call& call) {
  return call.builder.Compute(
      Op::kRotateLeft, call.ResultType(),
      {call.arguments[0],
       call.builder.Compute(Op::kNeg, Type::kInt, {call.arguments[1]})});
}

// The library's own code makes the box, and the passes learn what is in it.
Result Box(Call& call) {
  if (call.request.budget.is_quick) return std::nullopt;
  const Result object = call.InlineRealMethod();
  if (!object || !call.builder.is_reachable() || (*object)->Has(kFloating) ||
      (*object)->Is(Op::kNew)) {
    return object;
  }
  const ClassHandle klass = call.callee.holder;
  const Cell cell = CellOf(classfile::TypeOf(call.callee.descriptor.substr(1)));
  Node* content = call.builder.Narrow(cell, call.arguments[0]);
  Node* box = call.builder.Append(Op::kBox, Type::kRef,
                                  {*object, content, call.graph.Class(klass)});
  box->imm = call.field_offset;
  box->cell = cell;
  box->flags = kNonNull;
  return call.builder.Typed(box, klass);
}

constexpr Field kByteValue = {"value", "B"};
constexpr Field kShortValue = {"value", "S"};
constexpr Field kCharacterValue = {"value", "C"};
constexpr Field kIntegerValue = {"value", "I"};
constexpr Field kLongValue = {"value", "J"};

constexpr Row kMath[] = {
    {"sqrt", "(D)D", Operation<Op::kSqrt>},
    {"abs", "(I)I", Abs},
    {"abs", "(J)J", Abs},
    {"abs", "(F)F", Abs},
    {"abs", "(D)D", Abs},
    {"min", "(II)I", MinOrMax<Condition::kLess>},
    {"min", "(JJ)J", MinOrMax<Condition::kLess>},
    {"min", "(FF)F", MinOrMax<Condition::kLess>},
    {"min", "(DD)D", MinOrMax<Condition::kLess>},
    {"max", "(II)I", MinOrMax<Condition::kGreater>},
    {"max", "(JJ)J", MinOrMax<Condition::kGreater>},
    {"max", "(FF)F", MinOrMax<Condition::kGreater>},
    {"max", "(DD)D", MinOrMax<Condition::kGreater>},
    {"floor", "(D)D", Round<Rounding::kDown>},
    {"ceil", "(D)D", Round<Rounding::kUp>},
    {"rint", "(D)D", Round<Rounding::kNearest>},
    {"exp", "(D)D", Leaf<Entry::kExp>},
    {"log", "(D)D", Leaf<Entry::kLog>},
    {"pow", "(DD)D", Power},
    {"log10", "(D)D", Leaf<Entry::kLog10>},
    {"tanh", "(D)D", Leaf<Entry::kTanh>},
    {"cbrt", "(D)D", Leaf<Entry::kCbrt>},
    {"sin", "(D)D", Leaf<Entry::kSin>},
    {"cos", "(D)D", Leaf<Entry::kCos>},
    {"tan", "(D)D", Leaf<Entry::kTan>},
    {"signum", "(F)F", Signum},
    {"signum", "(D)D", Signum},
    {"fma", "(FFF)F", Fma},
    {"fma", "(DDD)D", Fma},
    {"multiplyHigh", "(JJ)J", Operation<Op::kMulHigh>},
    {"unsignedMultiplyHigh", "(JJ)J", Operation<Op::kUnsignedMulHigh>},
};
constexpr Row kStrictMath[] = {
    {"sqrt", "(D)D", Operation<Op::kSqrt>},
};
constexpr Row kInteger[] = {
    {"valueOf", "(I)Ljava/lang/Integer;", Box, &kIntegerValue},
    {"bitCount", "(I)I", Operation<Op::kPopCount>},
    {"numberOfLeadingZeros", "(I)I", Operation<Op::kLeadingZeros>},
    {"numberOfTrailingZeros", "(I)I", Operation<Op::kTrailingZeros>},
    {"reverse", "(I)I", ReverseBits},
    {"reverseBytes", "(I)I", Operation<Op::kByteSwap>},
    {"rotateLeft", "(II)I", Operation<Op::kRotateLeft>},
    {"rotateRight", "(II)I", RotateRight},
    {"compress", "(II)I", MoveBits<Op::kExtractBits>},
    {"expand", "(II)I", MoveBits<Op::kDepositBits>},
};
constexpr Row kLong[] = {
    {"valueOf", "(J)Ljava/lang/Long;", Box, &kLongValue},
    {"bitCount", "(J)I", Operation<Op::kPopCount>},
    {"numberOfLeadingZeros", "(J)I", Operation<Op::kLeadingZeros>},
    {"numberOfTrailingZeros", "(J)I", Operation<Op::kTrailingZeros>},
    {"reverse", "(J)J", ReverseBits},
    {"reverseBytes", "(J)J", Operation<Op::kByteSwap>},
    {"rotateLeft", "(JI)J", Operation<Op::kRotateLeft>},
    {"rotateRight", "(JI)J", RotateRight},
    {"compress", "(JJ)J", MoveBits<Op::kExtractBits>},
    {"expand", "(JJ)J", MoveBits<Op::kDepositBits>},
};
constexpr Row kByte[] = {
    {"valueOf", "(B)Ljava/lang/Byte;", Box, &kByteValue},
};
constexpr Row kShort[] = {
    {"valueOf", "(S)Ljava/lang/Short;", Box, &kShortValue},
    {"reverseBytes", "(S)S", SwapTwoBytes<Op::kShr>},
};
constexpr Row kCharacter[] = {
    {"valueOf", "(C)Ljava/lang/Character;", Box, &kCharacterValue},
    {"reverseBytes", "(C)C", SwapTwoBytes<Op::kUnsignedShr>},
};
constexpr Row kFloat[] = {
    {"float16ToFloat", "(S)F", FromHalf},
    {"floatToFloat16", "(F)S", ToHalf},
    {"floatToRawIntBits", "(F)I", Operation<Op::kBitcast>},
    {"intBitsToFloat", "(I)F", Operation<Op::kBitcast>},
};
constexpr Row kDouble[] = {
    {"doubleToRawLongBits", "(D)J", Operation<Op::kBitcast>},
    {"longBitsToDouble", "(J)D", Operation<Op::kBitcast>},
};
constexpr Row kSystem[] = {
    {"nanoTime", "()J", NanoTime},
};

constexpr Holder kTable[] = {
    {"java/lang/Math", kMath},       {"java/lang/StrictMath", kStrictMath},
    {"java/lang/Integer", kInteger}, {"java/lang/Long", kLong},
    {"java/lang/Float", kFloat},     {"java/lang/Double", kDouble},
    {"java/lang/Short", kShort},     {"java/lang/Character", kCharacter},
    {"java/lang/Byte", kByte},       {"java/lang/System", kSystem},
};

}  // namespace

Table NumberTable() { return kTable; }

}  // namespace tenon::jit::intrinsics
