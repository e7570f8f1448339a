// The native half of HotCalls.java.

#include <array>
#include <bit>
#include <cstdint>
#include <string>

#include "tests/jni/native_test.h"

namespace {

std::string signature;  // As "IJL)V".
uint64_t last_sum;

struct Results {
  uint64_t integer;
  double vector;
};

struct StackWords {
  uint64_t words[256];
};

// Any native method's arguments are among these.
Results SumUp(JNIEnv* env, jobject receiver, uint64_t i0, uint64_t i1,
              uint64_t i2, uint64_t i3, double v0, double v1, double v2,
              double v3, double v4, double v5, double v6, double v7,
              StackWords stack) {
  const std::array integers = {i0, i1, i2, i3};
  const std::array vectors = {v0, v1, v2, v3, v4, v5, v6, v7};
  size_t next_integer = 0;
  size_t next_vector = 0;
  size_t next_on_stack = 0;
  uint64_t sum = 0x1234'5678'8082;
  for (const char type : signature.substr(0, signature.size() - 2)) {
    const bool is_vector = type == 'F' || type == 'D';
    uint64_t word = 0;
    if (is_vector && next_vector < vectors.size()) {
      word = std::bit_cast<uint64_t>(vectors[next_vector++]);
    } else if (!is_vector && next_integer < integers.size()) {
      word = integers[next_integer++];
    } else {
      word = stack.words[next_on_stack++];
    }
    if (type == 'L' && word != 0) {
      word = 1 + env->GetStringLength(reinterpret_cast<jstring>(word));
    }
    sum = sum * 31 +
          (type == 'J' || type == 'D' ? word : static_cast<uint32_t>(word));
  }
  last_sum = sum;
  return {signature.back() == 'L' ? reinterpret_cast<uint64_t>(receiver) : sum,
          std::bit_cast<double>(sum & 0x3fff'ffff'3fff'ffff)};
}

std::string Text(JNIEnv* env, jstring string) {
  const char* characters = env->GetStringUTFChars(string, nullptr);
  std::string text = characters;
  env->ReleaseStringUTFChars(string, characters);
  return text;
}

template <typename Function>
void Register(JNIEnv* env, jclass holder, std::string name,
              std::string descriptor, Function* function) {
  const JNINativeMethod method = {name.data(), descriptor.data(),
                                  reinterpret_cast<void*>(function)};
  env->RegisterNatives(holder, &method, 1);
}

void Run(JNIEnv* env, jobject runnable) {
  env->CallVoidMethod(
      runnable, env->GetMethodID(env->GetObjectClass(runnable), "run", "()V"));
}

}  // namespace

TENON_NATIVE void Java_HotCalls_bind(JNIEnv* env, jclass, jclass holder,
                                     jstring descriptor, jstring parameters) {
  signature = Text(env, parameters);
  Register(env, holder, "m", Text(env, descriptor), SumUp);
}

TENON_NATIVE jlong Java_HotCalls_lastSum() {
  return static_cast<jlong>(last_sum);
}

TENON_NATIVE jint Java_HotCalls_nothing() { return 0; }

TENON_NATIVE void Java_HotCalls_rebindVersion(JNIEnv* env, jclass holder,
                                              jint version) {
  if (version == 0) {
    env->UnregisterNatives(holder);
    return;
  }
  Register(
      env, holder, "version", "()I",
      version == 1 ? +[] { return 1; } : +[] { return 2; });
}

TENON_NATIVE jobject Java_HotCalls_throwIf(JNIEnv* env, jclass,
                                           jboolean should_throw) {
  if (should_throw == JNI_FALSE) return env->NewStringUTF("returned");
  env->ThrowNew(env->FindClass("java/lang/IllegalStateException"), "thrown");
  return nullptr;
}

TENON_NATIVE jobject Java_HotCalls_through(JNIEnv* env, jclass, jobject object,
                                           jint kind) {
  // Each is deleted at the next call that makes one of its kind.
  static thread_local jobject global = nullptr;
  static thread_local jweak weak = nullptr;
  if (kind == 1) {
    env->DeleteGlobalRef(global);
    return global = env->NewGlobalRef(object);
  }
  if (kind == 2) {
    env->DeleteWeakGlobalRef(weak);
    return weak = env->NewWeakGlobalRef(object);
  }
  return env->NewLocalRef(object);
}

TENON_NATIVE jboolean Java_HotCalls_keepAcross(JNIEnv* env, jclass holder,
                                               jobject object, jobject inner) {
  // It must not pop the frame that an outer call has pushed.
  env->PopLocalFrame(nullptr);
  jobject before = env->NewLocalRef(object);
  env->PushLocalFrame(4);
  jobject pushed = env->NewLocalRef(object);
  Run(env, inner);
  for (int i = 0; i < 4; ++i) env->NewLocalRef(holder);
  return env->IsSameObject(before, object) & env->IsSameObject(pushed, object);
}

TENON_NATIVE void Java_HotCalls_runLocked(JNIEnv* env, jobject, jobject inner) {
  Run(env, inner);
}

TENON_NATIVE void Java_HotCalls_runWithClassLocked(JNIEnv* env, jclass, jlong,
                                                   jobject inner) {
  Run(env, inner);
}
