// A connection to JVMTI. libinstrument makes one for each agent, and a second
// for the agent's transformers that can retransform.

#ifndef TENON_VM_AGENTS_ENVIRONMENT_H_
#define TENON_VM_AGENTS_ENVIRONMENT_H_

#include <jvmti.h>

#include <atomic>
#include <string>
#include <vector>

#include "base/function_ref.h"
#include "base/mutex.h"
#include "vm/core/thread.h"
#include "vm/jni/environment.h"

namespace tenon::vm::agents {

// It is never freed, so any thread may go through the list without a lock.
struct Environment : jvmtiEnv {
  static Environment& Of(jvmtiEnv* env) {
    return *static_cast<Environment*>(env);
  }
  // The oldest, or null.
  static Environment* First();

  jvmtiCapabilities Capabilities();

  std::atomic<Environment*> next = nullptr;
  std::atomic<bool> wants_start = false;
  std::atomic<bool> wants_class_files = false;
  std::atomic<jvmtiEventVMInit> on_start = nullptr;
  std::atomic<jvmtiEventClassFileLoadHook> on_class_file = nullptr;
  std::atomic<const void*> storage = nullptr;

  Mutex mutex;
  jvmtiCapabilities capabilities TENON_GUARDED_BY(mutex) = {};
  std::vector<std::string> native_prefixes TENON_GUARDED_BY(mutex);
};

// Live, unless -javaagent is waiting for the VM to start.
extern std::atomic<jvmtiPhase> phase;

// For calling an agent: the local references that are made meanwhile go with
// it.
class Upcall {
 public:
  explicit Upcall(Thread& thread)
      : env_(jni::Environment::Of(thread)), mark_(env_.locals.Enter()) {}
  Upcall(const Upcall&) = delete;
  Upcall& operator=(const Upcall&) = delete;
  ~Upcall() { env_.locals.Leave(mark_); }

  template <typename T = jobject>
  T Give(Ref object) {
    return static_cast<T>(env_.locals.Add(object));
  }
  // As native code. An exception that the agent leaves is dropped.
  void Run(FunctionRef<void(JNIEnv*)> call);

 private:
  jni::Environment& env_;
  jni::LocalReferences::Mark mark_;
};

// The parts of the function table.
void AddClassFunctions(jvmtiInterface_1_& table);
void AddRefusals(jvmtiInterface_1_& table);

// Says that Tenon lacks this part of JVMTI, and returns the error for that.
jvmtiError RefuseFunction(const char* name);

}  // namespace tenon::vm::agents

#endif  // TENON_VM_AGENTS_ENVIRONMENT_H_
