// Loads, stores and atomic updates.

#include <cstdint>

#include "barriers/emitter.h"
#include "barriers/x64_assembler.h"
#include "jit/abi.h"
#include "jit/code/compiled_method.h"
#include "jit/ir/graph.h"
#include "jit/x64/assembler.h"
#include "jit/x64/generator.h"
#include "jit/x64/target.h"
#include "xbyak/xbyak.h"

namespace tenon::jit::x64 {

using barriers::X64Assembler;

Xbyak::RegExp Generator::AddressOf(const Node* access) {
  if (access->Is(Op::kArrayLength)) {
    return Field(In(access, 0), kArrayLengthOffset);
  }
  const int shift =
      access->Has(kUnsafe) ? 0 : plan_.graph.SizeShift(access->cell);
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

void Generator::PrepareForBarriers(X64Assembler& assembler) {
  assembler.DeferCallsTo(cold_calls_);
  assembler.set_reference_width(FillsWord(Type::kRef) ? barriers::Width::k64
                                                      : barriers::Width::k32);
}

void Generator::EmitLoad(const Node* node) {
  const Xbyak::RegExp address = AddressOf(node);
  if (node->Has(kBarrier)) {
    X64Assembler assembler(*this);
    PrepareForBarriers(assembler);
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
    PrepareForBarriers(assembler);
    const barriers::Access access = Target::BarrierAccessOf(node);
    const auto temporaries = Target::BarrierTemporariesOf(node);
    const barriers::Memory slot = X64Assembler::From(address);
    if (value->IsNull()) {
      return target_.barriers().StoreNull(assembler, access, slot, temporaries);
    }
    return target_.barriers().Store(
        assembler, access, slot, X64Assembler::From(In(node, 2)), temporaries);
  }
  // C++ reads a root whole, and would wait for a store to half of it.
  const bool is_root =
      node->cell == Cell::kRef && node->inputs[0]->type != Type::kRef;
  const int bits = is_root ? 64 : 8 * plan_.graph.SizeOf(node->cell);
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

void Generator::UpdateAtomically(const Node* node) {
  const Xbyak::RegExp address = AddressOf(node);
  const Xbyak::Reg32e accumulator = General(abi::kRax, TypeOf(node->cell));
  const bool compares = node->inputs.size() == 4;
  mov(accumulator, In(node, 2));
  RecordFault(node);
  if (node->Has(kBarrier)) {
    X64Assembler assembler(*this);
    PrepareForBarriers(assembler);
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
}

void Generator::EmitAtomic(const Node* node) {
  UpdateAtomically(node);
  if (!node->Is(Op::kCompareAndSet)) return TakeResult(node, abi::kRax);
  setz(al);
  movzx(Out(node), al);
}

}  // namespace tenon::jit::x64
