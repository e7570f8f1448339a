// What the native halves of the JNI tests share. They report what they observe
// to Java, which prints it.

#ifndef TENON_TESTS_JNI_NATIVE_TEST_H_
#define TENON_TESTS_JNI_NATIVE_TEST_H_

#include <jni.h>

#include <cstdarg>
#include <cstdio>

#define TENON_NATIVE extern "C" JNIEXPORT

namespace tenon::jni_test {

inline void PrintObject(JNIEnv* env, jobject object) {
  env->PushLocalFrame(8);
  jclass show = env->FindClass("harness/Show");
  env->CallStaticVoidMethod(
      show, env->GetStaticMethodID(show, "show", "([Ljava/lang/Object;)V"),
      env->NewObjectArray(1, env->FindClass("java/lang/Object"), object));
  env->PopLocalFrame(nullptr);
}

// Prints a line, and after it the class of any pending exception, which it
// clears.
[[gnu::format(printf, 2, 3)]] inline void Say(JNIEnv* env, const char* format,
                                              ...) {
  char line[256];
  va_list arguments;
  va_start(arguments, format);
  std::vsnprintf(line, sizeof(line), format, arguments);
  va_end(arguments);
  jthrowable thrown = env->ExceptionOccurred();
  env->ExceptionClear();
  PrintObject(env, env->NewStringUTF(line));
  if (thrown != nullptr) PrintObject(env, env->GetObjectClass(thrown));
}

inline void CollectGarbage(JNIEnv* env) {
  jclass system = env->FindClass("java/lang/System");
  env->CallStaticVoidMethod(system,
                            env->GetStaticMethodID(system, "gc", "()V"));
}

}  // namespace tenon::jni_test

#endif  // TENON_TESTS_JNI_NATIVE_TEST_H_
