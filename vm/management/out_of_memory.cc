// What the flags ask for when memory runs out, and the limit on metadata.

#include <sys/stat.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <string>

#include "base/check.h"
#include "vm/classes/class_loading.h"
#include "vm/classes/metadata_size.h"
#include "vm/core/upcalls.h"
#include "vm/diagnostics/heap_walk.h"
#include "vm/management/attach.h"
#include "vm/management/census.h"
#include "vm/management/commands.h"
#include "vm/management/heap_dump.h"
#include "vm/objects/exceptions.h"
#include "vm/objects/pending_references.h"
#include "vm/settings/messages.h"
#include "vm/settings/options.h"
#include "vm/settings/text.h"

namespace tenon::vm {
namespace {

constexpr int kOutOfMemoryStatus = 3;

std::string PathForDump(const std::string& setting) {
  const std::string name = WithProcessId(management::heap_dump_gzip_level != 0
                                             ? "java_pid%p.hprof.gz"
                                             : "java_pid%p.hprof");
  const std::string path = WithProcessId(setting);
  struct stat status;
  if (stat(path.c_str(), &status) == 0 && S_ISDIR(status.st_mode)) {
    return path + (path.ends_with('/') ? "" : "/") + name;
  }
  return path.empty() ? name : path;
}

void DumpHeapTo(Thread& thread, const std::string& path) {
  Print(stdout, "Dumping heap to %s ...\n", path.c_str());
  std::string summary;
  if (const auto problem = management::DumpHeap(
          thread, path, false, summary,
          static_cast<int>(management::heap_dump_gzip_level))) {
    summary = "Unable to create " + path + ": " + *problem + "\n";
  }
  Print(stdout, "%s", summary.c_str());
}

void RunCommands(Thread& thread, const std::string& commands) {
  const SafeScope safe(thread);
  Print(stdout, "# Executing /bin/sh -c \"%s\"...\n", commands.c_str());
  // NOLINTNEXTLINE(bugprone-command-processor): the user has asked for a shell.
  if (std::system(commands.c_str()) == -1) {
    Print(stdout, "# The shell could not be started\n");
  }
}

// A limit is chosen for HotSpot, whose count leaves out all names and other
// text, and the JDK's classes in its default archive. Ours leaves out nothing.
Bytes WithWhatHotSpotOmits(Bytes limit) {
  constexpr Bytes kSharedClasses = MiB(8);
  constexpr Bytes kAsGoodAsNone = GiB(size_t{1} << 20);
  limit = std::min(limit, kAsGoodAsNone);
  const Bytes text = limit / 4;
  return limit + text + kSharedClasses;
}

}  // namespace

void OnOutOfMemory(Thread& thread, const char* what) {
  static constinit std::atomic<bool> has_acted = false;
  const DiagnosticOptions& wanted = options().diagnostics;
  const bool reports = wanted.dump_when_out_of_memory ||
                       !wanted.commands_when_out_of_memory.empty();
  const bool ends =
      wanted.exit_when_out_of_memory || wanted.crash_when_out_of_memory;
  if (!(reports || ends) || has_acted.exchange(true)) return;

  const std::string error = std::string("java.lang.OutOfMemoryError: ") + what;
  if (reports) Print(stdout, "%s\n", error.c_str());
  if (wanted.dump_when_out_of_memory) {
    DumpHeapTo(thread, PathForDump(wanted.heap_dump_path));
  }
  if (!wanted.commands_when_out_of_memory.empty()) {
    RunCommands(thread, WithProcessId(wanted.commands_when_out_of_memory));
  }
  if (!ends) return;
  management::StopListening();
  if (wanted.crash_when_out_of_memory) {
    Fatal("aborting due to %s", error.c_str());
  }
  Print(stdout, "Terminating due to %s\n", error.c_str());
  std::_Exit(kOutOfMemoryStatus);
}

bool CheckMetadataLimit(Thread& thread, const Loader* loader) {
  const Bytes given = options().metadata_limit;
  // The JDK must be able to load what it needs to report the error.
  if (given == Bytes(0) || loader->is_boot()) return true;
  const Bytes limit = WithWhatHotSpotOmits(given);
  if (RecentMetadataSize() < limit) return true;
  const auto has_room = [&] { return MetadataSize() < limit; };
  FreeOldVersions(thread);
  management::CollectEverything(thread);
  if (has_room()) return true;
  // A concurrent collector needs a second cycle for what compiled code names.
  ++soft_reference_waivers;
  for (int i = 0; i < 2 && !has_room(); ++i) {
    management::CollectEverything(thread);
  }
  --soft_reference_waivers;
  if (has_room()) return true;
  OnOutOfMemory(thread, "Metaspace");
  return Throw(thread, Throwable::kOutOfMemoryError, "Metaspace");
}

}  // namespace tenon::vm
