// Every way of leaving the method's code, and the records that go with them.

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>

#include "jit/abi.h"
#include "jit/code/compiled_method.h"
#include "jit/code/frame_record.h"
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

// The deoptimisation stub pushes them all.
constexpr RegisterSet kAllRegisters = ~RegisterSet{0};

bool IsTrap(const Node* node) {
  return node->Is(Op::kGuard) || node->Is(Op::kDeoptimize) || node->MayFault();
}

Trap TrapOf(const Node* node) {
  if (node->MayFault()) return Trap::kFault;
  return IsTrap(node) ? node->As<Trap>() : Trap::kException;
}

}  // namespace

void Generator::PassArguments(const Node* call) {
  std::array<Move, abi::kArguments.size() + 1> moves;
  size_t count = 0;
  for (size_t i = 0; i < call->inputs.size(); ++i) {
    const int reg = target_.DestinationOf(call, i);
    const Move move = {Location::Register(reg != kNoRegister ? reg : kScratch),
                       allocation_.InputOf(call, i), call->inputs[i]};
    if (reg == kNoRegister) {
      const auto slot = static_cast<int32_t>(Target::ArgumentSlotOf(call, i));
      const int32_t place = layout_.thread.arguments + slot * kWordSize;
      MoveValue(move);
      mov(qword[r15 + place], r11);
    } else if (move.to != move.from) {
      moves[count++] = move;
    }
  }
  MoveAtOnce(std::span(moves).first(count));
}

void Generator::EmitCall(const Node* node) {
  PassArguments(node);
  if (node->Is(Op::kCallLeaf)) {
    CallLeaf(node->As<Entry>(), 0);
    if (node->type == Type::kVoid) return;
    return TakeResult(
        node, IsFloating(node->type) ? kFirstFloatRegister : abi::kResult);
  }
  if (node->Is(Op::kCallRuntime)) {
    CallThroughExit(node->As<Entry>());
  } else {
    Detour* miss = node->Is(Op::kCallInterface) ? &NewDetour(node) : nullptr;
    if (miss != nullptr) SelectInterfaceMethod(*miss);
    mov(rax, qword[rbx + layout_.method_entry]);
    add(rax, qword[r15 + layout_.thread.code_base]);
    if (miss != nullptr) Bind(miss->rejoin);
    call(rax);
  }
  const Block* block = node->block;
  if (block->terminator()->Is(Op::kCatch) && block->nodes.end()[-2] == node) {
    landings_.emplace_back(result_.safepoints.size(), block->successors[1]);
  }
  RecordSafepoint(Describe(node, 0));
  if (node->type != Type::kVoid) TakeResult(node, abi::kResult);
}

// Into rbx. A call with one class of receiver has an inline cache. Any other
// tries the first place for the selector in the class's table.
void Generator::SelectInterfaceMethod(Detour& miss) {
  if (!miss.node->Has(kPolymorphic)) {
    miss.record = NewInlineCache();
    LoadClassIndex(rdi);
    cmp(r11d, Word(miss.record + 1));
    Jump(Flags::kNotEqual, miss.entry);
    return mov(rbx, Word(miss.record));
  }
  const auto& [selector_hash, mask, entries] = layout_.selections;
  mov(rbx, Word(Datum::Kind::kSelector, miss.node->imm));
  LoadClass(r10, rdi);
  mov(r10, qword[r10 + layout_.klass.selections]);
  test(r10, r10);
  Jump(Flags::kEqual, miss.entry);
  mov(eax, dword[rbx + selector_hash]);
  and_(eax, dword[r10 + mask]);
  add(eax, eax);
  cmp(rbx, qword[r10 + rax * kWordSize + entries]);
  Jump(Flags::kNotEqual, miss.entry);
  mov(rbx, qword[r10 + rax * kWordSize + entries + kWordSize]);
}

void Generator::EmitSelectionMiss(Detour& detour) {
  if (detour.node->Has(kPolymorphic)) {
    return mov(rax, Word(Datum::Kind::kEntry, Entry::kInvokeInterface));
  }
  mov(rbx, Word(Datum::Kind::kSelector, detour.node->imm));
  lea(r10, Word(detour.record + 1));
  mov(rax, Word(Datum::Kind::kEntry, Entry::kInlineCacheMiss));
}

void Generator::CallLeaf(Entry entry, uint32_t pushed_words) {
  and_(rsp, -kCStackAlignment);
  call(Word(Datum::Kind::kEntry, entry));
  lea(rsp, ptr[rbp + OffsetOfWord(frame_words_ + pushed_words - 1)]);
}

void Generator::CallThroughExit(Entry entry) {
  mov(rax, Word(Datum::Kind::kEntry, entry));
  call(Word(Datum::Kind::kEntry, Entry::kExitCall));
}

void Generator::CountDown(CodeLabel& if_spent) {
  mov(r11, Word(Datum::Kind::kMethod, request_.method));
  mov(r11, qword[r11 + layout_.method_profile]);
  dec(dword[r11 + layout_.countdown]);
  Jump(Flags::kSign, if_spent);
}

void Generator::EmitPoll(const Node* node) {
  const Block* block = node->block;
  Detour& detour = NewDetour(node);
  if (request_.budget.is_quick) CountDown(detour.entry);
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

// Calls the runtime from the middle of a node, with the live registers pushed.
void Generator::EmitSlowCall(const Node* node) {
  const RegisterSet live = allocation_.LiveDuring(node).registers;
  const auto pushed_words = static_cast<uint32_t>(std::popcount(live));
  ForEachRegister(live, [&](int reg) {
    if (reg < kFirstFloatRegister) return push(Xbyak::Reg64(reg));
    sub(rsp, kWordSize);
    movsd(qword[rsp], Float(reg));
  });
  if (node->Is(Op::kMonitorExit)) {
    mov(rdi, r15);
    mov(esi, r11d);
    CallLeaf(Entry::kWakeContender, pushed_words);
  } else {
    std::array<Move, 2> moves;
    for (size_t i = 0; i < node->inputs.size(); ++i) {
      moves[i] = {Location::Register(abi::kArguments[i + 1]),
                  allocation_.InputOf(node, i), node->inputs[i]};
    }
    MoveAtOnce(std::span(moves).first(node->inputs.size()));
    CallThroughExit(node->Is(Op::kNew)        ? Entry::kNewInstance
                    : node->Is(Op::kNewArray) ? Entry::kNewArray
                    : node->Is(Op::kPoll)     ? Entry::kPoll
                                              : Entry::kMonitorEnter);
    RecordSafepoint(Describe(node, live));
    if (node->type != Type::kVoid) mov(Out(node), eax);
  }
  for (int reg = kRegisterCount; reg-- > 0;) {
    if ((live & SetOf(reg)) == 0) continue;
    if (reg < kFirstFloatRegister) {
      pop(Xbyak::Reg64(reg));
    } else {
      movsd(Float(reg), qword[rsp]);
      add(rsp, kWordSize);
    }
  }
}

void Generator::EmitTrap(const Node* node, Flags flags) {
  const uint32_t record = Describe(node, kAllRegisters);
  if (last_trap_ == nullptr || last_trap_->record != record) {
    last_trap_ = &NewDetour(node);
    last_trap_->record = record;
  }
  Jump(flags, last_trap_->entry);
}

// The next instruction is the one that touches memory. If it faults, the
// runtime makes it a call of the trap's stub that is one byte long.
void Generator::RecordFault(const Node* access) {
  if (!access->MayFault()) return;
  result_.safepoints.push_back(
      {offset() + 1, Describe(access, kAllRegisters), 0});
}

uint32_t Generator::WordOfRegister(int reg, RegisterSet pushed) const {
  return frame_words_ + std::popcount(pushed & (SetOf(reg) - 1));
}

Source Generator::SourceOf(const Node* node, const Node* value,
                           RegisterSet pushed) {
  if (value->Is(Op::kVirtual)) {
    const std::span<const VirtualObject> all = node->state->virtuals->objects;
    const auto object = std::ranges::find(all, value, &VirtualObject::name);
    return {Source::Kind::kVirtual,
            static_cast<uint32_t>(object - all.begin())};
  }
  if (value->IsConstant() && value->As<uint64_t>() <= Source::kMaxIndex) {
    return {Source::Kind::kSmallConstant, value->As<uint32_t>()};
  }
  if (value->Has(kFloating)) return {Source::Kind::kDatum, WordOf(value)};
  const Location location = allocation_.During(node, value);
  return {IsWide(value->type) ? Source::Kind::kFrameWord
                              : Source::Kind::kHalfFrameWord,
          location.is_slot() ? WordOfSlot(location.slot())
                             : WordOfRegister(location.reg(), pushed)};
}

// A trap's frame is gone before the next safepoint, unless objects or an error
// have to be allocated for it. Even then only what its state refers to is still
// needed.
uint32_t Generator::Describe(const Node* node, RegisterSet pushed) {
  reference_words_.clear();
  if (!IsTrap(node)) {
    const LiveValues& live = allocation_.LiveDuring(node);
    for (const uint32_t slot : live.reference_slots) {
      reference_words_.push_back(WordOfSlot(slot));
    }
    ForEachRegister(live.reference_registers, [&](int reg) {
      reference_words_.push_back(WordOfRegister(reg, pushed));
    });
  } else if (node->state->virtuals != nullptr || node->MayFault()) {
    ForEachStateValue(node, graph_.NewVisit(), [&](const Node* value) {
      if (value->type != Type::kRef || value->Has(kFloating)) return;
      const uint32_t word = SourceOf(node, value, pushed).index;
      if (std::ranges::count(reference_words_, word) == 0) {
        reference_words_.push_back(word);
      }
    });
  }
  last_record_ = WriteFrameRecord(
      result_, last_record_, reference_words_, TrapOf(node), node->state,
      [&](const Node* value) { return SourceOf(node, value, pushed); });
  return last_record_;
}

}  // namespace tenon::jit::x64
