// The lives of virtual threads.

#ifndef TENON_VM_CONTINUATIONS_EVENTS_H_
#define TENON_VM_CONTINUATIONS_EVENTS_H_

#include "vm/core/events.h"
#include "vm/core/thread.h"

namespace tenon::vm::continuations {

// Each is posted on the carrier, as vm/core/events.h says. `Thread::current` is
// the virtual thread.
struct VirtualThreadEvents {
  Event<Thread&> started;
  Event<Thread&> ending;
};

constinit inline VirtualThreadEvents virtual_thread_events;

}  // namespace tenon::vm::continuations

#endif  // TENON_VM_CONTINUATIONS_EVENTS_H_
