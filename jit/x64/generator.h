// Writes the code for each node. The main line comes first, in block order, and
// then the slow paths, the traps and the jump tables.

#ifndef TENON_JIT_X64_GENERATOR_H_
#define TENON_JIT_X64_GENERATOR_H_

#include <cstddef>
#include <cstdint>
#include <span>

#include "barriers/x64_assembler.h"
#include "jit/abi.h"
#include "jit/code/compiled_method.h"
#include "jit/code/frame_record.h"
#include "jit/ir/graph.h"
#include "jit/regalloc/allocation.h"
#include "jit/request.h"
#include "jit/runtime.h"
#include "jit/x64/assembler.h"
#include "jit/x64/target.h"
#include "xbyak/xbyak.h"

namespace tenon::jit::x64 {

class Generator : private Assembler {
 public:
  Generator(const Target& target, const Request& request, Graph& graph,
            const Allocation& allocation, std::span<uint8_t> buffer,
            CompiledMethod& result);

  // Returns false if the code does not fit in the buffer.
  bool Generate();

 private:
  // The part of a node's code that is out of line.
  struct Detour {
    const Node* node;
    CodeLabel entry = {};
    CodeLabel rejoin = {};
    uint32_t record = 0;  // Of a trap; or the first word of an inline cache.
  };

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
    if (move.to != move.from || !IsWide(node->type)) MoveValue(move);
  }

  // Calls `emit` with an integer input as a register, an immediate or a datum.
  template <typename Emit>
  void WithOperand(const Node* node, size_t input, Emit emit) {
    const Node* value = node->inputs[input];
    if (!value->Has(kFloating) || value->Is(Op::kThread)) {
      emit(In(node, input));
    } else if (value->IsConstant() && FitsImmediate(value->imm)) {
      emit(value->As<int32_t>());
    } else {
      emit(Word(WordOf(value)));
    }
  }

  // generator.cc: the frame, blocks and control flow.
  void EmitPrologue();
  bool IsEmpty(const Block* block) const;
  const Block* DestinationOf(const Block* block) const;
  CodeLabel& LabelOf(const Block* block) {
    return labels_[DestinationOf(block)->id];
  }
  void JumpUnlessNext(const Block* block);
  void EmitBlock(const Block* block);
  void EmitNode(const Node* node);
  void EmitIf(const Node* node);
  void EmitSwitch(const Node* node);
  void EmitReturn(const Node* node);
  Detour& NewDetour(const Node* node);
  void EmitDetour(Detour& detour);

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
  void EmitCompare(const Node* node);
  void EmitSelect(const Node* node);
  void CompareFloats(const Node* node, size_t left, size_t right);
  // Returns the flags that say that the node's condition holds.
  Flags EmitTest(const Node* node);

  // vectors.cc
  Xbyak::Xmm VectorLike(const Node* value, int reg) const;
  Xbyak::Xmm VectorIn(const Node* node, size_t input) const {
    return VectorLike(node->inputs[input], RegisterOf(node, input));
  }
  Xbyak::Xmm VectorOut(const Node* node) const {
    return VectorLike(node, allocation_.ResultOf(node).reg());
  }
  void EmitVector(const Node* node);
  void EmitBroadcast(const Node* node);
  void EmitVectorLoad(const Node* node);
  void EmitVectorStore(const Node* node);
  void EmitVectorBinary(const Node* node);
  void EmitLongProduct(const Node* node);
  void EmitVectorShift(const Node* node);
  void EmitVectorConversion(const Node* node);
  void EmitVectorSelect(const Node* node);
  void NarrowLanes(const Xbyak::Xmm& to, const Xbyak::Xmm& from, Cell cell);

  // objects.cc
  Xbyak::RegExp AddressOf(const Node* access);
  void EmitLoad(const Node* node);
  void EmitStore(const Node* node);
  void EmitFullFence();
  void EmitAtomic(const Node* node);
  void LoadClassIndex(const Xbyak::Reg& object);
  void LoadClass(const Xbyak::Reg64& to, const Xbyak::Reg& object);
  void TestSubtype();
  void EmitClassTest(const Node* node);
  void EmitAllocation(const Node* node);
  void EmitMonitorEnter(const Node* node);
  void EmitRecursiveEnter(Detour& detour);
  void EmitMonitorExit(const Node* node);

  // calls.cc
  void PassArguments(const Node* call);
  void EmitCall(const Node* call);
  void SelectInterfaceMethod(Detour& miss);
  void EmitSelectionMiss(Detour& detour);
  void CallLeaf(Entry entry, uint32_t pushed_words);
  void CallThroughExit(Entry entry);
  void CountDown(CodeLabel& if_spent);
  void EmitPoll(const Node* node);
  void EmitSlowCall(const Node* node);
  void EmitTrap(const Node* node, Flags flags);
  void RecordFault(const Node* access);
  Source SourceOf(const Node* node, const Node* value, RegisterSet pushed);
  uint32_t WordOfRegister(int reg, RegisterSet pushed) const;
  uint32_t Describe(const Node* node, RegisterSet pushed);
  void RecordSafepoint(uint32_t record) {
    result_.safepoints.push_back({offset(), record, 0});
  }

  const Target& target_;
  const Layout& layout_;
  const Request& request_;
  Graph& graph_;
  const Allocation& allocation_;
  CompiledMethod& result_;
  const uint32_t frame_words_;

  std::span<CodeLabel> labels_;  // By block.
  const Block* next_block_ = nullptr;
  ZoneVector<Detour*> detours_;
  ZoneVector<uint32_t> reference_words_;
  // Safepoints by index, and the blocks that their exceptions land in.
  ZoneVector<std::pair<size_t, const Block*>> landings_;
  barriers::ColdCalls cold_calls_;
  CodeLabel interpret_;
  CodeLabel deoptimize_;
  Detour* last_trap_ = nullptr;
  uint32_t last_record_ = 0;
};

}  // namespace tenon::jit::x64

#endif  // TENON_JIT_X64_GENERATOR_H_
