// A library that turns subnormal numbers off at every opportunity.

#include <jni.h>
#include <xmmintrin.h>

#include <cstdlib>

extern "C" {

[[gnu::constructor]] JNIEXPORT void Java_Guest_flushToZero() {
  _mm_setcsr(_mm_getcsr() | 0x8040);
}

JNIEXPORT jint JNI_OnLoad(JavaVM* /*vm*/, void* /*reserved*/) {
  if (std::getenv("FLUSH_ON_LOAD") != nullptr) Java_Guest_flushToZero();
  return JNI_VERSION_21;
}

}  // extern "C"
