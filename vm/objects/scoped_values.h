// The bindings of scoped values. Java keeps the current ones in the Thread, and
// each call of a method named runWith has its own as an argument; so the stack
// tells what they should be. Nothing here reaches a safepoint.

#ifndef TENON_VM_OBJECTS_SCOPED_VALUES_H_
#define TENON_VM_OBJECTS_SCOPED_VALUES_H_

#include "vm/core/thread.h"
#include "vm/memory/ref.h"

namespace tenon::vm {

// Those of the innermost scope, or Thread.class if there is none.
Ref FindScopedValueBindings(Thread& thread);

// The stack has overflowed at the thread's top frame. If that keeps Java from
// ending a scope, this ends it.
void EndInterruptedScope(Thread& thread);

}  // namespace tenon::vm

#endif  // TENON_VM_OBJECTS_SCOPED_VALUES_H_
