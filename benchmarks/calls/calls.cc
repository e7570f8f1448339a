// What Calls.java calls.

#include <jni.h>

extern "C" {

JNIEXPORT jint add(jint a, jint b) { return a + b; }

JNIEXPORT jint Java_Calls_add(JNIEnv*, jclass, jint a, jint b) { return a + b; }

}  // extern "C"
