#include "vm/archive/locations.h"

#include "vm/archive/program_key.h"
#include "vm/archiver/archiver.h"
#include "vm/settings/installation.h"

namespace tenon::vm::archive {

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

const std::string& CachedApplication(const std::string& identity) {
  static const std::string* const path = [&] {
    const cds::Cache& cache = UserCache();
    const std::optional<std::string> key =
        archive_options().use_cache && cache ? ProgramKey(cache) : std::nullopt;
    return new std::string(key ? cache.PathFor(identity + '\n' + *key) : "");
  }();
  return *path;
}

}  // namespace tenon::vm::archive
