// Takes an exception to its handler.

#include <optional>

#include "vm/classes/resolution.h"
#include "vm/compiler/compiler.h"
#include "vm/core/handle.h"
#include "vm/core/stubs.h"
#include "vm/interpreter/runtime.h"
#include "vm/locks/monitors.h"
#include "vm/objects/exceptions.h"

namespace tenon::vm {
namespace {

// Pops the newer frames, and throws the exception again from `frame`.
Continuation RethrowFrom(const Frame& frame) {
  return {.pc = Address(tenon_throw_pending),
          .fp = frame.fp(),
          .sp = Address(&frame.pc())};
}

Continuation EnterHandler(Thread& thread, const Frame& frame, uint32_t bci) {
  const MethodCode* code = frame.code();
  frame.At<uint8_t*>(Frame::kInstructionOffset) = code->bytes + bci;
  return {.pc = Address(tenon_interpreter_catch),
          .fp = frame.fp(),
          .sp = Address(&frame.slot(0) + 1) - Bytes(code->locals_size),
          .rax = Slot::Of(thread.TakeException())};
}

bool IsAtHand(const Class* holder, uint16_t type_index) {
  const auto* type = static_cast<Class*>(holder->resolved[type_index].load());
  return type != nullptr && type->visibility == Visibility::kSeen;
}

// If the class cannot be resolved, that error takes the exception's place.
bool Catches(Thread& thread, Class* holder, uint16_t type_index) {
  if (type_index == 0) return true;
  const Local exception(thread, thread.TakeException());
  const Class* type = ResolveClass(thread, holder, type_index);
  if (type == nullptr) return false;
  thread.exception = *exception;
  return exception->klass()->IsSubtypeOf(type);
}

std::optional<Continuation> UnwindInterpreted(Thread& thread,
                                              const Frame& frame) {
  const MethodCode* code = frame.code();
  Class* holder = code->method->holder;
  const uint32_t bci = frame.bci();
  code->profile()[bci] |= MethodCode::kThrew;
  // What may run Java waits until the newer frames are gone: they may be the
  // ones that filled the stack.
  const bool is_top = frame.fp() == Frame::Top(thread).fp();

  for (const classfile::ExceptionHandler handler :
       code->method->info->code->exception_table) {
    if (!handler.Covers(bci)) continue;
    const uint16_t type = handler.catch_type_index;
    if (type != 0 && !is_top && !IsAtHand(holder, type)) {
      return RethrowFrom(frame);
    }
    if (Catches(thread, holder, type)) {
      return EnterHandler(thread, frame, handler.handler_bci);
    }
  }

  const bool balanced = frame.lock_count() <= (code->is_synchronized ? 1 : 0);
  if (!balanced && !is_top) return RethrowFrom(frame);
  UnlockNewest(thread, std::exchange(frame.lock_count(), 0));
  if (!balanced) Throw(thread, Throwable::kIllegalMonitorStateException);
  return std::nullopt;
}

std::optional<Continuation> UnwindFrame(Thread& thread, const Frame& frame) {
  switch (frame.kind()) {
    case Frame::Kind::kInterpreted:
      return UnwindInterpreted(thread, frame);
    case Frame::Kind::kCompiled:
      return compiler::Unwind(thread, frame);
    case Frame::Kind::kEntry:
      return Continuation{.pc = frame.pc(), .fp = frame.fp(), .sp = frame.sp()};
    case Frame::Kind::kNative:
      break;
  }
  return std::nullopt;
}

}  // namespace

void tenon_unwind(Thread& thread, Continuation& continuation) {
  // An entry frame ends the search.
  for (Frame frame = Frame::Top(thread);; frame = frame.Caller()) {
    if (const std::optional<Continuation> found = UnwindFrame(thread, frame)) {
      continuation = *found;
      return;
    }
  }
}

}  // namespace tenon::vm
