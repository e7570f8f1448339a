// The memory that is one version's alone, and when it is freed.
//
// Frames, stack traces and compiled code name an old version's MethodCodes and
// obsolete Methods by their bare addresses, so that running and throwing cost
// no more for it. When enough old versions have piled up, a sweep stops the
// world and looks for those addresses: on the stacks, in the compiler, and in
// the heap, where stack traces and frozen frames are arrays of longs.

#ifndef TENON_VM_AGENTS_VERSIONS_H_
#define TENON_VM_AGENTS_VERSIONS_H_

#include <memory>

#include "base/arena.h"
#include "base/function_ref.h"
#include "classfile/class_file.h"
#include "vm/agents/lineage.h"
#include "vm/core/metadata.h"

namespace tenon::vm::agents {

struct Version {
  // Its code, and what running that makes.
  Arena arena{Arena::Sharing::kManyThreads};
  classfile::ByteSpan original;  // What a retransformation starts from.
};

// Made at the first call, and freed with the class.
Lineage& LineageOf(const Class& klass);

// Makes it the current one. The obsolete methods of the last are listed
// already. The world is stopped.
void AdoptVersion(const Class& klass, std::unique_ptr<Version> version);

// The methods as they were before each redefinition of the class, of those that
// had run and have not been freed. Reaches no safepoint.
void ForEachOldMethod(const Class& klass, FunctionRef<void(Method&)> visit);

// Sweeps if that is due. It is a safepoint.
void ConsiderSweeping(Thread& thread);

}  // namespace tenon::vm::agents

#endif  // TENON_VM_AGENTS_VERSIONS_H_
