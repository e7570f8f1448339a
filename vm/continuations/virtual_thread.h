// What the VM shares with java.lang.VirtualThread. Only TakeThreadsToUnblock
// reaches a safepoint.

#ifndef TENON_VM_CONTINUATIONS_VIRTUAL_THREAD_H_
#define TENON_VM_CONTINUATIONS_VIRTUAL_THREAD_H_

#include <cstdint>

#include "vm/core/thread.h"
#include "vm/locks/thread_status.h"
#include "vm/memory/ref.h"

namespace tenon::vm::continuations {

class VirtualThread {
 public:
  explicit VirtualThread(Ref object) : object_(object) {}

  Ref continuation() const;
  // Null unless it is mounted, or nearly so.
  Ref carrier() const;
  // As a platform thread's would be. A mounted one shows its carrier's instead.
  ThreadStatus status() const;
  // Mounted, and not in the middle of parking or yielding.
  bool is_running() const;

  // Each tells Java, before the thread unmounts, why it does.
  void BeginBlocking() const;
  void BeginWaiting(int64_t milliseconds) const;

  // From waiting to blocked.
  void Notify() const;
  // Has Java's unblocker thread schedule it again.
  void Unblock() const;

 private:
  Ref object_;
};

// For the unblocker: waits for some, and returns them linked by their `next`.
Ref TakeThreadsToUnblock(Thread& thread);

// Comes before any call of Unblock. Returns false if it throws.
[[nodiscard]] bool PrepareToUnblock(Thread& thread);

}  // namespace tenon::vm::continuations

#endif  // TENON_VM_CONTINUATIONS_VIRTUAL_THREAD_H_
