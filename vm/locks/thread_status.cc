#include "vm/locks/thread_status.h"

#include "vm/core/special_accesses.h"
#include "vm/objects/known.h"

namespace tenon::vm {
namespace {

constinit KnownField<Ref> holder("java/lang/Thread", "holder");
constinit KnownField<bool> interrupted("java/lang/Thread", "interrupted");
constinit KnownField<int32_t> thread_status("java/lang/Thread$FieldHolder",
                                            "threadStatus");

std::atomic_ref<bool> InterruptFlag(Ref java_thread) {
  return std::atomic_ref(java_thread.At<bool>(interrupted.offset()));
}

}  // namespace

void SetThreadStatus(Ref java_thread, ThreadStatus status) {
  // An attaching thread runs Java before its Thread is constructed.
  if (const Ref fields = java_thread ? holder.Get(java_thread) : nullptr) {
    thread_status.Set(fields, static_cast<int32_t>(status));
  }
}

void EnterStatus(Thread& thread, ThreadStatus status) {
  using Phase = ThreadAccounts::Phase;
  thread.accounts.Enter(status == ThreadStatus::kRunnable  ? Phase::kRunning
                        : status == ThreadStatus::kBlocked ? Phase::kBlocked
                                                           : Phase::kWaiting);
  SetThreadStatus(LoadRoot(thread.carrier), status);
}

bool IsInterrupted(const Thread& thread) {
  return thread.carrier && InterruptFlag(thread.carrier).load();
}

bool TakeInterrupt(Thread& thread) {
  return IsInterrupted(thread) && InterruptFlag(thread.carrier).exchange(false);
}

}  // namespace tenon::vm
