// The native side of WrappedNatives.java.

#include <jni.h>

namespace {

jint Registered(JNIEnv* /*env*/, jclass /*klass*/) { return 8; }

}  // namespace

extern "C" {

JNIEXPORT jint Java_WrappedNatives_00024Wrapped_byName(JNIEnv* /*env*/,
                                                       jclass /*klass*/) {
  return 7;
}

JNIEXPORT void Java_WrappedNatives_register(JNIEnv* env, jclass /*klass*/,
                                            jclass wrapped) {
  char name[] = "registered";
  char descriptor[] = "()I";
  const JNINativeMethod method = {name, descriptor,
                                  reinterpret_cast<void*>(Registered)};
  env->RegisterNatives(wrapped, &method, 1);
}

JNIEXPORT jint Java_WrappedNatives_callGet(JNIEnv* env, jclass /*klass*/,
                                           jclass callee) {
  static jmethodID get = env->GetStaticMethodID(callee, "get", "()I");
  return env->CallStaticIntMethod(callee, get);
}

}  // extern "C"
