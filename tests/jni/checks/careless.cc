// The deeds of Careless.java.

#include <jni.h>
#include <pthread.h>

#include <string>

namespace {

struct Scene {
  JNIEnv* env;
  jclass klass;
  jobject object;
  jintArray numbers;
  jstring text;
  jfieldID number = env->GetFieldID(klass, "number", "I");
  jmethodID describe = env->GetMethodID(
      klass, "describe", "(DLjava/lang/Object;)Ljava/lang/String;");
};

jobject kept = nullptr;

// Its last call's exception, if any, would go to Java.
void BeCorrect(const Scene& s) {
  JNIEnv* env = s.env;
  env->SetIntField(s.object, s.number, 1);
  jint* elements = env->GetIntArrayElements(s.numbers, nullptr);
  ++elements[0];
  env->ReleaseIntArrayElements(s.numbers, elements, JNI_COMMIT);
  env->ReleaseIntArrayElements(s.numbers, elements, JNI_ABORT);
  void* pinned = env->GetPrimitiveArrayCritical(s.numbers, nullptr);
  env->ReleaseStringCritical(s.text, env->GetStringCritical(s.text, nullptr));
  env->ReleasePrimitiveArrayCritical(s.numbers, pinned, 0);
  env->DeleteWeakGlobalRef(env->NewWeakGlobalRef(s.object));
  env->PushLocalFrame(200);
  jobject last = nullptr;
  for (int i = 0; i < 200; ++i) last = env->NewLocalRef(s.text);
  env->CallObjectMethod(s.object, s.describe, 0.5, env->PopLocalFrame(last));
}

// As a library's own thread does for its callbacks. Detaching reports any
// exception.
void* CallBackTwice(void* argument) {
  auto* vm = static_cast<JavaVM*>(argument);
  for (int i = 0; i < 2; ++i) {
    JNIEnv* env = nullptr;
    vm->AttachCurrentThread(reinterpret_cast<void**>(&env), nullptr);
    jclass thread = env->FindClass("java/lang/Thread");
    env->CallStaticVoidMethod(thread,
                              env->GetStaticMethodID(thread, "yield", "()V"));
    vm->DetachCurrentThread();
  }
  return nullptr;
}

void Commit(const std::string& deed, const Scene& s) {
  JNIEnv* env = s.env;
  if (deed == "correct") {
    BeCorrect(s);
  } else if (deed == "callbacks") {
    JavaVM* vm = nullptr;
    env->GetJavaVM(&vm);
    if (pthread_t thread;
        pthread_create(&thread, nullptr, CallBackTwice, vm) == 0) {
      pthread_join(thread, nullptr);
    }
  } else if (deed == "poll") {
    jobject object = env->AllocObject(s.klass);
    jweak weak = env->NewWeakGlobalRef(object);
    env->DeleteLocalRef(object);
    while (!env->IsSameObject(weak, nullptr)) continue;
  } else if (deed == "unchecked") {
    env->CallObjectMethod(s.object, s.describe, 0.5, s.text);
    env->GetArrayLength(s.numbers);
  } else if (deed == "pending") {
    env->FindClass("Absent");
    env->GetArrayLength(s.numbers);
    env->ExceptionClear();
  } else if (deed == "critical") {
    void* pinned = env->GetPrimitiveArrayCritical(s.numbers, nullptr);
    env->GetArrayLength(s.numbers);
    env->ReleasePrimitiveArrayCritical(s.numbers, pinned, 0);
  } else if (deed == "keep") {
    for (int i = 0; i < 9; ++i) kept = env->NewLocalRef(s.object);
  } else if (deed == "stale") {
    env->GetObjectClass(kept);
  } else if (deed == "deleted") {
    jobject global = env->NewGlobalRef(s.object);
    env->DeleteGlobalRef(global);
    env->GetObjectClass(global);
  } else if (deed == "argument") {
    env->CallObjectMethod(s.object, s.describe, 0.5, kept);
  } else if (deed == "kind") {
    env->DeleteGlobalRef(s.object);
  } else if (deed == "null") {
    env->GetIntField(nullptr, s.number);
  } else if (deed == "class") {
    env->GetSuperclass(static_cast<jclass>(s.object));
  } else if (deed == "string") {
    env->GetStringLength(static_cast<jstring>(s.object));
  } else if (deed == "elements") {
    env->GetLongArrayElements(
        static_cast<jlongArray>(static_cast<jarray>(s.numbers)), nullptr);
  } else if (deed == "field") {
    env->GetLongField(s.object, s.number);
  } else if (deed == "static") {
    env->GetStaticIntField(s.klass, s.number);
  } else if (deed == "receiver") {
    env->CallObjectMethod(s.text, s.describe, 0.5, s.text);
  } else if (deed == "throw") {
    env->ThrowNew(s.klass, "no throwable");
  } else if (deed == "overrun") {
    jint* elements = env->GetIntArrayElements(s.numbers, nullptr);
    elements[3] = 0;
    env->ReleaseIntArrayElements(s.numbers, elements, 0);
  } else if (deed == "release") {
    env->ReleaseStringUTFChars(
        s.text,
        reinterpret_cast<const char*>(env->GetStringChars(s.text, nullptr)));
  } else if (deed == "thread") {
    const auto body = [](void* other) -> void* {
      return static_cast<JNIEnv*>(other)->NewStringUTF("text");
    };
    if (pthread_t thread; pthread_create(&thread, nullptr, body, env) == 0) {
      pthread_join(thread, nullptr);
    }
  }
}

}  // namespace

extern "C" JNIEXPORT void Java_Careless_commit(JNIEnv* env, jclass klass,
                                               jstring deed, jobject object,
                                               jintArray numbers) {
  const char* letters = env->GetStringUTFChars(deed, nullptr);
  const std::string name = letters;
  env->ReleaseStringUTFChars(deed, letters);
  Commit(name, {env, klass, object, numbers, deed});
}
