#include "vm/archive/saving.h"

#include <cstdlib>
#include <ctime>
#include <optional>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "cds/dumper.h"
#include "vm/agents/agents.h"
#include "vm/archive/class_path.h"
#include "vm/archive/conditions.h"
#include "vm/archive/locations.h"
#include "vm/archive/origins.h"
#include "vm/archive/recording.h"
#include "vm/archive/snapshot.h"
#include "vm/archiver/archiver.h"
#include "vm/classes/unseen_classes.h"
#include "vm/compiler/archiving.h"
#include "vm/core/class_table.h"
#include "vm/core/loader.h"
#include "vm/objects/known.h"
#include "vm/settings/installation.h"
#include "vm/settings/logs.h"
#include "vm/settings/messages.h"
#include "vm/settings/options.h"

namespace tenon::vm::archive {
namespace {

// A program that takes another path on every run never settles, so after this
// many archives it gets a new one only now and then.
constexpr uint32_t kEagerGenerations = 3;
constexpr int64_t kSecondsBetweenRewrites = 3600;
// An archive is outdated when it misses a class, or a piece of code, for each
// so many that it has.
constexpr size_t kHitsPerMiss = 10;

constexpr const char* kInput = "/dev/stdin";
constexpr const char* kVariablesForDumper[] = {
    "LANG",       "LC_ALL",       "LC_CTYPE",      "LOCPATH", "LD_LIBRARY_PATH",
#if __has_feature(address_sanitizer)
    "LD_PRELOAD", "ASAN_OPTIONS", "UBSAN_OPTIONS",
#endif
};

// How far a run has come.
struct Progress {
  static Progress Now() {
    return {universe->class_count, compiler::CodeUseSoFar().compiled};
  }
  bool IsWellPast(const Progress& earlier) const {
    return classes > earlier.classes + earlier.classes / kHitsPerMiss ||
           compiled > earlier.compiled + earlier.compiled / kHitsPerMiss;
  }

  size_t classes;
  size_t compiled;
};
// When this run last started a dumper. Only a running thread touches it.
constinit std::optional<Progress> saved;

// For -XX:VMOptionsFile.
std::string Quoted(std::string_view option) {
  return absl::StrCat("'", absl::StrReplaceAll(option, {{"'", "'\"'\"'"}}),
                      "'\n");
}

cds::Dumper DumperFor(const std::string& output, const std::string& profile,
                      const std::vector<std::string>& boot_options) {
  cds::Dumper dumper = {
      .command = {JavaCommand(), "-XXaltjvm=" + AbsolutePath(LibraryFolder()),
                  "-Xshare:dump",
                  absl::StrCat("-XX:VMOptionsFile=/dev/fd/",
                               cds::Dumper::kOptionsDescriptor)},
      .options = Quoted("-XX:SharedArchiveFile=" + AbsolutePath(output)) +
                 Quoted("-XX:ArchiveProfile=" + AbsolutePath(profile))};
  if (HasWideReferences()) dumper.options += Quoted("-XX:-UseCompressedOops");
  for (const std::string& option : boot_options) {
    dumper.options += Quoted(option);
    // The module graph holds the places of its modules.
    if (option.starts_with("--module-path=")) dumper.directory = ".";
  }
  for (const char* name : kVariablesForDumper) {
    if (const char* value = std::getenv(name)) {
      dumper.environment.push_back(absl::StrCat(name, "=", value));
    }
  }
  return dumper;
}

// Empty if there is no such archive.
std::string CompiledCodeOf(const std::string& path) {
  cds::Archive archive;
  if (!archive.Open(path, Identity(), UserCache())) return "";
  const std::optional<std::string> start =
      archive.Read(cds::kImage, {.size = sizeof(Snapshot)});
  if (!start) return "";
  const std::string_view code =
      Address(start->data()).As<Snapshot>()->compiled_code;
  const Bytes offset = Address(code.data()) - archive.preferred_address();
  return archive.Read(cds::kImage, {offset.count(), code.size()}).value_or("");
}

// A run does not hold on to the code that it has handed to a dumper, so a later
// profile takes that from the `earlier` archive, if one is named.
std::string EncodedProfile(Thread* thread, const std::string& earlier = "") {
  std::optional<SafeScope> safe;
  if (thread != nullptr) safe.emplace(*thread);
  const std::string code = earlier.empty() ? "" : CompiledCodeOf(earlier);
  safe.reset();
  Arena arena;
  const Profile profile = RecordProfile(arena, thread, code);
  if (thread != nullptr) safe.emplace(*thread);
  return profile.Encode();
}

bool MayBeRewritten() {
  const int64_t age =
      std::time(nullptr) - findings.application.modified / 1'000'000'000;
  return restored->generation < kEagerGenerations ||
         age > kSecondsBetweenRewrites;
}

// Some code is compiled in every run, so code alone is no reason for long.
bool LacksCode() {
  const compiler::CodeUse use = compiler::CodeUseSoFar();
  return use.compiled * kHitsPerMiss > use.reused &&
         restored->generation < kEagerGenerations;
}

bool HasNews() {
  if (saved) return Progress::Now().IsWellPast(*saved);
  return !findings.used_application || LacksClasses() || LacksCode();
}

// `input` is asked for only once the entry is claimed. Returns whether the
// dumper has started.
bool WriteInBackground(const std::string& entry, const cds::FileIdentity& seen,
                       cds::Dumper dumper, FunctionRef<std::string()> input) {
  if (entry.empty()) return false;
  const Options& settings = archive_options();
  cds::Claim claim;
  if (const char* refusal = claim.Take(UserCache(), entry, seen)) {
    logs.archives.Info("cds", "Not writing %s: %s", entry.c_str(), refusal);
    return false;
  }
  logs.archives.Info("cds", "Writing %s in the background", entry.c_str());
  dumper.input = input();
  absl::StrAppend(&dumper.options, "-XX:+ArchiveIsClaimed ",
                  "-XX:ArchiveCacheLimit=", settings.cache_limit.count());
  if (cds::StartDumper(dumper, claim)) return true;
  logs.archives.Info("cds", "The dumper of %s failed", entry.c_str());
  return false;
}

}  // namespace

bool MayUpdateCache() {
  const Options& settings = archive_options();
  return settings.share != Options::Share::kOff && settings.use_cache &&
         settings.with_heap && !settings.renews_file &&
         settings.file_at_exit.empty() && settings.profile_at_exit.empty() &&
         !findings.used_explicit_file && ReasonToBootCold() == nullptr &&
         !DependsOnPrivateValue() && UserCache();
}

bool MaySave() {
  const Options& settings = archive_options();
  return !settings.profile_at_exit.empty() || !settings.file_at_exit.empty() ||
         settings.renews_file ||
         (MayUpdateCache() && (!findings.used_application || MayBeRewritten()));
}

// What no archive could give is no miss: a class that names no file, as many of
// the others as the last dumper had to leave out, and the JDK's once an agent
// wants to see them being loaded.
bool LacksClasses() {
  const Log& log = logs.archives;
  if (!MayBeRewritten() && !log.enabled()) return false;
  size_t hits = 0;
  size_t misses = 0;
  Origins origins;
  for (size_t index = restored != nullptr ? restored->classes.size() : 0;
       index < universe->class_count; ++index) {
    Class* klass = ReviveClassAt(static_cast<uint32_t>(index));
    if (klass == nullptr || klass->file == nullptr || klass->is_hidden ||
        agents::WasChanged(*klass)) {
      continue;
    }
    if (klass->is_jdk) {
      misses += restored != nullptr && !AreUnseenClassesGone() ? 1 : 0;
    } else if (FindArchived(klass) != nullptr) {
      ++hits;
    } else if (!klass->loader->is_privileged) {
      misses += origins.FileOf(*klass).empty() ? 0 : 1;
    }
  }
  misses -= std::min<size_t>(misses, restored->left_out);
  log.Info("cds",
           "Of the classes that this run defined, %zu were archived, %zu not",
           hits, misses);
  return misses > 0 && misses * kHitsPerMiss >= hits && MayBeRewritten();
}

void UpdateCache(Thread* thread) {
  // A launch whose modules do not resolve would only fail again in the dumper.
  if (!HasNews() ||
      !KnownField<Ref>("java/lang/System", "bootLayer").GetStatic()) {
    return;
  }
  const std::string identity = Identity();
  const std::string& entry = CachedApplication(identity);
  const bool is_first = !saved;
  const std::string earlier = is_first ? "" : entry;
  // The program may exit while this thread is at a safepoint, and must not then
  // find the entry claimed.
  std::string early;
  if (thread != nullptr && !entry.empty()) {
    early = EncodedProfile(thread, earlier);
  }
  saved = Progress::Now();
  std::optional<SafeScope> safe;
  if (thread != nullptr) safe.emplace(*thread);

  const bool has_started = WriteInBackground(
      entry, is_first ? findings.application : cds::FileIdentity::Of(entry),
      DumperFor(entry, kInput, OptionsForDumper()), [&] {
        return thread != nullptr ? std::move(early)
                                 : EncodedProfile(nullptr, earlier);
      });
  if (has_started && thread != nullptr) compiler::ForgetSavedCode();
  if (findings.lacks_base && is_first) {
    const std::string base = CachedBase(identity);
    WriteInBackground(base, findings.cached_base,
                      DumperFor(base, InstalledProfile(), {}),
                      [] { return std::string(); });
  }
}

bool WriteArchive(const std::string& path, const std::string& profile) {
  const char* problem = ReasonToBootCold();
  if (problem == nullptr) {
    cds::Dumper dumper =
        DumperFor(path, profile.empty() ? kInput : profile, OptionsForDumper());
    if (profile.empty()) dumper.input = EncodedProfile(nullptr);
    if (cds::RunDumper(dumper)) return true;
    problem = "the dumper failed";
  }
  Print(stderr, "The archive %s was not written: %s\n", path.c_str(), problem);
  return false;
}

}  // namespace tenon::vm::archive
