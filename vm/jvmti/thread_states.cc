#include "vm/jvmti/thread_states.h"

#include <algorithm>

#include "vm/continuations/virtual_thread.h"
#include "vm/core/known_field.h"
#include "vm/core/special_accesses.h"
#include "vm/debugging/steering.h"
#include "vm/threads/java_thread.h"

namespace tenon::vm::jvmti {
namespace {

constinit KnownField<bool> interrupted("java/lang/Thread", "interrupted");

}  // namespace

jint StateOf(const debugging::Stack& stack, Ref java_thread) {
  auto state = static_cast<jint>(stack.Status());
  // A carrier waits for its virtual thread, but not in Object.wait.
  if (stack.is_covered()) state &= ~JVMTI_THREAD_STATE_IN_OBJECT_WAIT;
  if (debugging::IsSuspended(stack.key())) {
    state |= JVMTI_THREAD_STATE_SUSPENDED;
  }
  if (interrupted.Get(java_thread)) state |= JVMTI_THREAD_STATE_INTERRUPTED;
  stack.ForEachActivation([&](const debugging::Activation& top) {
    // Of the native methods, only those that call C have data.
    if (top.is_native() && top.method->native_data != nullptr) {
      state |= JVMTI_THREAD_STATE_IN_NATIVE;
    }
    return false;
  });
  return state;
}

jint StateOfLifeless(Ref java_thread) {
  const ThreadStatus status =
      IsVirtual(java_thread)
          ? continuations::VirtualThread(java_thread).status()
          : StatusOfThread(java_thread);
  return status == ThreadStatus::kTerminated ? JVMTI_THREAD_STATE_TERMINATED
                                             : 0;
}

std::vector<Ref> PlatformThreads() {
  std::vector<Ref> found;
  ForEachThread([&](Thread& each) {
    if (const Ref java_thread = LoadRoot(each.carrier)) {
      found.push_back(java_thread);
    }
  });
  std::erase_if(found, [](Ref each) { return !debugging::IsAlive(each); });
  std::ranges::reverse(found);
  return found;
}

}  // namespace tenon::vm::jvmti
