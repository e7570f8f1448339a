// The collector's work, for those who record it.

#ifndef TENON_VM_COLLECTION_EVENTS_H_
#define TENON_VM_COLLECTION_EVENTS_H_

#include <cstdint>

#include "collectors/activity.h"
#include "vm/core/events.h"
#include "vm/core/thread.h"

namespace tenon::vm::memory {

// No listener reaches a safepoint.
struct CollectionEvents {
  // On any thread. Listeners keep off the heap.
  Event<const collectors::Work&> work_ended;
  // System.gc() has returned: when it began, and whether it was concurrent.
  Event<Thread&, int64_t, bool> request_met;
};
constinit inline CollectionEvents collection_events;

}  // namespace tenon::vm::memory

#endif  // TENON_VM_COLLECTION_EVENTS_H_
