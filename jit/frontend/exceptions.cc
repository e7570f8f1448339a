// Checks, throws and handlers.
//
// Exceptions cost nothing until they happen. A check that has never failed is a
// guard, and a call that has never thrown has no edge to its handlers: the
// frame is deoptimised, the interpreter deals with the exception and notes it
// in the profile, and the next compilation has real control flow there.

#include <cstdint>
#include <initializer_list>
#include <optional>

#include "classfile/class_file.h"
#include "jit/builder/builder.h"
#include "jit/frontend/activation.h"
#include "jit/ir/graph.h"
#include "jit/ir/simplify.h"

namespace tenon::jit {
namespace {

constexpr float kThrowProbability = 0.01F;

}  // namespace

bool Activation::HasHandler(uint32_t bci) const {
  return !flow_.handlers().At(bci).empty();
}

bool Activation::AnyHasHandler() const {
  return HasHandler(at_.bci()) ||
         (caller_ != nullptr && caller_->AnyHasHandler());
}

bool Activation::ExpectsException() {
  return (HasHandler(at_.bci()) && Past().threw) ||
         (caller_ != nullptr && caller_->ExpectsException());
}

void Activation::Check(const Test& test, Entry thrower,
                       std::initializer_list<Node*> arguments) {
  if (Test simplified = test; builder_.Decide(simplified) == true) return;
  const InstructionProfile profile = Past();
  // At an invocation, it is far more likely the callee that threw.
  if (!profile.HasTrapped(Trap::kCheck) && (!profile.threw || at_.IsInvoke())) {
    return Guard(test, Trap::kCheck);
  }
  const Fork fork = builder_.Branch(test, 1 - kThrowProbability);
  builder_.Enter(fork.if_false);
  if (IsCaughtUnread(thrower)) {
    ThrowUnread(thrower);
  } else {
    CallRuntime(thrower, Type::kVoid, arguments);
    builder_.End(graph_.NewNode(Op::kUnreachable, Type::kVoid));
  }
  builder_.Enter(fork.if_true);
}

Node* Activation::CheckNotNull(Node* object) {
  if (object->Has(kNonNull)) return object;
  const Test test = builder_.NotNull(object);
  Check(test, Entry::kThrowNullPointer);
  return Learn(test);
}

Node* Activation::AppendCall(Node* call, FrameState* state) {
  call->state = state;
  builder_.Append(call);
  if (!builder_.is_reachable() || !ExpectsException()) return call;
  builder_.Append(Op::kCatch, Type::kVoid);
  Block* block = builder_.Leave();
  block->LinkTo(graph_.NewBlock(block->frequency));
  block->LinkTo(graph_.NewBlock(block->frequency * kThrowProbability));
  builder_.Enter(block->successors[1]);
  Node* exception = builder_.Append(Op::kCaught, Type::kRef);
  exception->flags = kNonNull;
  Throw(exception);
  builder_.Enter(block->successors[0]);
  return call;
}

Node* Activation::CallRuntime(Entry entry, Type type,
                              std::initializer_list<Node*> arguments) {
  Node* call = graph_.NewNode(Op::kCallRuntime, type, arguments);
  call->imm = static_cast<int64_t>(entry);
  return AppendCall(call, StateBefore());
}

// Leaves the frame as it found it, for there may be another path to go on with.
void Activation::Throw(Node* exception) {
  const Frame saved = frame_;
  frame_ = CopyOf(saved);
  frame_.top = code_.max_locals;
  Push(exception);
  TryHandlers(exception);
  if (builder_.is_reachable() && caller_ != nullptr &&
      caller_->AnyHasHandler() && frame_.lock_count == MethodLocks()) {
    if (MethodLocks() != 0) Unlock();
    caller_->Throw(exception);
  } else if (builder_.is_reachable()) {
    Node* call = builder_.Append(Op::kCallRuntime, Type::kVoid, {exception});
    call->imm = static_cast<int64_t>(Entry::kThrow);
    call->state = NewState(at_.bci(), frame_.top, Resume::kThrow);
    call->state->has_handler = false;
    builder_.End(graph_.NewNode(Op::kUnreachable, Type::kVoid));
  }
  frame_ = saved;
}

// Control goes on if no handler of this method takes the exception.
void Activation::TryHandlers(Node* exception) {
  const auto enter = [&](uint32_t bci) {
    Node*& on_stack = frame_.slots[code_.max_locals];
    if (IgnoresException(bci)) on_stack = graph_.Null();
    Jump(bci);
    on_stack = exception;
  };
  for (const classfile::ExceptionHandler handler :
       flow_.handlers().At(at_.bci())) {
    if (!builder_.is_reachable()) return;
    if (handler.catch_type_index == 0) return enter(handler.handler_bci);
    const ClassHandle caught =
        runtime_.ClassAt(method_, handler.catch_type_index);
    if (caught == ClassHandle::kNone) {
      return Deoptimize(Trap::kUnresolved,
                        NewState(at_.bci(), frame_.top, Resume::kThrow));
    }
    const Fork fork = builder_.Branch(
        {Condition::kInstanceOf, exception, graph_.Class(caught)}, 0.5F);
    builder_.Enter(fork.if_true);
    enter(handler.handler_bci);
    builder_.Enter(fork.if_false);
  }
}

}  // namespace tenon::jit
