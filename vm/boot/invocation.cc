// The functions by which a launcher or an embedder makes the VM.

#include <jni.h>

#include <atomic>
#include <cstddef>
#include <cstdint>

#include "base/float_mode.h"
#include "vm/boot/boot.h"
#include "vm/boot/command_line.h"
#include "vm/boot/flags.h"
#include "vm/jni/environment.h"
#include "vm/jni/java_vm.h"
#include "vm/settings/class_options.h"
#include "vm/settings/host.h"
#include "vm/settings/logs.h"
#include "vm/settings/messages.h"
#include "vm/settings/options.h"
#include "vm/threads/shutdown.h"

namespace tenon::vm {
namespace {

// A process has one VM, once. Only a mistake in the options can be made good.
enum class Stage : uint8_t { kNone, kBooting, kCreated };
constinit std::atomic<Stage> stage = Stage::kNone;

// The launcher asks for the default stack size in the form of JNI 1.1.
struct InitArgsOfVersion1 {
  jint version;
  char** properties;
  jint check_source;
  jint native_stack_size;
  jint java_stack_size;
};
static_assert(offsetof(InitArgsOfVersion1, java_stack_size) == 24);

bool TakesOptions(jint version) {
  return version != JNI_VERSION_1_1 && jni::IsSupportedVersion(version);
}

jint CreateJavaVm(JavaVM** vm, void** env, const JavaVMInitArgs& arguments) {
  if (!TakesOptions(arguments.version)) return JNI_EVERSION;
  if (Stage expected = Stage::kNone;
      !stage.compare_exchange_strong(expected, Stage::kBooting)) {
    return expected == Stage::kCreated && !HasEnded() ? JNI_EEXIST : JNI_ERR;
  }
  const StandardFloatScope standard;
  BootOptions boot;
  if (const auto problem = ParseCommandLine(arguments, boot)) {
    Print(stderr, "%s\n", problem->c_str());
    options() = {};
    class_options() = {};
    logs = {};
    start_flags() = {};
    host_options() = {};
    stage = Stage::kNone;
    return JNI_EINVAL;
  }
  SetProcessLimits();
  Thread* thread = Boot(boot);
  if (thread == nullptr) return JNI_ERR;
  *vm = jni::TheJavaVm();
  *env = static_cast<JNIEnv*>(&jni::Environment::Of(*thread));
  thread->BecomeSafe();
  stage = Stage::kCreated;
  return JNI_OK;
}

}  // namespace

extern "C" {

JNIEXPORT jint JNI_GetDefaultJavaVMInitArgs(void* arguments) {
  const jint version = *static_cast<jint*>(arguments);
  if (version == JNI_VERSION_1_1) {
    auto* old_form = static_cast<InitArgsOfVersion1*>(arguments);
    old_form->version = JNI_VERSION_1_2;
    old_form->java_stack_size =
        static_cast<jint>((options().stack_size + Thread::kStackSlack).count());
  }
  return TakesOptions(version) ? JNI_OK : JNI_ERR;
}

JNIEXPORT jint JNI_CreateJavaVM(JavaVM** vm, void** env, void* arguments) {
  return CreateJavaVm(vm, env, *static_cast<JavaVMInitArgs*>(arguments));
}

JNIEXPORT jint JNI_GetCreatedJavaVMs(JavaVM** vms, jsize capacity,
                                     jsize* count) {
  const bool exists = stage == Stage::kCreated && !HasEnded();
  if (exists && capacity > 0) vms[0] = jni::TheJavaVm();
  if (count != nullptr) *count = exists ? 1 : 0;
  return JNI_OK;
}

}  // extern "C"

}  // namespace tenon::vm
