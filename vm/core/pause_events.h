// The collector's pauses. Its concurrent work is left out.

#ifndef TENON_VM_CORE_PAUSE_EVENTS_H_
#define TENON_VM_CORE_PAUSE_EVENTS_H_

#include "vm/core/events.h"

namespace tenon::vm {

// Listeners keep off the heap, and may be called on any OS thread.
struct PauseEvents {
  Event<> began;
  Event<> ended;
};

constinit inline PauseEvents pause_events;

}  // namespace tenon::vm

#endif  // TENON_VM_CORE_PAUSE_EVENTS_H_
