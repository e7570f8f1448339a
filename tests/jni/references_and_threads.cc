// The native half of ReferencesAndThreads.java.

#include <pthread.h>

#include "tests/jni/native_test.h"

namespace tenon::jni_test {
namespace {

struct Visit {
  JavaVM* vm;
  bool is_daemon;
  jobject group;
  jobject task;
  jint before = 0;  // What GetEnv says.
  jint after = 0;
};

void* RunAttached(void* argument) {
  Visit& visit = *static_cast<Visit*>(argument);
  void* found = nullptr;
  visit.before = visit.vm->GetEnv(&found, JNI_VERSION_1_2);
  char name[] = "visitor";
  JavaVMAttachArgs arguments = {JNI_VERSION_1_2, name, visit.group};
  if (visit.is_daemon) {
    visit.vm->AttachCurrentThreadAsDaemon(&found, &arguments);
  } else {
    visit.vm->AttachCurrentThread(&found, &arguments);
  }
  auto* env = static_cast<JNIEnv*>(found);
  const jint again = visit.vm->AttachCurrentThread(&found, nullptr);
  Say(env, "attached again %d %d", again, found == env);
  Say(env, "unknown version %d", visit.vm->GetEnv(&found, 0x7f0000));
  env->CallVoidMethod(
      visit.task,
      env->GetMethodID(env->FindClass("java/lang/Runnable"), "run", "()V"));
  visit.vm->DetachCurrentThread();
  visit.after = visit.vm->GetEnv(&found, JNI_VERSION_1_2);
  return nullptr;
}

JavaVM* VmOf(JNIEnv* env) {
  JavaVM* vm = nullptr;
  env->GetJavaVM(&vm);
  return vm;
}

}  // namespace

TENON_NATIVE void Java_ReferencesAndThreads_kinds(JNIEnv* env, jclass self,
                                                  jobject argument) {
  jobject local = env->NewStringUTF("held");
  jobject global = env->NewGlobalRef(local);
  jweak weak = env->NewWeakGlobalRef(local);
  Say(env, "kinds %d %d %d %d %d %d", env->GetObjectRefType(self),
      env->GetObjectRefType(argument), env->GetObjectRefType(local),
      env->GetObjectRefType(global), env->GetObjectRefType(weak),
      env->GetObjectRefType(nullptr));
  Say(env, "of null %d %d %d", env->NewLocalRef(nullptr) == nullptr,
      env->NewGlobalRef(nullptr) == nullptr,
      env->NewWeakGlobalRef(nullptr) == nullptr);
  env->DeleteLocalRef(local);
  env->DeleteLocalRef(argument);
  CollectGarbage(env);
  PrintObject(env, weak);
  Say(env, "same %d %d", env->IsSameObject(weak, global),
      env->IsSameObject(weak, nullptr));
  env->DeleteGlobalRef(global);
  CollectGarbage(env);
  Say(env, "cleared %d %d", env->IsSameObject(weak, nullptr),
      env->NewLocalRef(weak) == nullptr);
  env->DeleteWeakGlobalRef(weak);
  env->DeleteLocalRef(nullptr);
  env->DeleteGlobalRef(nullptr);
  env->DeleteWeakGlobalRef(nullptr);
}

TENON_NATIVE void Java_ReferencesAndThreads_frames(JNIEnv* env, jclass) {
  jobject outer = env->NewStringUTF("outer");
  jobject doomed = env->NewStringUTF("doomed");
  const jint pushed = env->PushLocalFrame(4);
  env->DeleteLocalRef(doomed);
  env->NewStringUTF("dropped");
  jobject survivor = env->PopLocalFrame(env->NewStringUTF("survivor"));
  env->DeleteLocalRef(env->NewStringUTF("passing"));
  CollectGarbage(env);
  Say(env, "frames %d %d %d %d", pushed, env->EnsureLocalCapacity(100),
      env->EnsureLocalCapacity(-1), env->PushLocalFrame(-1));
  PrintObject(env, outer);
  PrintObject(env, survivor);
  env->PushLocalFrame(1);  // Returning pops it.
}

TENON_NATIVE jboolean Java_ReferencesAndThreads_keepMany(JNIEnv* env, jclass,
                                                         jint count) {
  auto* arrays = new jarray[count];
  for (jint i = 0; i < count; ++i) {
    arrays[i] = env->NewByteArray(i % 100);
    if (i % 2 == 1) {
      arrays[i] = static_cast<jarray>(env->NewGlobalRef(arrays[i]));
    }
  }
  CollectGarbage(env);
  bool intact = true;
  for (jint i = 0; i < count; ++i) {
    intact &= env->GetArrayLength(arrays[i]) == i % 100;
    if (i % 2 == 1) env->DeleteGlobalRef(arrays[i]);
  }
  delete[] arrays;
  return intact;
}

// Makes more than the heap holds, so deleting and popping must really let go.
TENON_NATIVE jint Java_ReferencesAndThreads_churn(JNIEnv* env, jclass,
                                                  jint count, jint bytes_each) {
  jobject previous = nullptr;
  for (jint i = 0; i < count; ++i) {
    env->PushLocalFrame(2);
    env->NewByteArray(bytes_each);
    jobject next = env->PopLocalFrame(env->NewByteArray(bytes_each));
    if (next == nullptr) return i;
    env->DeleteLocalRef(previous);
    previous = next;
  }
  return count;
}

TENON_NATIVE jint Java_ReferencesAndThreads_enter(JNIEnv* env, jclass,
                                                  jobject object) {
  return env->MonitorEnter(object);
}

TENON_NATIVE jint Java_ReferencesAndThreads_exit(JNIEnv* env, jclass,
                                                 jobject object) {
  return env->MonitorExit(object);
}

TENON_NATIVE jboolean Java_ReferencesAndThreads_isVirtual(JNIEnv* env, jclass,
                                                          jobject object) {
  return env->IsVirtualThread(object);
}

TENON_NATIVE void Java_ReferencesAndThreads_runAttached(JNIEnv* env, jclass,
                                                        jboolean is_daemon,
                                                        jobject group,
                                                        jobject task) {
  Visit visit = {VmOf(env), is_daemon != JNI_FALSE, env->NewGlobalRef(group),
                 env->NewGlobalRef(task)};
  pthread_t thread;
  pthread_create(&thread, nullptr, RunAttached, &visit);
  pthread_join(thread, nullptr);
  Say(env, "outside %d %d", visit.before, visit.after);
  env->DeleteGlobalRef(visit.group);
  env->DeleteGlobalRef(visit.task);
}

TENON_NATIVE jint Java_ReferencesAndThreads_detachWithJavaFrames(JNIEnv* env,
                                                                 jclass) {
  return VmOf(env)->DetachCurrentThread();
}

}  // namespace tenon::jni_test
