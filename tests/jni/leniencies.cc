// The native half of Leniencies.java.

#include <dlfcn.h>
#include <jni.h>

#include <csignal>
#include <ctime>
#include <set>
#include <vector>

#include "tests/jni/native_test.h"

namespace tenon::jni_test {
namespace {

template <typename Result, typename... Arguments>
Result CallExport(const char* name, Arguments... arguments) {
  return reinterpret_cast<Result (*)(Arguments...)>(dlsym(RTLD_DEFAULT, name))(
      arguments...);
}

}  // namespace

TENON_NATIVE void Java_Leniencies_findByDescriptor(JNIEnv* env, jclass) {
  for (const char* name : {"Ljava/lang/String;", "LLeniencies;", "Leniencies",
                           "[LLeniencies;", "LAbsent;", "L;", "I"}) {
    Say(env, "%s %d", name, env->FindClass(name) != nullptr);
  }
}

TENON_NATIVE void Java_Leniencies_mixUpCalls(JNIEnv* env, jclass klass) {
  jmethodID five = env->GetStaticMethodID(klass, "five", "()I");
  env->CallStaticVoidMethod(klass, five);
  env->CallStaticObjectMethod(klass, five);
  Say(env, "static as virtual %d", env->CallIntMethod(klass, five));
  jobjectArray strings =
      env->NewObjectArray(1, env->FindClass("java/lang/String"), klass);
  Say(env, "first element of another type %d", strings != nullptr);
  CollectGarbage(env);
}

TENON_NATIVE void Java_Leniencies_deleteTwice(JNIEnv* env, jclass) {
  jstring first = env->NewStringUTF("first");
  env->DeleteLocalRef(first);
  jstring second = env->NewStringUTF("second");
  env->DeleteLocalRef(first);
  PrintObject(env, second);
}

// Deleted places are used again, and those that are kept are not.
TENON_NATIVE void Java_Leniencies_churn(JNIEnv* env, jclass, jint rounds) {
  std::set<jobject> places;
  std::vector<jintArray> kept;
  for (jint i = 0; i < rounds; ++i) {
    jintArray array = env->NewIntArray(static_cast<jsize>(kept.size()));
    places.insert(array);
    if (i % 50 == 0) {
      kept.push_back(array);
    } else {
      env->DeleteLocalRef(array);
    }
  }
  CollectGarbage(env);
  jsize intact = 0;
  for (jintArray array : kept) intact += env->GetArrayLength(array) == intact;
  Say(env, "intact %d, few places %d", intact, places.size() < 5 * kept.size());
}

TENON_NATIVE void Java_Leniencies_popUnpushed(JNIEnv* env, jclass klass,
                                              jboolean is_inner) {
  if (is_inner) {
    env->PopLocalFrame(nullptr);
    env->NewStringUTF("the callee's");
    return;
  }
  env->PushLocalFrame(4);
  jstring own = env->NewStringUTF("the caller's");
  env->CallStaticVoidMethod(
      klass, env->GetStaticMethodID(klass, "popUnpushed", "(Z)V"), JNI_TRUE);
  PrintObject(env, own);
  env->PopLocalFrame(nullptr);
}

TENON_NATIVE void Java_Leniencies_releaseTwice(JNIEnv* env, jclass,
                                               jintArray released,
                                               jintArray held) {
  void* elements = env->GetPrimitiveArrayCritical(released, nullptr);
  *static_cast<jint*>(elements) = 1;
  env->ReleasePrimitiveArrayCritical(released, elements, JNI_COMMIT);
  // HotSpot loses count here, and some of its collectors never run again.
  const bool is_tenon = dlsym(RTLD_DEFAULT, "gHotSpotVMStructs") == nullptr;
  if (is_tenon) env->ReleasePrimitiveArrayCritical(released, elements, 0);
  elements = env->GetPrimitiveArrayCritical(held, nullptr);
  if (is_tenon) CollectGarbage(env);
  *static_cast<jint*>(elements) = 2;
  env->ReleasePrimitiveArrayCritical(held, elements, 0);
}

TENON_NATIVE void Java_Leniencies_useExports(JNIEnv* env, jclass klass,
                                             jobject loader, jbyteArray file) {
  jbyte* bytes = env->GetByteArrayElements(file, nullptr);
  auto* defined =
      CallExport<jclass>("JVM_DefineClass", env, "Leniencies$Defined", loader,
                         bytes, env->GetArrayLength(file), jobject{});
  env->ReleaseByteArrayElements(file, bytes, JNI_ABORT);
  PrintObject(env, defined);
  jstring name = env->NewStringUTF("Leniencies$Defined");
  PrintObject(env,
              CallExport<jobject>("JVM_FindLoadedClass", env, loader, name));
  const auto intern = [env](jstring text) {
    return CallExport<jobject>("JVM_InternString", env, text);
  };
  Say(env, "interned %d",
      env->IsSameObject(intern(name),
                        intern(env->NewStringUTF("Leniencies$Defined"))));

  auto* copy = CallExport<jbyteArray>("JVM_Clone", env, file);
  CallExport<void>("JVM_ArrayCopy", env, klass, file, 1, copy, 0, 1);
  jbyte first[2];
  env->GetByteArrayRegion(copy, 0, 2, first);
  Say(env, "copy %d %d %d", first[0], first[1],
      CallExport<jint>("JVM_GetArrayLength", env, copy));
  Say(env, "clone %d", CallExport<jobject>("JVM_Clone", env, name) != nullptr);

  jclass system = env->FindClass("java/lang/System");
  Say(env, "hash %d",
      CallExport<jint>("JVM_IHashCode", env, name) ==
          env->CallStaticIntMethod(
              system,
              env->GetStaticMethodID(system, "identityHashCode",
                                     "(Ljava/lang/Object;)I"),
              name));
  for (const bool is_locked : {false, true}) {
    if (is_locked) env->MonitorEnter(name);
    Say(env, "holds %d",
        CallExport<jboolean>("JVM_HoldsLock", env, klass, name));
    for (const char* function :
         {"JVM_MonitorNotify", "JVM_MonitorNotifyAll", "JVM_MonitorWait"}) {
      CallExport<void>(function, env, name, jlong{1});
      Say(env, "%s", function);
    }
  }
  env->MonitorExit(name);
  PrintObject(env, env->GetObjectClass(
                       CallExport<jobject>("JVM_CurrentThread", env, klass)));
  CallExport<void>("JVM_Yield", env, klass);

  jweak garbage = env->NewWeakGlobalRef(copy);
  env->DeleteLocalRef(copy);
  CallExport<void>("JVM_GC");
  const jlong total = CallExport<jlong>("JVM_TotalMemory");
  Say(env, "collected %d, memory %d", env->IsSameObject(garbage, nullptr),
      CallExport<jlong>("JVM_FreeMemory") < total &&
          total <= CallExport<jlong>("JVM_MaxMemory"));
  const jlong before = std::time(nullptr);
  Say(env, "clock %d",
      CallExport<jlong>("JVM_CurrentTimeMillis", env, klass) / 1000 >= before);

  static volatile sig_atomic_t caught = 0;
  const jint number = CallExport<jint>("JVM_FindSignal", "USR1");
  CallExport<void*>("JVM_RegisterSignal", number, +[](int n) { caught = n; });
  CallExport<jboolean>("JVM_RaiseSignal", number);
  Say(env, "caught %d", caught);
}

}  // namespace tenon::jni_test
