#include "vm/jni/java_vm.h"

#include <atomic>

#include "base/float_mode.h"
#include "vm/core/safepoints.h"
#include "vm/jni/agent_libraries.h"
#include "vm/jni/checks.h"
#include "vm/jni/environment.h"
#include "vm/signals/signals.h"
#include "vm/stacks/java_frames.h"
#include "vm/threads/java_thread.h"
#include "vm/threads/shutdown.h"

namespace tenon::vm::jni {
namespace {

constinit JvmtiFactory new_jvmti_environment = nullptr;
constinit std::atomic<bool> is_destroyed = false;

bool IsJvmtiVersion(jint version) { return version >> 28 == 3; }

// The thread is in native code.
JNIEnv* EnvironmentOf(Thread& thread) {
  if (thread.extension != nullptr) return &Environment::Of(thread);
  const RunningScope vm(thread);
  return &Environment::Of(thread);
}

jint Attach(void** env, const JavaVMAttachArgs* arguments, bool is_daemon) {
  if (HasEnded()) return JNI_ERR;
  if (Thread::Current() == nullptr) {
    if (arguments != nullptr && !IsSupportedVersion(arguments->version)) {
      arguments = nullptr;  // Nothing more of them can be read.
    }
    const StandardFloatScope standard;
    UnblockSignals();
    Thread& thread = AttachOsThread();
    bool attached = false;
    {
      const Local group(
          thread, Resolve(arguments != nullptr ? arguments->group : nullptr));
      attached = BecomeJavaThread(
          thread,
          {arguments != nullptr ? arguments->name : nullptr, group, is_daemon});
    }
    if (!attached) {
      ReleaseThread(thread);
      BlockSignalsAgain();
      return JNI_ERR;
    }
    thread.BecomeSafe();
  }
  *env = EnvironmentOf(*Thread::Current());
  return JNI_OK;
}

template <bool is_daemon>
jint AttachCurrentThread(JavaVM* /*vm*/, void** env, void* arguments) {
  return Attach(env, static_cast<JavaVMAttachArgs*>(arguments), is_daemon);
}

bool HasJavaFrames(const Thread& thread) {
  return !thread.exit_frame.is_null();
}

jint DetachCurrentThread(JavaVM* /*vm*/) {
  if (HasEnded()) return JNI_ERR;
  Thread* thread = Thread::Current();
  if (thread == nullptr) return JNI_OK;
  if (HasJavaFrames(*thread)) return JNI_ERR;
  const StandardFloatScope standard;
  thread->BecomeRunning();
  EndJavaThread(*thread);
  ReleaseThread(*thread);
  // Any exception has been reported, and the thread may attach again.
  if (checks_calls) NoteReturnFromNativeMethod();
  BlockSignalsAgain();
  return JNI_OK;
}

jint GetEnv(JavaVM* /*vm*/, void** env, jint version) {
  *env = nullptr;
  if (IsJvmtiVersion(version)) return new_jvmti_environment(env, version);
  Thread* thread = Thread::Current();
  // A daemon that runs on in native code stays attached, and waits for ever at
  // its next call. The debugger's agent would end the process if it were
  // refused. But a host that outlives the VM may want to join its daemons.
  const bool has_ended_vm = HasEnded() && IsHoldingOffPauses();
  const bool is_let_go = is_destroyed && find_in_agents.load() == nullptr;
  if (thread == nullptr || has_ended_vm || is_let_go) return JNI_EDETACHED;
  if (!IsSupportedVersion(version)) return JNI_EVERSION;
  *env = EnvironmentOf(*thread);
  return JNI_OK;
}

jint DestroyJavaVm(JavaVM* /*vm*/) {
  void* env = nullptr;
  char name[] = "DestroyJavaVM";
  const JavaVMAttachArgs arguments = {kVersion, name, nullptr};
  if (const jint result = Attach(&env, &arguments, false); result != JNI_OK) {
    return result;
  }
  Thread& thread = *Thread::Current();
  if (HasJavaFrames(thread)) return JNI_ERR;
  const StandardFloatScope standard;
  thread.BecomeRunning();
  ShutDown(thread);
  is_destroyed = true;
  return JNI_OK;
}

constexpr JNIInvokeInterface_ kInvocationTable = {
    .DestroyJavaVM = DestroyJavaVm,
    .AttachCurrentThread = AttachCurrentThread<false>,
    .DetachCurrentThread = DetachCurrentThread,
    .GetEnv = GetEnv,
    .AttachCurrentThreadAsDaemon = AttachCurrentThread<true>,
};

constinit JavaVM java_vm = {&kInvocationTable};

}  // namespace

JavaVM* TheJavaVm() { return &java_vm; }

void SetJvmtiFactory(JvmtiFactory factory) { new_jvmti_environment = factory; }

}  // namespace tenon::vm::jni
