// The dispatch on opcodes, and the instructions that only compute.

#include <algorithm>
#include <array>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>

#include "base/check.h"
#include "classfile/bytecodes.h"
#include "jit/frontend/activation.h"
#include "jit/frontend/flow.h"
#include "jit/ir/graph.h"

namespace tenon::jit {
namespace {

using classfile::Distance;
using classfile::InRange;
using classfile::LocalAccess;
using classfile::Opcode;

// In the order of the array instructions.
constexpr Cell kElements[] = {Cell::kInt,    Cell::kLong, Cell::kFloat,
                              Cell::kDouble, Cell::kRef,  Cell::kByte,
                              Cell::kChar,   Cell::kShort};
// In the order of each family of arithmetic instructions.
constexpr Type kNumbers[] = {Type::kInt, Type::kLong, Type::kFloat,
                             Type::kDouble};

Node* RemainderByCall(Builder& builder, Node* left, Node* right) {
  Node* rest =
      builder.CallLeaf(left->type == Type::kFloat ? Entry::kFloatRemainder
                                                  : Entry::kDoubleRemainder,
                       left->type, std::array{left, right});
  rest->flags |= kReadsOnly;
  return rest;
}

// A true remainder can be represented, so a fused operation gives it exactly if
// the rounded quotient was right. If that was wrong, the result is negative or
// no less than the divisor, however it is rounded. Either fails one unsigned
// test of the bits, and so does the NaN of an infinite operand.
Node* RemainderInLine(Builder& builder, Node* left, Node* right) {
  constexpr float kUsually = 0.999F;
  const auto convert = [&](Type type, Node* x) {
    return x->type == type ? x : builder.Compute(Op::kConvert, type, {x});
  };
  const auto on_doubles = [&](Op op, std::initializer_list<Node*> inputs) {
    return builder.Compute(op, Type::kDouble, inputs);
  };
  const auto bits = [&](Node* x) {
    return builder.Compute(Op::kBitcast, Type::kLong, {x});
  };
  Node* signed_dividend = convert(Type::kDouble, left);
  Node* dividend = on_doubles(Op::kAbs, {signed_dividend});
  Node* divisor = on_doubles(Op::kAbs, {convert(Type::kDouble, right)});
  Node* quotient = builder.graph().NewNode(
      Op::kRound, Type::kDouble, {on_doubles(Op::kDiv, {dividend, divisor})});
  quotient->imm = static_cast<int64_t>(Rounding::kDown);
  Node* rest =
      bits(on_doubles(Op::kFma, {builder.Compute(quotient),
                                 on_doubles(Op::kNeg, {divisor}), dividend}));

  const Fork fork =
      builder.Branch({Condition::kBelow, rest, bits(divisor)}, kUsually);
  builder.Enter(fork.if_true);
  Node* sign = builder.Compute(Op::kXor, Type::kLong,
                               {bits(signed_dividend), bits(dividend)});
  Node* exact = convert(
      left->type,
      on_doubles(Op::kBitcast,
                 {builder.Compute(Op::kOr, Type::kLong, {rest, sign})}));
  const Path quick = {builder.Leave(), exact};
  builder.Enter(fork.if_false);
  Node* any = RemainderByCall(builder, left, right);
  return builder.Join(std::array{quick, Path{builder.Leave(), any}});
}

}  // namespace

void Activation::TranslateInstruction() {
  using enum Opcode;
  const Opcode opcode = at_.opcode();
  if (opcode == kNop) return;
  if (opcode <= kLdc2W) return LoadConstant();
  if (const std::optional<LocalAccess> access = at_.local_access()) {
    return AccessLocal(*access);
  }
  if (InRange(opcode, kIaload, kSaload)) {
    return LoadElement(kElements[Distance(kIaload, opcode)]);
  }
  if (InRange(opcode, kIastore, kSastore)) {
    return StoreElement(kElements[Distance(kIastore, opcode)]);
  }
  if (classfile::IsShuffle(opcode)) return Shuffle();
  if (InRange(opcode, kIadd, kLxor)) return Calculate();
  if (InRange(opcode, kI2l, kI2s)) return Convert();
  if (InRange(opcode, kLcmp, kDcmpg)) return Compare();
  if (InRange(opcode, kGetstatic, kPutfield)) return AccessField();
  if (at_.IsInvoke()) return TranslateInvoke();
  if (at_.IsConditionalBranch()) return TranslateBranch();
  if (at_.IsReturn()) return TranslateReturn();
  switch (opcode) {
    case kJsr:
    case kJsrW:
      Push(graph_.Int(static_cast<int32_t>(at_.next_bci())));
      [[fallthrough]];
    case kGoto:
    case kGotoW:
      return Jump(at_.branch_target());
    case kTableswitch:
    case kLookupswitch:
      return TranslateSwitch();
    case kNew:
      return TranslateNew();
    case kNewarray:
    case kAnewarray:
      return TranslateNewArray();
    case kMultianewarray:
      return TranslateNewMultiArray();
    case kArraylength:
      return Push(builder_.LengthOf(CheckNotNull(Pop(Type::kRef))));
    case kAthrow:
      if (translation_.request.reports_exceptions) {
        CallRuntime(Entry::kThrow, Type::kVoid,
                    {CheckNotNull(Pop(Type::kRef))});
        return builder_.End(graph_.NewNode(Op::kUnreachable, Type::kVoid));
      }
      return Throw(CheckNotNull(Pop(Type::kRef)));
    case kCheckcast:
    case kInstanceof:
      return TranslateTypeTest();
    case kMonitorenter:
      return Lock(CheckNotNull(Pop(Type::kRef)), at_.next_bci());
    case kMonitorexit:
      return TranslateMonitorExit();
    default:
      TENON_UNREACHABLE();
  }
}

void Activation::LoadConstant() {
  using enum Opcode;
  const Opcode opcode = at_.opcode();
  if (opcode == kAconstNull) return Push(graph_.Null());
  if (InRange(opcode, kLconst0, kLconst1)) {
    return Push(graph_.Long(Distance(kLconst0, opcode)));
  }
  if (InRange(opcode, kFconst0, kFconst2)) {
    return Push(graph_.Float(static_cast<float>(Distance(kFconst0, opcode))));
  }
  if (InRange(opcode, kDconst0, kDconst1)) {
    return Push(graph_.Double(Distance(kDconst0, opcode)));
  }
  if (opcode < kLdc) return Push(graph_.Int(at_.int_constant()));
  const std::optional<Value> value =
      runtime_.ConstantAt(method_, at_.pool_index());
  if (!value) return Deoptimize(Trap::kUnresolved);
  Push(builder_.Constant(*value));
}

void Activation::AccessLocal(LocalAccess access) {
  Node*& local = frame_.slots[access.index];
  if (access.kind == LocalAccess::Kind::kStore) {
    const Type type = TypeOf(access.type);
    local = Pop(type);
    if (IsWide(type)) frame_.slots[access.index + 1] = nullptr;
  } else if (local == nullptr) {
    Refuse("a local has several types");
  } else if (access.kind == LocalAccess::Kind::kLoad) {
    Push(local);
  } else if (access.kind == LocalAccess::Kind::kIncrement) {
    local = builder_.Compute(Op::kAdd, Type::kInt,
                             {local, graph_.Int(at_.increment())});
  } else {
    ReturnFromSubroutine(access.index);
  }
}

void Activation::Shuffle() {
  const auto count =
      static_cast<uint8_t>(classfile::ShapeOf(at_.opcode()).pops);
  frame_.top -= count;
  std::array<Node*, 4> popped = {};
  std::ranges::copy(frame_.slots.subspan(frame_.top, count), popped.begin());
  for (const uint8_t source : classfile::ShuffleOf(at_.opcode())) {
    frame_.slots[frame_.top++] = popped[source];
  }
}

void Activation::Calculate() {
  constexpr Op kOnAllNumbers[] = {Op::kAdd, Op::kSub, Op::kMul,
                                  Op::kDiv, Op::kRem, Op::kNeg};
  constexpr Op kOnIntegers[] = {Op::kShl, Op::kShr, Op::kUnsignedShr,
                                Op::kAnd, Op::kOr,  Op::kXor};
  const Opcode opcode = at_.opcode();
  const bool on_integers = opcode >= Opcode::kIshl;
  const int n = Distance(on_integers ? Opcode::kIshl : Opcode::kIadd, opcode);
  const Op op = on_integers ? kOnIntegers[n / 2] : kOnAllNumbers[n / 4];
  const Type type = kNumbers[n % (on_integers ? 2 : 4)];
  if (op == Op::kNeg) return Push(builder_.Compute(op, type, {Pop(type)}));
  if (op == Op::kRem || (op == Op::kDiv && !IsFloating(type))) {
    return Divide(op, type);
  }
  Node* right =
      Pop(InRange(opcode, Opcode::kIshl, Opcode::kLushr) ? Type::kInt : type);
  Node* left = Pop(type);
  Push(builder_.Compute(op, type, {left, right}));
}

void Activation::Divide(Op op, Type type) {
  Node* right = Pop(type);
  Node* left = Pop(type);
  if (IsFloating(type)) {
    return Push(translation_.machine.has_fma &&
                        !translation_.request.budget.is_quick
                    ? RemainderInLine(builder_, left, right)
                    : RemainderByCall(builder_, left, right));
  }
  Check({Condition::kNotEqual, right, graph_.Constant(type, 0)},
        Entry::kThrowDivisionByZero);
  Push(builder_.Compute(op, type, {left, right}));
}

void Activation::Convert() {
  if (at_.opcode() >= Opcode::kI2b) {
    constexpr Cell kNarrow[] = {Cell::kByte, Cell::kChar, Cell::kShort};
    return Push(builder_.Narrow(kNarrow[Distance(Opcode::kI2b, at_.opcode())],
                                Pop(Type::kInt)));
  }
  // Each type converts to the three others, in their order.
  const int n = Distance(Opcode::kI2l, at_.opcode());
  const int from = n / 3;
  const int to = n % 3 + static_cast<int>(n % 3 >= from);
  Push(builder_.Compute(Op::kConvert, kNumbers[to], {Pop(kNumbers[from])}));
}

void Activation::Compare() {
  // lcmp, then fcmpl and fcmpg, then dcmpl and dcmpg.
  const int n = Distance(Opcode::kLcmp, at_.opcode());
  const Type type = kNumbers[1 + (n + 1) / 2];
  Node* right = Pop(type);
  Node* left = Pop(type);
  Node* compare = graph_.NewNode(Op::kCompare, Type::kInt, {left, right});
  if (IsFloating(type)) compare->imm = n % 2 == 1 ? -1 : 1;
  Push(builder_.Compute(compare));
}

}  // namespace tenon::jit
