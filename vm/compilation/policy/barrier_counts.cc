#include "vm/compilation/policy/barrier_counts.h"

#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <utility>

#include "base/mutex.h"
#include "vm/compilation/code/options.h"

namespace tenon::vm::compiler {
namespace {

constinit Mutex mutex;
constinit jit::BarrierCounts total TENON_GUARDED_BY(mutex);
constinit bool will_print TENON_GUARDED_BY(mutex) = false;

void PrintTotal() {
  const MutexLock lock(mutex);
  const char* const path = options().barrier_counts_file.c_str();
  std::FILE* const file = std::fopen(path, "ae");
  if (file == nullptr) return std::perror(path);
  std::fprintf(file,
               "Load barriers: %" PRId64 " parsed, %" PRId64 " copied, %" PRId64
               " removed looking up, %" PRId64 " removed looking down, %" PRId64
               " emitted\n",
               total.parsed, total.copied, total.removed_looking_up,
               total.removed_looking_down, total.emitted);
  if (std::fclose(file) != 0) std::perror(path);
}

}  // namespace

void AddBarrierCounts(const jit::BarrierCounts& counts) {
  const MutexLock lock(mutex);
  if (!std::exchange(will_print, true)) std::atexit(PrintTotal);
  total.parsed += counts.parsed;
  total.copied += counts.copied;
  total.removed_looking_up += counts.removed_looking_up;
  total.removed_looking_down += counts.removed_looking_down;
  total.emitted += counts.emitted;
}

}  // namespace tenon::vm::compiler
