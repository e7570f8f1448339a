#include "vm/continuations/natives.h"

#include "vm/continuations/events.h"
#include "vm/continuations/freezer.h"
#include "vm/continuations/mounting.h"
#include "vm/continuations/virtual_thread.h"
#include "vm/objects/exceptions.h"
#include "vm/objects/known.h"

namespace tenon::vm::continuations {
namespace {

constexpr char kContinuation[] = "jdk/internal/vm/Continuation";
constinit KnownField<Ref> continuation_scope(kContinuation, "scope");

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

void PostStart(Thread& thread, Ref /*self*/) {
  virtual_thread_events.started.Post(thread);
}

void PostEnd(Thread& thread, Ref /*self*/) {
  virtual_thread_events.ending.Post(thread);
}

constexpr NativeEntry kContinuationMethods[] = {
    {"doYield", kNative<tenon_yield>}, {"enterSpecial", EnterThroughStub},
    {"isPinned0", kNative<IsPinned>},  {"pin", kNative<Pin>},
    {"registerNatives", DoNothing},    {"unpin", kNative<Unpin>},
};

constexpr NativeEntry kVirtualThreadMethods[] = {
    {"takeVirtualThreadListToUnblock", kNative<TakeThreadsToUnblock>},
    {"registerNatives", DoNothing},
    {"notifyJvmtiStart", kNative<PostStart>},
    {"notifyJvmtiEnd", kNative<PostEnd>},
    // The VM knows by itself when a thread is mounted.
    {"notifyJvmtiDisableSuspend", DoNothing},
    {"notifyJvmtiMount", DoNothing},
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

}  // namespace tenon::vm::continuations
