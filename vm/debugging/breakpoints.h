// Breakpoints and watched fields. A method with a breakpoint, or with an access
// to such a field, is interpreted; all others stay compiled.

#ifndef TENON_VM_DEBUGGING_BREAKPOINTS_H_
#define TENON_VM_DEBUGGING_BREAKPOINTS_H_

#include <jvmti.h>

#include <cstdint>

#include "vm/agents/environment.h"
#include "vm/core/metadata.h"

namespace tenon::vm::debugging {

enum class FieldUse : uint8_t { kAccess, kModification };

// Each stops the world. The caller keeps the class from being unloaded.
jvmtiError SetBreakpoint(Thread& thread, const agents::Environment& env,
                         Method& method, jlocation location);
jvmtiError ClearBreakpoint(Thread& thread, const agents::Environment& env,
                           Method& method, jlocation location);
jvmtiError SetWatch(Thread& thread, const agents::Environment& env,
                    const Field& field, FieldUse use);
jvmtiError ClearWatch(Thread& thread, const agents::Environment& env,
                      const Field& field, FieldUse use);
// These two stop it if there is anything to clear.
void ClearAllOf(Thread& thread, const agents::Environment& env);
// The class has been redefined.
void ClearBreakpointsIn(Thread& thread, const Class& klass);

// None of the rest reaches a safepoint.
bool HasBreakpoint(const agents::Environment& env, const Method& method,
                   uint32_t bci);
bool HasWatch(const agents::Environment& env, const Field& field, FieldUse use);
bool IsWatched(const Field& field);
bool MustBeInterpreted(const Method& method);
// The class is being unloaded.
void ForgetPointsIn(const Class& klass);

}  // namespace tenon::vm::debugging

#endif  // TENON_VM_DEBUGGING_BREAKPOINTS_H_
