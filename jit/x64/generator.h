// Writes the instructions for each node.

#ifndef TENON_JIT_X64_GENERATOR_H_
#define TENON_JIT_X64_GENERATOR_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

#include "barriers/x64_assembler.h"
#include "base/function_ref.h"
#include "jit/abi.h"
#include "jit/backend/code_writer.h"
#include "jit/backend/plan.h"
#include "jit/code/compiled_method.h"
#include "jit/ir/graph.h"
#include "jit/regalloc/allocation.h"
#include "jit/runtime.h"
#include "jit/x64/assembler.h"
#include "jit/x64/target.h"
#include "xbyak/xbyak.h"

namespace tenon::jit::x64 {

class Generator final : private Assembler, private CodeWriter {
 public:
  Generator(const Target& target, const Plan& plan, std::span<uint8_t> buffer);

  // Returns false if the code does not fit in the buffer.
  bool Generate();

 private:
  // Operands.
  int RegisterOf(const Node* node, size_t input) const {
    return node->inputs[input]->Is(Op::kThread)
               ? abi::kThread
               : allocation_.InputOf(node, input).reg();
  }
  Xbyak::Reg32e In(const Node* node, size_t input) const {
    return General(RegisterOf(node, input), node->inputs[input]->type);
  }
  Xbyak::Reg64 In64(const Node* node, size_t input) const {
    return Xbyak::Reg64(RegisterOf(node, input));
  }
  Xbyak::Xmm FloatIn(const Node* node, size_t input) const {
    return Float(RegisterOf(node, input));
  }
  Xbyak::Reg32e Out(const Node* node) const {
    return General(allocation_.ResultOf(node).reg(), node->type);
  }
  Xbyak::Xmm FloatOut(const Node* node) const {
    return Float(allocation_.ResultOf(node).reg());
  }
  Xbyak::RegExp Field(const Xbyak::Reg& object, int32_t offset) const {
    return r12 + object.cvt64() * kWordSize + offset;
  }
  void MoveIfOther(const Xbyak::Reg& to, const Xbyak::Reg& from) {
    if (to.getIdx() != from.getIdx()) mov(to, from);
  }
  void TakeResult(const Node* node, int reg) {
    const Move move = {allocation_.ResultOf(node), Location::Register(reg),
                       node};
    const bool is_whole = IsWide(node->type) || node->type == Type::kRef;
    if (move.to != move.from || !is_whole) MoveValue(move);
  }

  // Calls `emit` with an integer input as a register, an immediate or memory.
  template <typename Emit>
  void WithOperand(const Node* node, size_t input, Emit emit) {
    const Node* value = node->inputs[input];
    if (IsFolded(value)) {
      emit(SizeOf(value->type)[AddressOf(value)]);
    } else if (!value->Has(kFloating) || value->Is(Op::kThread)) {
      emit(In(node, input));
    } else if (value->IsConstant() && FitsImmediate(value->imm)) {
      emit(value->As<int32_t>());
    } else if (IsLinkedOperand(value)) {
      WithLinkedOperand(value, emit);
    } else {
      emit(Word(WordOf(value)));
    }
  }

  // generator.cc: the frame, blocks and control flow.
  uint32_t WrittenSize() const override { return offset(); }
  void WritePrologue(bool checks_stack) override;
  void BeginBlock(CodeLabel& label, bool is_hot_loop) override;
  void WriteMoves(std::span<const Move> moves) override { MoveAtOnce(moves); }
  void WriteNode(const Node* node) override;
  bool CanFold(const Node* value, const Node* user) const override;
  void WriteDetour(Detour& detour) override;
  void JumpUnlessNext(const Block* block);
  void EmitIf(const Node* node);
  void EmitSwitch(const Node* node);
  void EmitReturn(const Node* node);

  // arithmetic.cc
  void EmitArithmetic(const Node* node);
  void EmitBinary(const Node* node);
  void EmitFloatBinary(const Node* node);
  void EmitFloatUnary(const Node* node);
  void EmitFloatExtremum(const Node* node);
  void EmitFma(const Node* node);
  void EmitDivision(const Node* node);
  void EmitShift(const Node* node);
  void EmitConversion(const Node* node);
  void EmitSaturation(const Node* node);
  void EmitNarrow(const Node* node);
  void EmitZeroCount(const Node* node);
  void EmitBitReversal(const Node* node);
  void EmitCompare(const Node* node);
  void EmitSelect(const Node* node);
  void CompareFloats(const Node* node, size_t left, size_t right);
  // Returns the flags that say that the node's condition holds.
  Flags EmitTest(const Node* node);
  Flags CompareIntegers(const Node* node, Condition condition);
  void TryArithmetic(const Node* node, Condition condition);

  // vectors.cc
  static int BytesOf(const Node* vector);
  // The register, as wide as the node's shape.
  static Xbyak::Xmm VectorLike(const Node* node, int reg);
  Xbyak::Xmm VectorIn(const Node* node, size_t input) const {
    return VectorLike(node, RegisterOf(node, input));
  }
  Xbyak::Xmm VectorOut(const Node* node) const {
    return VectorLike(node, allocation_.ResultOf(node).reg());
  }
  static bool CanFoldVector(const Node* value, const Node* user);
  // Calls `emit` with an input of so many bytes, as a register or as memory.
  void WithVector(const Node* node, size_t input, int size,
                  FunctionRef<void(const Xbyak::Operand&)> emit);
  void EmitVector(const Node* node);
  void EmitBroadcast(const Node* node);
  void EmitVectorFma(const Node* node);
  void EmitCallOnLanes(const Node* node);
  void EmitLongProduct(const Node* node);
  void EmitVectorShift(const Node* node);
  void EmitVectorConversion(const Node* node);
  void EmitSignBits(const Node* node);
  // Puts those of the node's state in their slots.
  void SaveVectorsOfState(const Node* node);
  void SaveLiveVectors(const Node* node);
  void RestoreLiveVectors(const Node* node);
  // Before other code runs, which may use the older encodings.
  void LeaveLastingVectors();

  // vector_memory.cc
  void EmitVectorLoad(const Node* node);
  void EmitVectorStore(const Node* node);
  void EmitLaneByLane(const Node* node);
  void EmitGather(const Node* node);

  // memory.cc
  Xbyak::RegExp AddressOf(const Node* access);
  void PrepareForBarriers(barriers::X64Assembler& assembler);
  void EmitLoad(const Node* node);
  void EmitStore(const Node* node);
  void EmitFullFence();
  void EmitAtomic(const Node* node);
  // Leaves the old value in rax, and the outcome of a comparison in the flags.
  void UpdateAtomically(const Node* node);

  // calls.cc
  void PassArguments(const Node* call);
  void EmitCall(const Node* call);
  void LoadEntryOfCallee();
  CodeLabel& CallStubOf(const Node* method);
  void EmitCallStubs();
  void CallAligned(const Xbyak::Operand& function, uint32_t pushed_words);
  void CallLeaf(Entry entry, uint32_t pushed_words);
  void CallThroughExit(Entry entry);
  void CountDown(CodeLabel& if_spent);
  void EmitPoll(const Node* node);
  void PushRegisters(RegisterSet registers);
  void PopRegisters(RegisterSet registers);
  void CallAside(const Node* node, Entry entry);
  void CallStub(const Node* node);
  void MoveInputs(const Node* node, std::span<const abi::Register> to);
  void RecordFault(const Node* access);

  const Target& target_;
  const Layout& layout_;
  barriers::ColdCalls cold_calls_;
  // For each method that is called by name: loads its entry, and jumps there.
  ZoneVector<std::pair<const Node*, CodeLabel*>> call_stubs_;
  CodeLabel interpret_;
  CodeLabel deoptimize_;
};

}  // namespace tenon::jit::x64

#endif  // TENON_JIT_X64_GENERATOR_H_
