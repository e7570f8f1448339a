#include "vm/debugging/stacks.h"

#include <string_view>

#include "vm/continuations/unmounted_waiter.h"
#include "vm/continuations/virtual_thread.h"
#include "vm/core/loader.h"
#include "vm/core/mount.h"
#include "vm/core/special_accesses.h"
#include "vm/stacks/frozen_stack.h"
#include "vm/threads/java_thread.h"

namespace tenon::vm::debugging {
namespace {

using continuations::VirtualThread;

bool IsLeavingCarrier(const Method& method) {
  const std::string_view name = method.name->view();
  if (method.holder->name->view() == "jdk/internal/vm/Continuation") {
    return name.starts_with("yield") || name == "doYield";
  }
  return name.starts_with("notifyJvmti") && method.holder->loader->is_boot();
}

Thread* ThreadOf(Ref platform_thread) {
  Thread* found = nullptr;
  WithLiveThread(platform_thread, [&](Thread& each) { found = &each; });
  return found;
}

}  // namespace

Stack Stack::RunningOn(Thread& thread) {
  return {ThreadKey::RunningOn(thread), JavaThreadOn(thread), &thread,
          JavaFrames::OfCurrent(thread)};
}

Stack Stack::OfCarrier(Thread& thread) {
  return {ThreadKey::OfCarrier(thread), LoadRoot(thread.carrier), &thread,
          JavaFrames::OfCarrier(thread)};
}

Stack Stack::Of(Thread& current, Ref java_thread) {
  if (!IsVirtual(java_thread)) return OfCarrier(*ThreadOf(java_thread));
  const VirtualThread target(java_thread);
  Thread* carrier = target.carrier() ? ThreadOf(target.carrier()) : nullptr;
  if (carrier != nullptr && JavaThreadOn(*carrier) == java_thread) {
    return RunningOn(*carrier);
  }
  return {ThreadKey::Of(java_thread), java_thread, nullptr,
          JavaFrames::Frozen(current, target.continuation())};
}

bool Stack::is_covered() const {
  return !key_.is_virtual && VirtualThreadMount(*thread_) != nullptr;
}

void Stack::ForEachActivation(
    FunctionRef<bool(const Activation&)> visit) const {
  JavaFrames frames = frames_;
  bool is_leaving = key_.is_virtual;
  for (Activation activation; frames.Next(activation);) {
    const Address fp = frames.last_frame().fp();
    activation.inlined_depth =
        fp == activation.frame.fp() ? activation.inlined_depth + 1 : 0;
    activation.frame = frames.last_frame();
    activation.is_frozen = thread_ == nullptr || fp < thread_->exit_frame ||
                           fp > thread_->stack_high;
    is_leaving = is_leaving && IsLeavingCarrier(*activation.method);
    if (!is_leaving && !visit(activation)) return;
  }
}

Height Stack::height() const {
  Height count = 0;
  ForEachActivation([&](const Activation& /*each*/) {
    ++count;
    return true;
  });
  return count;
}

std::vector<LockStack::Entry> Stack::Locks() const {
  if (thread_ == nullptr) {
    return FrozenStack(VirtualThread(java_thread_).continuation()).Locks();
  }
  const LockStack& locks = thread_->locks;
  const Mount* mount = VirtualThreadMount(*thread_);
  if (mount == nullptr) return {locks.bottom, locks.top};
  LockStack::Entry* border = locks.bottom + mount->first_lock;
  if (key_.is_virtual) return {border, locks.top};
  return {locks.bottom, border};
}

Ref Stack::Awaited() const {
  if (thread_ != nullptr) {
    return is_covered() ? nullptr : LoadRoot(thread_->awaited);
  }
  const Waiter* waiter = continuations::UnmountedWaiter::Of(
      FrozenStack(VirtualThread(java_thread_).continuation()));
  return waiter != nullptr ? waiter->object() : nullptr;
}

ThreadStatus Stack::Status() const {
  if (is_covered()) return ThreadStatus::kWaiting;
  if (key_.is_virtual &&
      (thread_ == nullptr || !VirtualThread(java_thread_).is_running())) {
    return VirtualThread(java_thread_).status();
  }
  return StatusOfThread(LoadRoot(thread_->carrier));
}

bool IsAlive(Ref java_thread) {
  if (!IsVirtual(java_thread)) return ThreadOf(java_thread) != nullptr;
  const ThreadStatus status = VirtualThread(java_thread).status();
  return status != ThreadStatus::kNew && status != ThreadStatus::kTerminated;
}

Ref JavaThreadOn(const Thread& thread) {
  return LoadRoot(VirtualThreadMount(thread) != nullptr ? thread.current
                                                        : thread.carrier);
}

jvmtiError VisitStack(Thread& current, Handle java_thread,
                      FunctionRef<jvmtiError(const Stack&)> visit) {
  if (*java_thread == JavaThreadOn(current)) {
    return visit(Stack::RunningOn(current));
  }
  jvmtiError result = JVMTI_ERROR_THREAD_NOT_ALIVE;
  if (IsVirtual(*java_thread)) {
    const StoppedWorld stopped(current, "VisitVirtualThread");
    if (IsAlive(*java_thread)) result = visit(Stack::Of(current, *java_thread));
  } else {
    SendErrand(current, IdOfThread(*java_thread), [&](Thread& target) {
      if (IsAlive(LoadRoot(target.carrier))) {
        result = visit(Stack::OfCarrier(target));
      }
    });
  }
  return result;
}

}  // namespace tenon::vm::debugging
