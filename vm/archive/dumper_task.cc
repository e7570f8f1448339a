#include "vm/archive/dumper_task.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <unordered_map>
#include <unordered_set>

#include "absl/strings/str_cat.h"
#include "cds/dumper.h"
#include "vm/archive/class_list.h"
#include "vm/archive/conditions.h"
#include "vm/archive/locations.h"
#include "vm/archive/proof.h"
#include "vm/archiver/archiver.h"
#include "vm/core/class_table.h"

namespace tenon::vm::archive {
namespace {

// A dumper that hangs must not keep the others waiting for ever.
constexpr unsigned kTimeLimitSeconds = 600;

// If memory runs out, the kernel is to kill this process, and not a server.
void VolunteerToBeKilled() {
  static_cast<void>(
      cds::File("/proc/self/oom_score_adj", O_WRONLY).WriteAt(0, "1000"));
}

void TakeMissingMethods(Profile& base, Profile& profile) {
  std::unordered_map<std::string_view, Profile::ClassUse*> bare;
  for (Profile::ClassUse& use : profile.classes) {
    if (!use.clue && use.methods.empty()) bare[use.name] = &use;
  }
  for (Profile::ClassUse& use : base.classes) {
    const auto found = bare.find(use.name);
    if (found == bare.end()) continue;
    for (Profile::MethodUse& method : use.methods) method.ran = false;
    found->second->methods = std::move(use.methods);
  }
}

}  // namespace

bool DumperTask::Begin(std::string& error) {
  const Options& settings = archive_options();
  path_ = settings.file.empty() ? CachedBase(Identity()) : settings.file;
  if (settings.file.empty() && (path_.empty() || !UserCache().Create())) {
    error = "There is no cache to write to: give -XX:SharedArchiveFile";
    return false;
  }
  if (!AssembleProfile(error)) return false;
  if (settings.has_claim) {
    // The files are read before the wait, as a build may soon replace them.
    static_cast<void>(ftruncate(STDIN_FILENO, 0));
    VolunteerToBeKilled();
    claim_ = cds::Claim::Adopt(cds::Dumper::kClaimDescriptor, path_);
    claim_->AwaitTurn();
    alarm(kTimeLimitSeconds);
  }
  return true;
}

std::optional<std::string_view> DumperTask::Read(const std::string& path,
                                                 std::string& error) {
  const cds::File file(path, O_RDONLY);
  const std::span bytes =
      arena_.NewArray<char>(file ? cds::FileIdentity::Of(path).size : 0);
  if (file && file.ReadAt(0, bytes.data(), bytes.size())) {
    return std::string_view(bytes.data(), bytes.size());
  }
  error = absl::StrCat("Cannot read ", path, ": ", std::strerror(errno));
  return std::nullopt;
}

std::optional<Profile> DumperTask::ReadProfile(const std::string& path,
                                               std::string& error) {
  const std::optional<std::string_view> encoded = Read(path, error);
  if (!encoded) return std::nullopt;
  std::optional<Profile> profile = Profile::Decode(*encoded);
  if (!profile) error = path + " is not an archive profile";
  return profile;
}

bool DumperTask::AssembleProfile(std::string& error) {
  const Options& settings = archive_options();
  std::optional<Profile> given = ReadProfile(
      settings.profile.empty() ? InstalledProfile() : settings.profile, error);
  if (!given) return false;
  profile_ = std::move(*given);
  if (profile_.leans_on_base) {
    std::optional<Profile> base = ReadProfile(InstalledProfile(), error);
    if (!base) return false;
    TakeMissingMethods(*base, profile_);
  }
  for (const auto* name : {&settings.class_list, &settings.extra_class_list}) {
    if (name->empty()) continue;
    const std::optional<std::string_view> list = Read(*name, error);
    if (!list) return false;
    AddClassList(*list, profile_, arena_);
  }
  NoteExpectedClasses();
  Prove(profile_, arena_);
  return true;
}

// A class whose file has changed since the run may yet be found next time.
void DumperTask::NoteExpectedClasses() {
  std::vector<bool> is_unchanged;
  is_unchanged.reserve(profile_.files.size());
  for (const Profile::File& file : profile_.files) {
    is_unchanged.push_back(cds::FileIdentity::Of(std::string(file.path)) ==
                           file.identity);
  }
  for (const Profile::ClassUse& use : profile_.classes) {
    if (use.clue && use.clue->file < is_unchanged.size() &&
        is_unchanged[use.clue->file]) {
      expected_.push_back(use.clue->fingerprint);
    }
  }
}

uint32_t DumperTask::CountLeftOut() const {
  std::unordered_set<uint64_t> archived;
  ForEachLoadedClass([&](const Class* klass) {
    if (klass->file != nullptr && !klass->is_jdk) {
      archived.insert(klass->file->Fingerprint());
    }
  });
  return static_cast<uint32_t>(std::ranges::count_if(
      expected_, [&](uint64_t each) { return !archived.contains(each); }));
}

void DumperTask::Finish() const {
  if (!claim_) return;
  claim_->Finish();
  cds::Cache cache(path_.substr(0, path_.rfind('/')));
  cache.set_size_limit(archive_options().cache_limit);
  cache.Trim();
}

}  // namespace tenon::vm::archive
