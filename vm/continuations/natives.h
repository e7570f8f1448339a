#ifndef TENON_VM_CONTINUATIONS_NATIVES_H_
#define TENON_VM_CONTINUATIONS_NATIVES_H_

#include <span>

#include "vm/core/mount.h"
#include "vm/reflection/native_table.h"

namespace tenon::vm::continuations {

// Those of Continuation and VirtualThread.
std::span<const NativeClass> Natives();

// The thread's innermost continuation that has this scope, or null.
const Mount* MountOfScope(const Thread& thread, Ref scope);

}  // namespace tenon::vm::continuations

#endif  // TENON_VM_CONTINUATIONS_NATIVES_H_
