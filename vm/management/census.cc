#include "vm/management/census.h"

#include <ctime>

#include "base/mutex.h"
#include "vm/core/class_table.h"
#include "vm/settings/options.h"

namespace tenon::vm::management {

int64_t UptimeMillisecondsAt(int64_t time) {
  return (time - options().start_time) / 1'000'000;
}

int64_t UptimeMilliseconds() {
  return UptimeMillisecondsAt(MonotonicNanoseconds());
}

// Worked out once, so that it stays the same if the clock is set.
int64_t StartEpochMilliseconds() {
  static const int64_t start = [] {
    timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1'000'000 - UptimeMilliseconds();
  }();
  return start;
}

int64_t CountLoadedClasses() {
  int64_t count = 0;
  ForEachLoadedClass(
      [&](const Class* klass) { count += klass->file != nullptr ? 1 : 0; });
  return count;
}

}  // namespace tenon::vm::management
