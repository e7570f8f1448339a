// Decides whether a run has something to save, and starts the dumper.

#include <fcntl.h>

#include <cstdlib>
#include <ctime>

#include "absl/strings/str_cat.h"
#include "cds/dumper.h"
#include "vm/agents/agents.h"
#include "vm/archive/archive.h"
#include "vm/archive/conditions.h"
#include "vm/archive/locations.h"
#include "vm/archive/profile.h"
#include "vm/archive/snapshot.h"
#include "vm/boot/messages.h"
#include "vm/compiler/archiving.h"
#include "vm/core/class_loading.h"
#include "vm/core/class_table.h"
#include "vm/core/known.h"

namespace tenon::vm::archive {
namespace {

// A program that makes new classes on every run never settles, so after this
// many archives it gets a new one only now and then.
constexpr uint32_t kEagerGenerations = 3;
constexpr int64_t kSecondsBetweenRewrites = 3600;
// An archive is outdated when it misses a class, or a piece of code, for each
// so many that it has.
constexpr size_t kHitsPerMiss = 10;

cds::Command DumperCommand(const std::string& output,
                           const std::string& profile,
                           const std::vector<std::string>& more) {
  cds::Command command = {core_options().java_home + "/bin/java",
                          "-XXaltjvm=" + LibraryFolder(), "-Xshare:dump",
                          "-XX:SharedArchiveFile=" + output,
                          "-XX:ArchiveProfile=" + profile};
  command.insert(command.end(), more.begin(), more.end());
  return command;
}

// What the dumper needs of these is on its command line.
void ForgetOptionVariables() {
  for (const char* name :
       {"JAVA_TOOL_OPTIONS", "_JAVA_OPTIONS", "JDK_JAVA_OPTIONS"}) {
    unsetenv(name);
  }
}

constexpr auto kSendProfile = [] {
  ForgetOptionVariables();
  return Profile::Record();
};

cds::Command ApplicationDumper(const std::string& output) {
  return DumperCommand(output, "/dev/stdin", OptionsForDumper());
}

bool CouldComeFromArchive(const Class& klass) {
  if (klass.file == nullptr || klass.is_hidden || agents::WasChanged(klass)) {
    return false;
  }
  return klass.is_jdk ? restored != nullptr : !klass.loader->is_privileged;
}

bool MayBeRewritten() {
  const int64_t age =
      std::time(nullptr) - findings.application.modified / 1'000'000'000;
  return mapped->generation < kEagerGenerations ||
         age > kSecondsBetweenRewrites;
}

bool UpdatesCache() {
  const Options& settings = archive_options();
  return settings.share != Options::Share::kOff && settings.use_cache &&
         settings.with_heap && !findings.used_explicit_file;
}

// Some code is compiled in every run, so code alone is no reason for long.
bool LacksCode() {
  const compiler::CodeUse use = compiler::CodeUseSoFar();
  return use.compiled * kHitsPerMiss > use.reused &&
         mapped->generation < kEagerGenerations;
}

bool LacksClasses() {
  size_t hits = 0;
  size_t misses = 0;
  const size_t first = restored != nullptr ? restored->classes.size() : 0;
  ForEachLoadedClass(static_cast<uint32_t>(first), [&](const Class* klass) {
    if (CouldComeFromArchive(*klass)) {
      ++(FindArchived(klass) != nullptr ? hits : misses);
    }
  });
  archive_options().log.Info(
      "cds", "Of the classes that this run defined, %zu were archived, %zu not",
      hits, misses);
  return misses > 0 && misses * kHitsPerMiss >= hits && MayBeRewritten();
}

void WriteInBackground(const std::string& entry, const cds::FileIdentity& seen,
                       cds::Prepare prepare, const cds::Command& command) {
  if (entry.empty()) return;
  const char* refusal =
      cds::StartDetachedDumper(UserCache(), entry, seen, prepare, command);
  const Log& log = archive_options().log;
  if (refusal != nullptr) {
    log.Info("cds", "Not writing %s: %s", entry.c_str(), refusal);
  } else {
    log.Info("cds", "Writing %s in the background", entry.c_str());
  }
}

void UpdateCache() {
  if (findings.used_application && !LacksClasses() && !LacksCode()) return;
  // A launch whose modules do not resolve would only fail again in the dumper.
  if (!KnownField<Ref>("java/lang/System", "bootLayer").GetStatic()) return;
  const std::string identity = Identity();
  if (findings.lacks_base) {
    const std::string base = CachedBase(identity);
    const auto prepare = [] {
      ForgetOptionVariables();
      return std::string("unread");
    };
    WriteInBackground(base, findings.cached_base, prepare,
                      DumperCommand(base, InstalledProfile(), {}));
  }
  const std::string entry = CachedApplication(identity);
  WriteInBackground(entry, findings.application, kSendProfile,
                    ApplicationDumper(entry));
}

void WriteProfile(const std::string& path) {
  const cds::File file(path, O_WRONLY | O_CREAT | O_TRUNC, 0644);
  if (!file || !file.WriteAt(0, Profile::Record())) {
    Print(stderr, "Cannot write the profile %s: %s\n", path.c_str(),
          std::strerror(errno));
  }
}

}  // namespace

bool MayArchiveCodeAtExit() {
  const Options& settings = archive_options();
  return !settings.profile_at_exit.empty() || !settings.file_at_exit.empty() ||
         (UpdatesCache() && (!findings.used_application || MayBeRewritten()));
}

void AtExit() {
  const Options& settings = archive_options();
  if (settings.share == Options::Share::kDump) return;
  if (settings.log.enabled() && mapped != nullptr) {
    settings.log.Info("cds", "Of the archived code, %s",
                      compiler::CodeUseSoFar().report.c_str());
  }
  if (!settings.profile_at_exit.empty()) WriteProfile(settings.profile_at_exit);
  const char* cold = ReasonToBootCold();
  if (!settings.file_at_exit.empty()) {
    if (cold != nullptr ||
        !cds::RunDumper(kSendProfile,
                        ApplicationDumper(settings.file_at_exit))) {
      Print(stderr, "The archive %s was not written: %s\n",
            settings.file_at_exit.c_str(),
            cold != nullptr ? cold : "the dumper failed");
    }
  } else if (UpdatesCache() && cold == nullptr) {
    UpdateCache();
  }
}

}  // namespace tenon::vm::archive
