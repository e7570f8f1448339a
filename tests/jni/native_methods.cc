// The native half of NativeMethods.java and Crashes.java.

#include <pthread.h>
#include <unistd.h>

#include <array>
#include <cinttypes>

#include "tests/jni/native_test.h"

namespace {

jint version_at_load = 0;

jboolean HoldsLock(JNIEnv* env, jobject object) {
  jclass thread = env->FindClass("java/lang/Thread");
  return env->CallStaticBooleanMethod(
      thread,
      env->GetStaticMethodID(thread, "holdsLock", "(Ljava/lang/Object;)Z"),
      object);
}

template <jint result>
jint Constant(JNIEnv*, jclass) {
  return result;
}

}  // namespace

TENON_NATIVE jint JNI_OnLoad(JavaVM* vm, void*) {
  JNIEnv* env = nullptr;
  vm->GetEnv(reinterpret_cast<void**>(&env), JNI_VERSION_1_8);
  // Only the loader of the class that loads the library can find this.
  if (env->FindClass("harness/Show") != nullptr) {
    version_at_load = env->GetVersion();
  }
  return JNI_VERSION_21;
}

TENON_NATIVE jint Java_NativeMethods_versionAtLoad() { return version_at_load; }
TENON_NATIVE jint Java_NativeMethods_under_1score() { return 1; }
TENON_NATIVE jint Java_NativeMethods_gr_000f6_000dfe() { return 2; }
TENON_NATIVE jint Java_NativeMethods_00024Inner_nested() { return 3; }

// These leave bits above those of their Java result.
TENON_NATIVE jint Java_NativeMethods_toBoolean(JNIEnv*, jclass, jint bits) {
  return bits;
}
TENON_NATIVE jint Java_NativeMethods_toByte(JNIEnv*, jclass, jint bits) {
  return bits;
}
TENON_NATIVE jint Java_NativeMethods_toChar(JNIEnv*, jclass, jint bits) {
  return bits;
}
TENON_NATIVE jint Java_NativeMethods_toShort(JNIEnv*, jclass, jint bits) {
  return bits;
}

// NOLINTBEGIN(bugprone-reserved-identifier): JNI names overloads so.
TENON_NATIVE jlong Java_NativeMethods_negate__J(JNIEnv*, jclass, jlong value) {
  return -value;
}
TENON_NATIVE jfloat Java_NativeMethods_negate__F(JNIEnv*, jclass,
                                                 jfloat value) {
  return -value;
}
TENON_NATIVE jdouble Java_NativeMethods_negate__D(JNIEnv*, jclass,
                                                  jdouble value) {
  return -value;
}

TENON_NATIVE jobject
Java_NativeMethods_second__Ljava_lang_String_2_3Ljava_lang_Object_2(
    JNIEnv* env, jclass, jstring, jobject second) {
  tenon::jni_test::CollectGarbage(env);
  return second;
}
// NOLINTEND(bugprone-reserved-identifier)

TENON_NATIVE jobject Java_NativeMethods_self(JNIEnv*, jobject self) {
  return self;
}

TENON_NATIVE jstring Java_NativeMethods_mixed(
    JNIEnv* env, jclass, jbyte a, jdouble b, jshort c, jfloat d, jchar e,
    jlong f, jobject g, jboolean h, jdouble i, jdouble j, jfloat k, jdouble l,
    jdouble m, jdouble n, jfloat o, jint p, jdouble q, jstring r) {
  char text[256];
  std::snprintf(text, sizeof(text),
                "%d %g %d %g %d %" PRId64
                " %d %d %g %g %g %g %g %g %g %d %g %d",
                a, b, c, d, e, f, g == nullptr, h, i, j, k, l, m, n, o, p, q,
                env->GetStringLength(r));
  return env->NewStringUTF(text);
}

TENON_NATIVE jlong Java_NativeMethods_weighted(JNIEnv*, jclass, jlong a, jint b,
                                               jlong c, jint d, jlong e, jint f,
                                               jlong g, jint h, jlong i, jint j,
                                               jlong k, jint l, jlong m, jint n,
                                               jlong o, jint p, jlong q,
                                               jint r) {
  const jlong values[] = {a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r};
  jlong sum = 0;
  for (const jlong value : values) sum = 2 * sum + value;
  return sum;
}

TENON_NATIVE jboolean Java_NativeMethods_holdsClassLock(JNIEnv* env,
                                                        jclass klass) {
  return HoldsLock(env, klass);
}

TENON_NATIVE jboolean Java_NativeMethods_holdsOwnLock(JNIEnv* env,
                                                      jobject self) {
  return HoldsLock(env, self);
}

TENON_NATIVE jobject Java_NativeMethods_failWhileLocked(JNIEnv* env,
                                                        jobject self) {
  env->ThrowNew(env->FindClass("java/lang/IllegalStateException"),
                "on purpose");
  return self;
}

TENON_NATIVE jint Java_NativeMethods_register(JNIEnv* env, jclass klass,
                                              jstring name, jstring descriptor,
                                              jint which) {
  char name_text[32];
  char descriptor_text[32];
  env->GetStringUTFRegion(name, 0, env->GetStringLength(name), name_text);
  env->GetStringUTFRegion(descriptor, 0, env->GetStringLength(descriptor),
                          descriptor_text);
  const JNINativeMethod method = {
      name_text, descriptor_text,
      reinterpret_cast<void*>(which == 0 ? Constant<10> : Constant<11>)};
  return env->RegisterNatives(klass, &method, 1);
}

TENON_NATIVE jint Java_NativeMethods_unregister(JNIEnv* env, jclass klass) {
  return env->UnregisterNatives(klass);
}

TENON_NATIVE jint Java_NativeMethods_recurse(JNIEnv* env, jclass klass,
                                             jint depth) {
  if (depth == 0) return 0;
  jmethodID call_back = env->GetStaticMethodID(klass, "callBack", "(I)I");
  return 1 + env->CallStaticIntMethod(klass, call_back, depth - 1);
}

TENON_NATIVE jint Java_Crashes_recurse(JNIEnv* env, jclass klass, jint depth) {
  volatile jint rest = depth < 0 ? 0 : 1;
  if (rest != 0) rest = Java_Crashes_recurse(env, klass, depth + 1);
  return rest;
}

TENON_NATIVE jboolean Java_Crashes_isGuarded(JNIEnv*, jclass) {
  pthread_attr_t attributes;
  void* low = nullptr;
  size_t size = 0;
  std::array<int, 2> ends;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0 ||
      pthread_attr_getstack(&attributes, &low, &size) != 0 ||
      pipe(ends.data()) != 0) {
    return JNI_FALSE;
  }
  return write(ends[1], low, 1) < 0;
}

TENON_NATIVE jint Java_Crashes_readAddress(JNIEnv*, jclass, jlong address) {
  return *reinterpret_cast<volatile jint*>(address);
}
