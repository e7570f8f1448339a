// Making environments, and the functions of JVMTI that concern only them.

#include "vm/agents/environment.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <span>
#include <utility>
#include <vector>

#include "vm/agents/agents.h"
#include "vm/classes/unseen_classes.h"
#include "vm/jni/native_prefixes.h"

namespace tenon::vm::agents {
namespace {

using CapabilityBits = std::array<uint8_t, sizeof(jvmtiCapabilities)>;

CapabilityBits BitsOf(const jvmtiCapabilities& capabilities) {
  CapabilityBits bits;
  std::memcpy(bits.data(), &capabilities, bits.size());
  return bits;
}

constinit std::atomic<Environment*> first = nullptr;

// libinstrument keeps a word here for as long as it is in a transformer. Its
// frames keep a virtual thread on its carrier for just that long.
struct ThreadStorage {
  jvmtiEnv* owner;
  const void* value;
  ThreadStorage* next;
};
constinit thread_local ThreadStorage* thread_storage = nullptr;

// The link to the environment's entry, or the null one at the end.
ThreadStorage*& StorageOf(jvmtiEnv* env) {
  ThreadStorage** link = &thread_storage;
  while (*link != nullptr && (*link)->owner != env) link = &(*link)->next;
  return *link;
}

jvmtiError GetThreadLocalStorage(jvmtiEnv* env, jthread thread, void** value) {
  if (thread != nullptr) {
    return RefuseFunction("GetThreadLocalStorage for a given thread");
  }
  const ThreadStorage* entry = StorageOf(env);
  *value = entry != nullptr ? const_cast<void*>(entry->value) : nullptr;
  return JVMTI_ERROR_NONE;
}

jvmtiError SetThreadLocalStorage(jvmtiEnv* env, jthread thread,
                                 const void* value) {
  if (thread != nullptr) {
    return RefuseFunction("SetThreadLocalStorage for a given thread");
  }
  ThreadStorage*& link = StorageOf(env);
  if (link != nullptr) delete std::exchange(link, link->next);
  if (value != nullptr) link = new ThreadStorage{env, value, link};
  return JVMTI_ERROR_NONE;
}

jvmtiError GetEnvironmentLocalStorage(jvmtiEnv* env, void** value) {
  *value = const_cast<void*>(Environment::Of(env).storage.load());
  return JVMTI_ERROR_NONE;
}

jvmtiError SetEnvironmentLocalStorage(jvmtiEnv* env, const void* value) {
  Environment::Of(env).storage = value;
  return JVMTI_ERROR_NONE;
}

jvmtiError Allocate(jvmtiEnv* /*env*/, jlong size, unsigned char** memory) {
  if (size < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  *memory = size > 0 ? static_cast<unsigned char*>(std::malloc(size)) : nullptr;
  return size > 0 && *memory == nullptr ? JVMTI_ERROR_OUT_OF_MEMORY
                                        : JVMTI_ERROR_NONE;
}

jvmtiError Deallocate(jvmtiEnv* /*env*/, unsigned char* memory) {
  std::free(memory);
  return JVMTI_ERROR_NONE;
}

jvmtiError GetPhase(jvmtiEnv* /*env*/, jvmtiPhase* result) {
  *result = phase;
  return JVMTI_ERROR_NONE;
}

jvmtiError GetPotentialCapabilities(jvmtiEnv* /*env*/,
                                    jvmtiCapabilities* result) {
  std::memset(result, 0, sizeof(*result));
  result->can_redefine_classes = 1;
  result->can_retransform_classes = 1;
  result->can_set_native_method_prefix = 1;
  result->can_maintain_original_method_order = 1;
  return JVMTI_ERROR_NONE;
}

jvmtiError GetCapabilities(jvmtiEnv* env, jvmtiCapabilities* result) {
  Environment& self = Environment::Of(env);
  MutexLock lock(self.mutex);
  // An assignment would leave out the unnamed bits, which agents hand back.
  std::memcpy(result, &self.capabilities, sizeof(*result));
  return JVMTI_ERROR_NONE;
}

// After any change to an environment's prefixes or capabilities, whose lock the
// caller has let go of.
void PublishNativePrefixes() {
  static constinit Mutex publishing;
  const MutexLock one_at_a_time(publishing);
  std::vector<std::string> all;
  for (const bool retransformers : {false, true}) {
    for (Environment* env = first; env != nullptr; env = env->next) {
      const MutexLock lock(env->mutex);
      if (env->capabilities.can_retransform_classes == retransformers) {
        all.insert(all.end(), env->native_prefixes.begin(),
                   env->native_prefixes.end());
      }
    }
  }
  jni::SetNativePrefixes(std::move(all));
}

jvmtiError AddCapabilities(jvmtiEnv* env, const jvmtiCapabilities* wanted) {
  jvmtiCapabilities potential;
  GetPotentialCapabilities(env, &potential);
  Environment& self = Environment::Of(env);
  {
    MutexLock lock(self.mutex);
    CapabilityBits bits = BitsOf(self.capabilities);
    for (size_t i = 0; i < bits.size(); ++i) {
      bits[i] |= BitsOf(*wanted)[i];
      if ((bits[i] & ~BitsOf(potential)[i]) != 0) {
        return JVMTI_ERROR_NOT_AVAILABLE;
      }
    }
    std::memcpy(&self.capabilities, bits.data(), bits.size());
  }
  PublishNativePrefixes();
  return JVMTI_ERROR_NONE;
}

jvmtiError SetEventCallbacks(jvmtiEnv* env, const jvmtiEventCallbacks* given,
                             jint size) {
  if (size < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  jvmtiEventCallbacks callbacks = {};
  if (given != nullptr) {
    std::memcpy(&callbacks, given, std::min<size_t>(size, sizeof(callbacks)));
  }
  Environment::Of(env).on_start = callbacks.VMInit;
  Environment::Of(env).on_class_file = callbacks.ClassFileLoadHook;
  return JVMTI_ERROR_NONE;
}

jvmtiError SetEventNotificationMode(jvmtiEnv* env, jvmtiEventMode mode,
                                    jvmtiEvent event, jthread thread, ...) {
  Environment& self = Environment::Of(env);
  if (thread != nullptr) {
    return RefuseFunction("SetEventNotificationMode for a given thread");
  }
  if (event == JVMTI_EVENT_VM_INIT) {
    self.wants_start = mode == JVMTI_ENABLE;
  } else if (event == JVMTI_EVENT_CLASS_FILE_LOAD_HOOK) {
    // Its transformers must see the first use of every class.
    if (Thread* current = Thread::Current(); mode == JVMTI_ENABLE && current) {
      const jni::RunningScope running(*current);
      UnlinkUnseenClasses(*current);
    }
    self.wants_class_files = mode == JVMTI_ENABLE;
  } else {
    return RefuseFunction(
        ("SetEventNotificationMode for the event " + std::to_string(event))
            .c_str());
  }
  return JVMTI_ERROR_NONE;
}

jvmtiError SetNativeMethodPrefixes(jvmtiEnv* env, jint count, char** prefixes) {
  if (count < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  Environment& self = Environment::Of(env);
  {
    MutexLock lock(self.mutex);
    if (!self.capabilities.can_set_native_method_prefix) {
      return JVMTI_ERROR_MUST_POSSESS_CAPABILITY;
    }
    self.native_prefixes.assign(prefixes, prefixes + count);
  }
  PublishNativePrefixes();
  return JVMTI_ERROR_NONE;
}

jvmtiError DisposeEnvironment(jvmtiEnv* env) {
  Environment& self = Environment::Of(env);
  self.wants_start = self.wants_class_files = false;
  {
    MutexLock lock(self.mutex);
    self.capabilities = {};
    self.native_prefixes.clear();
  }
  PublishNativePrefixes();
  return JVMTI_ERROR_NONE;
}

// Made at first need, so that a start has none of it to relocate.
const jvmtiInterface_1_* NewFunctionTable() {
  auto& table = *new jvmtiInterface_1_();
  AddRefusals(table);
  AddClassFunctions(table);
  table.AddCapabilities = AddCapabilities;
  table.Allocate = Allocate;
  table.Deallocate = Deallocate;
  table.DisposeEnvironment = DisposeEnvironment;
  table.GetCapabilities = GetCapabilities;
  table.GetEnvironmentLocalStorage = GetEnvironmentLocalStorage;
  table.GetPhase = GetPhase;
  table.GetPotentialCapabilities = GetPotentialCapabilities;
  table.GetThreadLocalStorage = GetThreadLocalStorage;
  table.SetEnvironmentLocalStorage = SetEnvironmentLocalStorage;
  table.SetEventCallbacks = SetEventCallbacks;
  table.SetEventNotificationMode = SetEventNotificationMode;
  table.SetNativeMethodPrefixes = SetNativeMethodPrefixes;
  table.SetThreadLocalStorage = SetThreadLocalStorage;
  return &table;
}

}  // namespace

constinit std::atomic<jvmtiPhase> phase = JVMTI_PHASE_LIVE;

Environment* Environment::First() { return first; }

jvmtiCapabilities Environment::Capabilities() {
  MutexLock lock(mutex);
  return capabilities;
}

void Upcall::Run(FunctionRef<void(JNIEnv*)> call) {
  {
    const SafeScope safe(env_.thread);
    call(&env_);
  }
  env_.thread.TakeException();
}

int32_t NewEnvironment(void** environment, int32_t version) {
  if (version > JVMTI_VERSION) return JNI_EVERSION;
  static const jvmtiInterface_1_* const table = NewFunctionTable();
  auto* made = new Environment();
  made->functions = table;
  std::atomic<Environment*>* link = &first;
  for (Environment* found = nullptr;
       !link->compare_exchange_strong(found, made); found = nullptr) {
    link = &found->next;
  }
  *environment = static_cast<jvmtiEnv*>(made);
  return JNI_OK;
}

}  // namespace tenon::vm::agents
