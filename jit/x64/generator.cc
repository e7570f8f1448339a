#include "jit/x64/generator.h"

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>

#include "base/check.h"
#include "heap/header.h"
#include "jit/abi.h"
#include "jit/backend/code_writer.h"
#include "jit/backend/plan.h"
#include "jit/code/compiled_method.h"
#include "jit/ir/graph.h"
#include "jit/regalloc/allocation.h"
#include "jit/x64/assembler.h"
#include "jit/x64/target.h"
#include "xbyak/xbyak.h"

namespace tenon::jit::x64 {
namespace {

constexpr uint32_t kLoopAlignment = 32;

// Whether an instruction can take it as an operand in memory.
bool IsWholeLoad(const Node* value) {
  return value->Is(Op::kArrayLength) ||
         (value->Is(Op::kLoad) && value->cell >= Cell::kInt &&
          !IsFloating(value->type) && !value->IsVector() &&
          !value->Has(kBarrier) && !value->MayFault());
}

bool HasImmediate(const Node* node) {
  const Node* value = node->inputs[1];
  return IsLinkedOperand(value) ||
         (value->IsConstant() && FitsImmediate(value->imm));
}

}  // namespace

bool Target::WriteCode(const Plan& plan) const {
  const auto buffer = std::make_unique_for_overwrite<uint8_t[]>(kMaxCodeSize);
  Xbyak::ClearError();
  return Generator(*this, plan, {buffer.get(), kMaxCodeSize}).Generate();
}

Generator::Generator(const Target& target, const Plan& plan,
                     std::span<uint8_t> buffer)
    : Assembler(buffer, plan.result, target.Has(kVectors),
                plan.graph.surroundings().has_wide_references),
      CodeWriter(plan),
      target_(target),
      layout_(plan.layout),
      call_stubs_(&plan.graph.zone()) {}

bool Generator::Generate() {
  WriteMethod();
  EmitCallStubs();
  cold_calls_.Emit(*this);
  if (deoptimize_.last_use != 0) {
    Bind(deoptimize_);
    jmp(Word(Datum::Kind::kEntry, Entry::kDeoptimize));
  }
  if (interpret_.last_use != 0) {
    Bind(interpret_);
    mov(rbx, Word(Datum::Kind::kMethod, plan_.request.method));
    jmp(Word(Datum::Kind::kEntry, Entry::kInterpreter));
  }
  if (const int error = Xbyak::GetError(); error != 0) {
    if (error == Xbyak::ERR_CODE_IS_TOO_BIG) return false;
    Fatal("the compiler misused an instruction: %s",
          Xbyak::ConvertErrorToString(error));
  }
  plan_.result.instructions.assign(getCode(), getCurr());
  return true;
}

// If the thread must stop or is out of stack, or quick code has become hot, the
// interpreter takes this call and deals with that.
void Generator::WritePrologue(bool checks_stack) {
  if (plan_.request.IsTemporary()) CountDown(interpret_);
  if (checks_stack) {
    cmp(rsp, qword[r15 + layout_.thread.stack_limit]);
    Jump(Flags::kBelow, interpret_);
  }
  push(rbp);
  mov(rbp, rsp);
  sub(rsp, frames_.frame_words() * kWordSize);
}

void Generator::JumpUnlessNext(const Block* block) {
  if (!IsNext(block)) Jump(LabelOf(block));
}

void Generator::BeginBlock(CodeLabel& label, bool is_hot_loop) {
  if (is_hot_loop) nop(-offset() % kLoopAlignment);
  Bind(label);
}

bool Generator::CanFold(const Node* value, const Node* user) const {
  if (user->IsVector()) return CanFoldVector(value, user);
  if (user->Is(Op::kConvert) && user->type == Type::kLong) {
    return value->type == Type::kInt && IsWholeLoad(value);
  }
  if (user->inputs.size() < 2 || IsOverflowTest(user->condition)) return false;
  if (user->Is(Op::kAnd) && value->Is(Op::kLoad) && value->cell < Cell::kInt) {
    return !value->MayFault() &&
           user->inputs[1]->IsConstant((1 << 8 * jit::SizeOf(value->cell)) - 1);
  }
  if (!user->Has(kTests)) {
    // The address may need the scratch register, and so may the operation.
    return user->op >= Op::kAnd && user->op <= Op::kXor &&
           value == user->inputs[1] && IsWholeLoad(value) &&
           !Target::AddressNeedsScratch(value);
  }
  if (value == user->inputs[1]) return IsWholeLoad(value);
  if (value != user->inputs[0]) return false;
  if (IsWholeLoad(value)) {
    return HasImmediate(user) || !user->inputs[1]->Has(kFloating);
  }
  if (user->condition > Condition::kNotEqual ||
      !user->inputs[1]->IsConstant(0)) {
    return false;
  }
  // These leave their answer in the zero flag.
  return (value->Is(Op::kAnd) && !value->IsVector()) ||
         (value->Is(Op::kCallStub) && value->type == Type::kInt) ||
         value->Is(Op::kCompareAndSet);
}

void Generator::WriteNode(const Node* node) {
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
    case Op::kPrefetch:
      return prefetchw(ptr[AddressOf(node)]);
    case Op::kFirstLane:
      return IsWide(node->type) ? vmovq(Out(node).cvt64(), FloatIn(node, 0))
                                : vmovd(Out(node).cvt32(), FloatIn(node, 0));
    case Op::kLeaveVectors:
      // Or the older instructions would run slowly.
      if (!plan_.graph.has_lasting_vectors()) vzeroupper();
      return;
    case Op::kSignBits:
      return EmitSignBits(node);
    case Op::kCopy:
      return MoveValue(
          {allocation_.ResultOf(node), Location(), node->inputs[0]});
    case Op::kObjectAt:
      MoveIfOther(Out(node).cvt64(), In(node, 0));
      return shr(Out(node).cvt64(), heap::kWordShift);
    case Op::kArrayLength:
      return mov(Out(node), dword[AddressOf(node)]);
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
    case Op::kCallAside:
      return CallAside(node, node->As<Entry>());
    case Op::kCallStub:
      CallStub(node);
      if (node->type != Type::kInt) return;
      setz(Out(node).cvt8());
      return movzx(Out(node), Out(node).cvt8());
    case Op::kCall:
    case Op::kCallRuntime:
    case Op::kCallLeaf:
      return EmitCall(node);
    case Op::kPoll:
      return EmitPoll(node);
    case Op::kGuard:
      return Jump(Not(EmitTest(node)), DetourOfTrap(node).entry);
    case Op::kDeoptimize:
      return Jump(DetourOfTrap(node).entry);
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
  if (IsNext(if_true) ||
      (!IsNext(if_false) && if_true->frequency < if_false->frequency)) {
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
  LeaveLastingVectors();
  leave();
  ret();
}

void Generator::WriteDetour(Detour& detour) {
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
      SaveVectorsOfState(node);
      LeaveLastingVectors();
      Call(deoptimize_);
      return plan_.result.safepoints.push_back({offset(), detour.record, 0});
    case Op::kBits:
      for (const Node* word : node->inputs) dq(word->As<uint64_t>());
      return;
    case Op::kConvert:
      EmitSaturation(node);
      break;
    default:
      CallAside(node, Entry::kPoll);
  }
  Jump(detour.rejoin);
}

}  // namespace tenon::jit::x64
