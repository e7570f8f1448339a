#include "vm/continuations/natives.h"

#include "vm/compiler/compiler.h"
#include "vm/continuations/freezer.h"
#include "vm/continuations/unmounted_waiter.h"
#include "vm/continuations/virtual_thread.h"
#include "vm/core/stubs.h"
#include "vm/locks/monitors.h"
#include "vm/objects/exceptions.h"
#include "vm/objects/known.h"
#include "vm/stacks/frozen_stack.h"

namespace tenon::vm::continuations {
namespace {

constexpr char kContinuation[] = "jdk/internal/vm/Continuation";
constinit KnownMethod enter(kContinuation, "enter",
                            "(Ljdk/internal/vm/Continuation;Z)V");
constinit KnownField<Ref> continuation_scope(kContinuation, "scope");

bool Fits(const Thread& thread, Bytes frames) {
  return thread.mount->fp - frames >= thread.overflow_limit;
}

// Frames that were frozen at different times, or on a roomier stack, need not
// fit together. The result is the size of at least `fewest`.
Bytes SizeToThaw(const Thread& thread, const FrozenStack& stack,
                 uint32_t frames, uint32_t fewest) {
  for (;; --frames) {
    const Bytes size = stack.SizeOfNewest(frames);
    if (frames == fewest || Fits(thread, size)) return size;
  }
}

void Resume(Thread& thread, FrozenStack stack) {
  const Mount& mount = *thread.mount;
  const Bytes size = SizeToThaw(thread, stack, stack.FramesToThawAtMount(),
                                FrozenStack::kFewestFramesToThaw);
  // An error cannot be thrown once frames have run and others are still frozen:
  // it would pass their handlers by. So it comes now, if any could not be
  // thawed.
  if (!Fits(thread, size) ||
      (!Fits(thread, stack.size()) && !Fits(thread, stack.SizeOfLargest()))) {
    ThrowStackOverflow(thread);
    return;
  }
  UnmountedWaiter* waiter = UnmountedWaiter::Of(stack);
  if (waiter != nullptr && !waiter->Retry(thread)) return;
  // The result may be a reference, and meets no safepoint here.
  Slot result = tenon_resume_java(&thread, size.count(), Slot());
  // Each time that control returns past all that were thawed, it gets one more
  // than the last time.
  for (uint32_t frames = 1; !mount.has_left; ++frames) {
    FrozenStack rest(*mount.continuation);
    if (rest.empty()) return;
    rest.NoteLateThaw(frames);
    result = tenon_resume_java(
        &thread, SizeToThaw(thread, rest, frames, /*fewest=*/1).count(),
        result);
  }
}

void Enter(Thread& thread, Handle continuation, bool /*has_chunk*/,
           bool is_virtual_thread) {
  Mount mount = {
      .outer = thread.mount,
      .continuation = continuation,
      .fp = Frame::Top(thread).fp(),
      .first_lock = static_cast<size_t>(thread.locks.top - thread.locks.bottom),
      .is_virtual_thread = is_virtual_thread};
  thread.mount = &mount;
  if (const FrozenStack stack(*continuation); stack.empty()) {
    enter.Call(thread, continuation, false);
  } else {
    Resume(thread, stack);
  }
  // A thread that ends gives up the locks that it took through JNI.
  if (is_virtual_thread && !mount.has_left) {
    UnlockNewest(thread,
                 thread.locks.top - thread.locks.bottom - mount.first_lock);
  }
  thread.mount = mount.outer;
}

int32_t Yield(Thread& thread) {
  Freezer freezer(thread);
  const Pinning pinning = freezer.Prepare();
  if (pinning == Pinning::kNone) freezer.Unmount(/*waiter=*/nullptr);
  return static_cast<int32_t>(pinning);
}

void Pin(Thread& thread) {
  if (thread.mount != nullptr) ++thread.mount->pins;
}

void Unpin(Thread& thread) {
  if (thread.mount == nullptr) return;
  if (thread.mount->pins == 0) {
    Throw(thread, Throwable::kIllegalStateException, "Not pinned");
  } else {
    --thread.mount->pins;
  }
}

int32_t IsPinned(Thread& thread, Ref scope) {
  const Mount* outermost = MountOfScope(thread, scope);
  if (outermost == nullptr) return 0;
  return static_cast<int32_t>(PinningOf(thread, *outermost));
}

constexpr NativeEntry kContinuationMethods[] = {
    {"doYield", kNative<Yield>},      {"enterSpecial", kNative<Enter>},
    {"isPinned0", kNative<IsPinned>}, {"pin", kNative<Pin>},
    {"registerNatives", DoNothing},   {"unpin", kNative<Unpin>},
};

constexpr NativeEntry kVirtualThreadMethods[] = {
    {"takeVirtualThreadListToUnblock", kNative<TakeThreadsToUnblock>},
    {"registerNatives", DoNothing},
    // Events for native agents and the flight recorder, of which there are
    // none.
    {"notifyJvmtiDisableSuspend", DoNothing},
    {"notifyJvmtiEnd", DoNothing},
    {"notifyJvmtiMount", DoNothing},
    {"notifyJvmtiStart", DoNothing},
    {"notifyJvmtiUnmount", DoNothing},
    {"postPinnedEvent", DoNothing},
};

constexpr NativeEntry kSupportMethods[] = {{"isSupported0", kAlways<true>}};

constexpr NativeClass kClasses[] = {
    {kContinuation, kContinuationMethods},
    {"java/lang/VirtualThread", kVirtualThreadMethods},
    {"jdk/internal/vm/ContinuationSupport", kSupportMethods},
};

}  // namespace

std::span<const NativeClass> Natives() { return kClasses; }

const Mount* MountOfScope(const Thread& thread, Ref scope) {
  const Mount* mount = thread.mount;
  while (mount != nullptr &&
         continuation_scope.Get(*mount->continuation) != scope) {
    mount = mount->outer;
  }
  return mount;
}

// What tenon_resume_java calls.
extern "C" void tenon_thaw(Thread& thread, Address exit_frame, Bytes size) {
  FrozenStack stack(*thread.mount->continuation);
  UnmountedWaiter* waiter = UnmountedWaiter::Of(stack);
  stack.Pop(thread, exit_frame, size);
  thread.exit_frame = exit_frame;
  compiler::OnFramesThawed(thread);
  if (waiter != nullptr) waiter->Finish(thread);
}

}  // namespace tenon::vm::continuations
