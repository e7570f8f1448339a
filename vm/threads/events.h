// The lives of platform threads, and the end of the VM.

#ifndef TENON_VM_THREADS_EVENTS_H_
#define TENON_VM_THREADS_EVENTS_H_

#include <cstdint>

#include "vm/core/events.h"
#include "vm/core/thread.h"

namespace tenon::vm {

// Each is posted on the thread, as vm/core/events.h says.
struct ThreadEvents {
  // It has its java.lang.Thread, and has yet to run. An attached one too.
  Event<Thread&> started;
  // It has run its last Java, and is still alive.
  Event<Thread&> ending;
  // The system has refused the thread that this one was starting.
  Event<Thread&> refused;
  // The shutdown hooks have run, or were passed over. Other threads still run.
  Event<Thread&> vm_ending;

  // Listeners to these reach no safepoint.

  // It is starting the second, which has its java.lang.Thread.
  Event<Thread&, const Thread&> launched;
  // Around a park that may sleep. The second has the arguments of Unsafe.park.
  Event<Thread&> parking;
  Event<Thread&, bool, int64_t> parked;
};

constinit inline ThreadEvents thread_events;

}  // namespace tenon::vm

#endif  // TENON_VM_THREADS_EVENTS_H_
