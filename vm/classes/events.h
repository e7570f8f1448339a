// The steps of a class, for listeners that may run Java. An archived class that
// is revealed takes none of them.

#ifndef TENON_VM_CLASSES_EVENTS_H_
#define TENON_VM_CLASSES_EVENTS_H_

#include "vm/core/events.h"
#include "vm/core/metadata.h"

namespace tenon::vm {

// Each is posted on the thread, as vm/core/events.h says.
struct ClassEvents {
  Event<Thread&, Class*> loaded;
  // No other thread initialises it until the listeners have returned.
  Event<Thread&, Class*> linked;
};

constinit inline ClassEvents class_events;

}  // namespace tenon::vm

#endif  // TENON_VM_CLASSES_EVENTS_H_
