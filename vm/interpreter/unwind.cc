// Takes an exception to its handler.

#include <optional>

#include "vm/classes/resolution.h"
#include "vm/compiler/compiler.h"
#include "vm/compiler/debugging.h"
#include "vm/core/handle.h"
#include "vm/core/mount.h"
#include "vm/core/stubs.h"
#include "vm/interpreter/runtime.h"
#include "vm/interpreter/watching.h"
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

Address EndOfLocals(const Frame& frame) {
  return Address(&frame.slot(0) + 1) - Bytes(frame.code()->locals_size);
}

Continuation EnterHandler(Thread& thread, const Frame& frame, uint32_t bci) {
  const MethodCode* code = frame.code();
  frame.At<uint8_t*>(Frame::kInstructionOffset) = code->bytes + bci;
  return {.pc = Address(tenon_interpreter_catch),
          .fp = frame.fp(),
          .sp = EndOfLocals(frame),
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

bool HasOnlyOwnLock(const Frame& frame) {
  return frame.lock_count() <= (frame.code()->is_synchronized ? 1 : 0);
}

void ReleaseLocks(Thread& thread, const Frame& frame) {
  const bool balanced = HasOnlyOwnLock(frame);
  UnlockNewest(thread, std::exchange(frame.lock_count(), 0));
  if (!balanced) Throw(thread, Throwable::kIllegalMonitorStateException);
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

  if (!is_top && !HasOnlyOwnLock(frame)) return RethrowFrom(frame);
  ReleaseLocks(thread, frame);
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

// With a watcher, frames are popped one at a time, so that it always finds the
// exception in the top one. This says whether it knows of the exception. Java
// that it runs may throw too, so it is set after each of its functions.
constinit thread_local bool is_reported = false;

std::optional<Continuation> UnwindWatched(Thread& thread, const Frame& frame,
                                          watching::Watcher& watcher) {
  Class* holder = frame.code()->method->holder;
  if (!watcher.WillReturnEarly(thread)) {
    frame.code()->profile()[frame.bci()] |= MethodCode::kThrew;
    for (const classfile::ExceptionHandler handler :
         frame.code()->method->info->code->exception_table) {
      if (handler.Covers(frame.bci()) &&
          Catches(thread, holder, handler.catch_type_index)) {
        watcher.OnCatch(thread, handler.handler_bci);
        return EnterHandler(thread, frame, handler.handler_bci);
      }
    }
    watcher.OnUnwound(thread);
  }
  if (watcher.WillReturnEarly(thread)) {
    thread.TakeException();
    return Continuation{.pc = Address(tenon_interpreter_resume),
                        .fp = frame.fp(),
                        .sp = EndOfLocals(frame)};
  }
  ReleaseLocks(thread, frame);
  return std::nullopt;
}

Continuation UnwindTopFrame(Thread& thread, watching::Watcher& watcher) {
  const Frame frame = Frame::Top(thread);
  const Frame::Kind kind = frame.kind();
  const bool was_reported = std::exchange(is_reported, false);
  const bool is_java =
      kind == Frame::Kind::kInterpreted || kind == Frame::Kind::kCompiled;
  if (is_java && !was_reported) watcher.OnThrow(thread);
  // Its own handlers would catch the exception unseen.
  if (kind == Frame::Kind::kCompiled) compiler::InterpretFrame(frame);
  const std::optional<Continuation> found =
      kind == Frame::Kind::kInterpreted ? UnwindWatched(thread, frame, watcher)
                                        : UnwindFrame(thread, frame);
  // Past the entry frame of a continuation there may be frozen frames.
  const bool leaves_java =
      kind == Frame::Kind::kEntry &&
      (thread.mount == nullptr || frame.Caller().fp() != thread.mount->fp);
  is_reported =
      thread.has_exception() && !leaves_java && (is_java || was_reported);
  return found ? *found : RethrowFrom(frame.Caller());
}

}  // namespace

void tenon_unwind(Thread& thread, Continuation& continuation) {
  if (watching::Watcher* watcher = watching::watcher;
      watcher != nullptr && (watcher->sees_exceptions || is_reported ||
                             thread.watch != Thread::Watch::kNone)) {
    continuation = UnwindTopFrame(thread, *watcher);
    return;
  }
  // An entry frame ends the search.
  for (Frame frame = Frame::Top(thread);; frame = frame.Caller()) {
    if (const std::optional<Continuation> found = UnwindFrame(thread, frame)) {
      continuation = *found;
      return;
    }
  }
}

}  // namespace tenon::vm
