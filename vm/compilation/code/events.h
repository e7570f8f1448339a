// What befalls installed code, for the policy to act on.

#ifndef TENON_VM_COMPILATION_CODE_EVENTS_H_
#define TENON_VM_COMPILATION_CODE_EVENTS_H_

#include "jit/handles.h"
#include "vm/compilation/code/code.h"
#include "vm/core/events.h"

namespace tenon::vm::compiler {

// No listener reaches a safepoint.
struct CodeEvents {
  // A frame of it has had to give up.
  Event<Code&, jit::Trap> trapped;
  // It is about to leave service, with nothing to take its place.
  Event<const Code&> lost;
  // Retired code keeps classes from being unloaded.
  Event<> sweep_wanted;
};
constinit inline CodeEvents code_events;

}  // namespace tenon::vm::compiler

#endif  // TENON_VM_COMPILATION_CODE_EVENTS_H_
