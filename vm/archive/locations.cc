#include "vm/archive/locations.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "vm/archive/archive.h"
#include "vm/archive/conditions.h"
#include "vm/boot/options.h"

namespace tenon::vm::archive {
namespace {

std::string_view BaseName(std::string_view path) {
  return path.substr(path.rfind('/') + 1);
}

}  // namespace

constinit Findings findings;

std::string InstalledProfile() { return LibraryFolder() + "/base.profile"; }

const cds::Cache& UserCache() {
  static const cds::Cache* const cache = [] {
    auto* made = new cds::Cache(cds::Cache::ForUser());
    made->set_size_limit(archive_options().cache_limit);
    return made;
  }();
  return *cache;
}

std::string CachedBase(const std::string& identity) {
  return archive_options().use_cache ? UserCache().PathFor(identity) : "";
}

// The key only has to tell programs apart well enough for speed: classes are
// matched by their bytes, and the rest by the archive's conditions. It leaves
// folders out, so that a jar may be moved.
std::string CachedApplication(const std::string& identity) {
  const std::string* command = options().Property("sun.java.command");
  if (!archive_options().use_cache || command == nullptr) return "";
  const std::string_view main =
      std::string_view(*command).substr(0, command->find(' '));
  std::string key = absl::StrCat(identity, "\n", BaseName(main));
  for (const std::string_view entry :
       absl::StrSplit(*options().Property("java.class.path"), ':')) {
    if (entry.ends_with(".jar")) absl::StrAppend(&key, "\n", BaseName(entry));
  }
  // Agents bring classes, and keep others out.
  for (const std::string_view agent : options().java_agents) {
    absl::StrAppend(
        &key, "\n-javaagent:", BaseName(agent.substr(0, agent.find('='))));
  }
  for (const std::string& option : OptionsForDumper()) {
    if (!option.starts_with("-D") || option.starts_with("-Djdk.module.")) {
      absl::StrAppend(&key, "\n", option);
    }
  }
  return UserCache().PathFor(key);
}

}  // namespace tenon::vm::archive
