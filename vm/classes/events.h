// The steps of a class, for listeners that may run Java. An archived class that
// is revealed is neither loaded nor linked again.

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
  // Its supertypes are initialised, and its own initialiser is about to run.
  Event<Thread&, Class*> initializing;

  // Listeners to these reach no safepoint.

  // The run has asked for a class that an archive holds.
  Event<Thread&, Class*> revealed;
  // It is dead. Its name can still be read, but nothing else that it points to.
  Event<const Class&> unloading;
  // Some have just got new code, and the world is still stopped.
  Event<> redefined;
};

constinit inline ClassEvents class_events;

}  // namespace tenon::vm

#endif  // TENON_VM_CLASSES_EVENTS_H_
