// Taking code out of service, frames and all, when an assumption fails.

#ifndef TENON_VM_COMPILATION_FRAMES_INVALIDATION_H_
#define TENON_VM_COMPILATION_FRAMES_INVALIDATION_H_

#include <span>

#include "base/function_ref.h"
#include "vm/core/metadata.h"
#include "vm/core/thread.h"

namespace tenon::vm::compiler {

// Each is a safepoint. No thread runs on in the wrong code once it has
// returned.

// The code that took a method for final which the new class overrides.
void InvalidateOverridden(Thread& thread, Class& klass);
// The code that was compiled from a chosen method, or inlines one.
void InvalidateMethods(Thread& thread,
                       FunctionRef<bool(const Method&)> is_chosen);

// `redefine` is as for `RedefineClasses`. No compilation is under way.
void InvalidateAndRedefine(Thread& thread, std::span<Class* const> classes,
                           FunctionRef<void()> redefine);

}  // namespace tenon::vm::compiler

#endif  // TENON_VM_COMPILATION_FRAMES_INVALIDATION_H_
