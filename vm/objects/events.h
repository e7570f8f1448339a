// Allocation, for those who sample it.

#ifndef TENON_VM_OBJECTS_EVENTS_H_
#define TENON_VM_OBJECTS_EVENTS_H_

#include "base/units.h"
#include "vm/core/events.h"
#include "vm/core/metadata.h"
#include "vm/core/thread.h"

namespace tenon::vm {

// An object of this class and size is about to be made, and does not fit in the
// zeroed part of the thread's buffer. That happens every 4 KB or so. Listeners
// reach no safepoint.
constinit inline Event<Thread&, const Class*, Bytes> slow_allocation;

}  // namespace tenon::vm

#endif  // TENON_VM_OBJECTS_EVENTS_H_
