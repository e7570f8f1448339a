// Invocations: finding the callee, and deciding whether to inline it.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <ranges>
#include <span>
#include <string_view>
#include <utility>

#include "classfile/bytecodes.h"
#include "classfile/class_file.h"
#include "classfile/descriptor.h"
#include "jit/builder/builder.h"
#include "jit/frontend/activation.h"
#include "jit/frontend/flow.h"
#include "jit/frontend/intrinsics/call.h"
#include "jit/frontend/intrinsics/intrinsics.h"
#include "jit/ir/graph.h"
#include "jit/request.h"
#include "jit/runtime.h"

namespace tenon::jit {
namespace {

using classfile::VmAnnotation;

// How often a call runs for each invocation of the compiled method.
constexpr float kRareFrequency = 0.01F;
constexpr float kCommonFrequency = 0.25F;
constexpr float kLoopFrequency = 3;

// Limits that even a method that asks to be inlined must respect.
constexpr uint32_t kMaxDepth = 48;
constexpr uint32_t kMaxNodes = 12000;

// A receiver class gets a path of its own if it has this share of the calls.
constexpr float kWorthwhileShare = 0.3F;

constexpr int32_t kStressPeriod = 61;

}  // namespace

class Activation::IntrinsicCall final : public intrinsics::Call {
 public:
  IntrinsicCall(Activation& caller, MethodHandle method,
                const MethodFacts& facts, Arguments arguments)
      : Call(caller.builder_, caller.translation_.request,
             caller.translation_.machine, facts, arguments),
        caller_(caller),
        method_(method) {}

  bool MayGuard() override {
    return !caller_.Profile().HasTrapped(Trap::kIntrinsic);
  }
  void Guard(const Test& test) override {
    caller_.Guard(test, Trap::kIntrinsic);
  }
  Node* CallRealMethod() override {
    return caller_.InvokeWithoutInlining(method_, callee, arguments);
  }
  intrinsics::Result InlineRealMethod() override {
    if (!caller_.ShouldInline(method_, callee)) return std::nullopt;
    return caller_.Inline(method_, callee, arguments);
  }
  Node* NewInstance(ClassHandle initialized) override {
    caller_.RequireInitialized(initialized);
    return caller_.NewInstance(initialized);
  }
  Node* NewArray(ClassHandle array_class, Node* length) override {
    return caller_.NewArray(array_class, length);
  }
  FrameState* StateBefore() override { return caller_.StateBefore(); }
  FrameState* StateForHandlers() override {
    return caller_.StateForHandlers(Resume::kExecute);
  }
  const MethodFacts* CallerAt(int depth) override {
    const Activation* outer = &caller_;
    for (; outer != nullptr && depth > 0; --depth) outer = outer->caller_;
    return outer != nullptr ? &outer->facts_ : nullptr;
  }

 private:
  Activation& caller_;
  const MethodHandle method_;
};

Arguments Activation::PopArguments(std::string_view descriptor,
                                   bool has_receiver, bool has_appendix) {
  const uint32_t end = frame_.top;
  frame_.top -=
      classfile::ParameterSlotCount(descriptor) + (has_receiver ? 1 : 0);
  const Arguments arguments =
      graph_.zone().NewArray<Node*>(end - frame_.top + 1);
  size_t count = 0;
  for (Node* slot : frame_.slots.subspan(frame_.top, end - frame_.top)) {
    if (slot != nullptr) arguments[count++] = slot;
  }
  return arguments.first(count + (has_appendix ? 1 : 0));
}

void Activation::TranslateInvoke() {
  const std::optional<CallFacts> call = runtime_.CallAt(method_, at_.bci());
  if (!call) return Deoptimize(Trap::kUnresolved);
  if (translation_.request.stress) {
    // The allocation pointer is as good as a random number.
    Node* chance = builder_.Load({Cell::kInt, graph_.Thread()});
    chance = builder_.Compute(
        Op::kAdd, Type::kInt,
        {chance, graph_.Constant(Type::kInt, graph_.node_count())});
    Guard({Condition::kNotEqual,
           builder_.Compute(Op::kRem, Type::kInt,
                            {chance, graph_.Int(kStressPeriod)}),
           graph_.Int(0)},
          Trap::kStress);
  }
  const classfile::Opcode opcode = at_.opcode();
  const bool is_dynamic = opcode == classfile::Opcode::kInvokedynamic;
  const bool is_static = opcode == classfile::Opcode::kInvokestatic;
  const std::string_view descriptor =
      is_dynamic ? facts_.pool->DynamicAt(at_.pool_index()).descriptor
                 : facts_.pool->MemberRefAt(at_.pool_index()).descriptor;
  if (is_static) {
    const MethodFacts callee = runtime_.Describe(call->method);
    if (callee.linker == MethodFacts::Linker::kNone &&
        !RequireInitialized(callee.holder)) {
      return;
    }
  }
  const Arguments arguments = PopArguments(
      descriptor, !is_static && !is_dynamic, call->appendix.has_value());
  if (call->appendix) arguments.back() = builder_.Constant(*call->appendix);
  if (call->checks_first_argument) arguments[0] = CheckNotNull(arguments[0]);
  Node* result = Invoke(*call, arguments);
  if (classfile::ResultType(descriptor) != classfile::BasicType::kVoid) {
    Push(result);
  }
}

Node* Activation::Invoke(const CallFacts& call, Arguments arguments) {
  if (!builder_.is_reachable()) return nullptr;
  if (call.kind <= CallFacts::Kind::kDirect) {
    return InvokeExactly(call.method, arguments);
  }
  const Node* receiver = arguments[0];
  if (receiver->Has(kExactClass)) {
    return InvokeExactly(runtime_.Select(call, receiver->known_class),
                         arguments);
  }
  const MethodHandle unique =
      runtime_.SelectUnique(call, receiver->known_class);
  if (unique == MethodHandle::kNone) return InvokeByProfile(call, arguments);
  builder_.Assume(Assumption::Kind::kNotOverridden, unique);
  return InvokeExactly(unique, arguments);
}

// Tests for the likely receiver classes one after another. The last test is a
// guard if the profile has no other class.
Node* Activation::InvokeByProfile(const CallFacts& call, Arguments arguments) {
  ReceiverProfile profile = call.receivers;
  if (profile.counts[1] > profile.counts[0]) {
    std::swap(profile.classes[0], profile.classes[1]);
    std::swap(profile.counts[0], profile.counts[1]);
  }
  const uint32_t total = profile.counts[0] + profile.counts[1] + profile.others;
  const bool may_bet =
      total >= kConvincingReceivers && MayBetAgainst(Trap::kReceiver);
  Node* receiver = arguments[0];
  ZoneVector<Path> paths(&graph_.zone());
  uint32_t left = total;
  for (size_t i = 0; i < profile.classes.size() && profile.counts[i] != 0;
       ++i) {
    const ClassHandle klass = profile.classes[i];
    const float share =
        static_cast<float>(profile.counts[i]) / static_cast<float>(left);
    if (klass == ClassHandle::kNone || share < kWorthwhileShare) break;
    if (receiver->known_class != ClassHandle::kNone &&
        !runtime_.IsSubtype(klass, receiver->known_class)) {
      break;  // The profile comes from another caller.
    }
    const MethodHandle callee = runtime_.Select(call, klass);
    if (callee == MethodHandle::kNone) break;
    const MethodFacts facts = runtime_.Describe(callee);
    if (call.kind == CallFacts::Kind::kVirtual &&
        !ShouldInline(callee, facts) && !intrinsics::Exists(facts)) {
      break;
    }
    left -= profile.counts[i];
    const Test test = {Condition::kHasClass, receiver, graph_.Class(klass)};
    const bool is_last = left == 0 && may_bet;
    Block* rest = nullptr;
    if (is_last) {
      Guard(test, Trap::kReceiver);
    } else {
      const Fork fork =
          builder_.Branch(test, std::min(share, 1 - kRareFrequency));
      builder_.Enter(fork.if_true);
      rest = fork.if_false;
    }
    const Arguments refined = graph_.zone().Copy<Node*>(arguments);
    refined[0] = is_last && i == 0 ? Learn(test) : builder_.Refine(test);
    Node* result = InvokeExactly(callee, refined);
    paths.push_back({builder_.Leave(), result});
    builder_.Enter(rest);
  }
  if (builder_.is_reachable()) {
    Node* result = InvokeDispatched(call, arguments);
    paths.push_back({builder_.Leave(), result});
  }
  return builder_.Join(paths);
}

Node* Activation::InvokeDispatched(const CallFacts& call, Arguments arguments) {
  const MethodFacts facts = runtime_.Describe(call.method);
  if (call.kind == CallFacts::Kind::kInterface) {
    Node* node = NewCall(Op::kCallInterface, nullptr, facts, arguments);
    node->imm = static_cast<int64_t>(call.selector);
    return FinishCall(node);
  }
  Node* target = builder_.Load({Cell::kLong, builder_.ClassOf(arguments[0]),
                                call.vtable_offset, kImmutable});
  return FinishCall(NewCall(Op::kCall, target, facts, arguments));
}

Node* Activation::InvokeExactly(MethodHandle callee, Arguments arguments) {
  if (!builder_.is_reachable()) return nullptr;
  if (callee == MethodHandle::kNone) {
    Deoptimize(Trap::kUnresolved);
    return nullptr;
  }
  const MethodFacts facts = runtime_.Describe(callee);
  if (facts.linker != MethodFacts::Linker::kNone) {
    const bool has_member = facts.linker == MethodFacts::Linker::kLinkToMember;
    const Node* link = has_member ? arguments.back() : arguments.front();
    const std::optional<CallFacts> call =
        link->Is(Op::kObject) ? runtime_.Link(callee, link->As<ObjectHandle>())
                              : std::nullopt;
    if (!call) return InvokeWithoutInlining(callee, facts, arguments);
    if (call->checks_first_argument) arguments[0] = CheckNotNull(arguments[0]);
    return Invoke(*call,
                  arguments.first(arguments.size() - (has_member ? 1 : 0)));
  }
  IntrinsicCall call(*this, callee, facts, arguments);
  if (const intrinsics::Result result = intrinsics::Expand(call)) {
    return *result;
  }
  return ShouldInline(callee, facts)
             ? Inline(callee, facts, arguments)
             : InvokeWithoutInlining(callee, facts, arguments);
}

Node* Activation::InvokeWithoutInlining(MethodHandle callee,
                                        const MethodFacts& facts,
                                        Arguments arguments) {
  return FinishCall(
      NewCall(Op::kCall, graph_.Method(callee), facts, arguments));
}

Node* Activation::NewCall(Op op, Node* target, const MethodFacts& facts,
                          Arguments arguments) {
  ZoneVector<Node*> inputs(&graph_.zone());
  inputs.reserve(arguments.size() + 1);
  if (target != nullptr) inputs.push_back(target);
  inputs.insert(inputs.end(), arguments.begin(), arguments.end());
  const std::string_view result = classfile::ResultDescriptor(facts.descriptor);
  Node* call = graph_.NewNode(op, TypeOf(classfile::TypeOf(result)), inputs);
  Declare(call, result, facts.holder);
  return call;
}

Node* Activation::FinishCall(Node* call) {
  AppendCall(call, StateDuringCall());
  return call->type != Type::kVoid ? call : nullptr;
}

bool Activation::ShouldInline(MethodHandle callee, const MethodFacts& facts) {
  if (facts.code == nullptr || !facts.has_run || facts.is_excluded ||
      facts.annotations.Has(VmAnnotation::kDontInline) ||
      facts.annotations.Has(VmAnnotation::kReservedStackAccess)) {
    return false;
  }
  uint32_t depth = 0;
  uint32_t unforced_depth = 0;
  uint32_t recursions = 0;
  uint32_t slots = facts.code->max_locals + facts.code->max_stack;
  for (const Activation* outer = this; outer != nullptr;
       outer = outer->caller_) {
    ++depth;
    if (!outer->facts_.annotations.Has(VmAnnotation::kForceInline)) {
      ++unforced_depth;
    }
    if (outer->method_ == callee) ++recursions;
    slots += outer->frame_.slots.size();
  }
  if (depth > kMaxDepth || slots > kMaxInterpreterSlots ||
      graph_.node_count() > kMaxNodes) {
    return false;
  }
  const Budget& budget = translation_.request.budget;
  const size_t size = facts.code->bytecode.size();
  if (!facts.annotations.Has(VmAnnotation::kForceInline)) {
    const float frequency = builder_.frequency();
    uint32_t limit = frequency >= kLoopFrequency     ? budget.loop_size
                     : frequency >= kCommonFrequency ? budget.common_size
                     : frequency >= kRareFrequency   ? budget.small_size
                                                     : budget.trivial_size;
    if (unforced_depth > budget.depth || graph_.node_count() > budget.nodes ||
        facts.compiled_size > budget.compiled_size) {
      limit = budget.trivial_size;
    }
    if (size > limit || recursions > 1) return false;
  }
  return translation_.FlowOf(callee, *facts.code, 0).is_regular();
}

Node* Activation::Inline(MethodHandle callee, const MethodFacts& facts,
                         Arguments arguments) {
  builder_.Assume(Assumption::Kind::kInlined, callee);
  Activation inlined(translation_, callee, facts, this, 0);
  inlined.Translate(arguments);
  if (translation_.refusal != nullptr) inlined.returns_.clear();
  return builder_.Join(inlined.returns_);
}

}  // namespace tenon::jit
