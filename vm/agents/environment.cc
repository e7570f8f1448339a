#include "vm/agents/environment.h"

#include <atomic>

namespace tenon::vm::agents {
namespace {

constinit std::atomic<Environment*> first = nullptr;

}  // namespace

constinit std::atomic<jvmtiPhase> phase = JVMTI_PHASE_LIVE;

Environment& Environment::Add(const jvmtiInterface_1_& table) {
  auto* made = new Environment();
  made->functions = &table;
  std::atomic<Environment*>* link = &first;
  for (Environment* found = nullptr;
       !link->compare_exchange_strong(found, made); found = nullptr) {
    link = &found->next;
  }
  return *made;
}

Environment* Environment::First() { return first; }

void Upcall::Run(FunctionRef<void(JNIEnv*)> call) {
  {
    const SafeScope safe(env_.thread);
    call(&env_);
  }
  env_.thread.TakeException();
}

}  // namespace tenon::vm::agents
