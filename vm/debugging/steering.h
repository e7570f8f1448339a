// Making threads do as their records say: stay suspended, and turn to the
// watcher at the instructions that some agent cares about.

#ifndef TENON_VM_DEBUGGING_STEERING_H_
#define TENON_VM_DEBUGGING_STEERING_H_

#include <jvmti.h>

#include <cstdint>
#include <span>

#include "vm/debugging/records.h"
#include "vm/debugging/stacks.h"

namespace tenon::vm::debugging {

// The events for which a thread may have to be watched.
inline constexpr uint64_t kWatchedEvents = agents::Bits(
    JVMTI_EVENT_SINGLE_STEP, JVMTI_EVENT_METHOD_ENTRY, JVMTI_EVENT_METHOD_EXIT,
    JVMTI_EVENT_EXCEPTION, JVMTI_EVENT_EXCEPTION_CATCH);

// Before anything else here is used. From then on a mount costs a look at the
// records, and thaws all frames, so that each can be changed.
void BeginSteering();

// After a change to a record. The thread is the current one, or is stopped or
// on an errand.
void Steer(Thread& thread);
// The same, and its compiled frames become interpreted.
void SteerAndInterpret(const Stack& stack);
// After a change to the events of all threads. It is a safepoint.
void SteerAll(Thread& current);

bool IsSuspended(ThreadKey key);
// Returns once what the current thread runs is not suspended.
void WaitWhileSuspended(Thread& thread);

// Suspending is a safepoint. A thread that suspends itself runs on until it
// calls WaitWhileSuspended.
jvmtiError Suspend(Thread& current, Handle java_thread);
jvmtiError Resume(Ref java_thread);
// Also those that have yet to start. The others stay as they are.
void SetAllVirtualSuspended(Thread& current, bool is_suspended,
                            std::span<const ThreadKey> others);

}  // namespace tenon::vm::debugging

#endif  // TENON_VM_DEBUGGING_STEERING_H_
