// Stacks as text, made without running Java or touching the heap's free space.

#ifndef TENON_VM_THREADS_THREAD_DUMP_H_
#define TENON_VM_THREADS_THREAD_DUMP_H_

#include <string>

#include "vm/core/frame.h"
#include "vm/core/thread.h"

namespace tenon::vm {

// "java.lang.Thread.sleep(Thread.java:540)"
std::string DescribeActivation(JavaFrame frame);

// Every Java thread's state, locks and stack. It stops the world.
std::string DescribeAllThreads(Thread& thread);

}  // namespace tenon::vm

#endif  // TENON_VM_THREADS_THREAD_DUMP_H_
