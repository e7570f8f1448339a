// What the core needs of the layers above it. They are bound at link time.

#ifndef TENON_VM_CORE_UPCALLS_H_
#define TENON_VM_CORE_UPCALLS_H_

#include <cstdint>
#include <string_view>
#include <vector>

#include "base/function_ref.h"
#include "vm/core/handle.h"
#include "vm/core/metadata.h"

namespace tenon::vm {

// From vm/natives.

// From vm/continuations.

// Both return false if the thread is pinned. After unmounting it, the caller
// returns to generated code at once.
bool LockOrUnmount(Thread& thread, Handle object);
bool UnmountToWait(Thread& thread, Handle object, int64_t milliseconds);
// For JavaFrames. It begins as an exit frame does, and reaches no safepoint.
std::vector<uint64_t> CopyFrozenFrames(Ref continuation);

// From vm/management.

// From vm/agents.

// From vm/archive.

// From vm/invoke. The core keeps the results and remembers the failures.

Ref MakeMethodType(Thread& thread, Class* accessor,
                   std::string_view descriptor);
Ref MakeMethodHandleConstant(Thread& thread, Class* holder, uint16_t index);
Ref MakeDynamicConstant(Thread& thread, Class* holder, uint16_t index);

// Each returns the static method to call, or null if it throws, and sets the
// last argument for it.
Method* LinkDynamicCall(Thread& thread, Class* holder, uint16_t index,
                        Local& appendix);
// For invoke, invokeExact and VarHandle's access modes.
Method* LinkHandleCall(Thread& thread, Class* caller, Class* handle_class,
                       std::string_view name, std::string_view descriptor,
                       Local& appendix);

}  // namespace tenon::vm

#endif  // TENON_VM_CORE_UPCALLS_H_
