// Waiting for an object, by platform and virtual threads alike.

#ifndef TENON_VM_LOCKS_EVENTS_H_
#define TENON_VM_LOCKS_EVENTS_H_

#include <cstdint>

#include "vm/core/events.h"
#include "vm/core/handle.h"
#include "vm/core/thread.h"

namespace tenon::vm {

// Each is posted on the thread, as vm/core/events.h says. A virtual thread may
// have another carrier by the second of a pair.
struct LockEvents {
  // Another thread has the lock, and spinning has not helped.
  Event<Thread&, Handle> contended;
  Event<Thread&, Handle> entered;
  // Object.wait, with its milliseconds.
  Event<Thread&, Handle, int64_t> waiting;
  // With whether its time ran out. The thread has the lock again.
  Event<Thread&, Handle, bool> waited;
};

constinit inline LockEvents lock_events;

// For a listener to `entered` or `waited` on a thread that has not unmounted:
// the one that released the lock, or notified it. It may be null, or gone.
constinit inline thread_local const Thread* last_waker = nullptr;

}  // namespace tenon::vm

#endif  // TENON_VM_LOCKS_EVENTS_H_
