#include "vm/management/native_heap.h"

#include <malloc.h>

#include <algorithm>
#include <cinttypes>
#include <cstdio>

#include "base/mutex.h"
#include "base/os_thread.h"
#include "base/units.h"
#include "vm/settings/logs.h"
#include "vm/settings/text.h"

namespace tenon::vm::management {
namespace {

constinit int64_t interval_nanoseconds = 0;

int64_t ResidentKilobytes() {
  int64_t pages = 0;
  if (std::FILE* file = std::fopen("/proc/self/statm", "re")) {
    // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion)
    std::fscanf(file, "%*d %" SCNd64, &pages);
    std::fclose(file);
  }
  return pages * static_cast<int64_t>(kPageSize / KiB(1));
}

[[noreturn]] void TrimForEver(void* /*unused*/) {
  for (Parker sleeper;;) {
    sleeper.Park(Deadline::After(interval_nanoseconds));
    logs.trims.Info("trimnative", "Periodic %s", TrimNativeHeap().c_str());
  }
}

}  // namespace

std::string TrimNativeHeap() {
  const int64_t before = ResidentKilobytes();
  malloc_trim(0);
  const int64_t after = ResidentKilobytes();
  return Format("Trim native heap: RSS: %" PRId64 "K->%" PRId64 "K (%+" PRId64
                "K)",
                before, after, after - before);
}

bool TrimNativeHeapEvery(int64_t milliseconds) {
  interval_nanoseconds =
      std::min<int64_t>(milliseconds, UINT32_MAX) * 1'000'000;
  OsThread thread;
  if (!thread.Start("Native Heap Trimmer", TrimForEver, nullptr)) return false;
  thread.Detach();
  return true;
}

}  // namespace tenon::vm::management
