// The JDK's libinstrument is a native agent that hosts Java ones. It reads
// their manifests and calls their entry points; this file only starts it.

#include "vm/agents/agents.h"

#include <dlfcn.h>

#include "vm/agents/environment.h"
#include "vm/jni/java_vm.h"
#include "vm/objects/exceptions.h"
#include "vm/objects/known.h"
#include "vm/objects/strings.h"
#include "vm/settings/class_options.h"
#include "vm/settings/flags.h"
#include "vm/settings/options.h"
#include "vm/settings/text.h"

namespace tenon::vm::agents {
namespace {

constinit KnownMethod load_module("jdk/internal/module/Modules", "loadModule",
                                  "(Ljava/lang/String;)Ljava/lang/Module;");

using EntryPoint = jint (*)(JavaVM* vm, char* arguments, void* reserved);

// Null if the JDK has been linked without java.instrument.
EntryPoint FindEntryPoint(const char* name) {
  const std::string path = class_options().java_home + "/lib/libinstrument.so";
  void* library = dlopen(path.c_str(), RTLD_LAZY);
  return library != nullptr ? reinterpret_cast<EntryPoint>(dlsym(library, name))
                            : nullptr;
}

}  // namespace

bool Load(std::string& error) {
  if (options().java_agents.empty()) return true;
  const EntryPoint on_load = FindEntryPoint("Agent_OnLoad");
  if (on_load == nullptr) {
    error = std::string("-javaagent needs the module java.instrument: ") +
            dlerror();
    return false;
  }
  phase = JVMTI_PHASE_ONLOAD;
  for (std::string agent : options().java_agents) {
    if (on_load(jni::TheJavaVm(), agent.data(), nullptr) != JNI_OK) {
      error = "Could not load -javaagent:" + agent;
      return false;
    }
  }
  phase = JVMTI_PHASE_PRIMORDIAL;
  return true;
}

void Start(Thread& thread) {
  if (options().java_agents.empty()) return;
  phase = JVMTI_PHASE_LIVE;
  for (Environment* env = Environment::First(); env != nullptr;
       env = env->next) {
    const jvmtiEventVMInit on_start = env->on_start;
    if (!env->wants_start || on_start == nullptr) continue;
    Upcall upcall(thread);
    jthread main = upcall.Give(thread.current);
    upcall.Run([&](JNIEnv* jni) { on_start(env, jni, main); });
  }
}

std::string Attach(Thread& thread, const std::string& library,
                   const std::string& arguments) {
  const auto refuse = [&](const std::string& reason) {
    Throw(thread, Throwable::kUnsupportedOperationException,
          ToModifiedUtf8(reason));
    return "";
  };
  if (library != "instrument") {
    return refuse(library + ": Tenon does not support native agents");
  }
  if (!options().allow_attached_agents) {
    return refuse("The VM was started with -XX:-EnableDynamicAgentLoading");
  }
  // It is not in the boot layer of every modular program.
  const Local module(thread, NewString(thread, "java.instrument"));
  if (!module || !load_module.Call<Ref>(thread, module)) return "";
  std::string agent = arguments;
  jint result = JNI_ERR;
  Upcall(thread).Run([&](JNIEnv* /*jni*/) {
    if (const EntryPoint on_attach = FindEntryPoint("Agent_OnAttach")) {
      result = on_attach(jni::TheJavaVm(), agent.data(), nullptr);
    }
  });
  return "return code: " + std::to_string(result) + "\n";
}

extern "C" JNIEXPORT jboolean JVM_PrintWarningAtDynamicAgentLoad() {
  return !WasFlagGiven("EnableDynamicAgentLoading");
}

}  // namespace tenon::vm::agents
