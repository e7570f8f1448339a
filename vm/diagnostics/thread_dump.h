// Stacks as text, made without running Java or touching the heap's free space.

#ifndef TENON_VM_DIAGNOSTICS_THREAD_DUMP_H_
#define TENON_VM_DIAGNOSTICS_THREAD_DUMP_H_

#include <string>

#include "vm/core/frame.h"
#include "vm/core/thread.h"

namespace tenon::vm {

// "java.lang.Thread.sleep(java.base@25/Thread.java:540)"
std::string DescribeActivation(JavaFrame frame);

// Every Java thread's state, locks and stack, and any deadlocks, in the form
// that tools read from `jstack`. It stops the world.
std::string DescribeAllThreads(Thread& thread, bool with_synchronizers);

}  // namespace tenon::vm

#endif  // TENON_VM_DIAGNOSTICS_THREAD_DUMP_H_
