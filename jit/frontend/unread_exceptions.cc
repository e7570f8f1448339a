// Exceptions that a handler in the same compiled unit catches and never looks
// at. One that a failed check would raise is not made at all. One that the
// program makes is left to escape analysis, which does without its stack trace
// if it can do without the object.

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>

#include "base/check.h"
#include "classfile/bytecodes.h"
#include "classfile/class_file.h"
#include "jit/frontend/activation.h"
#include "jit/ir/graph.h"
#include "jit/runtime.h"

namespace tenon::jit {
namespace {

// Only the JDK can define classes of these names.
bool Catches(std::string_view caught, Entry thrower) {
  if (caught == "java/lang/Throwable" || caught == "java/lang/Exception" ||
      caught == "java/lang/RuntimeException") {
    return true;
  }
  switch (thrower) {
    case Entry::kThrowNullPointer:
      return caught == "java/lang/NullPointerException";
    case Entry::kThrowIndexOutOfBounds:
      return caught == "java/lang/ArrayIndexOutOfBoundsException" ||
             caught == "java/lang/IndexOutOfBoundsException";
    case Entry::kThrowClassCast:
      return caught == "java/lang/ClassCastException";
    case Entry::kThrowArrayStore:
      return caught == "java/lang/ArrayStoreException";
    case Entry::kThrowDivisionByZero:
      return caught == "java/lang/ArithmeticException";
    case Entry::kThrowNegativeSize:
      return caught == "java/lang/NegativeArraySizeException";
    default:
      TENON_UNREACHABLE();
  }
}

}  // namespace

bool Activation::IgnoresException(uint32_t handler_bci) const {
  if (translation_.request.reports_exceptions) return false;
  const classfile::Instruction first(code_.bytecode, handler_bci);
  const std::optional<classfile::LocalAccess> access = first.local_access();
  return first.opcode() == classfile::Opcode::kPop ||
         (access && access->kind == classfile::LocalAccess::Kind::kStore &&
          !flow_.liveness().IsLive(first.next_bci(), access->index));
}

bool Activation::AnyIgnoresException() const {
  return std::ranges::any_of(flow_.handlers().At(at_.bci()),
                             [&](classfile::ExceptionHandler handler) {
                               return IgnoresException(handler.handler_bci);
                             }) ||
         (caller_ != nullptr && caller_->AnyIgnoresException());
}

// The search also ends at a handler whose class has yet to be resolved.
std::optional<classfile::ExceptionHandler> Activation::HandlerFor(
    Entry thrower) const {
  for (const classfile::ExceptionHandler handler :
       flow_.handlers().At(at_.bci())) {
    const uint16_t type = handler.catch_type_index;
    if (type == 0 || runtime_.ClassAt(method_, type) == ClassHandle::kNone ||
        Catches(facts_.pool->ClassNameAt(type), thrower)) {
      return handler;
    }
  }
  return std::nullopt;
}

bool Activation::IsCaughtUnread(Entry thrower) {
  if (const std::optional handler = HandlerFor(thrower)) {
    const uint16_t type = handler->catch_type_index;
    return (type == 0 ||
            (runtime_.ClassAt(method_, type) != ClassHandle::kNone &&
             Catches(facts_.pool->ClassNameAt(type), thrower))) &&
           IgnoresException(handler->handler_bci);
  }
  return caller_ != nullptr && frame_.lock_count == MethodLocks() &&
         caller_->IsCaughtUnread(thrower);
}

// Like `Throw`, it leaves the frame as it found it.
void Activation::ThrowUnread(Entry thrower) {
  const Frame saved = frame_;
  frame_ = CopyOf(saved);
  frame_.top = code_.max_locals;
  if (const std::optional handler = HandlerFor(thrower)) {
    Push(graph_.Null());
    Jump(handler->handler_bci);
  } else {
    if (MethodLocks() != 0) Unlock();
    caller_->ThrowUnread(thrower);
  }
  frame_ = saved;
}

// A call that may go has no edge to the handlers.
void Activation::FillInStackTrace(MethodHandle callee, const MethodFacts& facts,
                                  Arguments arguments) {
  if (!Unrefined(arguments[0])->Is(Op::kNew) || !AnyIgnoresException() ||
      !MayBetAgainst(Trap::kIntrinsic)) {
    InvokeWithoutInlining(callee, facts, arguments);
    return;
  }
  builder_.Append(Op::kCheckpoint, Type::kVoid)->state = StateBefore();
  Node* call = NewCall(graph_.Method(callee), facts, arguments);
  call->flags |= kTraces;
  call->state = StateDuringCall();
  builder_.Append(call);
}

}  // namespace tenon::jit
