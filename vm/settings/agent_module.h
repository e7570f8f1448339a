#ifndef TENON_VM_SETTINGS_AGENT_MODULE_H_
#define TENON_VM_SETTINGS_AGENT_MODULE_H_

#include <string_view>

#include "vm/settings/options.h"

namespace tenon::vm {

inline constexpr std::string_view kAddInstrumentModule =
    "--add-modules=java.instrument";

// Whether -javaagent implies that option, after all others. A program on the
// class path has the module anyway, and so keeps the archived module graph.
inline bool NeedsModuleForAgents(const Options& all) {
  return !all.java_agents.empty() &&
         (all.Property("jdk.module.main") != nullptr ||
          all.Property("jdk.module.limitmods") != nullptr);
}

}  // namespace tenon::vm

#endif  // TENON_VM_SETTINGS_AGENT_MODULE_H_
