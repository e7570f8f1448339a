// The slow paths of calls, locks and checks.

#include "vm/interpreter/runtime.h"

#include "vm/classes/access.h"
#include "vm/classes/dispatch.h"
#include "vm/classes/resolution.h"
#include "vm/compiler/compiler.h"
#include "vm/continuations/blocking.h"
#include "vm/interpreter/prepare.h"
#include "vm/interpreter/watching.h"
#include "vm/jni/native_binding.h"
#include "vm/locks/monitors.h"
#include "vm/objects/exceptions.h"
#include "vm/objects/objects.h"

namespace tenon::vm {

Ref tenon_new_primitive_array(Thread& thread, uint32_t type, int32_t length) {
  return NewArray(thread, static_cast<BasicType>(type), length);
}

Ref tenon_new_reference_array(Thread& thread, uint32_t index, int32_t length) {
  Class* component =
      ResolveClass(thread, Frame::Top(thread).code()->method->holder, index);
  return component != nullptr ? NewArrayOf(thread, component, length) : nullptr;
}

void tenon_register_finalizer(Thread& thread, Ref object) {
  RegisterFinalizer(thread, object);
}

void tenon_lock(Thread& thread, Ref object) {
  continuations::LockObjectForFrame(thread, object);
}

void tenon_unlock(Thread& thread, Ref object) {
  const Frame frame = Frame::Top(thread);
  for (uint64_t i = 1; i <= frame.lock_count(); ++i) {
    if ((thread.locks.top - i)->object == object) {
      if (UnlockObject(thread, object)) --frame.lock_count();
      return;
    }
  }
  Throw(thread, Throwable::kIllegalMonitorStateException,
        "current thread is not owner");
}

void tenon_wake_contender(Thread& thread, Ref object) {
  WakeContender(thread, object);
}

void tenon_check_return(Thread& thread) {
  const Frame frame = Frame::Top(thread);
  if (frame.code()->uses_locks) {
    UnlockNewest(thread, std::exchange(frame.lock_count(), 0));
    Throw(thread, Throwable::kIllegalMonitorStateException);
    return;
  }
  const Ref constructed = frame.slot(0).As<Ref>();
  if (constructed.klass()->has_finalizer) {
    RegisterFinalizer(thread, constructed);
  }
}

void tenon_poll(Thread& thread) { thread.Poll(); }

Method* tenon_call_budget_spent(Thread& thread) {
  const Frame frame = Frame::Top(thread);
  if (!compiler::OnCallBudgetSpent(thread, frame.code()) ||
      !watching::MayCompileFrame(thread)) {
    return nullptr;
  }
  Method* method = frame.code()->method;
  for (uint32_t i = 0; i < method->argument_slots; ++i) {
    thread.arguments[i] = frame.slot(i);
  }
  return method;
}

uintptr_t tenon_loop_budget_spent(Thread& thread) {
  const Address entry = compiler::OnLoopBudgetSpent(thread, Frame::Top(thread));
  return !entry.is_null() && watching::MayCompileFrame(thread) ? entry.value()
                                                               : 0;
}

Slot tenon_bind_and_call(Thread& thread, Method* method, Slot* arguments) {
  if (method->kind == Method::Kind::kThrowing) {
    RunThrowingMethod(thread, method, arguments[0].As<Ref>());
    return {};
  }
  if (!BindNative(thread, method)) return {};
  return method->native_function.load()(thread, method, arguments);
}

void tenon_throw_null_pointer(Thread& thread) {
  Throw(thread, Throwable::kNullPointerException);
}

void tenon_throw_division_by_zero(Thread& thread) {
  ThrowDivisionByZero(thread);
}

void tenon_throw_stack_overflow(Thread& thread) { ThrowStackOverflow(thread); }

void tenon_throw_index(Thread& thread, Ref array, int32_t index) {
  ThrowIndexOutOfBounds(thread, index, array.length());
}

void tenon_throw_class_cast(Thread& thread, Ref object, Class* target) {
  ThrowClassCast(thread, object.klass(), target);
}

void tenon_throw_array_store(Thread& thread, Ref value) {
  ThrowArrayStore(thread, value.klass());
}

MethodCode* tenon_prepare(Method* method) { return PreparedCodeOf(method); }

Method* tenon_select(Class* receiver, const Selector* selector) {
  return Select(receiver, selector);
}

}  // namespace tenon::vm
