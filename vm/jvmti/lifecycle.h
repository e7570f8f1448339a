// The events that the rest of the VM posts, passed on to agents.

#ifndef TENON_VM_JVMTI_LIFECYCLE_H_
#define TENON_VM_JVMTI_LIFECYCLE_H_

#include "vm/core/thread.h"

namespace tenon::vm::jvmti {

// For the first environment.
void ListenToVm();

// An archive's classes come without events, so they are dropped once an agent
// wants those.
void UnlinkArchiveIfNeeded(Thread& thread);

// The VM has died. Calls each agent's Agent_OnUnload.
void UnloadAgents(Thread& thread);

}  // namespace tenon::vm::jvmti

#endif  // TENON_VM_JVMTI_LIFECYCLE_H_
