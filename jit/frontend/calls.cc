// Invocations: finding the callee, and calling it.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "classfile/bytecodes.h"
#include "classfile/class_file.h"
#include "classfile/descriptor.h"
#include "jit/builder/builder.h"
#include "jit/frontend/activation.h"
#include "jit/frontend/intrinsics/call.h"
#include "jit/frontend/intrinsics/intrinsics.h"
#include "jit/ir/callee.h"
#include "jit/ir/graph.h"
#include "jit/request.h"
#include "jit/runtime.h"

namespace tenon::jit {
namespace {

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
    return !caller_.Past().HasTrapped(Trap::kIntrinsic);
  }
  void Guard(const Test& test) override {
    caller_.Guard(test, Trap::kIntrinsic);
  }
  Node* CallRealMethod() override {
    return caller_.InvokeWithoutInlining(method_, callee, arguments);
  }
  intrinsics::Result InlineRealMethod() override {
    if (!caller_.ShouldInline(method_, callee, arguments)) return std::nullopt;
    return caller_.Inline(method_, callee, arguments);
  }
  Node* NewInstance(ClassHandle initialized) override {
    caller_.RequireInitialized(initialized);
    return caller_.NewInstance(initialized);
  }
  Node* NewArray(ClassHandle array_class, Node* length) override {
    return caller_.NewArray(array_class, length);
  }
  Node* BetOnExactClass(Node* object) override {
    return caller_.BetOnExactClass(object);
  }
  void CallUnlessUnread() override {
    caller_.FillInStackTrace(method_, callee, arguments);
  }
  void CountOutcome(uint32_t outcome) override {
    caller_.profile_.CountOutcome(builder, caller_.at_.bci(), outcome);
  }
  std::optional<float> ShareOfOutcome(uint32_t outcome) override {
    return caller_.profile_.ShareOfOutcome(caller_.at_.bci(), outcome);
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
    if (slot != nullptr) arguments[count++] = builder_.Sharpen(slot);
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

Node* Activation::InvokeExactly(MethodHandle callee, Arguments arguments) {
  if (!builder_.is_reachable()) return nullptr;
  if (callee == MethodHandle::kNone) {
    Deoptimize(Trap::kUnresolved);
    return nullptr;
  }
  const MethodFacts facts = runtime_.Describe(callee);
  if (facts.linker != MethodFacts::Linker::kNone) {
    return InvokeLinker(callee, facts, arguments);
  }
  IntrinsicCall call(*this, callee, facts, arguments);
  if (const intrinsics::Result result = intrinsics::Expand(call)) {
    return *result;
  }
  return ShouldInline(callee, facts, arguments)
             ? Inline(callee, facts, arguments)
             : InvokeWithoutInlining(callee, facts, arguments);
}

// A linker only passes the call on, to where its handle or member name leads.
Node* Activation::InvokeLinker(MethodHandle linker, const MethodFacts& facts,
                               Arguments arguments) {
  const bool has_member = facts.linker == MethodFacts::Linker::kLinkToMember;
  Node* link = has_member ? arguments.back() : arguments.front();
  const Arguments passed =
      arguments.first(arguments.size() - (has_member ? 1 : 0));
  if (const std::optional<CallFacts> call =
          link->Is(Op::kObject)
              ? runtime_.Link(linker, link->As<ObjectHandle>())
              : std::nullopt) {
    if (call->checks_first_argument) arguments[0] = CheckNotNull(arguments[0]);
    return Invoke(*call, passed);
  }
  if (has_member && facts.name != "linkToStatic") {
    return InvokeWithoutInlining(linker, facts, arguments);
  }
  // The processor predicts a call from here far better than the stub's jump.
  const Layout& layout = runtime_.layout();
  if (!has_member) {
    link = builder_.Load({Cell::kRef,
                          builder_.Load({Cell::kRef, link, layout.handle_form}),
                          layout.form_entry});
  }
  Node* target = builder_.Load({.cell = Cell::kLong,
                                .base = link,
                                .offset = layout.member_target,
                                .ordering = Ordering::kOpaque});
  return FinishCall(NewCall(target, facts, passed));
}

Node* Activation::InvokeWithoutInlining(MethodHandle callee,
                                        const MethodFacts& facts,
                                        Arguments arguments) {
  return FinishCall(NewCall(graph_.Method(callee), facts, arguments));
}

Node* Activation::NewCall(Node* target, const MethodFacts& facts,
                          Arguments arguments) {
  ZoneVector<Node*> inputs(&graph_.zone());
  inputs.reserve(arguments.size() + 1);
  inputs.push_back(target);
  inputs.insert(inputs.end(), arguments.begin(), arguments.end());
  const std::string_view result = classfile::ResultDescriptor(facts.descriptor);
  Node* call =
      graph_.NewNode(Op::kCall, TypeOf(classfile::TypeOf(result)), inputs);
  if ((facts.flags & classfile::kAccNative) != 0 &&
      facts.linker == MethodFacts::Linker::kNone && target->Is(Op::kMethod)) {
    call->imm = static_cast<int64_t>(Callee::kNative);
  }
  Declare(call, result, facts.holder);
  return call;
}

Node* Activation::FinishCall(Node* call) {
  OfferRestart();
  AppendCall(call, StateDuringCall());
  return call->type != Type::kVoid ? call : nullptr;
}

}  // namespace tenon::jit
