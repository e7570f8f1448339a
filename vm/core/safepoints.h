// Asking something of threads without stopping the world, and what calls of C
// need beyond thread.h.

#ifndef TENON_VM_CORE_SAFEPOINTS_H_
#define TENON_VM_CORE_SAFEPOINTS_H_

#include <atomic>

#include "base/function_ref.h"
#include "vm/core/thread.h"

namespace tenon::vm {

// Something to be done for a thread, at a safepoint of its own: by the thread
// at its next poll or as it becomes running, or for it while it is safe. No
// thread waits for another, and an errand that is sent in a stop is done before
// the thread goes on. The body reaches no safepoint, and may read the thread's
// stack.
//
// Making one sends it, and destroying it waits until it is done. The sender has
// a NoPauseScope for as long. If the sender is running, its handles stay valid,
// and the body may use them on whichever thread it runs.
class Errand {
 public:
  // To every thread, the sender too. The body may run on many at once.
  explicit Errand(FunctionRef<void(Thread&)> body);
  // To one, which must not be destroyed until it is sent, and then is not until
  // the errand is done.
  Errand(Thread& target, FunctionRef<void(Thread&)> body);
  Errand(const Errand&) = delete;
  Errand& operator=(const Errand&) = delete;
  ~Errand();

  // Unless it is done for that thread.
  static void DoFor(Thread& thread);

 private:
  const FunctionRef<void(Thread&)> body_;
  Thread* const target_ = nullptr;
};

// An errand to every thread, from one that is running. It is a safepoint.
void ForEachThreadInTurn(Thread& current, FunctionRef<void(Thread&)> body);

// Spares stops the threads that are safe now, until they next run. The caller
// has a NoPauseScope.
void SetSafeThreadsAside();

// Whether the calling thread has a NoPauseScope, or has stopped the world.
bool IsHoldingOffPauses();

namespace internal {
constinit inline std::atomic<bool> alerters_fence_all = false;
TENON_RARELY_CALLED void ReturnFromCWithFence(Thread& thread);
}  // namespace internal

// Thread::BecomeRunning, after a call of C. In a program that makes many, it
// ceases to need a fence.
inline void ReturnFromC(Thread& thread) {
  if (!internal::alerters_fence_all.load(std::memory_order_acquire)) {
    return internal::ReturnFromCWithFence(thread);
  }
  thread.state.store(Thread::State::kRunning, std::memory_order_relaxed);
  std::atomic_signal_fence(std::memory_order_seq_cst);
  if (thread.attendance.is_alerted) thread.Answer();
}

// For Thread::Create and Thread::Destroy.
void Enlist(Thread& thread);
void Delist(Thread& thread);

}  // namespace tenon::vm

#endif  // TENON_VM_CORE_SAFEPOINTS_H_
