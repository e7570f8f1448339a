// Arithmetic and comparisons. A result may share its register with any input.

#include <bit>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "base/check.h"
#include "jit/abi.h"
#include "jit/ir/graph.h"
#include "jit/x64/assembler.h"
#include "jit/x64/generator.h"
#include "jit/x64/target.h"
#include "xbyak/xbyak.h"

namespace tenon::jit::x64 {

void Generator::EmitArithmetic(const Node* node) {
  switch (node->op) {
    case Op::kAdd:
    case Op::kSub:
    case Op::kMul:
    case Op::kAnd:
    case Op::kOr:
    case Op::kXor:
      return IsFloating(node->type) ? EmitFloatBinary(node) : EmitBinary(node);
    case Op::kDiv:
    case Op::kRem:
      return IsFloating(node->type) ? EmitFloatBinary(node)
                                    : EmitDivision(node);
    case Op::kMulHigh:
    case Op::kUnsignedMulHigh:
      mov(rax, In(node, 1));
      node->Is(Op::kMulHigh) ? imul(In(node, 0)) : mul(In(node, 0));
      return TakeResult(node, abi::kRdx);
    case Op::kNeg:
      if (IsFloating(node->type)) return EmitFloatUnary(node);
      MoveIfOther(Out(node), In(node, 0));
      return neg(Out(node));
    case Op::kAbs:
    case Op::kSqrt:
    case Op::kRound:
      return EmitFloatUnary(node);
    case Op::kShl:
    case Op::kShr:
    case Op::kUnsignedShr:
    case Op::kRotateLeft:
      return EmitShift(node);
    case Op::kMin:
    case Op::kMax:
      return EmitFloatExtremum(node);
    case Op::kFma:
      return EmitFma(node);
    case Op::kConvert:
      return EmitConversion(node);
    case Op::kZeroExtend:
      return mov(Out(node).cvt32(), In(node, 0));
    case Op::kNarrow:
      return EmitNarrow(node);
    case Op::kBitcast:
      return TakeResult(node, RegisterOf(node, 0));
    case Op::kPopCount:
      return popcnt(General(Out(node).getIdx(), node->inputs[0]->type),
                    In(node, 0));
    case Op::kLeadingZeros:
    case Op::kTrailingZeros:
      return EmitZeroCount(node);
    case Op::kByteSwap:
      MoveIfOther(Out(node), In(node, 0));
      return bswap(Out(node));
    case Op::kReverseBits:
      return EmitBitReversal(node);
    case Op::kExtractBits:
      return pext(Out(node), In(node, 0), In(node, 1));
    case Op::kDepositBits:
      return pdep(Out(node), In(node, 0), In(node, 1));
    case Op::kFromHalf:
      vmovd(FloatOut(node), In(node, 0).cvt32());
      return vcvtph2ps(FloatOut(node), FloatOut(node));
    case Op::kToHalf:
      vcvtps2ph(Float(kFloatScratch), FloatIn(node, 0),
                static_cast<uint8_t>(Rounding::kNearest));
      return vmovd(Out(node).cvt32(), Float(kFloatScratch));
    case Op::kCompare:
      return EmitCompare(node);
    case Op::kSelect:
      return EmitSelect(node);
    default:
      TENON_UNREACHABLE();
  }
}

void Generator::EmitBinary(const Node* node) {
  const Xbyak::Reg32e out = Out(node);
  const Node* right = node->inputs[1];
  // A narrow load, without its sign.
  if (const Node* load = node->inputs[0]; IsFolded(load)) {
    return movzx(out,
                 (jit::SizeOf(load->cell) == 1 ? byte : word)[AddressOf(load)]);
  }
  // The result's register may be one that a folded address needs.
  const bool overwrites_right =
      IsFolded(right) || (!right->Has(kFloating) && In(node, 1) == out);
  const size_t first =
      overwrites_right && !IsFolded(right) && node->Has(kCommutes) ? 1 : 0;
  const Xbyak::Reg32e left = In(node, first);
  const bool is_immediate = right->IsConstant() && FitsImmediate(right->imm);
  if (node->Is(Op::kMul) && is_immediate) {
    return imul(out, left, right->As<int32_t>());
  }
  if (node->Is(Op::kMul) && IsLinkedOperand(right)) {
    return WithLinkedOperand(right,
                             [&](int32_t bits) { imul(out, left, bits); });
  }
  if (node->Is(Op::kAdd) && left != out) {
    if (is_immediate) return lea(out, ptr[left.cvt64() + right->imm]);
    if (!right->Has(kFloating)) {
      return lea(out, ptr[left.cvt64() + In64(node, 1)]);
    }
  }
  const Xbyak::Reg32e work =
      overwrites_right && left != out ? General(kScratch, node->type) : out;
  MoveIfOther(work, left);
  WithOperand(node, 1 - first, [&]<typename Operand>(const Operand& operand) {
    switch (node->op) {
      case Op::kAdd:
        return add(work, operand);
      case Op::kSub:
        return sub(work, operand);
      case Op::kAnd:
        return and_(work, operand);
      case Op::kOr:
        return or_(work, operand);
      case Op::kXor:
        return xor_(work, operand);
      default:
        if constexpr (!std::is_integral_v<Operand>) imul(work, operand);
    }
  });
  MoveIfOther(out, work);
}

void Generator::EmitFloatBinary(const Node* node) {
  const Xbyak::Xmm out = FloatOut(node);
  const Node* right = node->inputs[1];
  const bool overwrites_right = !right->IsConstant() && FloatIn(node, 1) == out;
  const size_t first = overwrites_right && node->Has(kCommutes) ? 1 : 0;
  const Xbyak::Xmm left = FloatIn(node, first);
  const Xbyak::Xmm work =
      overwrites_right && left != out ? Float(kFloatScratch) : out;
  if (work != left) movaps(work, left);
  const bool wide = IsWide(node->type);
  const auto apply = [&](const Xbyak::Operand& operand) {
    switch (node->op) {
      case Op::kAdd:
        return wide ? addsd(work, operand) : addss(work, operand);
      case Op::kSub:
        return wide ? subsd(work, operand) : subss(work, operand);
      case Op::kMul:
        return wide ? mulsd(work, operand) : mulss(work, operand);
      default:
        return wide ? divsd(work, operand) : divss(work, operand);
    }
  };
  right->IsConstant() ? apply(Word(WordOf(right)))
                      : apply(FloatIn(node, 1 - first));
  if (out != work) movaps(out, work);
}

void Generator::EmitFloatUnary(const Node* node) {
  const Xbyak::Xmm out = FloatOut(node);
  const bool wide = IsWide(node->type);
  if (out != FloatIn(node, 0)) movaps(out, FloatIn(node, 0));
  if (node->Is(Op::kSqrt)) return wide ? sqrtsd(out, out) : sqrtss(out, out);
  // `Rounding` follows the instruction's own numbering.
  if (node->Is(Op::kRound)) return RoundDouble(out, node->As<uint8_t>());
  const uint64_t sign = uint64_t{1} << (wide ? 63 : 31);
  const Xbyak::Xmm mask = Float(kFloatScratch);
  movsd(mask, Word(Datum::Kind::kBits, node->Is(Op::kNeg) ? sign : ~sign));
  node->Is(Op::kNeg) ? xorps(out, mask) : andps(out, mask);
}

// The instructions get zeros and NaNs wrong, which compare as equal.
void Generator::EmitFloatExtremum(const Node* node) {
  const Xbyak::Xmm out = FloatOut(node);
  const size_t first = FloatIn(node, 1) == out ? 1 : 0;
  const Xbyak::Xmm other = FloatIn(node, 1 - first);
  const bool wide = IsWide(node->type);
  const bool is_min = node->Is(Op::kMin);
  CompareFloats(node, 0, 1);
  if (out != FloatIn(node, first)) movaps(out, FloatIn(node, first));
  const Skip differ = SkipIf(Flags::kNotEqual);
  const Skip unordered = SkipIf(Flags::kParity);
  is_min ? orps(out, other) : andps(out, other);
  const Skip merged = SkipIf(Flags::kAlways);
  Bind(unordered);
  wide ? addsd(out, other) : addss(out, other);
  const Skip added = SkipIf(Flags::kAlways);
  Bind(differ);
  if (is_min) {
    wide ? minsd(out, other) : minss(out, other);
  } else {
    wide ? maxsd(out, other) : maxss(out, other);
  }
  Bind(merged);
  Bind(added);
}

void Generator::EmitFma(const Node* node) {
  const Xbyak::Xmm sum = Float(kFloatScratch);
  movaps(sum, FloatIn(node, 2));
  IsWide(node->type) ? vfmadd231sd(sum, FloatIn(node, 0), FloatIn(node, 1))
                     : vfmadd231ss(sum, FloatIn(node, 0), FloatIn(node, 1));
  movaps(FloatOut(node), sum);
}

void Generator::EmitDivision(const Node* node) {
  const Xbyak::Reg32e quotient = General(abi::kRax, node->type);
  mov(quotient, In(node, 0));
  // The processor traps on the most negative number divided by -1.
  cmp(In(node, 1), -1);
  const Skip usual = SkipIf(Flags::kNotEqual);
  node->Is(Op::kDiv) ? neg(quotient) : xor_(edx, edx);
  const Skip done = SkipIf(Flags::kAlways);
  Bind(usual);
  IsWide(node->type) ? cqo() : cdq();
  idiv(In(node, 1));
  Bind(done);
  TakeResult(node, node->Is(Op::kDiv) ? abi::kRax : abi::kRdx);
}

void Generator::EmitShift(const Node* node) {
  const Xbyak::Reg32e out = Out(node);
  const Xbyak::Reg32e in = In(node, 0);
  const auto shift_in_place = [&](const auto& count) {
    MoveIfOther(out, in);
    switch (node->op) {
      case Op::kShl:
        return shl(out, count);
      case Op::kShr:
        return sar(out, count);
      case Op::kUnsignedShr:
        return shr(out, count);
      default:
        return rol(out, count);
    }
  };
  if (node->inputs[1]->IsConstant()) {
    return shift_in_place(node->inputs[1]->As<int>() &
                          (static_cast<int>(out.getBit()) - 1));
  }
  if (node->Is(Op::kRotateLeft) || !target_.Has(kBitManipulation)) {
    mov(ecx, In(node, 1));
    return shift_in_place(cl);
  }
  const Xbyak::Reg32e count = General(RegisterOf(node, 1), node->type);
  if (node->Is(Op::kShl)) return shlx(out, in, count);
  node->Is(Op::kShr) ? sarx(out, in, count) : shrx(out, in, count);
}

void Generator::EmitConversion(const Node* node) {
  const Type from = node->inputs[0]->type;
  const bool wide = IsWide(node->type);
  if (IsFloating(from) && IsFloating(node->type)) {
    const Xbyak::Xmm out = FloatOut(node);
    if (out != FloatIn(node, 0)) movaps(out, FloatIn(node, 0));
    wide ? cvtss2sd(out, out) : cvtsd2ss(out, out);
  } else if (IsFloating(node->type)) {
    // The conversion keeps the register's upper part, and would wait for it.
    xorps(FloatOut(node), FloatOut(node));
    wide ? cvtsi2sd(FloatOut(node), In(node, 0))
         : cvtsi2ss(FloatOut(node), In(node, 0));
  } else if (IsFloating(from)) {
    TruncateFloat(Out(node), FloatIn(node, 0), from);
    // Whatever is out of range gives the most negative number.
    Detour& detour = NewDetour(node);
    cmp(Out(node), 1);
    Jump(Flags::kOverflow, detour.entry);
    Bind(detour.rejoin);
  } else if (IsFolded(node->inputs[0])) {
    movsxd(Out(node).cvt64(), dword[AddressOf(node->inputs[0])]);
  } else if (wide) {
    movsxd(Out(node).cvt64(), In(node, 0));
  } else {
    mov(Out(node), In(node, 0).cvt32());
  }
}

void Generator::EmitSaturation(const Node* node) {
  const Xbyak::Xmm zero = Float(kFloatScratch);
  xorps(zero, zero);
  IsWide(node->inputs[0]->type) ? ucomisd(FloatIn(node, 0), zero)
                                : ucomiss(FloatIn(node, 0), zero);
  const Skip not_positive = SkipIf(Flags::kBelowOrEqual);
  not_(Out(node));
  Bind(not_positive);
  const Skip ordered = SkipIf(Flags::kNoParity);
  xor_(Out(node), Out(node));
  Bind(ordered);
}

void Generator::EmitNarrow(const Node* node) {
  const Xbyak::Reg32e out = Out(node);
  const Xbyak::Reg32e in = In(node, 0);
  switch (node->cell) {
    case Cell::kByte:
      return movsx(out, in.cvt8());
    case Cell::kChar:
      return movzx(out, in.cvt16());
    case Cell::kShort:
      return movsx(out, in.cvt16());
    default:
      MoveIfOther(out, in);
      return and_(out, 1);
  }
}

void Generator::EmitZeroCount(const Node* node) {
  const Xbyak::Reg32e in = In(node, 0);
  const Xbyak::Reg32e out = General(Out(node).getIdx(), node->inputs[0]->type);
  const bool leading = node->Is(Op::kLeadingZeros);
  if (target_.Has(kBitManipulation)) {
    return leading ? lzcnt(out, in) : tzcnt(out, in);
  }
  // These give the index of a bit, and nothing for zero.
  const uint32_t bits = in.getBit();
  mov(r11d, leading ? 2 * bits - 1 : bits);
  leading ? bsr(out, in) : bsf(out, in);
  cmovz(out.cvt32(), r11d);
  if (leading) xor_(out.cvt32(), bits - 1);
}

// The bytes change places, and then their halves, quarters and eighths.
void Generator::EmitBitReversal(const Node* node) {
  const Xbyak::Reg32e out = Out(node);
  const Xbyak::Reg32e upper = General(kScratch, node->type);
  MoveIfOther(out, In(node, 0));
  bswap(out);
  for (int bits = 4; bits > 0; bits /= 2) {
    const uint64_t lower = UINT64_MAX / ((1U << bits) + 1);
    mov(upper, out);
    shr(upper, bits);
    for (const Xbyak::Reg32e& part : {upper, out}) {
      IsWide(node->type) ? and_(part, Word(Datum::Kind::kBits, lower))
                         : and_(part, static_cast<uint32_t>(lower));
    }
    shl(out, bits);
    or_(out, upper);
  }
}

// Sets the flags as for unsigned numbers; a NaN is both below and equal.
void Generator::CompareFloats(const Node* node, size_t left, size_t right) {
  IsWide(node->inputs[0]->type)
      ? ucomisd(FloatIn(node, left), FloatIn(node, right))
      : ucomiss(FloatIn(node, left), FloatIn(node, right));
}

void Generator::EmitCompare(const Node* node) {
  Flags greater = Flags::kGreater;
  Flags less = Flags::kLess;
  if (!IsFloating(node->inputs[0]->type)) {
    cmp(In(node, 0), In(node, 1));
  } else if (node->imm < 0) {
    CompareFloats(node, 0, 1);
    greater = Flags::kAbove;
    less = Flags::kBelow;
  } else {
    CompareFloats(node, 1, 0);
    greater = Flags::kBelow;
    less = Flags::kAbove;
  }
  Set(greater, r11b);
  Set(less, Out(node).cvt8());
  sub(r11b, Out(node).cvt8());
  movsx(Out(node), r11b);
}

void Generator::EmitSelect(const Node* node) {
  const Xbyak::Reg32e out = Out(node);
  const Flags flags = EmitTest(node);
  if (Target::SelectsBit(node)) {
    Set(node->inputs[2]->imm != 0 ? flags : Not(flags), out.cvt8());
    movzx(out.cvt32(), out.cvt8());
  } else if (out == In(node, 2)) {
    MoveIf(Not(flags), out, In(node, 3));
  } else {
    MoveIfOther(out, In(node, 3));
    MoveIf(flags, out, In(node, 2));
  }
}

// `condition` is no negation.
Flags Generator::CompareIntegers(const Node* node, Condition condition) {
  const Node* left = node->inputs[0];
  const Node* right = node->inputs[1];
  if (!IsFolded(left)) {
    if (right->IsConstant(0)) {
      test(In(node, 0), In(node, 0));
    } else {
      WithOperand(node, 1, [&](const auto& other) { cmp(In(node, 0), other); });
    }
  } else if (left->Is(Op::kAnd)) {
    WithOperand(left, 1, [&]<typename Operand>(const Operand& bits) {
      if constexpr (std::is_integral_v<Operand>) {
        test(In(left, 0), bits);
      } else {
        test(bits, In(left, 0));
      }
    });
  } else if (left->Is(Op::kCallStub) || left->Is(Op::kCompareAndSet)) {
    left->Is(Op::kCallStub) ? CallStub(left) : UpdateAtomically(left);
    return Flags::kNotEqual;
  } else if (IsLinkedOperand(right)) {
    WithLinkedOperand(right,
                      [&](int32_t bits) { cmp(dword[AddressOf(left)], bits); });
  } else if (right->IsConstant()) {
    cmp(SizeOf(left->type)[AddressOf(left)], right->As<int32_t>());
  } else {
    cmp(SizeOf(left->type)[AddressOf(left)], In(node, 1));
  }
  constexpr Flags kByCondition[] = {Flags::kEqual, Flags::kLess,
                                    Flags::kGreater, Flags::kBelow,
                                    Flags::kAbove};
  return kByCondition[static_cast<int>(condition) / 2];
}

void Generator::TryArithmetic(const Node* node, Condition condition) {
  const Xbyak::Reg32e work = General(kScratch, node->inputs[0]->type);
  mov(work, In(node, 0));
  WithOperand(node, 1, [&]<typename Operand>(const Operand& operand) {
    if (condition == Condition::kSumOverflows) return add(work, operand);
    if (condition == Condition::kDifferenceOverflows) return sub(work, operand);
    if constexpr (std::is_integral_v<Operand>) {
      imul(work, work, operand);
    } else {
      imul(work, operand);
    }
  });
}

Flags Generator::EmitTest(const Node* node) {
  const bool negated = IsNegation(node->condition);
  const Condition condition =
      negated ? Negate(node->condition) : node->condition;
  const Type type = node->inputs[0]->type;
  Flags flags = Flags::kEqual;
  if (IsFloating(type) && condition == Condition::kEqual) {
    const Xbyak::Xmm mask = Float(kFloatScratch);
    movaps(mask, FloatIn(node, 0));
    IsWide(type) ? cmpeqsd(mask, FloatIn(node, 1))
                 : cmpeqss(mask, FloatIn(node, 1));
    movd(r11d, mask);
    inc(r11d);
  } else if (IsFloating(type)) {
    CompareFloats(node, 1, 0);
    flags = condition == Condition::kFloatLess ? Flags::kAbove
                                               : Flags::kAboveOrEqual;
  } else if (IsOverflowTest(condition)) {
    TryArithmetic(node, condition);
    flags = Flags::kOverflow;
  } else {
    flags = CompareIntegers(node, condition);
  }
  return negated ? Not(flags) : flags;
}

}  // namespace tenon::jit::x64
