// Boot's whole view of archives. Each assembly binds these functions at link
// time, to vm/archive or to a version that has none. docs/archives.md has the
// design.

#ifndef TENON_VM_ARCHIVER_ARCHIVER_H_
#define TENON_VM_ARCHIVER_ARCHIVER_H_

#include <cstdint>
#include <span>
#include <string>

#include "base/function_ref.h"
#include "base/units.h"
#include "vm/classes/class_filter.h"
#include "vm/compiler/compiler.h"
#include "vm/core/thread.h"
#include "vm/reflection/native_table.h"

namespace tenon {
class FlagTable;
}  // namespace tenon

namespace tenon::vm::archive {

struct Options {
  enum class Share : uint8_t { kOff, kAuto, kOn, kDump };

  // HotSpot's flags for its AOT cache.
  struct Aot {
    std::string mode;
    std::string configuration;
    std::string cache;
    std::string output;
  };

  Share share = Share::kAuto;
  std::string file;
  std::string file_at_exit;
  std::string profile;
  std::string profile_at_exit;
  std::string class_list;
  std::string extra_class_list;
  std::string list_at_exit;
  Aot aot;
  bool renews_file = false;  // It is written at exit, if missing or outdated.
  bool has_claim = false;
  bool use_cache = true;
  Bytes cache_limit = GiB(1);
  bool with_heap = true;
  bool relocate = false;
};
Options& archive_options();
void AddFlags(FlagTable& flags);

// In place of Genesis, once the heap is ready. Returns null if no archive can
// be used; then `error` is set if the VM must not start.
Thread* Restore(compiler::Mode mode, std::string& error);

// Whether the restored heap has booted. If so, the class library starts as it
// always does, with these two steps. Each returns false if it throws.
bool HasBootLayer();
// Before any other Java runs.
[[nodiscard]] bool RefreshProcessState(Thread& thread);
// In place of the second phase.
[[nodiscard]] bool ResumeModuleSystem(Thread& thread);

// For -Xshare:dump. The first comes before Genesis. Both return false after
// setting `error`; the VM cannot run on after the second.
[[nodiscard]] bool PrepareDump(std::string& error);
[[nodiscard]] bool Dump(Thread& thread, FunctionRef<bool()> start_class_library,
                        std::string& error);

// A ClassFilter: what the archive has for exactly these bytes.
ParsedClass FindParsedClass(Thread& thread, const ClassDefinition& definition,
                            Arena& arena, ClassParser parse);
// The natives through which the JDK offers lambda classes, and asks for them.
std::span<const NativeClass> ArchiveNatives();

// Saves what this run has learnt. The world is stopped for good.
void AtExit();

}  // namespace tenon::vm::archive

#endif  // TENON_VM_ARCHIVER_ARCHIVER_H_
