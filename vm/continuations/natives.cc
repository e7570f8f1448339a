#include "vm/continuations/natives.h"

#include "vm/continuations/frozen_stack.h"
#include "vm/continuations/unmounted_waiter.h"
#include "vm/continuations/virtual_thread.h"
#include "vm/core/exceptions.h"
#include "vm/core/known.h"
#include "vm/core/monitors.h"
#include "vm/core/stubs.h"

namespace tenon::vm::continuations {
namespace {

constexpr char kContinuation[] = "jdk/internal/vm/Continuation";
constinit KnownMethod enter(kContinuation, "enter",
                            "(Ljdk/internal/vm/Continuation;Z)V");
constinit KnownField<Ref> continuation_scope(kContinuation, "scope");

void Resume(Thread& thread, const FrozenStack& stack) {
  // Frames that fitted on one carrier must fit on the next, whose own frames
  // may be a little larger.
  if (thread.mount->fp - stack.size() <
      thread.overflow_limit - Thread::kStackSlack / 4) {
    ThrowStackOverflow(thread);
  } else if (stack.waiter() == nullptr || stack.waiter()->Retry(thread)) {
    tenon_resume_java(&thread, stack.size().count());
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
  if (is_virtual_thread) {
    UnlockNewest(thread,
                 thread.locks.top - thread.locks.bottom - mount.first_lock);
  }
  thread.mount = mount.outer;
}

int32_t Yield(Thread& thread) {
  const Pinning pinning = Freeze(thread, /*waiter=*/nullptr);
  if (pinning == Pinning::kNone) Unmount(thread);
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
    // The rest are events for debuggers and the flight recorder.
    {nullptr, DoNothing},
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
extern "C" void tenon_thaw(Thread& thread, Address exit_frame) {
  FrozenStack stack(*thread.mount->continuation);
  UnmountedWaiter* waiter = stack.waiter();
  stack.MoveTo(thread, exit_frame);
  if (waiter != nullptr) waiter->Finish(thread);
}

}  // namespace tenon::vm::continuations
