// -Xshare:dump.

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "cds/archive_writer.h"
#include "vm/archive/archived_classes.h"
#include "vm/archive/dump_guard.h"
#include "vm/archive/dumper_task.h"
#include "vm/archive/hiding.h"
#include "vm/archive/image.h"
#include "vm/archive/locations.h"
#include "vm/archive/process_state.h"
#include "vm/archive/profile.h"
#include "vm/archive/rehearsal.h"
#include "vm/archive/stand_ins.h"
#include "vm/archiver/archiver.h"
#include "vm/compiler/archiving.h"
#include "vm/core/loader.h"
#include "vm/settings/class_options.h"
#include "vm/settings/logs.h"
#include "vm/settings/options.h"

namespace tenon::vm::archive {
namespace {

constinit Snapshot* snapshot = nullptr;

// Returns false after setting `error`.
bool BootAndRehearse(Thread& thread, FunctionRef<bool()> start_class_library,
                     const Profile& profile, std::string& error) {
  Conditions& conditions = GuardConditions();
  // Java caches these in ways that the guard does not see.
  for (const char* key :
       {"file.separator", "line.separator", "path.separator"}) {
    TENON_CHECK(conditions.AddProperty(key));
  }
  if (options().Property("jdk.module.path") != nullptr) {
    conditions.AddModulePath();
  }
  const Conditions early = conditions;
  const std::string before = early.Encode(UserCache());

  StartGuard();
  if (!start_class_library()) {
    error = "The JDK did not boot";
    return false;
  }
  NoteEndOfBoot();
  NoteThatMainCouldRun();
  DropClassPath();
  Rehearse(thread, profile, /*has_booted=*/true);
  TENON_CHECK(ScrubProcessState(thread));
  StopGuard();

  if (const auto changed = BrokenCondition(before, UserCache())) {
    error = *changed + " changed during the dump";
  }
  return error.empty();
}

void ObjectToFailedClasses(std::string& objections) {
  for (const Class* klass :
       std::span(class_table, universe->class_count.load())) {
    if (klass != nullptr && klass->state == ClassState::kFailed &&
        klass->is_jdk) {
      absl::StrAppend(&objections, "\n", klass->ExternalName(),
                      " failed to initialise");
    }
  }
}

std::span<std::string_view> CopyBootWarnings(Arena& arena) {
  const auto copies = arena.NewArray<std::string_view>(BootWarnings().size());
  std::ranges::transform(
      BootWarnings(), copies.begin(),
      [&arena](std::string_view text) { return arena.Copy(text); });
  return copies;
}

bool Write(const std::string& path, const Profile& profile,
           std::string& error) {
  snapshot->universe = universe;
  CollectApplicationClasses(*snapshot, universe->boot_loader->arena);
  snapshot->boot_warnings = CopyBootWarnings(universe->boot_loader->arena);
  const std::string code = compiler::PackCode(profile.code);
  const std::string listing = MakeListing(*snapshot, profile, code);
  const std::string conditions = GuardConditions().Encode(UserCache());
  std::string objections = GuardObjections();
  ObjectToFailedClasses(objections);
  DropStandIns(objections);
  HideClassesAfterBoot(PropertiesReadAfterBoot());
  const Section heap = CopyHeap(objections);
  if (!objections.empty()) {
    error = "The heap depends on this process:" + objections;
    return false;
  }
  const Section image = CloseImage(*snapshot, code);

  cds::ArchiveWriter writer(Identity());
  writer.AddSection(kConditionsSection, conditions);
  writer.AddImage(Address(snapshot), image.bytes, image.pointers);
  writer.AddSection(kHeapSection, heap.bytes, heap.pointers);
  writer.AddSection(kListingSection, listing);
  if (!writer.Write(path, UserCache())) {
    error = absl::StrCat("Cannot write ", path, ": ", writer.error());
    return false;
  }
  logs.archives.Info(
      "cds", "Wrote %s: %zu classes, %zu KB of metadata, %zu KB of objects",
      path.c_str(), snapshot->classes.size() - 1, image.bytes.size() / 1024,
      heap.bytes.size() / 1024);
  return true;
}

}  // namespace

bool PrepareDump(std::string& error) {
  if (const char* reason = ReasonToBootCold()) {
    error = absl::StrCat("No archive can be made, as ", reason);
    return false;
  }
  // The runs that use the archive apply these for themselves.
  std::erase_if(options().properties, [](const auto& property) {
    return IsAppliedAtRestore(property.first) &&
           property.first != "java.class.path";
  });
  class_options().boot_append_path.clear();
  snapshot = OpenImage();
  if (snapshot == nullptr) {
    error = "The address at which archives are made is taken";
    return false;
  }
  class_options().record_verification = true;
  return true;
}

bool Dump(Thread& thread, FunctionRef<bool()> start_class_library,
          std::string& error) {
  const Options& settings = archive_options();
  DumperTask task;
  if (!task.Begin(error)) return false;
  const Profile& profile = task.profile();
  snapshot->generation = profile.generation;
  snapshot->has_boot_layer = settings.with_heap;
  const uint32_t first_packed = universe->class_count;
  snapshot->busy_code = PackBusyCode(thread, profile);
  NoteLoadedAheadOfBoot(first_packed);
  if (!settings.with_heap) {
    NoteEndOfBoot();
    Rehearse(thread, profile, /*has_booted=*/false);
  } else if (!BootAndRehearse(thread, start_class_library, profile, error)) {
    return false;
  }
  snapshot->left_out = task.CountLeftOut();
  if (!Write(task.path(), profile, error)) return false;
  task.Finish();
  return true;
}

}  // namespace tenon::vm::archive
