#include "barriers/x64_assembler.h"

#include <algorithm>
#include <cstddef>
#include <utility>

#include "heap/mutator_state.h"

namespace tenon::barriers {
namespace {

using Xbyak::Operand;

constexpr Register kArgument = RegisterOf(Operand::RSI);

// The ways to and from cold calls are encoded by hand, because there is one for
// each load, and xbyak's labels are slow.
constexpr uint8_t kEscape = 0x0f;
constexpr uint8_t kJumpIfEqual = 0x84;
constexpr uint8_t kJumpIfNotEqual = 0x85;
constexpr uint8_t kCall = 0xe8;
constexpr uint8_t kJump = 0xe9;
constexpr size_t kDistanceSize = 4;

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

void X64Assembler::CallSlowPath(Condition condition, SlowPath path,
                                Memory argument, Register result) {
  if (condition != Condition::kAlways && cold_ != nullptr) {
    code_.db(kEscape);
    code_.db(condition == Condition::kEqual ? kJumpIfEqual : kJumpIfNotEqual);
    code_.dd(0);
    cold_->mutator_ = mutator_;
    cold_->heap_base_ = heap_base_;
    cold_->calls_.push_back(
        {path, argument, result, reference_width(), code_.getSize()});
    return;
  }
  Xbyak::Label done;
  if (condition != Condition::kAlways) {
    JumpTo(code_,
           condition == Condition::kEqual ? Condition::kNotEqual
                                          : Condition::kEqual,
           done);
  }
  BeforeRoutine(argument, result);
  EmitRoutine(path);
  AfterRoutine(result);
  code_.L(done);
}

void X64Assembler::BeforeRoutine(Memory argument, Register result) {
  if (result != kArgument) {
    code_.push(Full(kArgument));
    if (argument.base == RegisterOf(Operand::RSP)) argument.displacement += 8;
  }
  LoadAddress(kArgument, argument);
}

void X64Assembler::AfterRoutine(Register result) {
  if (result != Register::kNone) Move(result, kArgument);
  if (result != kArgument) code_.pop(Full(kArgument));
}

// The slow path itself preserves all but rax, r11 and its arguments.
void X64Assembler::EmitRoutine(SlowPath path) {
  using Xbyak::util::r11, Xbyak::util::rax, Xbyak::util::rbp, Xbyak::util::rdi,
      Xbyak::util::rsp;
  Xbyak::Label done;
  code_.push(rax);
  if (path.filter != nullptr) {
    path.filter(*this, kArgument, Register::kRax);
    code_.je(done);
  }
  code_.push(rdi);
  code_.push(r11);
  code_.mov(rdi, Full(mutator_));
  code_.push(rbp);
  code_.mov(rbp, rsp);
  code_.and_(rsp, -16);
  code_.call(code_.ptr[rdi + offsetof(heap::MutatorState, slow_paths) +
                       path.index * sizeof(heap::MutatorState::SlowPath)]);
  code_.leave();
  Move(kArgument, Register::kRax);
  code_.pop(r11);
  code_.pop(rdi);
  code_.L(done);
  code_.pop(rax);
}

void ColdCalls::Emit(Xbyak::CodeGenerator& code) {
  struct Routine {
    std::pair<SlowPath, Width> key;
    size_t offset;
  };
  std::vector<Routine> routines;
  X64Assembler assembler(code, mutator_, heap_base_);
  const auto transfer = [&code](uint8_t opcode, size_t target) {
    code.db(opcode);
    code.dd(static_cast<uint32_t>(target - code.getSize() - kDistanceSize));
  };
  for (const Call& call : calls_) {
    const std::pair key(call.path, call.reference_width);
    auto routine = std::ranges::find(routines, key, &Routine::key);
    if (routine == routines.end()) {
      routine = routines.insert(routine, {key, code.getSize()});
      assembler.set_reference_width(call.reference_width);
      assembler.EmitRoutine(call.path);
      code.ret();
    }
    code.rewrite(call.resume - kDistanceSize, code.getSize() - call.resume,
                 kDistanceSize);
    assembler.BeforeRoutine(call.argument, call.result);
    transfer(kCall, routine->offset);
    assembler.AfterRoutine(call.result);
    transfer(kJump, call.resume);
  }
  calls_.clear();
}

}  // namespace tenon::barriers
