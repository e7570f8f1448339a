// What the rest of the VM sees of changed classes. docs/agents.md has the
// design.

#ifndef TENON_VM_AGENTS_AGENTS_H_
#define TENON_VM_AGENTS_AGENTS_H_

#include "vm/classes/class_filter.h"
#include "vm/core/metadata.h"

namespace tenon::vm::agents {

// Whether an agent has transformed or redefined the class, which has a file.
inline bool WasChanged(const Class& klass) { return klass.file->bytes.empty(); }

// A ClassFilter. It shows the class to the transformers, and parses what they
// make of it.
ParsedClass TransformClass(Thread& thread, const ClassDefinition& definition,
                           Arena& arena, ClassParser parse);

// Frees those versions of redefined classes that nothing uses. It is a
// safepoint.
void FreeOldVersions(Thread& thread);

// The class is being unloaded.
void FreeVersionsOf(const Class& klass);

}  // namespace tenon::vm::agents

#endif  // TENON_VM_AGENTS_AGENTS_H_
