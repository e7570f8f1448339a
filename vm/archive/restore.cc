// Chooses an archive and maps it.

#include <string>

#include "absl/strings/str_cat.h"
#include "base/virtual_memory.h"
#include "cds/archive.h"
#include "vm/archive/conditions.h"
#include "vm/archive/hotspot_options.h"
#include "vm/archive/locations.h"
#include "vm/archive/saving.h"
#include "vm/archive/snapshot.h"
#include "vm/archiver/archiver.h"
#include "vm/classes/genesis.h"
#include "vm/compiler/archiving.h"
#include "vm/memory/memory.h"
#include "vm/settings/class_options.h"
#include "vm/settings/installation.h"
#include "vm/settings/logs.h"
#include "vm/settings/options.h"

namespace tenon::vm::archive {

constinit const Snapshot* restored = nullptr;

namespace {

class Chooser {
 public:
  // Tries the best archive first, and maps the first that will do.
  bool Choose() {
    if (!settings_.file.empty()) {
      findings.used_explicit_file = Try(settings_.file);
      findings.application = last_file_;
      if (findings.used_explicit_file) return true;
      if (settings_.share == Options::Share::kOn) return false;
    }
    const std::string folder = LibraryFolder();
    return (settings_.with_heap && ChooseWithHeap(folder)) ||
           Try(folder + "/classes.tsa");
  }

  const std::string& problems() const { return problems_; }
  bool failed_for_good() const { return failed_for_good_; }

 private:
  bool ChooseWithHeap(const std::string& folder) {
    findings.used_application = Try(CachedApplication(identity_));
    findings.application = last_file_;
    if (findings.used_application || Try(folder + "/base.tsa")) return true;
    if (last_opened_) return false;
    const bool used = Try(CachedBase(identity_));
    findings.cached_base = last_file_;
    findings.lacks_base = !last_opened_;
    return used;
  }

  bool Try(const std::string& path) {
    last_opened_ = false;
    if (path.empty() || failed_for_good_) return false;
    cds::Archive archive(cds::Archive::Purpose::kRunning);
    last_opened_ = archive.Open(path, identity_, UserCache());
    last_file_ = archive.file_identity();
    const std::string problem = last_opened_ ? Use(archive) : archive.error();
    if (!problem.empty()) {
      logs.archives.Info("cds", "Not using %s: it %s", path.c_str(),
                         problem.c_str());
      absl::StrAppend(&problems_, "\n", path, " ", problem);
      return false;
    }
    archive.Keep();
    if (archive.is_copied()) {
      logs.archives.Info("cds", "Read %s into memory, for want of a lease",
                         path.c_str());
    }
    logs.archives.Info("cds", "Using %s: %zu classes, %s%s", path.c_str(),
                       restored->classes.size() - 1,
                       restored->has_boot_layer
                           ? "the module graph and the booted heap"
                           : "no module graph",
                       archive.displacement() != 0 ? ", relocated" : "");
    return true;
  }

  // Returns what is wrong, or nothing.
  std::string Use(cds::Archive& archive) {
    const std::optional<std::string> conditions =
        archive.Read(kConditionsSection);
    if (!conditions) return archive.error();
    if (const auto broken = BrokenCondition(*conditions, UserCache())) {
      return absl::StrCat("depends on ", *broken,
                          ", which this launch changes");
    }
    const Address image = archive.MapImage(
        settings_.relocate ? cds::Archive::Placement::kElsewhere
                           : cds::Archive::Placement::kPreferred);
    if (image.is_null()) return archive.error();
    const Address objects =
        memory::ReserveArchive(archive.SizeOf(kHeapSection));
    if (objects.is_null()) {
      archive.UnmapImage();
      return "does not fit in the heap";
    }
    // The heap now counts on the objects being there.
    failed_for_good_ = !archive.MapAt(kHeapSection, objects);
    if (failed_for_good_) return archive.error();
    restored = image.As<Snapshot>();
    VirtualMemory::Pretouch(Address(restored->busy_code.data()),
                            Bytes(restored->busy_code.size()));
    return "";
  }

  const Options& settings_ = archive_options();
  const std::string identity_ = Identity();
  std::string problems_;
  cds::FileIdentity last_file_;
  bool last_opened_ = false;
  bool failed_for_good_ = false;
};

// Archived code has the budgets of the usual mode.
void RewindBudgets() {
  for (const Class* klass : restored->classes.subspan(1)) {
    for (const Method& method : klass->methods) {
      if (MethodCode* code = method.code) compiler::OnMethodPrepared(code);
    }
  }
}

// The others are logged when they are asked for.
void LogClasses() {
  const Log& log = logs.classes;
  if (!log.enabled()) return;
  for (const Class* klass : restored->classes.subspan(1)) {
    if (!klass->is_jdk || IsUnseen(klass)) continue;
    log.Info("class,load", "%s source: the archive",
             klass->ExternalName().c_str());
  }
}

}  // namespace

Thread* Restore(compiler::Mode mode, std::string& error) {
  if (!ApplyHotSpotOptions(error)) return nullptr;
  const Options& settings = archive_options();
  if (settings.share == Options::Share::kOff) return nullptr;
  constexpr const char* kDemand = "-Xshare:on demands an archive, but ";
  const bool demanded = settings.share == Options::Share::kOn;
  if (const char* reason = ReasonToBootCold()) {
    logs.archives.Info("cds", "Not using an archive: %s", reason);
    if (demanded) error = absl::StrCat(kDemand, reason);
    return nullptr;
  }
  Chooser chooser;
  const bool is_chosen = chooser.Choose();
  if (MaySave()) {
    compiler::StartKeepingCode();
    if (MayUpdateCache()) UpdateCacheWhileRunning();
  }
  if (is_chosen) {
    compiler::OfferArchivedCode(restored->compiled_code);
    if (mode == compiler::Mode::kCompileEverything) RewindBudgets();
    LogClasses();
    return AdoptUniverse(restored->universe, restored->classes, error);
  }
  if (demanded || chooser.failed_for_good()) {
    error = absl::StrCat(demanded ? kDemand : "Of the archives, ",
                         "none can be used:", chooser.problems());
  }
  return nullptr;
}

bool HasBootLayer() { return restored != nullptr && restored->has_boot_layer; }

}  // namespace tenon::vm::archive
