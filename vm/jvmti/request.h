// How JVMTI's functions are written. One that needs the VM takes a Request and
// then the C function's arguments, checked:
//
//   jvmtiError IsInterface(const Request& request, Class* klass, jboolean*
//   result); table.IsInterface = InVm<IsInterface>;

#ifndef TENON_VM_JVMTI_REQUEST_H_
#define TENON_VM_JVMTI_REQUEST_H_

#include <jvmti.h>

#include <algorithm>
#include <cstdlib>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <vector>

#include "vm/agents/environment.h"
#include "vm/core/class_group.h"
#include "vm/core/handle.h"
#include "vm/jni/environment.h"

namespace tenon::vm::jvmti {

using agents::Can;
using agents::Environment;
using FunctionTable = jvmtiInterface_1_;

// The calling thread is running while it lives.
struct Request : jni::ThrowingScope {
  Request(Environment& env, Thread& thread) : ThrowingScope(thread), env(env) {}

  Environment& env;
};

// A jthread that may be null for the current thread.
class ThreadArgument {
 public:
  ThreadArgument(const Request& request, jthread given);

  bool is_valid() const { return static_cast<bool>(object_); }
  // NOLINTNEXTLINE(google-explicit-constructor)
  operator Handle() const { return object_; }
  Ref operator*() const { return *object_; }

 private:
  const Local object_;
};

// Null if it is no Class.
Class* ClassIn(jobject reference);

// Says that Tenon lacks this part of JVMTI, and returns the error for that.
jvmtiError Refuse(const char* what);

// Memory that an agent gives to Deallocate. The VM ends if there is none.
void* AllocateOrExit(size_t size);

template <typename T>
T* NewArrayFor(size_t count) {
  // NOLINTNEXTLINE(bugprone-sizeof-expression): an element may be a pointer.
  return static_cast<T*>(AllocateOrExit(count * sizeof(T)));
}

template <typename T>
jvmtiError GiveArray(const std::vector<T>& elements, jint* count, T** result) {
  *count = static_cast<jint>(elements.size());
  *result = NewArrayFor<T>(elements.size());
  std::ranges::copy(elements, *result);
  return JVMTI_ERROR_NONE;
}

char* NewText(std::string_view text);
// Unless `result` is null. An empty text is given as null.
void GiveText(std::string_view text, char** result);

// Whether a pointer, to a result for instance, or a jclass may be null.
enum class Nulls : uint8_t { kRefused, kAllowed };

namespace internal {

jvmtiError CheckCaller(const Environment& env, Can needed);

template <typename T>
T Accept(T argument, Nulls nulls, jvmtiError& error) {
  if constexpr (std::is_pointer_v<T> && !std::is_convertible_v<T, jobject> &&
                !std::is_same_v<T, jfieldID> &&
                !std::is_same_v<T, const void*>) {
    if (argument == nullptr && nulls == Nulls::kRefused &&
        error == JVMTI_ERROR_NONE) {
      error = JVMTI_ERROR_NULL_POINTER;
    }
  }
  return argument;
}
Class* Accept(jclass argument, Nulls nulls, jvmtiError& error);
Method* Accept(jmethodID argument, Nulls nulls, jvmtiError& error);

// A method's ID keeps no class, and nor does a weak reference.
template <typename T>
GroupPin PinOf(T /*other*/) {
  return {};
}
GroupPin PinOf(Class* klass);
GroupPin PinOf(Method* method);

}  // namespace internal

// JVMTI never throws, so any exception is dropped. The classes of the arguments
// are not unloaded meanwhile.
template <auto function, Can needed = Can::kAlways,
          Nulls nulls = Nulls::kRefused, typename... Arguments>
jvmtiError InVm(jvmtiEnv* env, Arguments... arguments) {
  jvmtiError error = internal::CheckCaller(Environment::Of(env), needed);
  if (error != JVMTI_ERROR_NONE) return error;
  const Request request(Environment::Of(env), *Thread::Current());
  const std::tuple accepted{&request,
                            internal::Accept(arguments, nulls, error)...};
  if (error != JVMTI_ERROR_NONE) return error;
  error = std::apply(
      [](const Request* first, auto... rest) {
        [[maybe_unused]] const std::tuple pins{internal::PinOf(rest)...};
        return function(*first, rest...);
      },
      accepted);
  request.thread().TakeException();
  return error;
}

// For one that any OS thread may call in any phase. It takes the Environment.
template <auto function, Can needed = Can::kAlways,
          Nulls nulls = Nulls::kRefused, typename... Arguments>
jvmtiError Anywhere(jvmtiEnv* env, Arguments... arguments) {
  Environment& self = Environment::Of(env);
  if (self.is_disposed) return JVMTI_ERROR_INVALID_ENVIRONMENT;
  if (!self.Has(needed)) return JVMTI_ERROR_MUST_POSSESS_CAPABILITY;
  jvmtiError error = JVMTI_ERROR_NONE;
  (internal::Accept(arguments, nulls, error), ...);
  return error != JVMTI_ERROR_NONE ? error : function(self, arguments...);
}

// The parts of the table.
void AddCapabilityFunctions(FunctionTable& table);
void AddClassFunctions(FunctionTable& table);
void AddEnvironmentFunctions(FunctionTable& table);
void AddEventFunctions(FunctionTable& table);
void AddFrameFunctions(FunctionTable& table);
void AddHeapFunctions(FunctionTable& table);
void AddJniFunctions(FunctionTable& table);
void AddLoaderFunctions(FunctionTable& table);
void AddLockFunctions(FunctionTable& table);
void AddMemberFunctions(FunctionTable& table);
void AddRawMonitorFunctions(FunctionTable& table);
void AddSystemFunctions(FunctionTable& table);
void AddThreadFunctions(FunctionTable& table);

}  // namespace tenon::vm::jvmti

#endif  // TENON_VM_JVMTI_REQUEST_H_
