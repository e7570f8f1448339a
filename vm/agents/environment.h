// A connection to JVMTI. libinstrument makes one for each Java agent, and a
// second for the agent's transformers that can retransform.

#ifndef TENON_VM_AGENTS_ENVIRONMENT_H_
#define TENON_VM_AGENTS_ENVIRONMENT_H_

#include <jvmti.h>

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "base/function_ref.h"
#include "base/mutex.h"
#include "vm/core/thread.h"
#include "vm/jni/environment.h"

namespace tenon::vm::agents {

// The bits of jvmtiCapabilities, in their order.
enum class Can : uint8_t {
  kTagObjects,
  kWatchModifications,
  kWatchAccesses,
  kGetBytecodes,
  kGetSynthetic,
  kGetOwnedMonitors,
  kGetContendedMonitor,
  kGetMonitorInfo,
  kPopFrame,
  kRedefineClasses,
  kSignalThread,
  kGetSourceFileName,
  kGetLineNumbers,
  kGetDebugExtension,
  kAccessLocals,
  kKeepMethodOrder,
  kSeeSteps,
  kSeeExceptions,
  kSeeFramePops,
  kSeeBreakpoints,
  kSuspend,
  kRedefineAnyClass,
  kGetOwnCpuTime,
  kGetCpuTime,
  kSeeMethodEntries,
  kSeeMethodExits,
  kHookAllClasses,
  kSeeCompiledMethods,
  kSeeMonitors,
  kSeeVmAllocations,
  kSeeNativeBindings,
  kSeeCollections,
  kSeeFreedObjects,
  kReturnEarly,
  kGetMonitorDepths,
  kGetConstantPool,
  kSetNativePrefix,
  kRetransformClasses,
  kRetransformAnyClass,
  kSeeHeapExhaustion,
  kSeeThreadExhaustion,
  kStartEarly,
  kHookEarlyClasses,
  kSampleAllocations,
  kSupportVirtualThreads,
  kAlways,  // No capability is needed.
};

template <typename... Kinds>
constexpr uint64_t Bits(Can first, Kinds... others) {
  return ((uint64_t{1} << static_cast<int>(first)) | ... | Bits(others));
}

template <typename... Kinds>
constexpr uint64_t Bits(jvmtiEvent first, Kinds... others) {
  return ((uint64_t{1} << (first - JVMTI_MIN_EVENT_TYPE_VAL)) | ... |
          Bits(others));
}

// It is never freed, so any thread may go through the list without a lock.
struct Environment : jvmtiEnv {
  static Environment& Of(jvmtiEnv* env) {
    return *static_cast<Environment*>(env);
  }

  // Makes one, as the newest.
  static Environment& Add(const jvmtiInterface_1_& table);
  // The oldest, or null.
  static Environment* First();

  bool Has(Can capability) const {
    return capability == Can::kAlways || (capabilities & Bits(capability)) != 0;
  }

  // Whether the event is enabled for all threads.
  bool Wants(jvmtiEvent event) const { return (events & Bits(event)) != 0; }

  template <typename Callback>
  Callback CallbackFor(jvmtiEvent event) const {
    return reinterpret_cast<Callback>(
        callbacks[event - JVMTI_MIN_EVENT_TYPE_VAL].load());
  }

  std::atomic<Environment*> next = nullptr;
  std::atomic<bool> is_disposed = false;
  std::atomic<uint64_t> capabilities = 0;
  std::atomic<uint64_t> events = 0;
  // Those that have ever been enabled for a single thread.
  std::atomic<uint64_t> thread_events = 0;
  std::array<std::atomic<void*>, sizeof(jvmtiEventCallbacks) / sizeof(void*)>
      callbacks = {};
  std::atomic<const void*> storage = nullptr;

  Mutex mutex;
  std::vector<std::string> native_prefixes TENON_GUARDED_BY(mutex);
};

// Calls `visit(Environment&)` for each, the oldest first.
template <typename Visit>
void ForEachEnvironment(const Visit& visit) {
  for (Environment* env = Environment::First(); env != nullptr;
       env = env->next) {
    visit(*env);
  }
}

// Live from the first, unless the command line names an agent.
extern std::atomic<jvmtiPhase> phase;

// For calling an agent: the local references that are made meanwhile go with
// it, and any pending exception is set aside.
class Upcall {
 public:
  explicit Upcall(Thread& thread)
      : env_(jni::Environment::Of(thread)),
        mark_(env_.locals.Enter()),
        pending_(thread, thread.TakeException()) {}
  Upcall(const Upcall&) = delete;
  Upcall& operator=(const Upcall&) = delete;
  ~Upcall() {
    env_.locals.Leave(mark_);
    if (pending_) env_.thread.exception = *pending_;
  }

  template <typename T = jobject>
  T Give(Ref object) {
    return static_cast<T>(env_.locals.Add(object));
  }

  // As native code. An exception that the agent leaves is dropped.
  void Run(FunctionRef<void(JNIEnv*)> call);

 private:
  jni::Environment& env_;
  jni::LocalReferences::Mark mark_;
  const Local pending_;
};

}  // namespace tenon::vm::agents

#endif  // TENON_VM_AGENTS_ENVIRONMENT_H_
