#include "jit/x64/assembler.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <utility>
#include <vector>

#include "jit/backend/frame_describer.h"
#include "jit/code/compiled_method.h"
#include "jit/ir/graph.h"
#include "jit/regalloc/location.h"
#include "jit/x64/target.h"
#include "xbyak/xbyak.h"

namespace tenon::jit::x64 {
namespace {

// xbyak's labels cost several hash table operations each, so jumps are encoded
// here.
constexpr int kShortJump = 0xeb;
constexpr int kNearJump = 0xe9;
constexpr int kNearCall = 0xe8;
constexpr int kShortBranch = 0x70;
constexpr int kEscape = 0x0f;
constexpr int kNearBranch = 0x80;
constexpr int kShortLength = 2;
constexpr uint32_t kDisplacementSize = 4;

int ShortOpcode(Flags flags) {
  return flags == Flags::kAlways ? kShortJump
                                 : kShortBranch + static_cast<int>(flags);
}

// A reference in a frame is a root, which is whole however narrow its value.
Type TypeToMove(const Node* value, Location to) {
  return value->type == Type::kRef && to.is_slot() ? Type::kLong : value->type;
}

}  // namespace

Assembler::Assembler(std::span<uint8_t> buffer, CompiledMethod& result,
                     bool has_avx, bool has_wide_references)
    : CodeGenerator(buffer.size(), buffer.data()),
      has_avx_(has_avx),
      has_wide_references_(has_wide_references),
      data_(result.data),
      operands_(result.operands) {}

void Assembler::Displacement(CodeLabel& label) {
  const uint32_t end = offset() + kDisplacementSize;
  dd(label.offset != CodeLabel::kUnbound ? label.offset - end
                                         : std::exchange(label.last_use, end));
}

void Assembler::Bind(CodeLabel& label) {
  label.offset = offset();
  if (Xbyak::GetError() != 0) return;  // The list may run past the buffer.
  for (uint32_t end = label.last_use; end != 0;) {
    uint32_t previous = 0;
    std::memcpy(&previous, getCode() + end - kDisplacementSize,
                kDisplacementSize);
    rewrite(end - kDisplacementSize, label.offset - end, kDisplacementSize);
    end = previous;
  }
}

void Assembler::Jump(Flags flags, CodeLabel& label) {
  const int64_t distance = int64_t{label.offset} - (offset() + kShortLength);
  if (label.offset != CodeLabel::kUnbound && distance >= INT8_MIN) {
    db(ShortOpcode(flags));
    return db(static_cast<uint8_t>(distance));
  }
  if (flags != Flags::kAlways) db(kEscape);
  db(flags == Flags::kAlways ? kNearJump
                             : kNearBranch + static_cast<int>(flags));
  Displacement(label);
}

void Assembler::Call(CodeLabel& label) {
  db(kNearCall);
  Displacement(label);
}

void Assembler::CallMethod(CodeLabel& stub, const Node* method) {
  if (const uint32_t within = (offset() + 1) % kWordSize;
      within + kDisplacementSize > kWordSize) {
    nop(kWordSize - within);
  }
  Call(stub);
  operands_.push_back({offset(), DatumOf(method)});
}

void Assembler::LoadAddress(const Xbyak::Reg64& to, CodeLabel& label) {
  lea(to, ptr[rip]);
  setSize(getSize() - kDisplacementSize);
  Displacement(label);
}

Skip Assembler::SkipIf(Flags flags) {
  db(ShortOpcode(flags));
  db(0);
  return Skip{offset()};
}

void Assembler::Bind(Skip skip) {
  const auto end = static_cast<uint32_t>(skip);
  rewrite(end - 1, offset() - end, 1);
}

// The condition is the low four bits of the opcode, which one ModRM byte
// follows.
void Assembler::Set(Flags flags, const Xbyak::Reg8& to) {
  seto(to);
  rewrite(getSize() - 2, getCurr()[-2] | static_cast<uint8_t>(flags), 1);
}

void Assembler::MoveIf(Flags flags, const Xbyak::Reg32e& to,
                       const Xbyak::Reg32e& from) {
  cmovo(to, from);
  rewrite(getSize() - 2, getCurr()[-2] | static_cast<uint8_t>(flags), 1);
}

void Assembler::TruncateFloat(const Xbyak::Reg32e& to, const Xbyak::Xmm& from,
                              Type type) {
  if (!has_avx_) {
    return IsWide(type) ? cvttsd2si(to, from) : cvttss2si(to, from);
  }
  const auto emit = [&](const auto& reg) {
    IsWide(type) ? vcvttsd2si(reg, from) : vcvttss2si(reg, from);
  };
  to.isREG(64) ? emit(to.cvt64()) : emit(to.cvt32());
}

Xbyak::Address Assembler::Word(uint32_t index) {
  const uintptr_t address =
      reinterpret_cast<uintptr_t>(getCode()) + OffsetOfWord(index);
  return ptr[rip + reinterpret_cast<const void*>(address)];
}

Xbyak::Address Assembler::Slot(Location location, Type type) {
  return SizeOf(type)[rbp + OffsetOfWord(WordOfSlot(location.slot()))];
}

void Assembler::MoveConstant(Location to, const Node* constant) {
  const Type type = TypeToMove(constant, to);
  const bool is_zero = constant->IsConstant(0);
  if (to.is_float_register()) {
    const Xbyak::Xmm reg = Float(to.reg());
    return is_zero ? xorps(reg, reg) : movsd(reg, Word(WordOf(constant)));
  }
  if (to.is_slot()) {
    if (constant->IsConstant() && FitsImmediate(constant->imm)) {
      return mov(Slot(to, type), constant->imm);
    }
    MoveConstant(Location::Register(kScratch), constant);
    return mov(Slot(to, type), General(kScratch, type));
  }
  const Xbyak::Reg32e reg = General(to.reg(), type);
  if (is_zero) {
    xor_(reg.cvt32(), reg.cvt32());
  } else if (constant->IsConstant()) {
    mov(reg,
        IsWide(type) ? constant->As<uint64_t>() : constant->As<uint32_t>());
  } else if (constant->Is(Op::kHeader)) {
    WithLinkedOperand(constant,
                      [&](uint64_t upper_half) { mov(reg, upper_half << 32); });
  } else if (IsLinkedOperand(constant)) {
    WithLinkedOperand(constant, [&](int32_t bits) { mov(reg, bits); });
  } else if (constant->Is(Op::kThread)) {
    mov(reg, r15);
  } else {
    mov(reg, Word(WordOf(constant)));
  }
}

void Assembler::MoveToFloatRegister(const Xbyak::Xmm& to, Location from,
                                    Type type) {
  if (from.is_float_register()) return movaps(to, Float(from.reg()));
  if (from.is_slot()) {
    return IsWide(type) ? movsd(to, Slot(from, type))
                        : movss(to, Slot(from, type));
  }
  IsWide(type) ? movq(to, Xbyak::Reg64(from.reg()))
               : movd(to, Xbyak::Reg32(from.reg()));
}

void Assembler::MoveFromFloatRegister(Location to, const Xbyak::Xmm& from,
                                      Type type) {
  if (to.is_slot()) {
    return IsWide(type) ? movsd(Slot(to, type), from)
                        : movss(Slot(to, type), from);
  }
  IsWide(type) ? movq(Xbyak::Reg64(to.reg()), from)
               : movd(Xbyak::Reg32(to.reg()), from);
}

void Assembler::MoveVector(Location to, Location from) {
  const auto whole = [](Location in) {
    return Xbyak::Ymm(in.reg() - kFirstFloatRegister);
  };
  const auto memory = [&](Location in) {
    return ptr[rbp + OffsetOfWord(WordOfSlot(in.slot()))];
  };
  if (to.is_slot()) return vmovdqu(memory(to), whole(from));
  from.is_slot() ? vmovdqu(whole(to), memory(from))
                 : vmovdqa(whole(to), whole(from));
}

// Leaves the scratch registers alone, for a value may be waiting in either.
void Assembler::MoveSlot(Location to, Location from, int count) {
  for (int i = 0; i < count; ++i) {
    push(Slot(Location::Slot(from.slot() - i), Type::kLong));
    pop(Slot(Location::Slot(to.slot() - i), Type::kLong));
  }
}

void Assembler::MoveValue(const Move& move) {
  const auto& [to, from, value] = move;
  const Type type = TypeToMove(value, to);
  if (from.is_none()) {
    MoveConstant(to, value);
  } else if (to.is_slot() && from.is_slot()) {
    MoveSlot(to, from, value->IsVector() ? kVectorSlots : 1);
  } else if (value->IsVector()) {
    MoveVector(to, from);
  } else if (to.is_float_register()) {
    MoveToFloatRegister(Float(to.reg()), from, type);
  } else if (from.is_float_register()) {
    MoveFromFloatRegister(to, Float(from.reg()), type);
  } else if (to.is_slot()) {
    mov(Slot(to, type), General(from.reg(), type));
  } else if (from.is_slot()) {
    mov(General(to.reg(), type), Slot(from, type));
  } else {
    mov(General(to.reg(), type), General(from.reg(), type));
  }
}

// A move can go once no other needs what it overwrites. If none can, the rest
// are cycles, and one value waits in a scratch register.
void Assembler::MoveAtOnce(std::span<const Move> moves) {
  pending_.clear();
  for (const Move& move : moves) {
    if (!move.from.is_none()) pending_.push_back(move);
  }
  while (!pending_.empty()) {
    const auto ready = std::ranges::find_if(pending_, [&](const Move& move) {
      return std::ranges::none_of(pending_, [&](const Move& other) {
        return other.from == move.to && &other != &move;
      });
    });
    if (ready != pending_.end()) {
      MoveValue(*ready);
      pending_.erase(ready);
      continue;
    }
    const Node* value = pending_[0].value;
    const Move waiting = {
        Location::Register(value->IsVector() ? kFloatScratch : kScratch),
        pending_[0].from, value};
    MoveValue(waiting);
    for (Move& move : pending_) {
      if (move.from == waiting.from) move.from = waiting.to;
    }
  }
  for (const Move& move : moves) {
    if (move.from.is_none()) MoveValue(move);
  }
}

}  // namespace tenon::jit::x64
