// What a java.lang.Thread shows of its state. Nothing here reaches a safepoint.

#ifndef TENON_VM_LOCKS_THREAD_STATUS_H_
#define TENON_VM_LOCKS_THREAD_STATUS_H_

#include <cstdint>

#include "vm/core/thread.h"

namespace tenon::vm {

// In the bits that JVMTI defines.
enum class ThreadStatus : int32_t {  // NOLINT(performance-enum-size)
  kNew = 0,
  kTerminated = 0x2,
  kRunnable = 0x5,
  kSleeping = 0xe1,
  kWaiting = 0x191,
  kTimedWaiting = 0x1a1,
  kParked = 0x291,
  kTimedParked = 0x2a1,
  kBlocked = 0x401,
};

void SetThreadStatus(Ref java_thread, ThreadStatus status);
// The same for a thread that is alive, whose accounts follow its status.
void EnterStatus(Thread& thread, ThreadStatus status);

// Shows `status` while it lives, and then kRunnable.
class StatusScope {
 public:
  StatusScope(Thread& thread, ThreadStatus status) : thread_(thread) {
    EnterStatus(thread_, status);
  }
  StatusScope(const StatusScope&) = delete;
  StatusScope& operator=(const StatusScope&) = delete;
  ~StatusScope() { EnterStatus(thread_, ThreadStatus::kRunnable); }

 private:
  Thread& thread_;
};

// Java sets the flag itself; whoever interrupts then unparks both parkers.
bool IsInterrupted(const Thread& thread);
// Clears the flag, and returns what it was.
bool TakeInterrupt(Thread& thread);

}  // namespace tenon::vm

#endif  // TENON_VM_LOCKS_THREAD_STATUS_H_
