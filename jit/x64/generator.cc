#include "jit/x64/generator.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "base/check.h"
#include "jit/abi.h"
#include "jit/code/compiled_method.h"
#include "jit/ir/graph.h"
#include "jit/regalloc/allocation.h"
#include "jit/x64/assembler.h"
#include "jit/x64/backend.h"
#include "jit/x64/target.h"
#include "xbyak/xbyak.h"

namespace tenon::jit::x64 {
namespace {

constexpr size_t kMaxCodeSize = size_t{512} << 10;
// The prologue checks the stack before it builds the frame, which must
// therefore fit in the slack below the limit.
constexpr int kMaxSlots = 2000;

constexpr uint32_t kLoopAlignment = 32;
constexpr float kAlignedFrequency = 4;

// The interpreter may go on from a trap to calls that the code has left out,
// and leaves it to their callees to check the stack.
bool MayLeadToCall(const Node* node) {
  if (node->Is(Op::kCall) || node->Is(Op::kCallInterface)) return true;
  if (!node->Is(Op::kGuard) && !node->Is(Op::kDeoptimize)) return false;
  bool has_handler = false;
  for (const FrameState* s = node->state; s != nullptr; s = s->caller) {
    has_handler |= s->has_handler;
  }
  return has_handler || node->As<Trap>() != Trap::kCheck;
}

}  // namespace

const char* GenerateCode(const Target& target, const Request& request,
                         Graph& graph, CompiledMethod& result) {
  Target::LoadConstants(graph);
  const Allocation allocation(graph, target);
  if (allocation.slot_count() > kMaxSlots) return "the frame is too large";
  const auto buffer = std::make_unique_for_overwrite<uint8_t[]>(kMaxCodeSize);
  Xbyak::ClearError();
  Generator generator(target, request, graph, allocation,
                      {buffer.get(), kMaxCodeSize}, result);
  return generator.Generate() ? nullptr : "the code is too large";
}

Generator::Generator(const Target& target, const Request& request, Graph& graph,
                     const Allocation& allocation, std::span<uint8_t> buffer,
                     CompiledMethod& result)
    : Assembler(buffer, result.data),
      target_(target),
      layout_(target.runtime().layout()),
      request_(request),
      graph_(graph),
      allocation_(allocation),
      result_(result),
      frame_words_(WordOfSlot(allocation.slot_count())),
      labels_(graph.zone().NewArray<CodeLabel>(graph.blocks().size())),
      detours_(&graph.zone()),
      reference_words_(&graph.zone()),
      landings_(&graph.zone()) {}

bool Generator::Generate() {
  EmitPrologue();
  ZoneVector<const Block*> blocks(&graph_.zone());
  for (const Block* block : graph_.blocks()) {
    if (!IsEmpty(block)) blocks.push_back(block);
  }
  for (size_t i = 0; i < blocks.size(); ++i) {
    next_block_ = i + 1 < blocks.size() ? blocks[i + 1] : nullptr;
    EmitBlock(blocks[i]);
  }
  for (Detour* detour : detours_) EmitDetour(*detour);
  cold_calls_.Emit(*this);
  if (deoptimize_.last_use != 0) {
    Bind(deoptimize_);
    jmp(Word(Datum::Kind::kEntry, Entry::kDeoptimize));
  }
  if (interpret_.last_use != 0) {
    Bind(interpret_);
    mov(rbx, Word(Datum::Kind::kMethod, request_.method));
    jmp(Word(Datum::Kind::kEntry, Entry::kInterpreter));
  }
  if (const int error = Xbyak::GetError(); error != 0) {
    if (error == Xbyak::ERR_CODE_IS_TOO_BIG) return false;
    Fatal("the compiler misused an instruction: %s",
          Xbyak::ConvertErrorToString(error));
  }
  for (const auto& [safepoint, block] : landings_) {
    result_.safepoints[safepoint].landing_offset = LabelOf(block).offset;
  }
  result_.instructions.assign(getCode(), getCurr());
  return true;
}

// If the thread must stop or is out of stack, or quick code has become hot, the
// interpreter takes this call and deals with that. A method that leads to no
// other needs no check of the stack.
void Generator::EmitPrologue() {
  if (request_.budget.is_quick) CountDown(interpret_);
  bool calls_java = false;
  ForEachNode(graph_, [&](const Node* node) {
    calls_java = calls_java || MayLeadToCall(node);
  });
  if (calls_java && !request_.loop_entry) {
    cmp(rsp, qword[r15 + layout_.thread.stack_limit]);
    Jump(Flags::kBelow, interpret_);
  }
  push(rbp);
  mov(rbp, rsp);
  sub(rsp, frame_words_ * kWordSize);
}

bool Generator::IsEmpty(const Block* block) const {
  return block != graph_.entry() && block->nodes.size() == 1 &&
         block->terminator()->Is(Op::kGoto) &&
         allocation_.EntryMoves(block).empty() &&
         allocation_.MovesBefore(block->terminator()).empty() &&
         allocation_.ExitMoves(block).empty();
}

// Every cycle has a poll or a test, so this ends.
const Block* Generator::DestinationOf(const Block* block) const {
  while (IsEmpty(block)) block = block->successors[0];
  return block;
}

void Generator::JumpUnlessNext(const Block* block) {
  if (DestinationOf(block) != next_block_) Jump(LabelOf(block));
}

void Generator::EmitBlock(const Block* block) {
  if (block->IsLoopHeader() && block->frequency >= kAlignedFrequency) {
    nop(-offset() % kLoopAlignment);
  }
  Bind(labels_[block->id]);
  MoveAtOnce(allocation_.EntryMoves(block));
  for (const Node* node : block->nodes) {
    MoveAtOnce(allocation_.MovesBefore(node));
    EmitNode(node);
  }
}

void Generator::EmitNode(const Node* node) {
  if (node->IsVector()) return EmitVector(node);
  switch (node->op) {
    case Op::kParameter:
    case Op::kCaught:
    case Op::kKeepAlive:
    case Op::kLoopEntry:
    case Op::kCheckpoint:
      return;
    case Op::kBox:
      return MoveIfOther(Out(node), In(node, 0));
    case Op::kAddressOf:
      return lea(Out(node), ptr[AddressOf(node)]);
    case Op::kFirstLane:
      return IsWide(node->type) ? vmovq(Out(node).cvt64(), FloatIn(node, 0))
                                : vmovd(Out(node).cvt32(), FloatIn(node, 0));
    case Op::kLeaveVectors:
      // Or the older instructions would run slowly.
      return vzeroupper();
    case Op::kCopy:
      return MoveValue(
          {allocation_.ResultOf(node), Location(), node->inputs[0]});
    case Op::kClassOf:
      return LoadClass(Out(node).cvt64(), In(node, 0));
    case Op::kArrayLength:
      return mov(Out(node), dword[Field(In(node, 0), kArrayLengthOffset)]);
    case Op::kLoad:
      return EmitLoad(node);
    case Op::kStore:
      EmitStore(node);
      if (node->ordering == Ordering::kVolatile) EmitFullFence();
      return;
    case Op::kCompareAndSet:
    case Op::kCompareAndExchange:
    case Op::kExchange:
    case Op::kFetchAdd:
      return EmitAtomic(node);
    case Op::kFence:
      if (node->As<FenceKind>() == FenceKind::kPause) pause();
      if (node->As<FenceKind>() == FenceKind::kFull) EmitFullFence();
      return;
    case Op::kNew:
    case Op::kNewArray:
      return EmitAllocation(node);
    case Op::kMonitorEnter:
      return EmitMonitorEnter(node);
    case Op::kMonitorExit:
      return EmitMonitorExit(node);
    case Op::kNewestLock:
      mov(r11, qword[r15 + layout_.thread.lock_top]);
      return mov(Out(node), dword[r11 - kWordSize]);
    case Op::kCall:
    case Op::kCallInterface:
    case Op::kCallRuntime:
    case Op::kCallLeaf:
      return EmitCall(node);
    case Op::kPoll:
      return EmitPoll(node);
    case Op::kGuard:
      return EmitTrap(node, Not(EmitTest(node)));
    case Op::kDeoptimize:
      return EmitTrap(node, Flags::kAlways);
    case Op::kGoto:
    case Op::kCatch:
      MoveAtOnce(allocation_.ExitMoves(node->block));
      return JumpUnlessNext(node->block->successors[0]);
    case Op::kIf:
      return EmitIf(node);
    case Op::kSwitch:
      return EmitSwitch(node);
    case Op::kReturn:
      return EmitReturn(node);
    case Op::kUnreachable:
      return ud2();
    default:
      return EmitArithmetic(node);
  }
}

void Generator::EmitIf(const Node* node) {
  const Block* if_true = node->block->successors[0];
  const Block* if_false = node->block->successors[1];
  Flags flags = EmitTest(node);
  if (DestinationOf(if_true) == next_block_ ||
      (DestinationOf(if_false) != next_block_ &&
       if_true->frequency < if_false->frequency)) {
    std::swap(if_true, if_false);
    flags = Not(flags);
  }
  Jump(flags, LabelOf(if_true));
  JumpUnlessNext(if_false);
}

// The table holds each target's distance from the table.
void Generator::EmitSwitch(const Node* node) {
  LoadAddress(r11, NewDetour(node).entry);
  movsxd(r10, dword[r11 + In64(node, 0) * sizeof(int32_t)]);
  add(r11, r10);
  jmp(r11);
}

void Generator::EmitReturn(const Node* node) {
  PassArguments(node);
  leave();
  ret();
}

Generator::Detour& Generator::NewDetour(const Node* node) {
  return *detours_.emplace_back(graph_.zone().New<Detour>(Detour{node}));
}

void Generator::EmitDetour(Detour& detour) {
  const Node* node = detour.node;
  Bind(detour.entry);
  switch (node->op) {
    case Op::kSwitch:
      for (const uint32_t successor : node->block->cases) {
        dd(LabelOf(node->block->successors[successor]).offset -
           detour.entry.offset);
      }
      return;
    case Op::kGuard:
    case Op::kDeoptimize:
      Call(deoptimize_);
      return RecordSafepoint(detour.record);
    case Op::kConvert:
      EmitSaturation(node);
      break;
    case Op::kCallInterface:
      EmitSelectionMiss(detour);
      break;
    case Op::kMonitorEnter:
      EmitRecursiveEnter(detour);
      EmitSlowCall(node);
      break;
    default:
      EmitSlowCall(node);
  }
  Jump(detour.rejoin);
}

}  // namespace tenon::jit::x64
