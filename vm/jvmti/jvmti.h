// What the rest of the VM sees of agents. docs/debugging.md has the design.

#ifndef TENON_VM_JVMTI_JVMTI_H_
#define TENON_VM_JVMTI_JVMTI_H_

#include <cstdint>
#include <string>
#include <string_view>

#include "vm/core/thread.h"

namespace tenon::vm::jvmti {

// The two steps of the agents on the command line. The first comes before any
// class is loaded, and returns false after setting `error`. The second tells
// them that the VM has started, at which Java's call their premain.
[[nodiscard]] bool LoadAgents(std::string& error);
void StartAgents(Thread& thread);

// Whether the option names a native agent.
bool IsNativeAgent(std::string_view option);

// Loads an agent into the running VM, and returns what the tool that asked is
// to be told. It throws if the agent is refused. `library` is a path or a bare
// name.
std::string Attach(Thread& thread, const std::string& library, bool is_path,
                   const std::string& arguments);

// Asks agents to write out what they have gathered.
void RequestDataDump(Thread& thread);

// GetEnv for a version of JVMTI, with its result.
int32_t NewEnvironment(void** environment, int32_t version);

}  // namespace tenon::vm::jvmti

#endif  // TENON_VM_JVMTI_JVMTI_H_
