#include "vm/compilation/code/perf_map.h"

#include <fcntl.h>
#include <unistd.h>

#include <cinttypes>
#include <cstdint>
#include <cstdio>
#include <utility>

#include "jit/code/origins.h"
#include "vm/compilation/code/handles.h"
#include "vm/compilation/code/options.h"

namespace tenon::vm::compiler {
namespace {

// "->callee->its callee", which the tools for flame graphs take apart.
std::string InlinedAt(const jit::OriginReader& origins, jit::CodeOrigin at) {
  const std::optional<jit::CodeOrigin> caller = origins.CallerOf(at);
  if (!caller) return "";
  return InlinedAt(origins, *caller) + "->" +
         FilterName(Unwrap(origins.MethodOf(at)));
}

// Anybody can have put a link or a pipe there, so only a new file will do.
std::FILE* CreateMap() {
  const std::string path = "/tmp/perf-" + std::to_string(getpid()) + ".map";
  unlink(path.c_str());
  return fdopen(
      open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644), "w");
}

}  // namespace

void AddToPerfMap(const Code& code, const std::string& name) {
  static std::FILE* const map = CreateMap();
  if (map == nullptr) return;
  const char* grade = code.is_quick     ? " (quick)"
                      : code.has_probes ? " (probing)"
                                        : "";
  size_t begin = 0;
  std::string inlined;
  const auto end_at = [&](size_t end) {
    if (end <= begin) return;
    std::fprintf(map, "%" PRIxPTR " %zx %s%s%s\n", code.entry().value() + begin,
                 end - begin, name.c_str(), grade, inlined.c_str());
    begin = end;
  };
  if (options().perf_map_inlining) {
    const jit::OriginReader origins(code.method());
    origins.ForEachRun([&](uint32_t offset, jit::CodeOrigin origin) {
      if (std::string next = InlinedAt(origins, origin); next != inlined) {
        end_at(offset);
        inlined = std::move(next);
      }
      return true;
    });
  }
  end_at(code.size().count());
  std::fflush(map);
}

}  // namespace tenon::vm::compiler
