#include "vm/management/jmx_agent.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "vm/objects/known.h"
#include "vm/objects/strings.h"
#include "vm/settings/options.h"
#include "vm/settings/text.h"

namespace tenon::vm::management {
namespace {

constexpr char kAgent[] = "jdk/internal/agent/Agent";

constinit KnownMethod load_module("jdk/internal/module/Modules", "loadModule",
                                  "(Ljava/lang/String;)Ljava/lang/Module;");
constinit KnownMethod start(kAgent, "startAgent", "()V");
constinit KnownMethod start_local(kAgent, "startLocalManagementAgent", "()V");
constinit KnownMethod start_remote(kAgent, "startRemoteManagementAgent",
                                   "(Ljava/lang/String;)V");
constinit KnownMethod stop_remote(kAgent, "stopRemoteManagementAgent", "()V");
constinit KnownMethod status(kAgent, "getManagementAgentStatus",
                             "()Ljava/lang/String;");

// It is not in the boot layer of a modular program. Returns false if it throws.
bool LoadAgentModule(Thread& thread) {
  const Local name(thread, NewString(thread, "jdk.management.agent"));
  return name && load_module.Call<Ref>(thread, name);
}

}  // namespace

bool StartAgentIfAsked(Thread& thread) {
  const bool is_asked =
      std::ranges::any_of(options().properties, [](const auto& property) {
        return property.first.starts_with("com.sun.management");
      });
  if (is_asked && LoadAgentModule(thread)) start.Call(thread);
  return !thread.has_exception();
}

std::string StartLocalAgent(Thread& thread, const Arguments& /*arguments*/) {
  if (LoadAgentModule(thread)) start_local.Call(thread);
  return "";
}

std::string StartRemoteAgent(Thread& thread, const Arguments& arguments) {
  std::string list;
  for (const auto& [name, value] : arguments.values) {
    absl::StrAppend(&list, list.empty() ? "" : ",", "com.sun.management.", name,
                    "=", value);
  }
  const Local text(thread, NewString(thread, ToModifiedUtf8(list)));
  if (text && LoadAgentModule(thread)) start_remote.Call(thread, text);
  return "";
}

std::string StopRemoteAgent(Thread& thread, const Arguments& /*arguments*/) {
  if (LoadAgentModule(thread)) stop_remote.Call(thread);
  return "";
}

std::string DescribeAgent(Thread& thread, const Arguments& /*arguments*/) {
  const Ref text = LoadAgentModule(thread) ? status.Call<Ref>(thread) : nullptr;
  return text ? ToStandardUtf8(ToUtf8(text)) : "";
}

}  // namespace tenon::vm::management
