// Decodes instructions. Apart from `CheckedLength`, this takes code that is
// verified or trusted.
#ifndef TENON_CLASSFILE_BYTECODES_H_
#define TENON_CLASSFILE_BYTECODES_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "classfile/big_endian.h"
#include "classfile/constant_pool.h"
#include "classfile/descriptor.h"
#include "classfile/opcodes.h"  // IWYU pragma: export

namespace tenon::classfile {

// The cases of a tableswitch or lookupswitch, in order of their keys. Targets
// are bytecode indices.
class Switch {
 public:
  Switch(const uint8_t* code, uint32_t bci)
      : operands_(code + ((bci + 4) & ~3U)),
        bci_(bci),
        is_table_(static_cast<Opcode>(code[bci]) == Opcode::kTableswitch) {}

  uint32_t default_target() const { return bci_ + Word(0); }
  uint32_t size() const { return is_table_ ? Word(2) - Word(1) + 1 : Word(1); }
  int32_t key(uint32_t i) const {
    return static_cast<int32_t>(is_table_ ? Word(1) + i : Word(2 + 2 * i));
  }
  uint32_t target(uint32_t i) const {
    return bci_ + Word(is_table_ ? 3 + i : 3 + 2 * i);
  }
  uint32_t end_bci() const {
    return ((bci_ + 4) & ~3U) + 4 * (is_table_ ? 3 + size() : 2 + 2 * size());
  }

 private:
  uint32_t Word(size_t i) const { return ReadU4(operands_ + 4 * i); }

  const uint8_t* operands_;
  uint32_t bci_;
  bool is_table_;
};

// An instruction's use of a local variable, in whichever form it is written.
struct LocalAccess {
  enum class Kind : uint8_t { kLoad, kStore, kIncrement, kRet };
  Kind kind;
  BasicType type;  // kInt, kLong, kFloat, kDouble or kReference (also for ret).
  uint16_t index;
};

struct StackEffect {
  int pops;  // In slots.
  int pushes;
};

class Instruction {
 public:
  Instruction(std::span<const uint8_t> code, uint32_t bci)
      : code_(code.data()), bci_(bci) {}

  uint32_t bci() const { return bci_; }
  bool is_wide() const { return static_cast<Opcode>(U1(0)) == Opcode::kWide; }
  // Never kWide: that prefix is folded into the instruction that it modifies.
  Opcode opcode() const { return static_cast<Opcode>(U1(is_wide() ? 1 : 0)); }
  uint32_t length() const {
    const uint32_t fixed = kOpcodeShapes[U1(0)].length;
    if (fixed != 0) return fixed;
    if (is_wide()) return opcode() == Opcode::kIinc ? 6 : 4;
    return AsSwitch().end_bci() - bci_;
  }
  uint32_t next_bci() const { return bci_ + length(); }
  Instruction Next() const { return {code_, next_bci()}; }

  // Operands. Each is for the instructions that have it.
  uint16_t pool_index() const {
    return opcode() == Opcode::kLdc ? U1(1) : U2(1);
  }
  // Of iconst_<n>, bipush and sipush.
  int32_t int_constant() const {
    if (opcode() == Opcode::kBipush) return S1(1);
    if (opcode() == Opcode::kSipush) return S2(1);
    return Distance(Opcode::kIconst0, opcode());
  }
  int32_t increment() const { return is_wide() ? S2(4) : S1(2); }
  BasicType array_type() const { return static_cast<BasicType>(U1(1)); }
  uint8_t dimensions() const { return U1(3); }
  uint32_t branch_target() const {
    const bool far = opcode() >= Opcode::kGotoW;
    return bci_ + static_cast<uint32_t>(far ? ReadS4(code_ + bci_ + 1) : S2(1));
  }
  Switch AsSwitch() const { return {code_, bci_}; }
  uint8_t U1(size_t offset) const { return code_[bci_ + offset]; }
  uint16_t U2(size_t offset) const { return ReadU2(code_ + bci_ + offset); }

  // For loads, stores, iinc and ret; otherwise nothing.
  std::optional<LocalAccess> local_access() const;
  StackEffect stack_effect(const ConstantPool& pool) const;

  bool IsConditionalBranch() const {
    return InRange(opcode(), Opcode::kIfeq, Opcode::kIfAcmpne) ||
           InRange(opcode(), Opcode::kIfnull, Opcode::kIfnonnull);
  }
  bool IsGoto() const {
    return opcode() == Opcode::kGoto || opcode() == Opcode::kGotoW;
  }
  bool IsJsr() const {
    return opcode() == Opcode::kJsr || opcode() == Opcode::kJsrW;
  }
  bool IsSwitch() const {
    return InRange(opcode(), Opcode::kTableswitch, Opcode::kLookupswitch);
  }
  bool IsReturn() const {
    return InRange(opcode(), Opcode::kIreturn, Opcode::kReturn);
  }
  bool IsInvoke() const {
    return InRange(opcode(), Opcode::kInvokevirtual, Opcode::kInvokedynamic);
  }
  // Whether control can pass straight to the next instruction. From a jsr it
  // cannot: it gets there by way of a ret.
  bool FallsThrough() const {
    return !InRange(opcode(), Opcode::kGoto, Opcode::kReturn) &&
           opcode() != Opcode::kAthrow && opcode() < Opcode::kGotoW;
  }

  // Calls `visit(bci)` for each target of a branch, jsr or switch.
  template <typename Visit>
  void ForEachTarget(Visit visit) const {
    if (IsConditionalBranch() || IsGoto() || IsJsr()) {
      visit(branch_target());
    } else if (IsSwitch()) {
      const Switch cases = AsSwitch();
      visit(cases.default_target());
      for (uint32_t i = 0; i < cases.size(); ++i) visit(cases.target(i));
    }
  }

 private:
  Instruction(const uint8_t* code, uint32_t bci) : code_(code), bci_(bci) {}

  int32_t S1(size_t offset) const { return (U1(offset) ^ 0x80) - 0x80; }
  int32_t S2(size_t offset) const { return ReadS2(code_ + bci_ + offset); }

  const uint8_t* code_;
  uint32_t bci_;
};

// for (const Instruction instruction : Instructions(code.bytecode)) ...
class Instructions {
 public:
  class Iterator {
   public:
    explicit Iterator(Instruction at) : at_(at) {}
    Instruction operator*() const { return at_; }
    Iterator& operator++() {
      at_ = at_.Next();
      return *this;
    }
    bool operator==(size_t end) const { return at_.bci() >= end; }

   private:
    Instruction at_;
  };

  explicit Instructions(std::span<const uint8_t> code) : code_(code) {}
  Iterator begin() const { return Iterator(Instruction(code_, 0)); }
  size_t end() const { return code_.size(); }

 private:
  std::span<const uint8_t> code_;
};

// The length of the instruction at `bci`, or 0 if it has no legal opcode or
// does not fit in `code`.
uint32_t CheckedLength(std::span<const uint8_t> code, uint32_t bci);

// For pop, pop2, swap and the dup family, the slots that are pushed, from the
// lowest, each as a position among those popped, where 0 is the lowest. So
// dup_x1 gives {1, 0, 1}.
std::span<const uint8_t> ShuffleOf(Opcode opcode);
constexpr bool IsShuffle(Opcode opcode) {
  return InRange(opcode, Opcode::kPop, Opcode::kSwap);
}

}  // namespace tenon::classfile

#endif  // TENON_CLASSFILE_BYTECODES_H_
