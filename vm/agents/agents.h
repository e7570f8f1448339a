// What the rest of the VM sees of Java agents. docs/agents.md has the design.

#ifndef TENON_VM_AGENTS_AGENTS_H_
#define TENON_VM_AGENTS_AGENTS_H_

#include <cstdint>
#include <string>

#include "vm/classes/class_filter.h"
#include "vm/core/metadata.h"

namespace tenon::vm::agents {

// The two steps of -javaagent. The first comes before any class is loaded, and
// returns false after setting `error`. The second calls each premain.
[[nodiscard]] bool Load(std::string& error);
void Start(Thread& thread);

// Loads an agent into the running VM, and returns what the tool that asked is
// to be told. It throws if the agent is refused.
std::string Attach(Thread& thread, const std::string& library,
                   const std::string& arguments);

// GetEnv for a version of JVMTI, with its result.
int32_t NewEnvironment(void** environment, int32_t version);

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
