// Calling the agents' callbacks:
//
//   Post<JVMTI_EVENT_CLASS_LOAD, jvmtiEventClassLoad>(thread, ThisThread(),
//   klass);

#ifndef TENON_VM_DEBUGGING_POSTING_H_
#define TENON_VM_DEBUGGING_POSTING_H_

#include <jvmti.h>

#include <tuple>

#include "vm/agents/environment.h"
#include "vm/debugging/methods.h"
#include "vm/debugging/records.h"
#include "vm/debugging/stacks.h"
#include "vm/objects/objects.h"

namespace tenon::vm::debugging {

// Arguments that become what the callback takes, beside Handle, Class and
// Method.
struct ThisThread {};
struct TypedValue {
  BasicType type;
  const Slot* value;  // A reference in it serves only one environment.
};

// Whether events are posted in this phase, and the environment has enabled this
// one for all threads or for this. Reaches no safepoint.
bool Wants(const Environment& env, jvmtiEvent event, const Thread& thread);
bool AnyWants(jvmtiEvent event, const Thread& thread);

namespace internal {

template <typename T>
T ForC(agents::Upcall& /*upcall*/, const Thread& /*thread*/, T plain) {
  return plain;
}
inline jobject ForC(agents::Upcall& upcall, const Thread& /*thread*/,
                    Handle object) {
  return upcall.Give(*object);
}
inline jclass ForC(agents::Upcall& upcall, const Thread& /*thread*/,
                   Class* klass) {
  return upcall.Give<jclass>(MirrorOf(klass));
}
inline jmethodID ForC(agents::Upcall& /*upcall*/, const Thread& /*thread*/,
                      Method* method) {
  return method != nullptr ? GiveId(*method) : nullptr;
}
inline jthread ForC(agents::Upcall& upcall, const Thread& thread,
                    ThisThread /*marker*/) {
  return upcall.Give(JavaThreadOn(thread));
}
jvalue ForC(agents::Upcall& upcall, const Thread& thread, TypedValue typed);

}  // namespace internal

// Whether or not it wants the event. It may run Java, and keeps any exception.
template <jvmtiEvent event, typename Callback, typename... Arguments>
void PostTo(Environment& env, Thread& thread, Arguments... arguments) {
  const auto callback = env.CallbackFor<Callback>(event);
  if (callback == nullptr) return;
  agents::Upcall upcall(thread);
  const std::tuple given{internal::ForC(upcall, thread, arguments)...};
  upcall.Run([&](JNIEnv* jni) {
    std::apply([&](auto... each) { callback(&env, jni, each...); }, given);
  });
}

template <jvmtiEvent event, typename Callback, typename... Arguments>
void Post(Thread& thread, Arguments... arguments) {
  agents::ForEachEnvironment([&](Environment& env) {
    if (Wants(env, event, thread)) {
      PostTo<event, Callback>(env, thread, arguments...);
    }
  });
}

// For an event whose callback may not use JNI. Any OS thread may post it.
template <jvmtiEvent event, typename Callback, typename... Arguments>
void PostWithoutJni(Arguments... arguments) {
  agents::ForEachEnvironment([&](Environment& env) {
    const auto callback = env.CallbackFor<Callback>(event);
    if (agents::phase == JVMTI_PHASE_LIVE && env.Wants(event) &&
        callback != nullptr) {
      callback(&env, arguments...);
    }
  });
}

}  // namespace tenon::vm::debugging

#endif  // TENON_VM_DEBUGGING_POSTING_H_
