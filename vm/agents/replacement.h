// The moment of a redefinition.

#ifndef TENON_VM_AGENTS_REPLACEMENT_H_
#define TENON_VM_AGENTS_REPLACEMENT_H_

#include <unordered_map>

#include "vm/agents/changed_file.h"
#include "vm/core/metadata.h"

namespace tenon::vm::agents {

// Each is verified and renumbered; or null, if the class keeps its code.
using Versions = std::unordered_map<Class*, ChangedFile*>;

// Stops the world, and gives each class its new version. It cannot fail.
void Replace(Thread& thread, const Versions& versions);

}  // namespace tenon::vm::agents

#endif  // TENON_VM_AGENTS_REPLACEMENT_H_
