// Writes what the options ask for when a run ends.

#include <fcntl.h>

#include <cerrno>
#include <cstring>

#include "cds/dumper.h"
#include "vm/archive/class_list.h"
#include "vm/archive/locations.h"
#include "vm/archive/recording.h"
#include "vm/archive/saving.h"
#include "vm/archive/snapshot.h"
#include "vm/archiver/archiver.h"
#include "vm/compiler/archiving.h"
#include "vm/settings/logs.h"
#include "vm/settings/messages.h"

namespace tenon::vm::archive {
namespace {

void WriteFile(const std::string& path, std::string_view bytes) {
  const cds::File file(path, O_WRONLY | O_CREAT | O_TRUNC, 0644);
  if (!file || !file.WriteAt(0, bytes)) {
    Print(stderr, "Cannot write %s: %s\n", path.c_str(), std::strerror(errno));
  }
}

void WriteProfileAndList(const Options& settings) {
  if (settings.profile_at_exit.empty() && settings.list_at_exit.empty()) return;
  Arena arena;
  const Profile profile = RecordProvenProfile(arena);
  if (!settings.profile_at_exit.empty()) {
    WriteFile(settings.profile_at_exit, profile.Encode());
  }
  if (!settings.list_at_exit.empty()) {
    WriteFile(settings.list_at_exit, ClassListOf(profile));
  }
}

}  // namespace

void AtExit() {
  const Options& settings = archive_options();
  if (settings.share == Options::Share::kDump) return;
  if (logs.archives.enabled() && restored != nullptr) {
    logs.archives.Info("cds", "Of the archived code, %s",
                       compiler::CodeUseSoFar().report.c_str());
  }
  WriteProfileAndList(settings);
  if (!settings.file_at_exit.empty()) {
    WriteArchive(settings.file_at_exit);
  } else if (settings.renews_file) {
    if (!findings.used_explicit_file || LacksClasses()) {
      WriteArchive(settings.file);
    }
  } else if (MayUpdateCache() && !cds::AdoptsOrphans()) {
    UpdateCache(nullptr);
  }
}

}  // namespace tenon::vm::archive
