// Constants, locals, the operand stack and arithmetic.

#include <bit>

#include "classfile/bytecodes.h"
#include "vm/interpreter/x64/generator.h"

namespace tenon::vm {
namespace {

using classfile::Opcode;

// A complemented index is added to the place of this local.
constexpr int kLastNarrowLocal = 255;

constexpr Opcode After(Opcode first, int distance) {
  return static_cast<Opcode>(static_cast<int>(first) + distance);
}

// In each family of loads and stores, the types are: int, long, float, double
// and reference.
constexpr int kLocalTypes = 5;
constexpr bool IsLongType(int type) { return type == 1 || type == 3; }

}  // namespace

void Generator::Constants() {
  Handle(Opcode::kNop);
  Next(1);
  Handle(Quick::kSkip);
  Next(2);

  const auto constant = [this](Opcode opcode, auto value) {
    Handle(opcode);
    if constexpr (sizeof(value) == sizeof(int64_t)) {
      mov(rax, std::bit_cast<uint64_t>(value));
      PushLong(rax);
    } else {
      mov(eax, std::bit_cast<uint32_t>(value));
      push(rax);
    }
    Next(1);
  };
  constant(Opcode::kAconstNull, 0);
  for (int i = -1; i <= 5; ++i) constant(After(Opcode::kIconst0, i), i);
  for (int i = 0; i <= 2; ++i) {
    constant(After(Opcode::kFconst0, i), static_cast<float>(i));
  }
  for (int i = 0; i <= 1; ++i) {
    constant(After(Opcode::kLconst0, i), int64_t{i});
    constant(After(Opcode::kDconst0, i), static_cast<double>(i));
  }

  Handle(Opcode::kBipush);
  movsx(eax, byte[r13 + 1]);
  push(rax);
  Next(2);
  Handle(Opcode::kSipush);
  movsx(eax, word[r13 + 1]);
  push(rax);
  Next(3);

  const auto from_pool = [this](auto opcode, int length, const Code& finish) {
    Handle(opcode);
    movzx(eax, length == 2 ? byte[r13 + 1] : word[r13 + 1]);
    mov(rcx, ptr[CodeField(offsetof(MethodCode, resolved_slots))]);
    mov(rax, ptr[rcx + rax * 8]);
    finish();
    push(rax);
    Next(length);
  };
  const Code root = [this] {
    LoadReference(rax, RegExp(rax), barriers::kRootAccess);
  };
  const Code mirror = [this] { LoadMirror(rax); };
  from_pool(Opcode::kLdc, 2, [] {});
  from_pool(Opcode::kLdcW, 3, [] {});
  from_pool(Opcode::kLdc2W, 3, [this] { push(rax); });
  from_pool(Quick::kLoadRoot, 2, root);
  from_pool(Quick::kLoadRootWide, 3, root);
  from_pool(Quick::kLoadMirror, 2, mirror);
  from_pool(Quick::kLoadMirrorWide, 3, mirror);
}

void Generator::Locals() {
  const RegExp indexed = Local(kLastNarrowLocal) + rcx * kSlot;
  const auto load = [this](const RegExp& local, bool is_long, int length) {
    mov(rax, ptr[local]);
    push(rax);
    if (is_long) push(rax);
    Next(length);
  };
  const auto store = [this](const RegExp& local, bool is_long, int length) {
    pop(rax);
    if (is_long) pop(rax);
    mov(ptr[local], rax);
    Next(length);
  };
  // Types that share code still get a copy each, and with it their own history
  // in the branch predictor.
  for (int type = 0; type < kLocalTypes; ++type) {
    Handle(After(Opcode::kIload, type));
    movzx(ecx, byte[r13 + 1]);
    load(indexed, IsLongType(type), 2);
    Handle(After(Opcode::kIstore, type));
    movzx(ecx, byte[r13 + 1]);
    store(indexed, IsLongType(type), 2);
    for (int i = 0; i < 4; ++i) {
      Handle(After(Opcode::kIload0, type * 4 + i));
      load(Local(i), IsLongType(type), 1);
      Handle(After(Opcode::kIstore0, type * 4 + i));
      store(Local(i), IsLongType(type), 1);
    }
  }

  Handle(Opcode::kIinc);
  movzx(ecx, byte[r13 + 1]);
  movsx(rax, byte[r13 + 2]);
  add(ptr[indexed], rax);
  Next(3);

  Handle(Opcode::kRet);
  movzx(ecx, byte[r13 + 1]);
  mov(r13d, ptr[indexed]);
  add(r13, ptr[CodeField(offsetof(MethodCode, bytes))]);
  Next(0);

  WideLocals();
}

void Generator::WideLocals() {
  const RegExp local = Local(0) + rcx * kSlot;
  const auto form = [this](WideForm which, int length, const Code& body) {
    Label other;
    cmp(byte[r13 + 1], static_cast<int>(which));
    jne(other);
    body();
    Next(length);
    L(other);
  };
  Handle(Opcode::kWide);
  movzx(ecx, word[r13 + 2]);
  neg(rcx);
  mov(rdx, ptr[local]);
  form(WideForm::kLoad, 4, [&] { push(rdx); });
  form(WideForm::kLoadLong, 4, [&] { PushLong(rdx); });
  form(WideForm::kStore, 4, [&] { pop(qword[local]); });
  form(WideForm::kStoreLong, 4, [&] {
    pop(rax);
    pop(qword[local]);
  });
  form(WideForm::kIncrement, 6, [&] {
    movsx(rax, word[r13 + 4]);
    add(ptr[local], rax);
  });
  mov(r13d, edx);  // WideForm::kRet
  add(r13, ptr[CodeField(offsetof(MethodCode, bytes))]);
  Next(0);
}

void Generator::Shuffles() {
  const std::array<Reg64, 4> popped = {rax, rcx, rdx, rsi};
  for (Opcode opcode = Opcode::kPop; opcode <= Opcode::kSwap;
       opcode = After(opcode, 1)) {
    Handle(opcode);
    for (int i = classfile::ShapeOf(opcode).pops; i > 0; --i) {
      pop(popped[i - 1]);
    }
    for (const uint8_t i : classfile::ShuffleOf(opcode)) push(popped[i]);
    Next(1);
  }
}

void Generator::IntegerArithmetic() {
  // Each long operation follows its int operation. The left operand and the
  // result are in `a`, the right operand is in `b`.
  using Operation =
      std::function<void(const Xbyak::Reg& a, const Xbyak::Reg& b)>;
  const auto both = [this](Opcode for_int, int right_slots,
                           const Operation& operation) {
    Handle(for_int);
    if (right_slots > 0) pop(rcx);
    pop(rax);
    operation(eax, ecx);
    push(rax);
    Next(1);

    Handle(After(for_int, 1));
    for (int i = 0; i < right_slots; ++i) pop(rcx);
    mov(rax, ptr[rsp + kSlot]);
    operation(rax, rcx);
    mov(ptr[rsp + kSlot], rax);
    Next(1);
  };
  both(Opcode::kIadd, 2, [this](auto& a, auto& b) { add(a, b); });
  both(Opcode::kIsub, 2, [this](auto& a, auto& b) { sub(a, b); });
  both(Opcode::kImul, 2, [this](auto& a, auto& b) { imul(a, b); });
  both(Opcode::kIand, 2, [this](auto& a, auto& b) { and_(a, b); });
  both(Opcode::kIor, 2, [this](auto& a, auto& b) { or_(a, b); });
  both(Opcode::kIxor, 2, [this](auto& a, auto& b) { xor_(a, b); });
  both(Opcode::kIshl, 1, [this](auto& a, auto&) { shl(a, cl); });
  both(Opcode::kIshr, 1, [this](auto& a, auto&) { sar(a, cl); });
  both(Opcode::kIushr, 1, [this](auto& a, auto&) { shr(a, cl); });
  both(Opcode::kIneg, 0, [this](auto& a, auto&) { neg(a); });

  Division(Opcode::kIdiv, /*is_long=*/false, /*is_remainder=*/false);
  Division(Opcode::kLdiv, /*is_long=*/true, /*is_remainder=*/false);
  Division(Opcode::kIrem, /*is_long=*/false, /*is_remainder=*/true);
  Division(Opcode::kLrem, /*is_long=*/true, /*is_remainder=*/true);
}

void Generator::Division(Opcode opcode, bool is_long, bool is_remainder) {
  const int bits = is_long ? 64 : 32;
  const Xbyak::Reg divisor = rcx.changeBit(bits);
  Label& done = NewLabel();
  Handle(opcode);
  for (const Reg64& operand : {rcx, rax}) {
    pop(operand);
    if (is_long) pop(operand);
  }
  test(divisor, divisor);
  jz(Rarely([this] { CallRuntime("tenon_throw_division_by_zero"); }));
  // The hardware traps when it divides the least number by -1.
  cmp(divisor, -1);
  je(Rarely([this, &done] {
    neg(rax);
    xor_(edx, edx);
    jmp(done);
  }));
  is_long ? cqo() : cdq();
  idiv(divisor);
  L(done);
  push(is_remainder ? rdx : rax);
  if (is_long) push(rax);
  Next(1);
}

void Generator::FloatArithmetic() {
  // Each double operation follows its float operation.
  using Operation =
      void (CodeGenerator::*)(const Xbyak::Xmm&, const Xbyak::Operand&);
  const auto both = [this](Opcode for_float, Operation on_floats,
                           Operation on_doubles) {
    Handle(for_float);
    movss(xmm0, ptr[rsp + kSlot]);
    (this->*on_floats)(xmm0, ptr[rsp]);
    pop(rax);
    movq(ptr[rsp], xmm0);
    Next(1);

    Handle(After(for_float, 1));
    movq(xmm0, ptr[rsp + 3 * kSlot]);
    (this->*on_doubles)(xmm0, ptr[rsp + kSlot]);
    add(rsp, 2 * kSlot);
    movq(ptr[rsp + kSlot], xmm0);
    Next(1);
  };
  both(Opcode::kFadd, &CodeGenerator::addss, &CodeGenerator::addsd);
  both(Opcode::kFsub, &CodeGenerator::subss, &CodeGenerator::subsd);
  both(Opcode::kFmul, &CodeGenerator::mulss, &CodeGenerator::mulsd);
  both(Opcode::kFdiv, &CodeGenerator::divss, &CodeGenerator::divsd);
  FloatRemainder(Opcode::kFrem, /*is_double=*/false);
  FloatRemainder(Opcode::kDrem, /*is_double=*/true);

  Handle(Opcode::kFneg);
  pop(rax);
  btc(eax, 31);
  push(rax);
  Next(1);
  Handle(Opcode::kDneg);
  btc(qword[rsp + kSlot], 63);
  Next(1);
}

void Generator::FloatRemainder(Opcode opcode, bool is_double) {
  constexpr int kIncomplete = 0x400;  // In the x87 status word.
  const Xbyak::AddressFrame& number = is_double ? qword : dword;
  const int size = is_double ? 2 * kSlot : kSlot;
  const RegExp right = rsp + (size - kSlot);
  Label reduce;
  Handle(opcode);
  fld(number[right]);
  fld(number[right + size]);
  L(reduce);
  fprem();
  fnstsw(ax);
  test(eax, kIncomplete);
  jnz(reduce);
  fstp(number[right + size]);
  fstp(st0);
  add(rsp, size);
  Next(1);
}

void Generator::Conversions() {
  // The value is in rax before and after.
  const auto convert = [this](Opcode opcode, const Code& body) {
    const classfile::OpcodeShape shape = classfile::ShapeOf(opcode);
    Handle(opcode);
    for (int i = 0; i < shape.pops; ++i) pop(rax);
    body();
    for (int i = 0; i < shape.pushes; ++i) push(rax);
    Next(1);
  };
  const auto in_xmm = [&](Opcode opcode, const Code& body) {
    convert(opcode, [&] {
      movq(xmm0, rax);
      body();
      movq(rax, xmm0);
    });
  };
  convert(Opcode::kI2l, [this] { cdqe(); });
  convert(Opcode::kL2i, [] {});
  convert(Opcode::kI2b, [this] { movsx(eax, al); });
  convert(Opcode::kI2c, [this] { movzx(eax, ax); });
  convert(Opcode::kI2s, [this] { movsx(eax, ax); });
  in_xmm(Opcode::kI2f, [this] { cvtsi2ss(xmm0, eax); });
  in_xmm(Opcode::kI2d, [this] { cvtsi2sd(xmm0, eax); });
  in_xmm(Opcode::kL2f, [this] { cvtsi2ss(xmm0, rax); });
  in_xmm(Opcode::kL2d, [this] { cvtsi2sd(xmm0, rax); });
  in_xmm(Opcode::kF2d, [this] { cvtss2sd(xmm0, xmm0); });
  in_xmm(Opcode::kD2f, [this] { cvtsd2ss(xmm0, xmm0); });
  Truncation(Opcode::kF2i, /*from_double=*/false, /*to_long=*/false);
  Truncation(Opcode::kF2l, /*from_double=*/false, /*to_long=*/true);
  Truncation(Opcode::kD2i, /*from_double=*/true, /*to_long=*/false);
  Truncation(Opcode::kD2l, /*from_double=*/true, /*to_long=*/true);
}

void Generator::Truncation(Opcode opcode, bool from_double, bool to_long) {
  const Xbyak::Reg result = rax.changeBit(to_long ? 64 : 32);
  Label& done = NewLabel();
  Handle(opcode);
  pop(rax);
  if (from_double) pop(rax);
  movq(xmm0, rax);
  if (!from_double) cvtss2sd(xmm0, xmm0);
  cvttsd2si(result, xmm0);
  // The hardware gives the least number for whatever does not fit.
  cmp(result, 1);
  jo(Rarely([this, &done] {
    xor_(ecx, ecx);
    xorpd(xmm1, xmm1);
    ucomisd(xmm0, xmm1);
    cmovp(rax, rcx);
    jbe(done);
    not_(rax);
    jmp(done);
  }));
  L(done);
  push(rax);
  if (to_long) push(rax);
  Next(1);
}

void Generator::Comparisons() {
  Handle(Opcode::kLcmp);
  mov(rdx, ptr[rsp + 3 * kSlot]);
  xor_(eax, eax);
  xor_(ecx, ecx);
  cmp(rdx, ptr[rsp + kSlot]);
  setg(al);
  setl(cl);
  sub(eax, ecx);
  add(rsp, 4 * kSlot);
  push(rax);
  Next(1);

  // An unordered comparison counts as "below". To make it count as greater,
  // compare the other way round and negate.
  const auto compare = [this](Opcode opcode, bool is_double, bool nan_greater) {
    const int size = is_double ? 2 * kSlot : kSlot;
    RegExp right = rsp + (size - kSlot);
    RegExp left = right + size;
    if (nan_greater) std::swap(left, right);
    Handle(opcode);
    xor_(eax, eax);
    movq(xmm0, ptr[left]);
    is_double ? ucomisd(xmm0, ptr[right]) : ucomiss(xmm0, ptr[right]);
    seta(al);
    sbb(eax, 0);
    if (nan_greater) neg(eax);
    add(rsp, 2 * size);
    push(rax);
    Next(1);
  };
  compare(Opcode::kFcmpl, /*is_double=*/false, /*nan_greater=*/false);
  compare(Opcode::kFcmpg, /*is_double=*/false, /*nan_greater=*/true);
  compare(Opcode::kDcmpl, /*is_double=*/true, /*nan_greater=*/false);
  compare(Opcode::kDcmpg, /*is_double=*/true, /*nan_greater=*/true);
}

}  // namespace tenon::vm
