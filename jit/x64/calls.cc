// Every way of leaving the method's code.

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

#include "jit/abi.h"
#include "jit/code/compiled_method.h"
#include "jit/ir/callee.h"
#include "jit/ir/graph.h"
#include "jit/regalloc/allocation.h"
#include "jit/regalloc/location.h"
#include "jit/x64/assembler.h"
#include "jit/x64/generator.h"
#include "jit/x64/target.h"
#include "xbyak/xbyak.h"

namespace tenon::jit::x64 {
namespace {

constexpr int kCStackAlignment = 16;

// Code that is soon to be replaced is not worth the runtime's keeping track.
// And a call of a native method would go by way of its stub for ever.
bool CallsByName(const Node* call, const Request& request) {
  return call->Is(Op::kCall) && call->inputs[0]->Is(Op::kMethod) &&
         call->As<Callee>() != Callee::kNative && !request.IsTemporary();
}

}  // namespace

void Generator::PassArguments(const Node* call) {
  std::array<Move, abi::kArguments.size() + 1> moves;
  size_t count = 0;
  for (size_t i = CallsByName(call, plan_.request) ? 1 : 0;
       i < call->inputs.size(); ++i) {
    const int reg = target_.DestinationOf(call, i);
    const Move move = {Location::Register(reg != kNoRegister ? reg : kScratch),
                       allocation_.InputOf(call, i), call->inputs[i]};
    if (reg == kNoRegister) {
      const auto slot = static_cast<int32_t>(Target::ArgumentSlotOf(call, i));
      const int32_t place = layout_.thread.arguments + slot * kWordSize;
      if (move.from.is_register() && !move.from.is_float_register()) {
        mov(qword[r15 + place], Xbyak::Reg64(move.from.reg()));
      } else if (move.value->IsConstant() &&
                 std::in_range<int32_t>(move.value->imm)) {
        mov(qword[r15 + place], move.value->imm);
      } else {
        MoveValue(move);
        mov(qword[r15 + place], r11);
      }
    } else if (move.to != move.from) {
      moves[count++] = move;
    }
  }
  MoveAtOnce(std::span(moves).first(count));
}

void Generator::EmitCall(const Node* node) {
  PassArguments(node);
  LeaveLastingVectors();
  if (node->Is(Op::kCallLeaf)) {
    CallLeaf(node->As<Entry>(), 0);
    if (node->type == Type::kVoid) return;
    return TakeResult(
        node, IsFloating(node->type) ? kFirstFloatRegister : abi::kResult);
  }
  if (node->Is(Op::kCallRuntime)) {
    CallThroughExit(node->As<Entry>());
  } else if (CallsByName(node, plan_.request)) {
    CallMethod(CallStubOf(node->inputs[0]), node->inputs[0]);
  } else {
    LoadEntryOfCallee();
    call(rax);
  }
  RecordCall(node, offset(), 0);
  if (node->type == Type::kVoid) return;
  const bool is_native =
      node->Is(Op::kCall) && node->As<Callee>() == Callee::kNative;
  TakeResult(node, is_native && IsFloating(node->type) ? kFirstFloatRegister
                                                       : abi::kResult);
}

// From the method in rbx, to rax.
void Generator::LoadEntryOfCallee() {
  mov(rax, qword[rbx + layout_.method_entry]);
  add(rax, qword[r15 + layout_.thread.code_base]);
}

CodeLabel& Generator::CallStubOf(const Node* method) {
  for (const auto& [other, label] : call_stubs_) {
    if (other == method) return *label;
  }
  return *call_stubs_.emplace_back(method, plan_.graph.zone().New<CodeLabel>())
              .second;
}

void Generator::EmitCallStubs() {
  for (const auto& [method, label] : call_stubs_) {
    Bind(*label);
    mov(rbx, Word(WordOf(method)));
    LoadEntryOfCallee();
    jmp(rax);
  }
}

void Generator::CallLeaf(Entry entry, uint32_t pushed_words) {
  CallAligned(Word(Datum::Kind::kEntry, entry), pushed_words);
}

void Generator::CallAligned(const Xbyak::Operand& function,
                            uint32_t pushed_words) {
  and_(rsp, -kCStackAlignment);
  call(function);
  lea(rsp, ptr[rbp + OffsetOfWord(frames_.frame_words() + pushed_words - 1)]);
}

void Generator::CallThroughExit(Entry entry) {
  mov(rax, Word(Datum::Kind::kEntry, entry));
  call(Word(Datum::Kind::kEntry, Entry::kExitCall));
}

void Generator::CountDown(CodeLabel& if_spent) {
  mov(r11, Word(Datum::Kind::kMethod, plan_.request.method));
  mov(r11, qword[r11 + layout_.method_profile]);
  dec(dword[r11 + layout_.countdown]);
  Jump(Flags::kSign, if_spent);
}

void Generator::EmitPoll(const Node* node) {
  const Block* block = node->block;
  Detour& detour = NewDetour(node);
  if (plan_.request.IsTemporary()) CountDown(detour.entry);
  cmp(rsp, qword[r15 + layout_.thread.stack_limit]);
  // Where nothing but the back edge follows, one branch serves for both.
  if (block->nodes.end()[-2] == node && block->terminator()->Is(Op::kGoto) &&
      allocation_.MovesBefore(block->terminator()).empty() &&
      allocation_.ExitMoves(block).empty()) {
    Jump(Flags::kAboveOrEqual, LabelOf(block->successors[0]));
  }
  Jump(Flags::kBelow, detour.entry);
  Bind(detour.rejoin);
}

// Neither changes the flags.
void Generator::PushRegisters(RegisterSet registers) {
  ForEachRegister(registers, [&](int reg) {
    if (reg < kFirstFloatRegister) return push(Xbyak::Reg64(reg));
    lea(rsp, ptr[rsp - kWordSize]);
    movsd(qword[rsp], Float(reg));
  });
}

void Generator::PopRegisters(RegisterSet registers) {
  for (int reg = kRegisterCount; reg-- > 0;) {
    if ((registers & SetOf(reg)) == 0) continue;
    if (reg < kFirstFloatRegister) {
      pop(Xbyak::Reg64(reg));
    } else {
      movsd(Float(reg), qword[rsp]);
      lea(rsp, ptr[rsp + kWordSize]);
    }
  }
}

void Generator::CallAside(const Node* node, Entry entry) {
  const RegisterSet live = allocation_.LiveDuring(node).registers;
  SaveLiveVectors(node);
  PushRegisters(live);
  MoveInputs(node, std::span(abi::kArguments).subspan(1));
  if (node->state != nullptr) {
    CallThroughExit(entry);
    RecordCall(node, offset(), live);
  } else {
    mov(rdi, r15);
    CallLeaf(entry, std::popcount(live));
  }
  if (node->type != Type::kVoid) TakeResult(node, abi::kResult);
  PopRegisters(live);
  RestoreLiveVectors(node);
}

void Generator::CallStub(const Node* node) {
  const RegisterSet saved = allocation_.LiveDuring(node).registers &
                            (SetOf(kStubInputs[0]) | SetOf(kStubInputs[1]));
  SaveLiveVectors(node);
  PushRegisters(saved);
  MoveInputs(node, kStubInputs);
  call(Word(Datum::Kind::kEntry, node->As<Entry>()));
  if (node->type != Type::kInt) TakeResult(node, kStubInputs[0]);
  PopRegisters(saved);
  RestoreLiveVectors(node);
}

void Generator::MoveInputs(const Node* node,
                           std::span<const abi::Register> to) {
  std::array<Move, abi::kArguments.size()> moves;
  size_t count = 0;
  for (size_t i = 0; i < node->inputs.size(); ++i) {
    moves[count] = {Location::Register(to[i]), allocation_.InputOf(node, i),
                    node->inputs[i]};
    if (moves[count].to != moves[count].from) ++count;
  }
  MoveAtOnce(std::span(moves).first(count));
}

// The next instruction is the one that touches memory. If it faults, the
// runtime makes it a call of the trap's stub that is one byte long.
void Generator::RecordFault(const Node* access) {
  if (!access->MayFault()) return;
  SaveVectorsOfState(access);
  plan_.result.safepoints.push_back(
      {offset() + 1, frames_.DescribeTrap(access), 0});
}

}  // namespace tenon::jit::x64
