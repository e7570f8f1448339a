#include "vm/boot/collector_flags.h"

#include <climits>
#include <cstddef>
#include <cstdlib>

#include "absl/strings/str_cat.h"
#include "base/flag_table.h"
#include "vm/launch/runtime_flags.h"
#include "vm/settings/installation.h"
#include "vm/settings/messages.h"

namespace tenon::vm {
namespace {

// A runtime's library is in a folder of its name, beside the others'.
void WarnUnlessRunning(const CollectorFlag& flag) {
  char path[PATH_MAX];
  const std::string folder =
      realpath(LibraryFolder().c_str(), path) != nullptr ? path : "";
  const size_t name = folder.rfind('/') + 1;
  if (folder.substr(name) == flag.runtime) return;
  const std::string wanted(flag.runtime);
  Print(stderr,
        "Tenon warning: -XX:+%s is ignored, because this is %s. It asks for "
        "%s: use that command, or -XXaltjvm=PREFIX/lib/tenon/%s\n",
        flag.name, folder.c_str() + name, wanted.c_str(), wanted.c_str());
}

}  // namespace

void AddCollectorFlags(FlagTable& flags, CollectorChoice& choice) {
  for (size_t i = 0; i < choice.size(); ++i) {
    flags.Add(kCollectorFlags[i].name, &choice[i],
              "Has the command choose the runtime with the nearest collector.");
  }
}

std::optional<std::string> CheckCollectorFlags(const CollectorChoice& choice) {
  const CollectorFlag* chosen = nullptr;
  for (size_t i = 0; i < choice.size(); ++i) {
    if (!choice[i]) continue;
    if (chosen != nullptr) {
      return absl::StrCat("Multiple garbage collectors selected: -XX:+",
                          chosen->name, " and -XX:+", kCollectorFlags[i].name);
    }
    chosen = &kCollectorFlags[i];
  }
  if (chosen != nullptr) WarnUnlessRunning(*chosen);
  return std::nullopt;
}

}  // namespace tenon::vm
