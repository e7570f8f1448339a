// Arithmetic, bits and boxes.

#include <cstdint>
#include <optional>

#include "jit/builder/builder.h"
#include "jit/frontend/intrinsics/call.h"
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

template <Entry kEntry>
Result Leaf(Call& call) {
  return call.builder.CallLeaf(kEntry, call.ResultType(), call.arguments);
}

// The library's own code divides to find an overflow.
Result MultiplyExactly(Call& call) {
  if (!call.MayGuard()) return std::nullopt;
  Node* product = call.builder.Compute(Op::kMul, Type::kLong,
                                       {call.arguments[0], call.arguments[1]});
  call.Guard({Condition::kEqual,
              call.builder.Compute(Op::kMulHigh, Type::kLong,
                                   {call.arguments[0], call.arguments[1]}),
              call.builder.Compute(Op::kShr, Type::kLong,
                                   {product, call.graph.Int(63)})});
  return product;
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
  Node* content = call.arguments[0];
  const Result object = call.InlineRealMethod();
  if (!object || !call.builder.is_reachable() || (*object)->Has(kFloating) ||
      (*object)->Is(Op::kNew)) {
    return object;
  }
  const ClassHandle klass = call.callee.holder;
  Node* box = call.builder.Append(Op::kBox, Type::kRef,
                                  {*object, content, call.graph.Class(klass)});
  box->imm = call.field_offset;
  box->cell = content->type == Type::kLong ? Cell::kLong : Cell::kInt;
  box->flags = kNonNull;
  return call.builder.Typed(box, klass);
}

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
    {"fma", "(FFF)F", Fma},
    {"fma", "(DDD)D", Fma},
    {"multiplyExact", "(JJ)J", MultiplyExactly},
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
    {"reverseBytes", "(I)I", Operation<Op::kByteSwap>},
    {"rotateLeft", "(II)I", Operation<Op::kRotateLeft>},
    {"rotateRight", "(II)I", RotateRight},
};
constexpr Row kLong[] = {
    {"valueOf", "(J)Ljava/lang/Long;", Box, &kLongValue},
    {"bitCount", "(J)I", Operation<Op::kPopCount>},
    {"numberOfLeadingZeros", "(J)I", Operation<Op::kLeadingZeros>},
    {"numberOfTrailingZeros", "(J)I", Operation<Op::kTrailingZeros>},
    {"reverseBytes", "(J)J", Operation<Op::kByteSwap>},
    {"rotateLeft", "(JI)J", Operation<Op::kRotateLeft>},
    {"rotateRight", "(JI)J", RotateRight},
};
constexpr Row kFloat[] = {
    {"floatToRawIntBits", "(F)I", Operation<Op::kBitcast>},
    {"intBitsToFloat", "(I)F", Operation<Op::kBitcast>},
};
constexpr Row kDouble[] = {
    {"doubleToRawLongBits", "(D)J", Operation<Op::kBitcast>},
    {"longBitsToDouble", "(J)D", Operation<Op::kBitcast>},
};
constexpr Row kSystem[] = {
    {"nanoTime", "()J", Leaf<Entry::kNanoTime>},
};

constexpr Holder kTable[] = {
    {"java/lang/Math", kMath},       {"java/lang/StrictMath", kStrictMath},
    {"java/lang/Integer", kInteger}, {"java/lang/Long", kLong},
    {"java/lang/Float", kFloat},     {"java/lang/Double", kDouble},
    {"java/lang/System", kSystem},
};

}  // namespace

Table NumberTable() { return kTable; }

}  // namespace tenon::jit::intrinsics
