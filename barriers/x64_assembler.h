// The barriers' assembler, over xbyak.

#ifndef TENON_BARRIERS_X64_ASSEMBLER_H_
#define TENON_BARRIERS_X64_ASSEMBLER_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "barriers/assembler.h"
#include "xbyak/xbyak.h"

namespace tenon::barriers {

// Calls of slow paths that wait to be written after the hot code. Those of one
// slow path share a routine, so that each is five instructions.
class ColdCalls {
 public:
  // Writes them here, and forgets them.
  void Emit(Xbyak::CodeGenerator& code);

 private:
  friend class X64Assembler;

  struct Call {
    SlowPath path;
    Memory argument;
    Register result;
    Width reference_width;
    size_t resume;  // The end of the branch that leads to it.
  };

  Register mutator_ = Register::kNone;
  Register heap_base_ = Register::kNone;
  std::vector<Call> calls_;
};

// Cheap to make: one for each access is fine. `mutator` may not be rax or rsi.
class X64Assembler final : public Assembler {
 public:
  explicit X64Assembler(Xbyak::CodeGenerator& code,
                        Register mutator = RegisterOf(Xbyak::Operand::R15),
                        Register heap_base = RegisterOf(Xbyak::Operand::R12))
      : code_(code), mutator_(mutator), heap_base_(heap_base) {}

  // With this, a conditional call costs the hot code one branch that is not
  // taken.
  void DeferCallsTo(ColdCalls& cold) { cold_ = &cold; }

  // xbyak's operands in the barriers' terms.
  static Register From(const Xbyak::Reg& reg) {
    return RegisterOf(reg.getIdx());
  }
  static Memory From(const Xbyak::RegExp& address);

  Register mutator() const override { return mutator_; }
  Register heap_base() const override { return heap_base_; }

  void Move(Register to, Register from) override;
  void LoadAddress(Register to, Memory from) override;
  void Load(Width width, Register to, Memory from) override;
  void Store(Width width, Memory to, Register from) override;
  void StoreZero(Width width, Memory to) override;
  void StoreByte(Memory to, uint8_t value) override;
  void AtomicExchange(Width width, Memory slot, Register value) override;
  void AtomicCompareAndSwap(Width width, Memory slot,
                            Register desired) override;
  void Add(Register to, Memory addend) override;
  void Add(Memory to, int32_t addend) override;
  void ShiftRight(Register value, int bits) override;
  void Compare(Width width, Register left, Register right) override;
  void Test(Width width, Register value) override;
  void TestByte(Memory value, uint8_t mask) override;
  Label NewLabel() override;
  void Bind(Label label) override;
  void Jump(Condition condition, Label label) override;
  void CallSlowPath(Condition condition, SlowPath path, Memory argument,
                    Register result) override;

 private:
  friend class ColdCalls;

  Xbyak::Address At(Width width, Memory memory) const;

  // A routine takes its argument in rsi, leaves its result there, and changes
  // no other register.
  void EmitRoutine(SlowPath path);
  void BeforeRoutine(Memory argument, Register result);
  void AfterRoutine(Register result);

  Xbyak::CodeGenerator& code_;
  Register mutator_;
  Register heap_base_;
  ColdCalls* cold_ = nullptr;
  std::vector<std::unique_ptr<Xbyak::Label>> labels_;
};

}  // namespace tenon::barriers

#endif  // TENON_BARRIERS_X64_ASSEMBLER_H_
