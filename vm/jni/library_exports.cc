// The exports that libraries outside the JDK are known to call. Most do what a
// Java method does, and so they call that method.

#include <jni.h>
#include <sched.h>

#include <csignal>
#include <cstdint>
#include <ctime>
#include <type_traits>

#include "vm/classes/class_loading.h"
#include "vm/jni/environment.h"
#include "vm/objects/exceptions.h"
#include "vm/objects/known.h"
#include "vm/objects/strings.h"
#include "vm/signals/signals.h"

namespace tenon::vm::jni {
namespace {

constexpr char kObject[] = "java/lang/Object";
constexpr char kRuntime[] = "java/lang/Runtime";
constexpr char kSystem[] = "java/lang/System";
constexpr char kThread[] = "java/lang/Thread";

// Calls exactly that method, whose first argument is `object`.
template <typename Result, typename... Numbers>
Result CallOn(JNIEnv* env, KnownMethod method, jobject object,
              Numbers... numbers) {
  const ThrowingScope vm(env);
  const Local receiver(vm.thread(), Resolve(object));
  if (!receiver) {
    Throw(vm.thread(), Throwable::kNullPointerException);
    return Result();
  }
  if constexpr (std::is_same_v<Result, jobject>) {
    return vm.Give(method.Call<Ref>(vm.thread(), receiver, numbers...));
  } else {
    return method.Call<Result>(vm.thread(), receiver, numbers...);
  }
}

// For the exports that are given no environment.
template <typename Result>
Result AskRuntime(KnownMethod method) {
  const ThrowingScope vm(*Thread::Current());
  const Local runtime(
      vm.thread(), KnownMethod(kRuntime, "getRuntime", "()Ljava/lang/Runtime;")
                       .Call<Ref>(vm.thread()));
  if (!runtime) return Result();
  return method.Call<Result>(vm.thread(), runtime);
}

}  // namespace

extern "C" {

JNIEXPORT jclass JVM_DefineClassWithSource(JNIEnv* env, const char* name,
                                           jobject loader, const jbyte* bytes,
                                           jsize length, jobject domain,
                                           const char* source) {
  const ThrowingScope vm(env);
  const Local kept_domain(vm.thread(), Resolve(domain));
  const size_t size = bytes != nullptr && length > 0 ? length : 0;
  return vm.Give(DefineClass(
      vm.thread(), {.loader = LoaderOf(Resolve(loader)),
                    .name = name != nullptr ? name : "",
                    .bytes = {reinterpret_cast<const uint8_t*>(bytes), size},
                    .source = source != nullptr ? source : "",
                    .protection_domain = kept_domain}));
}

JNIEXPORT jclass JVM_DefineClass(JNIEnv* env, const char* name, jobject loader,
                                 const jbyte* bytes, jsize length,
                                 jobject domain) {
  return JVM_DefineClassWithSource(env, name, loader, bytes, length, domain,
                                   "JNI");
}

JNIEXPORT jobject JVM_FindLoadedClass(JNIEnv* env, jobject loader,
                                      jstring name) {
  const ThrowingScope vm(env);
  const Local java_loader(vm.thread(), Resolve(loader));
  const Local java_name(vm.thread(), Resolve(name));
  if (!java_name) return nullptr;
  KnownMethod find("java/lang/ClassLoader", "findLoadedClass0",
                   "(Ljava/lang/String;)Ljava/lang/Class;");
  return vm.Give(find.Call<Ref>(vm.thread(), java_loader, java_name));
}

JNIEXPORT jint JVM_IHashCode(JNIEnv* env, jobject object) {
  return object != nullptr
             ? CallOn<jint>(env, {kObject, "hashCode", "()I"}, object)
             : 0;
}

JNIEXPORT jobject JVM_Clone(JNIEnv* env, jobject object) {
  return CallOn<jobject>(env, {kObject, "clone", "()Ljava/lang/Object;"},
                         object);
}

JNIEXPORT void JVM_MonitorWait(JNIEnv* env, jobject object,
                               jlong milliseconds) {
  CallOn<void>(env, {kObject, "wait", "(J)V"}, object, int64_t{milliseconds});
}

JNIEXPORT void JVM_MonitorNotify(JNIEnv* env, jobject object) {
  CallOn<void>(env, {kObject, "notify", "()V"}, object);
}

JNIEXPORT void JVM_MonitorNotifyAll(JNIEnv* env, jobject object) {
  CallOn<void>(env, {kObject, "notifyAll", "()V"}, object);
}

JNIEXPORT jboolean JVM_HoldsLock(JNIEnv* env, jclass /*ignored*/,
                                 jobject object) {
  return CallOn<bool>(env, {kThread, "holdsLock", "(Ljava/lang/Object;)Z"},
                      object);
}

JNIEXPORT jobject JVM_InternString(JNIEnv* env, jstring string) {
  const RunningScope vm(env);
  const Ref text = Resolve(string);
  return text ? vm.Give(InternString(text)) : nullptr;
}

JNIEXPORT jint JVM_GetArrayLength(JNIEnv* env, jobject array) {
  return CallOn<jint>(
      env, {"java/lang/reflect/Array", "getLength", "(Ljava/lang/Object;)I"},
      array);
}

JNIEXPORT void JVM_ArrayCopy(JNIEnv* env, jclass /*ignored*/, jobject from,
                             jint from_index, jobject to, jint to_index,
                             jint length) {
  const ThrowingScope vm(env);
  const Local source(vm.thread(), Resolve(from));
  const Local target(vm.thread(), Resolve(to));
  KnownMethod(kSystem, "arraycopy",
              "(Ljava/lang/Object;ILjava/lang/Object;II)V")
      .Call(vm.thread(), source, from_index, target, to_index, length);
}

JNIEXPORT jobject JVM_CurrentThread(JNIEnv* env, jclass /*ignored*/) {
  const RunningScope vm(env);
  return vm.Give(vm.thread().current);
}

JNIEXPORT void JVM_Yield(JNIEnv* /*env*/, jclass /*ignored*/) { sched_yield(); }

// Callers pass no environment to this one, as HotSpot needs none.
JNIEXPORT jlong JVM_CurrentTimeMillis(JNIEnv* /*env*/, jclass /*ignored*/) {
  timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  return now.tv_sec * 1000 + now.tv_nsec / 1'000'000;
}

JNIEXPORT void JVM_GC() { AskRuntime<void>({kRuntime, "gc", "()V"}); }
JNIEXPORT jlong JVM_FreeMemory() {
  return AskRuntime<jlong>({kRuntime, "freeMemory", "()J"});
}
JNIEXPORT jlong JVM_MaxMemory() {
  return AskRuntime<jlong>({kRuntime, "maxMemory", "()J"});
}
JNIEXPORT jlong JVM_TotalMemory() {
  return AskRuntime<jlong>({kRuntime, "totalMemory", "()J"});
}

JNIEXPORT jint JVM_FindSignal(const char* name) { return SignalNamed(name); }

JNIEXPORT intptr_t JVM_RegisterSignal(jint number, intptr_t handler) {
  return SetSignalHandler(number, handler);
}

JNIEXPORT jboolean JVM_RaiseSignal(jint number) { return raise(number) == 0; }

}  // extern "C"

}  // namespace tenon::vm::jni
