#include "vm/management/out_of_memory.h"

#include <sys/stat.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <string>

#include "base/check.h"
#include "vm/management/attach.h"
#include "vm/management/census.h"
#include "vm/management/commands.h"
#include "vm/management/heap_dump.h"
#include "vm/management/perf_data.h"
#include "vm/settings/messages.h"
#include "vm/settings/options.h"
#include "vm/settings/text.h"

namespace tenon::vm::management {
namespace {

constexpr int kOutOfMemoryStatus = 3;

std::string PathForDump(const std::string& setting) {
  const std::string name = WithProcessId(
      heap_dump_gzip_level != 0 ? "java_pid%p.hprof.gz" : "java_pid%p.hprof");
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
  if (const auto problem = DumpHeap(thread, path, false, summary,
                                    static_cast<int>(heap_dump_gzip_level))) {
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
  StopListening();
  RemovePerfDataFile();
  if (wanted.crash_when_out_of_memory) {
    Fatal("aborting due to %s", error.c_str());
  }
  Print(stdout, "Terminating due to %s\n", error.c_str());
  std::_Exit(kOutOfMemoryStatus);
}

}  // namespace tenon::vm::management
