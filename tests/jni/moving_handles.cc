// The native half of MovingHandles.java.

#include "tests/jni/native_test.h"

namespace tenon::jni_test {

TENON_NATIVE jlong Java_MovingHandles_make(JNIEnv* env, jclass /*self*/,
                                           jobject object, jboolean weak) {
  return reinterpret_cast<jlong>(weak ? env->NewWeakGlobalRef(object)
                                      : env->NewGlobalRef(object));
}

TENON_NATIVE jobject Java_MovingHandles_take(JNIEnv* env, jclass /*self*/,
                                             jlong bits, jboolean weak) {
  auto* reference = reinterpret_cast<jobject>(bits);
  jobject local = env->NewLocalRef(reference);
  weak ? env->DeleteWeakGlobalRef(reference) : env->DeleteGlobalRef(reference);
  return local;
}

TENON_NATIVE jboolean Java_MovingHandles_isSame(JNIEnv* env, jclass /*self*/,
                                                jlong bits, jobject object) {
  return env->IsSameObject(reinterpret_cast<jobject>(bits), object);
}

TENON_NATIVE jobject Java_MovingHandles_referentOf(JNIEnv* env, jclass /*self*/,
                                                   jobject reference) {
  return env->GetObjectField(
      reference, env->GetFieldID(env->GetObjectClass(reference), "referent",
                                 "Ljava/lang/Object;"));
}

TENON_NATIVE jint Java_MovingHandles_incrementPinned(JNIEnv* env,
                                                     jclass /*self*/,
                                                     jintArray array) {
  auto* elements =
      static_cast<jint*>(env->GetPrimitiveArrayCritical(array, nullptr));
  const jint value = ++elements[0];
  env->ReleasePrimitiveArrayCritical(array, elements, 0);
  return value;
}

}  // namespace tenon::jni_test
