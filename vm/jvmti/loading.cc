// Finding agents' libraries and calling their entry points. The JDK's
// libinstrument is the native agent that hosts Java ones: it reads their
// manifests itself.

#include <dlfcn.h>

#include <optional>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "base/float_mode.h"
#include "vm/agents/environment.h"
#include "vm/debugging/posting.h"
#include "vm/debugging/watcher.h"
#include "vm/jni/agent_libraries.h"
#include "vm/jni/java_vm.h"
#include "vm/jvmti/jvmti.h"
#include "vm/jvmti/lifecycle.h"
#include "vm/objects/exceptions.h"
#include "vm/objects/known.h"
#include "vm/objects/strings.h"
#include "vm/settings/class_options.h"
#include "vm/settings/flags.h"
#include "vm/settings/messages.h"
#include "vm/settings/options.h"
#include "vm/settings/text.h"
#include "vm/threads/java_thread.h"

namespace tenon::vm::jvmti {
namespace {

using agents::phase;
using EntryPoint = jint (*)(JavaVM* vm, char* arguments, void* reserved);

constexpr std::string_view kInstrument = "instrument";

constinit KnownMethod load_module("jdk/internal/module/Modules", "loadModule",
                                  "(Ljava/lang/String;)Ljava/lang/Module;");

struct Agent {
  std::string library;
  bool is_path = false;
  std::optional<std::string> arguments;
};

constinit Mutex mutex;
[[clang::no_destroy]] constinit std::vector<void*> libraries
    TENON_GUARDED_BY(mutex);
constinit bool has_native_agents = false;

Agent Split(std::string_view text, char separator, bool is_path) {
  const size_t end = text.find(separator);
  Agent agent = {std::string(text.substr(0, end)), is_path, std::nullopt};
  if (end != text.npos) agent.arguments = text.substr(end + 1);
  return agent;
}

std::optional<Agent> AgentOf(std::string_view option) {
  if (absl::ConsumePrefix(&option, "-javaagent:")) {
    return Agent{std::string(kInstrument), false, std::string(option)};
  }
  if (absl::ConsumePrefix(&option, "-agentlib:")) {
    return Split(option, '=', false);
  }
  if (absl::ConsumePrefix(&option, "-agentpath:")) {
    return Split(option, '=', true);
  }
  if (absl::ConsumePrefix(&option, "-Xrun")) return Split(option, ':', false);
  return std::nullopt;
}

// A bare name is looked for in the JDK, and then wherever the system looks.
void* Open(const Agent& agent) {
  if (agent.is_path) return dlopen(agent.library.c_str(), RTLD_LAZY);
  const std::string file = absl::StrCat("lib", agent.library, ".so");
  void* library =
      dlopen(absl::StrCat(class_options().java_home, "/lib/", file).c_str(),
             RTLD_LAZY);
  return library != nullptr ? library : dlopen(file.c_str(), RTLD_LAZY);
}

std::vector<void*> LoadedLibraries() {
  const MutexLock lock(mutex);
  return libraries;
}

void* FindInAgents(const char* symbol) {
  for (void* library : LoadedLibraries()) {
    if (void* function = dlsym(library, symbol)) return function;
  }
  return nullptr;
}

// Returns what the entry point does, or nothing after setting `error`.
std::optional<jint> Run(Agent agent, const char* entry_name,
                        std::string& error) {
  void* library = Open(agent);
  EnsureStandardFloatMode();
  if (library == nullptr) {
    error = absl::StrCat(agent.library == kInstrument
                             ? "-javaagent needs the module java.instrument"
                             : "Could not find agent library " + agent.library,
                         ": ", dlerror());
    return std::nullopt;
  }
  const auto entry = reinterpret_cast<EntryPoint>(dlsym(library, entry_name));
  if (entry == nullptr) {
    error = absl::StrCat("Could not find ", entry_name,
                         " in the agent library ", agent.library);
    return std::nullopt;
  }
  // Agents keep the pointer.
  auto* arguments =
      agent.arguments ? new std::string(*agent.arguments) : nullptr;
  const jint result =
      entry(jni::TheJavaVm(),
            arguments != nullptr ? arguments->data() : nullptr, nullptr);
  const MutexLock lock(mutex);
  if (result == JNI_OK) libraries.push_back(library);
  jni::find_in_agents = FindInAgents;
  return result;
}

}  // namespace

bool IsNativeAgent(std::string_view option) {
  const std::optional<Agent> agent = AgentOf(option);
  return agent && agent->library != kInstrument;
}

bool LoadAgents(std::string& error) {
  for (const std::string& option : options().arguments) {
    const std::optional<Agent> agent = AgentOf(option);
    if (!agent) continue;
    phase = JVMTI_PHASE_ONLOAD;
    has_native_agents |= agent->library != kInstrument;
    const std::optional<jint> result = Run(*agent, "Agent_OnLoad", error);
    if (result && result != JNI_OK) error = "Could not load " + option;
    if (result != JNI_OK) return false;
  }
  if (phase == JVMTI_PHASE_ONLOAD) phase = JVMTI_PHASE_PRIMORDIAL;
  return true;
}

void StartAgents(Thread& thread) {
  if (phase != JVMTI_PHASE_PRIMORDIAL) return;
  UnlinkArchiveIfNeeded(thread);
  // They would seem to start late, and to have no frames until then.
  if (has_native_agents) WakeDormantThreads(thread, {});
  phase = JVMTI_PHASE_START;
  agents::ForEachEnvironment([&](agents::Environment& env) {
    if (!env.Wants(JVMTI_EVENT_VM_START)) return;
    debugging::PostTo<JVMTI_EVENT_VM_START, jvmtiEventVMStart>(env, thread);
  });
  phase = JVMTI_PHASE_LIVE;
  debugging::UpdateWatcher(&thread);
  const debugging::ThisThread main;
  debugging::Post<JVMTI_EVENT_VM_INIT, jvmtiEventVMInit>(thread, main);
  debugging::Post<JVMTI_EVENT_THREAD_START, jvmtiEventThreadStart>(thread,
                                                                   main);
}

std::string Attach(Thread& thread, const std::string& library, bool is_path,
                   const std::string& arguments) {
  const auto refuse = [&](const std::string& reason) {
    Throw(thread, Throwable::kUnsupportedOperationException,
          ToModifiedUtf8(reason));
    return "";
  };
  if (!options().allow_attached_agents) {
    return refuse("The VM was started with -XX:-EnableDynamicAgentLoading");
  }
  if (library == kInstrument) {
    // It is not in the boot layer of every modular program.
    const Local module(thread, NewString(thread, "java.instrument"));
    if (!module || !load_module.Call<Ref>(thread, module)) return "";
  } else if (!WasFlagGiven("EnableDynamicAgentLoading")) {
    Print(stderr,
          "WARNING: A JVM TI agent has been loaded dynamically (%s)\n"
          "WARNING: To allow that without this warning, run with "
          "-XX:+EnableDynamicAgentLoading\n",
          library.c_str());
  }
  std::string error;
  std::optional<jint> result;
  agents::Upcall(thread).Run([&](JNIEnv* /*jni*/) {
    result = Run({library, is_path, arguments}, "Agent_OnAttach", error);
  });
  return result ? absl::StrCat("return code: ", *result, "\n") : refuse(error);
}

void UnloadAgents(Thread& thread) {
  const SafeScope safe(thread);
  for (void* library : LoadedLibraries()) {
    if (void* entry = dlsym(library, "Agent_OnUnload")) {
      reinterpret_cast<void (*)(JavaVM*)>(entry)(jni::TheJavaVm());
    }
  }
}

extern "C" JNIEXPORT jboolean JVM_PrintWarningAtDynamicAgentLoad() {
  return !WasFlagGiven("EnableDynamicAgentLoading");
}

}  // namespace tenon::vm::jvmti
