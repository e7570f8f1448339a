// Events that arise where no agent may be called: in the collector, or under
// the compiler's lock. A thread of their own posts them soon after.

#ifndef TENON_VM_JVMTI_DEFERRED_EVENTS_H_
#define TENON_VM_JVMTI_DEFERRED_EVENTS_H_

#include <jvmti.h>

#include "vm/agents/environment.h"
#include "vm/core/thread.h"

namespace tenon::vm::jvmti {

// Any OS thread may call these two. Neither reaches a safepoint.
void DeferObjectFree(agents::Environment& env, jlong tag);
// From now on, of all code that is installed or freed.
void ReportCompiledCode();

// Returns once all that were waiting have been posted. It is a safepoint.
void PostDeferredEvents(Thread& thread);

// GenerateEvents.
void PostCompiledCode(agents::Environment& env, Thread& thread);
void PostGeneratedCode(agents::Environment& env, Thread& thread);

}  // namespace tenon::vm::jvmti

#endif  // TENON_VM_JVMTI_DEFERRED_EVENTS_H_
