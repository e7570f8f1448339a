// Memory accesses, class tests, allocation and locks.

#include <cstdint>

#include "barriers/emitter.h"
#include "barriers/x64_assembler.h"
#include "heap/header.h"
#include "heap/mutator_state.h"
#include "jit/abi.h"
#include "jit/code/compiled_method.h"
#include "jit/ir/graph.h"
#include "jit/x64/assembler.h"
#include "jit/x64/generator.h"
#include "jit/x64/target.h"
#include "xbyak/xbyak.h"

namespace tenon::jit::x64 {

using barriers::X64Assembler;
using heap::Header;

Xbyak::RegExp Generator::AddressOf(const Node* access) {
  const int shift = access->Has(kUnsafe) ? 0 : SizeShift(access->cell);
  const bool has_index = !access->Index()->IsConstant();
  const auto offset = static_cast<int32_t>(
      access->imm + (has_index ? 0 : access->Index()->imm << shift));
  Xbyak::Reg64 base = In64(access, 0);
  if (Target::AddressNeedsScratch(access)) {
    lea(r11, ptr[Field(base, 0)]);
    if (access->Has(kNullableBase)) {
      test(base, base);
      cmovz(r11, base);
    }
    base = r11;
  } else if (access->inputs[0]->type == Type::kRef) {
    return Field(base, offset);
  }
  return has_index ? base + In64(access, 1) * (1 << shift) + offset
                   : base + offset;
}

void Generator::EmitLoad(const Node* node) {
  const Xbyak::RegExp address = AddressOf(node);
  if (node->Has(kBarrier)) {
    X64Assembler assembler(*this);
    assembler.DeferCallsTo(cold_calls_);
    return target_.barriers().Load(
        assembler, Target::BarrierAccessOf(node), X64Assembler::From(Out(node)),
        X64Assembler::From(address), Target::BarrierTemporariesOf(node));
  }
  RecordFault(node);
  switch (node->cell) {
    case Cell::kBoolean:
      return movzx(Out(node), byte[address]);
    case Cell::kByte:
      return movsx(Out(node), byte[address]);
    case Cell::kChar:
      return movzx(Out(node), word[address]);
    case Cell::kShort:
      return movsx(Out(node), word[address]);
    case Cell::kFloat:
      return movss(FloatOut(node), dword[address]);
    case Cell::kDouble:
      return movsd(FloatOut(node), qword[address]);
    default:
      return mov(Out(node), ptr[address]);
  }
}

void Generator::EmitStore(const Node* node) {
  const Xbyak::RegExp address = AddressOf(node);
  const Node* value = node->inputs[2];
  if (node->Has(kBarrier)) {
    X64Assembler assembler(*this);
    assembler.DeferCallsTo(cold_calls_);
    const barriers::Access access = Target::BarrierAccessOf(node);
    const auto temporaries = Target::BarrierTemporariesOf(node);
    const barriers::Memory slot = X64Assembler::From(address);
    if (value->IsNull()) {
      return target_.barriers().StoreNull(assembler, access, slot, temporaries);
    }
    return target_.barriers().Store(
        assembler, access, slot, X64Assembler::From(In(node, 2)), temporaries);
  }
  const int bits = 8 << SizeShift(node->cell);
  const Xbyak::Address cell = Xbyak::AddressFrame(bits)[address];
  RecordFault(node);
  if (value->IsConstant()) {
    const int spare = 64 - bits;
    mov(cell, static_cast<int64_t>(value->As<uint64_t>() << spare) >> spare);
  } else if (IsFloating(value->type)) {
    IsWide(value->type) ? movsd(cell, FloatIn(node, 2))
                        : movss(cell, FloatIn(node, 2));
  } else {
    mov(cell, In(node, 2).changeBit(bits));
  }
}

// The processor keeps every order but that of a store before a load.
void Generator::EmitFullFence() {
  lock();  // Quicker than mfence.
  add(dword[rsp - kWordSize], 0);
}

void Generator::EmitAtomic(const Node* node) {
  const Xbyak::RegExp address = AddressOf(node);
  const Xbyak::Reg32e accumulator = General(abi::kRax, TypeOf(node->cell));
  const bool compares = node->inputs.size() == 4;
  mov(accumulator, In(node, 2));
  RecordFault(node);
  if (node->Has(kBarrier)) {
    X64Assembler assembler(*this);
    assembler.DeferCallsTo(cold_calls_);
    const auto update = compares ? &barriers::Emitter::CompareAndSwap
                                 : &barriers::Emitter::Exchange;
    (target_.barriers().*update)(
        assembler, Target::BarrierAccessOf(node), X64Assembler::From(address),
        X64Assembler::From(compares ? In(node, 3) : accumulator),
        Target::BarrierTemporariesOf(node));
  } else if (node->Is(Op::kExchange)) {
    xchg(ptr[address], accumulator);
  } else {
    lock();
    compares ? cmpxchg(ptr[address], In(node, 3))
             : xadd(ptr[address], accumulator);
  }
  if (!node->Is(Op::kCompareAndSet)) return TakeResult(node, abi::kRax);
  setz(al);
  movzx(Out(node), al);
}

// Into the scratch register.
void Generator::LoadClassIndex(const Xbyak::Reg& object) {
  mov(r11d, dword[Field(object, sizeof(uint32_t))]);
  shr(r11d, Header::kClassShift - 32);
}

void Generator::LoadClass(const Xbyak::Reg64& to, const Xbyak::Reg& object) {
  LoadClassIndex(object);
  mov(to, qword[r15 + layout_.thread.class_table]);
  mov(to, qword[to + r11 * kWordSize]);
}

// As the runtime's stub does, which most classes need not be left to.
void Generator::TestSubtype() {
  movzx(r11d, byte[r10 + layout_.klass.depth]);
  cmp(r11d, layout_.display_size);
  const Skip in_display = SkipIf(Flags::kBelow);
  call(Word(Datum::Kind::kEntry, Entry::kIsSubtype));
  const Skip done = SkipIf(Flags::kAlways);
  Bind(in_display);
  cmp(r10, qword[rax + r11 * kWordSize + layout_.klass.display]);
  Bind(done);
}

// Sets the zero flag if the object passes.
void Generator::EmitClassTest(const Node* node) {
  const Xbyak::Reg32e object = In(node, 0);
  const Node* wanted = node->inputs[1];
  const bool may_be_null =
      node->condition < Condition::kHasClass && !node->inputs[0]->Has(kNonNull);
  Skip if_null{};
  if (may_be_null && node->condition >= Condition::kCastable) {
    test(object, object);
    if_null = SkipIf(Flags::kEqual);
  } else if (may_be_null) {
    cmp(object, 1);
    if_null = SkipIf(Flags::kBelow);
  }
  switch (target_.ClassTestOf(node)) {
    case ClassTest::kIndex:
      LoadClassIndex(object);
      cmp(r11d, Word(Datum::Kind::kClassIndex, wanted->imm));
      break;
    case ClassTest::kDisplay: {
      const int depth =
          target_.runtime().Describe(wanted->As<ClassHandle>()).depth;
      const int32_t entry = layout_.klass.display + depth * kWordSize;
      LoadClass(r10, object);
      mov(r10, qword[r10 + entry]);
      cmp(r10, Word(Datum::Kind::kClass, wanted->imm));
      break;
    }
    case ClassTest::kSearch:
      LoadClass(rax, object);
      MoveValue({Location::Register(abi::kR10), allocation_.InputOf(node, 1),
                 wanted});
      if (wanted->Is(Op::kClass)) {
        call(Word(Datum::Kind::kEntry, Entry::kIsSubtype));
      } else {
        TestSubtype();
      }
      break;
  }
  if (may_be_null) Bind(if_null);
}

// The buffer is zeroed already.
void Generator::EmitAllocation(const Node* node) {
  const Xbyak::Reg64 object = Out(node).cvt64();
  const Node* length = node->Is(Op::kNewArray) ? node->inputs[1] : nullptr;
  const int32_t padded_start = FirstElementOffset(node->cell) + kWordSize - 1;
  Detour& detour = NewDetour(node);
  mov(object, qword[r15 + heap::kAllocationTopOffset]);
  if (length == nullptr) {
    lea(r11, ptr[object + node->imm]);
  } else if (length->IsConstant()) {
    lea(r11,
        ptr[object + ((padded_start + (length->imm << SizeShift(node->cell))) &
                      -kWordSize)]);
  } else {
    lea(r11, ptr[object + In64(node, 1) * (1 << SizeShift(node->cell)) +
                 padded_start]);
    and_(r11, -kWordSize);
  }
  cmp(r11, qword[r15 + heap::kAllocationEndOffset]);
  Jump(Flags::kAbove, detour.entry);
  mov(qword[r15 + heap::kAllocationTopOffset], r11);
  mov(r11, Word(Datum::Kind::kHeader, node->inputs[0]->imm));
  mov(qword[r12 + object], r11);
  if (length != nullptr && length->IsConstant()) {
    mov(dword[r12 + object + kArrayLengthOffset], length->imm);
  } else if (length != nullptr) {
    mov(dword[r12 + object + kArrayLengthOffset], In(node, 1));
  }
  shr(object, heap::kWordShift);
  Bind(detour.rejoin);
}

// An entry of the lock stack has the object in its low half, and zero in its
// high half unless the acquisition is recursive.
void Generator::EmitMonitorEnter(const Node* node) {
  const Xbyak::Address top = qword[r15 + layout_.thread.lock_top];
  Detour& detour = NewDetour(node);
  mov(r11, top);
  cmp(r11, qword[r15 + layout_.thread.lock_end]);
  Jump(Flags::kEqual, detour.entry);
  test(byte[Field(In(node, 0), 0)], Header::kLocked);
  Jump(Flags::kNotEqual, detour.entry);
  lock();
  bts(dword[Field(In(node, 0), 0)], Header::kLockedBit);
  Jump(Flags::kBelow, detour.entry);
  mov(qword[r11], In64(node, 0));
  add(r11, kWordSize);
  mov(top, r11);
  Bind(detour.rejoin);
}

// Falls through unless the lock is among the thread's newest, and there is room
// for an entry. The runtime has a quicker search of a deep lock stack.
void Generator::EmitRecursiveEnter(Detour& detour) {
  constexpr int32_t kReach = 16 * kWordSize;
  const Xbyak::Address top = qword[r15 + layout_.thread.lock_top];
  const Xbyak::Reg32e object = In(detour.node, 0);
  cmp(r11, qword[r15 + layout_.thread.lock_end]);
  const Skip full = SkipIf(Flags::kEqual);
  CodeLabel older;
  Bind(older);
  cmp(r11, qword[r15 + layout_.thread.lock_bottom]);
  const Skip not_held = SkipIf(Flags::kEqual);
  add(r11, kReach);
  cmp(r11, top);
  const Skip too_deep = SkipIf(Flags::kEqual);
  sub(r11, kReach + kWordSize);
  cmp(dword[r11], object);
  Jump(Flags::kNotEqual, older);
  mov(r11, top);
  mov(dword[r11], object);
  mov(dword[r11 + sizeof(uint32_t)], 1);
  add(r11, kWordSize);
  mov(top, r11);
  Jump(detour.rejoin);
  Bind(full);
  Bind(not_held);
  Bind(too_deep);
}

void Generator::EmitMonitorExit(const Node* node) {
  const Xbyak::Address top = qword[r15 + layout_.thread.lock_top];
  Detour& detour = NewDetour(node);
  mov(r11, top);
  sub(r11, kWordSize);
  mov(top, r11);
  cmp(dword[r11 + sizeof(uint32_t)], 0);
  const Skip recursive = SkipIf(Flags::kNotEqual);
  mov(r11d, dword[r11]);
  lock();
  and_(dword[Field(r11, 0)], static_cast<uint32_t>(~Header::kLocked));
  test(dword[Field(r11, 0)], Header::kContended);
  Jump(Flags::kNotEqual, detour.entry);
  Bind(recursive);
  Bind(detour.rejoin);
}

}  // namespace tenon::jit::x64
