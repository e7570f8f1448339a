// Intercepting JNI's functions.

#include "vm/jvmti/jni_functions.h"

#include <atomic>

#include "vm/interpreter/watching.h"
#include "vm/jni/function_table.h"
#include "vm/jvmti/request.h"

namespace tenon::vm::jvmti {
namespace {

// All threads share it.
jni::FunctionTable& TableOf(Thread& thread) {
  return const_cast<jni::FunctionTable&>(
      *jni::Environment::Of(thread).functions);
}

jvmtiError GetJNIFunctionTable(const Request& request,
                               jniNativeInterface** result) {
  *result = NewArrayFor<jniNativeInterface>(1);
  **result = TableOf(request.thread());
  return JVMTI_ERROR_NONE;
}

jvmtiError SetJNIFunctionTable(const Request& request,
                               const jniNativeInterface* table) {
  const StoppedWorld stopped(request.thread(), "SetJNIFunctionTable");
  TableOf(request.thread()) = *table;
  return JVMTI_ERROR_NONE;
}

constinit std::atomic<const jni::FunctionTable*> unwatched = nullptr;

template <typename T>
void Report(JNIEnv* env, jobject holder, jfieldID id, const T* stored) {
  const Field& field = *reinterpret_cast<const Field*>(id);
  if (!watching::IsWatched(field)) return;
  const jni::RunningScope vm(env);
  const Local object(vm.thread(),
                     field.is_static() ? nullptr : jni::Resolve(holder));
  Slot value;
  if constexpr (std::is_same_v<T, jobject>) {
    if (stored != nullptr) value = Slot::Of(jni::Resolve(*stored));
  } else {
    if (stored != nullptr) value = Slot::Of(*stored);
  }
  watching::watcher.load()->OnFieldAccess(vm.thread(), field, object,
                                          stored != nullptr ? &value : nullptr);
}

template <auto entry, typename T, typename Holder>
T Get(JNIEnv* env, Holder holder, jfieldID id) {
  Report<T>(env, holder, id, nullptr);
  return (unwatched.load()->*entry)(env, holder, id);
}

template <auto entry, typename T, typename Holder>
void Set(JNIEnv* env, Holder holder, jfieldID id, T value) {
  Report(env, holder, id, &value);
  (unwatched.load()->*entry)(env, holder, id, value);
}

}  // namespace

void WatchFieldsInJni(Thread& thread) {
  if (unwatched != nullptr) return;
  const StoppedWorld stopped(thread, "SetJNIFunctionTable");
  if (unwatched != nullptr) return;
  jni::FunctionTable& table = TableOf(thread);
  unwatched = new jni::FunctionTable(table);
#define TENON_WRAP(Name, type)                                         \
  table.Get##Name##Field = Get<&jni::FunctionTable::Get##Name##Field>; \
  table.Set##Name##Field = Set<&jni::FunctionTable::Set##Name##Field>; \
  table.GetStatic##Name##Field =                                       \
      Get<&jni::FunctionTable::GetStatic##Name##Field>;                \
  table.SetStatic##Name##Field =                                       \
      Set<&jni::FunctionTable::SetStatic##Name##Field>;
  TENON_FOR_EACH_JNI_PRIMITIVE(TENON_WRAP)
  TENON_WRAP(Object, jobject)
#undef TENON_WRAP
}

void AddJniFunctions(FunctionTable& table) {
  table.GetJNIFunctionTable = InVm<GetJNIFunctionTable>;
  table.SetJNIFunctionTable = InVm<SetJNIFunctionTable>;
}

}  // namespace tenon::vm::jvmti
