// What Calls.java and Crowd.java call.

#include <jni.h>

extern "C" {

JNIEXPORT jint add(jint a, jint b) { return a + b; }

JNIEXPORT jdouble mix(jlong a, jlong b, jdouble c, jint d, jfloat e, jlong f,
                      jlong g, jint h, jint i) {
  return static_cast<jdouble>(a + b + d + f + g + h + i) + c + e;
}

JNIEXPORT jint element_at(const jint* array, jint index) {
  return array[index];
}

JNIEXPORT jint repeat(jint (*sum)(jint, jint), jint steps) {
  jint total = 0;
  for (jint i = 0; i < steps; ++i) total = sum(total, i);
  return total;
}

JNIEXPORT jint Java_Calls_add(JNIEnv*, jclass, jint a, jint b) { return a + b; }

JNIEXPORT jdouble Java_Calls_mix(JNIEnv*, jobject, jlong a, jobject b,
                                 jdouble c, jint d, jfloat e, jobject f,
                                 jlong g, jint h) {
  const jlong objects = (b != nullptr ? 1 : 0) + (f != nullptr ? 1 : 0);
  return static_cast<jdouble>(a + d + g + h + objects) + c + e;
}

JNIEXPORT jobject Java_Calls_choose(JNIEnv*, jobject, jboolean is_first,
                                    jobject first, jobject second) {
  return is_first != JNI_FALSE ? first : second;
}

JNIEXPORT jint Java_Calls_addLocked(JNIEnv*, jobject, jint a, jint b) {
  return a + b;
}

JNIEXPORT jint Java_Calls_repeat(JNIEnv* env, jclass calls, jint steps) {
  jmethodID sum = env->GetStaticMethodID(calls, "sum", "(II)I");
  jint total = 0;
  for (jint i = 0; i < steps; ++i) {
    total = env->CallStaticIntMethod(calls, sum, total, i);
  }
  return total;
}

JNIEXPORT void Java_Crowd_holdGlobally(JNIEnv* env, jclass, jobject object) {
  jobject strong = env->NewGlobalRef(object);
  env->DeleteWeakGlobalRef(env->NewWeakGlobalRef(strong));
  env->DeleteGlobalRef(strong);
}

}  // extern "C"
