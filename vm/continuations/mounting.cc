#include "vm/continuations/mounting.h"

#include <algorithm>
#include <new>

#include "vm/classes/class_builder.h"
#include "vm/compiler/compiler.h"
#include "vm/compiler/debugging.h"
#include "vm/continuations/carrier.h"
#include "vm/continuations/debugging.h"
#include "vm/continuations/freezer.h"
#include "vm/continuations/unmounted_waiter.h"
#include "vm/core/stubs.h"
#include "vm/locks/monitors.h"
#include "vm/objects/call.h"
#include "vm/objects/exceptions.h"
#include "vm/objects/known.h"
#include "vm/stacks/frozen_stack.h"

namespace tenon::vm::continuations {
namespace {

constexpr char kContinuation[] = "jdk/internal/vm/Continuation";
constinit KnownMethod enter(kContinuation, "enter",
                            "(Ljdk/internal/vm/Continuation;Z)V");
constinit KnownMethod do_yield(kContinuation, "doYield", "()I");

bool Fits(const Thread& thread, Bytes frames) {
  return thread.mount->fp - frames >= thread.overflow_limit;
}

// Frames that were frozen at different times, or on a roomier stack, need not
// fit together. The result is the size of at least one.
Bytes SizeToThaw(const Thread& thread, const FrozenStack& stack,
                 uint32_t frames) {
  // Thawing a little more is cheaper than finding where to stop.
  constexpr Bytes kUsualFrame(64);
  if (stack.size() <= kUsualFrame * frames && Fits(thread, stack.size())) {
    return stack.size();
  }
  for (;; --frames) {
    const Bytes size = stack.SizeOfNewest(frames);
    if (frames == 1 || Fits(thread, size)) return size;
  }
}

// An error cannot be thrown once frames have run and others are still frozen:
// it would pass their handlers by. So it comes now, if any could not be thawed.
bool MayResume(Thread& thread, const FrozenStack& stack) {
  if (!Fits(thread, stack.size()) && !Fits(thread, stack.SizeOfLargest())) {
    return ThrowStackOverflow(thread);
  }
  UnmountedWaiter* waiter = UnmountedWaiter::Of(stack);
  return waiter == nullptr || waiter->Retry(thread);
}

}  // namespace

Slot EnterThroughStub(Thread& thread, Method* method, Slot* arguments) {
  Method* yield = do_yield.Resolve(thread);
  if (yield == nullptr) return {};
  yield->entry_offset = EntryOffsetOf(tenon_yield_entry);
  method->entry_offset = EntryOffsetOf(tenon_enter_special_entry);
  std::copy_n(arguments, method->argument_slots, thread.arguments.begin());
  return CallWithArguments(thread, method);
}

Beginning tenon_mount(Thread& thread, Mount* room) {
  // The continuation; whether it has begun; whether it is a virtual thread.
  const Frame frame = Frame::Top(thread);
  Slot* arguments = frame.sp().As<Slot>();
  const auto debugger = before_mount.load(std::memory_order_relaxed);
  if (debugger != nullptr && arguments[2].As<bool>()) [[unlikely]] {
    debugger(thread);
  }
  Mount& mount = *new (room) Mount{
      .outer = thread.mount,
      .continuation = Handle(arguments[0].reference()),
      .fp = frame.fp(),
      .first_lock = static_cast<size_t>(thread.locks.top - thread.locks.bottom),
      .is_virtual_thread = arguments[2].As<bool>()};
  thread.mount = &mount;
  Carrier& carrier = Carrier::Of(thread);
  carrier.late_thaws = 0;
  const FrozenStack& stack = carrier.View(*mount.continuation);
  if (stack.empty()) {
    if (Method* first = enter.Resolve(thread)) return {first, Bytes(0)};
  } else if (MayResume(thread, stack)) {
    const Bytes usual =
        debugger != nullptr ? stack.size() : stack.SizeToThawAtMount();
    return {nullptr, Fits(thread, usual) ? usual : stack.SizeOfNewest(1)};
  }
  mount.has_left = true;
  return {};
}

void tenon_thaw(Thread& thread, Address exit_frame, Bytes size) {
  Carrier& carrier = Carrier::Again();
  FrozenStack& stack = carrier.stack();
  UnmountedWaiter* waiter = UnmountedWaiter::Of(stack);
  stack.Pop(thread, carrier.era(), exit_frame, size, [&](const Frame& frame) {
    // Its code may have been invalidated while it was frozen.
    if (frame.kind() == Frame::Kind::kCompiled &&
        carrier.LikelyMapAt(frame.pc()).key != frame.pc() &&
        carrier.MapOf(thread, frame)->is_suspect) [[unlikely]] {
      compiler::OnFrameThawed(frame);
    }
  });
  thread.exit_frame = exit_frame;
  if (thread.watch != Thread::Watch::kNone) [[unlikely]] {
    compiler::InterpretFrames(thread);
  }
  if (waiter != nullptr) waiter->Finish(thread);
}

Bytes tenon_find_older_frames(Thread& thread) {
  const Mount& mount = *thread.mount;
  Carrier& carrier = Carrier::Of(thread);
  FrozenStack& stack = carrier.StackOf(*mount.continuation);
  if (!stack.empty()) {
    // Each time, it gets one more frame than the last.
    const uint32_t frames = ++carrier.late_thaws;
    stack.NoteLateThaw(frames);
    return SizeToThaw(thread, stack, frames);
  }
  // A thread that ends gives up the locks that it took through JNI.
  if (mount.is_virtual_thread) {
    UnlockNewest(thread,
                 thread.locks.top - thread.locks.bottom - mount.first_lock);
  }
  return Bytes(0);
}

int32_t tenon_yield(Thread& thread) {
  static_assert(static_cast<int32_t>(Pinning::kNone) == 0);
  Freezer freezer(thread);
  const Pinning pinning = freezer.Prepare();
  if (pinning == Pinning::kNone) freezer.Unmount(/*waiter=*/nullptr);
  return static_cast<int32_t>(pinning);
}

}  // namespace tenon::vm::continuations
