#include "vm/jni/environment.h"

#include <algorithm>

#include "vm/jni/checks.h"
#include "vm/jni/function_table.h"
#include "vm/jni/java_vm.h"

namespace tenon::vm::jni {
namespace {

constinit FunctionTable function_table = {};

}  // namespace

bool IsSupportedVersion(jint version) {
  constexpr jint kVersions[] = {
      JNI_VERSION_1_1, JNI_VERSION_1_2, JNI_VERSION_1_4, JNI_VERSION_1_6,
      JNI_VERSION_1_8, JNI_VERSION_9,   JNI_VERSION_10,  JNI_VERSION_19,
      JNI_VERSION_20,  JNI_VERSION_21,  JNI_VERSION_24};
  return std::ranges::find(kVersions, version) != std::end(kVersions);
}

void Initialize() {
  InitializeGlobalReferences();
  function_table.GetVersion = [](JNIEnv* /*env*/) { return kVersion; };
  function_table.GetJavaVM = [](JNIEnv* /*env*/, JavaVM** vm) -> jint {
    *vm = TheJavaVm();
    return JNI_OK;
  };
  AddArrayFunctions(function_table);
  AddCallFunctions(function_table);
  AddClassFunctions(function_table);
  AddExceptionFunctions(function_table);
  AddFieldFunctions(function_table);
  AddObjectFunctions(function_table);
  AddStringFunctions(function_table);
  if (checks_calls) AddChecks(function_table);
}

Environment::Environment(Thread& owner)
    : JNIEnv{&function_table}, thread(owner) {}

void Environment::MakeFor(Thread& thread) {
  thread.extension = new Environment(thread);
}

}  // namespace tenon::vm::jni
