#include "barriers/x64_assembler.h"

#include <array>
#include <cstddef>

#include "heap/mutator_state.h"

namespace tenon::barriers {
namespace {

using Xbyak::Operand;

Xbyak::Reg64 Full(Register reg) { return Xbyak::Reg64(static_cast<int>(reg)); }

Xbyak::Reg Sized(Width width, Register reg) {
  return Full(reg).changeBit(width == Width::k32 ? 32 : 64);
}

Xbyak::RegExp Expression(Memory memory) {
  Xbyak::RegExp sum(static_cast<size_t>(int64_t{memory.displacement}));
  if (memory.base != Register::kNone) sum = sum + Full(memory.base);
  if (memory.index != Register::kNone) {
    sum = sum + Full(memory.index) * memory.scale;
  }
  return sum;
}

void JumpTo(Xbyak::CodeGenerator& code, Condition condition,
            const Xbyak::Label& target) {
  constexpr auto kNear = Xbyak::CodeGenerator::T_NEAR;
  switch (condition) {
    case Condition::kAlways:
      return code.jmp(target, kNear);
    case Condition::kEqual:
      return code.je(target, kNear);
    case Condition::kNotEqual:
      return code.jne(target, kNear);
  }
}

}  // namespace

Memory X64Assembler::From(const Xbyak::RegExp& address) {
  Memory memory{.displacement = static_cast<int32_t>(address.getDisp())};
  if (address.getBase().getBit() != 0) memory.base = From(address.getBase());
  if (address.getIndex().getBit() != 0) {
    memory.index = From(address.getIndex());
    memory.scale = static_cast<uint8_t>(address.getScale());
  }
  return memory;
}

Xbyak::Address X64Assembler::At(Width width, Memory memory) const {
  return (width == Width::k32 ? code_.dword : code_.qword)[Expression(memory)];
}

void X64Assembler::Move(Register to, Register from) {
  if (to != from) code_.mov(Full(to), Full(from));
}

void X64Assembler::LoadAddress(Register to, Memory from) {
  code_.lea(Full(to), At(Width::k64, from));
}

void X64Assembler::Load(Width width, Register to, Memory from) {
  code_.mov(Sized(width, to), At(width, from));
}

void X64Assembler::Store(Width width, Memory to, Register from) {
  code_.mov(At(width, to), Sized(width, from));
}

void X64Assembler::StoreZero(Width width, Memory to) {
  code_.mov(At(width, to), 0);
}

void X64Assembler::StoreByte(Memory to, uint8_t value) {
  code_.mov(code_.byte[Expression(to)], value);
}

void X64Assembler::AtomicExchange(Width width, Memory slot, Register value) {
  code_.xchg(At(width, slot), Sized(width, value));
}

void X64Assembler::AtomicCompareAndSwap(Width width, Memory slot,
                                        Register desired) {
  code_.lock();
  code_.cmpxchg(At(width, slot), Sized(width, desired));
}

void X64Assembler::Add(Register to, Memory addend) {
  code_.add(Full(to), At(Width::k64, addend));
}

void X64Assembler::Add(Memory to, int32_t addend) {
  code_.add(At(Width::k64, to), static_cast<uint32_t>(addend));
}

void X64Assembler::ShiftRight(Register value, int bits) {
  code_.shr(Full(value), bits);
}

void X64Assembler::Compare(Width width, Register left, Register right) {
  code_.cmp(Sized(width, left), Sized(width, right));
}

void X64Assembler::Test(Width width, Register value) {
  code_.test(Sized(width, value), Sized(width, value));
}

void X64Assembler::TestByte(Memory value, uint8_t mask) {
  code_.test(code_.byte[Expression(value)], mask);
}

Label X64Assembler::NewLabel() {
  labels_.push_back(std::make_unique<Xbyak::Label>());
  return static_cast<Label>(labels_.size() - 1);
}

void X64Assembler::Bind(Label label) {
  code_.L(*labels_[static_cast<size_t>(label)]);
}

void X64Assembler::Jump(Condition condition, Label label) {
  JumpTo(code_, condition, *labels_[static_cast<size_t>(label)]);
}

void X64Assembler::CallSlowPath(Condition condition, int index, Memory argument,
                                Register result) {
  const ColdCalls::Call call{mutator_, index, argument, result};
  if (condition == Condition::kAlways) return call.Emit(code_);
  if (cold_ == nullptr) {
    Xbyak::Label done;
    JumpTo(code_,
           condition == Condition::kEqual ? Condition::kNotEqual
                                          : Condition::kEqual,
           done);
    call.Emit(code_);
    return code_.L(done);
  }
  ColdCalls::Deferred& deferred = cold_->calls_.emplace_front();
  deferred.call = call;
  JumpTo(code_, condition, deferred.entry);
  code_.L(deferred.resume);
}

void ColdCalls::Emit(Xbyak::CodeGenerator& code) {
  for (; !calls_.empty(); calls_.pop_front()) {
    code.L(calls_.front().entry);
    calls_.front().call.Emit(code);
    JumpTo(code, Condition::kAlways, calls_.front().resume);
  }
}

void ColdCalls::Call::Emit(Xbyak::CodeGenerator& code) const {
  // The callee preserves all the others.
  constexpr std::array kSaved = {
      RegisterOf(Operand::RAX), RegisterOf(Operand::RDI),
      RegisterOf(Operand::RSI), RegisterOf(Operand::R11)};
  Memory address = argument;
  for (const Register reg : kSaved) {
    if (reg == result) continue;
    code.push(Full(reg));
    if (address.base == RegisterOf(Operand::RSP)) address.displacement += 8;
  }
  code.lea(code.rsi, code.ptr[Expression(address)]);
  code.mov(code.rdi, Full(mutator));
  code.push(code.rbp);
  code.mov(code.rbp, code.rsp);
  code.and_(code.rsp, -16);
  code.call(code.ptr[code.rdi + offsetof(heap::MutatorState, slow_paths) +
                     index * sizeof(heap::MutatorState::SlowPath)]);
  code.leave();
  if (result != Register::kNone) code.mov(Full(result), code.rax);
  for (auto reg = kSaved.rbegin(); reg != kSaved.rend(); ++reg) {
    if (*reg != result) code.pop(Full(*reg));
  }
}

}  // namespace tenon::barriers
