// The archives of a runtime that has none, and so always boots cold.

#include "base/check.h"
#include "base/flag_table.h"
#include "vm/archiver/archiver.h"
#include "vm/classes/class_filter.h"

namespace tenon::vm::archive {
namespace {

constexpr const char* kAbsent = "this runtime was assembled without archives";

int32_t Status(Thread& /*thread*/) { return 0; }

constexpr NativeEntry kCds[] = {{"getCDSConfigStatus", kNative<Status>}};
constexpr NativeClass kClasses[] = {{"jdk/internal/misc/CDS", kCds}};

}  // namespace

Options& archive_options() {
  static auto* options = new Options;
  return *options;
}

void AddFlags(FlagTable& flags) {
  flags.Add("AOTMode", &archive_options().aot.mode, "Only off or auto.");
}

Thread* Restore(compiler::Mode /*mode*/, std::string& error) {
  const std::string& mode = archive_options().aot.mode;
  if (archive_options().share == Options::Share::kOn) {
    error = std::string("-Xshare:on demands an archive, but ") + kAbsent;
  } else if (!mode.empty() && mode != "off" && mode != "auto") {
    error = "-XX:AOTMode=" + mode + " cannot work: " + kAbsent;
  }
  return nullptr;
}

bool PrepareDump(std::string& error) {
  error = std::string("-Xshare:dump cannot work: ") + kAbsent;
  return false;
}

bool HasBootLayer() { return false; }
ParsedClass FindParsedClass(Thread& /*thread*/,
                            const ClassDefinition& /*definition*/,
                            Arena& /*arena*/, ClassParser /*parse*/) {
  return {};
}

void AtExit() {}
std::span<const NativeClass> ArchiveNatives() { return kClasses; }

// Nothing is restored, and no dump begins.

bool RefreshProcessState(Thread& /*thread*/) { TENON_UNREACHABLE(); }
bool ResumeModuleSystem(Thread& /*thread*/) { TENON_UNREACHABLE(); }

bool Dump(Thread& /*thread*/, FunctionRef<bool()> /*start_class_library*/,
          std::string& /*error*/) {
  TENON_UNREACHABLE();
}

}  // namespace tenon::vm::archive
