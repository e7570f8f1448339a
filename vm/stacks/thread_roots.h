// The references that a thread holds. It is the current thread, or one that
// cannot run meanwhile.

#ifndef TENON_VM_STACKS_THREAD_ROOTS_H_
#define TENON_VM_STACKS_THREAD_ROOTS_H_

#include "vm/core/frame.h"
#include "vm/core/thread.h"
#include "vm/memory/root.h"

namespace tenon::vm {

// Those in its frames, and all others.
void VisitThreadRoots(Thread& thread, RootVisitor visit);
void VisitRootsInFrame(Thread& thread, const Frame& frame, RootVisitor visit);

}  // namespace tenon::vm

#endif  // TENON_VM_STACKS_THREAD_ROOTS_H_
