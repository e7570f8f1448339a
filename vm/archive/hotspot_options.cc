#include "vm/archive/hotspot_options.h"

#include <cstdlib>

#include "absl/strings/str_cat.h"
#include "vm/archive/saving.h"
#include "vm/archiver/archiver.h"
#include "vm/settings/flags.h"
#include "vm/settings/text.h"

namespace tenon::vm::archive {
namespace {

const char* Record(Options& all) {
  if (all.aot.configuration.empty() && all.aot.output.empty()) {
    return "-XX:AOTMode=record needs -XX:AOTConfiguration or "
           "-XX:AOTCacheOutput";
  }
  all.profile_at_exit = WithProcessId(all.aot.configuration);
  all.file_at_exit = WithProcessId(all.aot.output);
  return nullptr;
}

const char* Create(const Options::Aot& aot) {
  if (aot.configuration.empty() || aot.cache.empty() == aot.output.empty()) {
    return "-XX:AOTMode=create needs -XX:AOTConfiguration, and one of "
           "-XX:AOTCache and -XX:AOTCacheOutput";
  }
  const std::string path = WithProcessId(aot.cache + aot.output);
  std::exit(WriteArchive(path, aot.configuration) ? 0 : 1);
}

// Returns what is wrong, or null.
const char* ApplyAotOptions(Options& all) {
  const Options::Aot& aot = all.aot;
  const bool is_auto = aot.mode.empty() || aot.mode == "auto";
  if (aot.mode == "create") return Create(aot);
  if (aot.mode == "record" || (is_auto && !aot.output.empty())) {
    return Record(all);
  }
  if (aot.mode == "off") {
    all.share = Options::Share::kOff;
    return nullptr;
  }
  if (!is_auto && aot.mode != "on") {
    return "-XX:AOTMode must be off, record, create, auto or on";
  }
  if (!aot.configuration.empty() || !aot.output.empty()) {
    return "-XX:AOTConfiguration and -XX:AOTCacheOutput are only for "
           "-XX:AOTMode=record and create";
  }
  if (!aot.cache.empty()) {
    if (!all.file.empty()) {
      return "-XX:AOTCache cannot be used with -XX:SharedArchiveFile";
    }
    all.file = aot.cache;
  }
  if (!is_auto) all.share = Options::Share::kOn;
  return nullptr;
}

}  // namespace

bool ApplyHotSpotOptions(std::string& error) {
  Options& all = archive_options();
  if (!all.file.empty()) {
    // Of BASE:TOP, the second holds all that the first does.
    const size_t colon = all.file.rfind(':');
    if (colon != std::string::npos && access(all.file.c_str(), F_OK) != 0) {
      all.file.erase(0, colon + 1);
    }
    all.renews_file = all.use_cache && all.share != Options::Share::kOff &&
                      WasFlagGiven("AutoCreateSharedArchive");
  }
  if (const char* problem = ApplyAotOptions(all)) error = problem;
  return error.empty();
}

}  // namespace tenon::vm::archive
