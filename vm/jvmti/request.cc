#include "vm/jvmti/request.h"

#include <cstring>

#include "base/check.h"
#include "vm/debugging/methods.h"
#include "vm/debugging/stacks.h"
#include "vm/objects/known.h"
#include "vm/objects/objects.h"
#include "vm/settings/messages.h"

namespace tenon::vm::jvmti {
namespace {

Ref ThreadIn(const Thread& current, jthread given) {
  if (given == nullptr) return debugging::JavaThreadOn(current);
  const Ref object = jni::Resolve(given);
  return known::thread.HasInstance(object) ? object : nullptr;
}

}  // namespace

ThreadArgument::ThreadArgument(const Request& request, jthread given)
    : object_(request.thread(), ThreadIn(request.thread(), given)) {}

Class* ClassIn(jobject reference) {
  const Ref mirror = jni::Resolve(reference);
  return known::klass.HasInstance(mirror) ? ClassOfMirror(mirror) : nullptr;
}

jvmtiError Refuse(const char* what) {
  Print(stderr, "Tenon does not support JVMTI's %s\n", what);
  return JVMTI_ERROR_NOT_AVAILABLE;
}

void* AllocateOrExit(size_t size) {
  void* memory = std::calloc(1, std::max<size_t>(size, 1));
  if (memory == nullptr) ExitForLackOfMemory("an agent");
  return memory;
}

char* NewText(std::string_view text) {
  char* copy = NewArrayFor<char>(text.size() + 1);
  text.copy(copy, text.size());
  return copy;
}

void GiveText(std::string_view text, char** result) {
  if (result != nullptr) *result = text.empty() ? nullptr : NewText(text);
}

jvmtiError internal::CheckCaller(const Environment& env, Can needed) {
  if (agents::phase != JVMTI_PHASE_LIVE && agents::phase != JVMTI_PHASE_START) {
    return JVMTI_ERROR_WRONG_PHASE;
  }
  if (Thread::Current() == nullptr) return JVMTI_ERROR_UNATTACHED_THREAD;
  if (env.is_disposed) return JVMTI_ERROR_INVALID_ENVIRONMENT;
  return env.Has(needed) ? JVMTI_ERROR_NONE
                         : JVMTI_ERROR_MUST_POSSESS_CAPABILITY;
}

Class* internal::Accept(jclass argument, Nulls nulls, jvmtiError& error) {
  Class* klass = ClassIn(argument);
  if (klass == nullptr && error == JVMTI_ERROR_NONE &&
      (argument != nullptr || nulls == Nulls::kRefused)) {
    error = JVMTI_ERROR_INVALID_CLASS;
  }
  return klass;
}

Method* internal::Accept(jmethodID argument, Nulls /*nulls*/,
                         jvmtiError& error) {
  Method* method = debugging::MethodIn(argument);
  if (method == nullptr && error == JVMTI_ERROR_NONE) {
    error = JVMTI_ERROR_INVALID_METHODID;
  }
  return method;
}

GroupPin internal::PinOf(Class* klass) {
  return klass != nullptr && !klass->is_primitive() ? GroupPin(*klass->group)
                                                    : GroupPin();
}

GroupPin internal::PinOf(Method* method) { return PinOf(method->holder); }

}  // namespace tenon::vm::jvmti
