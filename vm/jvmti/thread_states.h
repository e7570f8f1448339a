#ifndef TENON_VM_JVMTI_THREAD_STATES_H_
#define TENON_VM_JVMTI_THREAD_STATES_H_

#include <jvmti.h>

#include <vector>

#include "vm/debugging/stacks.h"

namespace tenon::vm::jvmti {

// As GetThreadState gives it, for a thread that is alive.
jint StateOf(const debugging::Stack& stack, Ref java_thread);
// For one that is not.
jint StateOfLifeless(Ref java_thread);

// Of the platform threads that are alive, agents' too, the oldest first. It
// reaches no safepoint.
std::vector<Ref> PlatformThreads();

}  // namespace tenon::vm::jvmti

#endif  // TENON_VM_JVMTI_THREAD_STATES_H_
