// A server may be killed, or be the first process of a container, which no
// dumper outlives. So a thread waits for its start to be over, and saves then.

#include <malloc.h>
#include <sys/resource.h>

#include <atomic>
#include <ctime>

#include "base/mutex.h"
#include "base/os_thread.h"
#include "vm/archive/locations.h"
#include "vm/archive/saving.h"
#include "vm/archive/snapshot.h"
#include "vm/archiver/archiver.h"
#include "vm/core/events.h"
#include "vm/core/loader.h"
#include "vm/core/universe.h"
#include "vm/settings/class_options.h"
#include "vm/settings/logs.h"
#include "vm/threads/java_thread.h"
#include "vm/threads/shutdown.h"

namespace tenon::vm::archive {
namespace {

// A second is quiet if no more classes than this are loaded in it.
constexpr uint32_t kClassesOfQuietSecond = 5;
// A busy program may be about to end, and has use for the processors.
constexpr int kQuietSecondsIfIdle = 2;
constexpr int kQuietSecondsIfBusy = 15;
constexpr int kLongestStartSeconds = 60;
// By then the compiler has stopped keeping code.
constexpr int kSecondsUntilWarm = 300;

constinit std::atomic<int64_t> misses_before_watching = 0;

void Sleep(int64_t seconds) {
  Parker never;
  never.Park(Deadline::After(seconds * 1'000'000'000));
}

void AwaitEndOfStart() {
  int quiet = 0;
  for (int second = 0; second < kLongestStartSeconds; ++second) {
    const uint32_t classes = universe->class_count;
    const std::clock_t used = std::clock();
    Sleep(1);
    const bool is_idle = std::clock() - used < CLOCKS_PER_SEC / 4;
    quiet = universe->class_count - classes <= kClassesOfQuietSecond ? quiet + 1
                                                                     : 0;
    if (quiet >= (is_idle ? kQuietSecondsIfIdle : kQuietSecondsIfBusy)) return;
  }
}

// Going over a container's limit can get all of its processes killed.
bool HasRoomForDumper() {
  const Bytes dumper = MiB(32) + KiB(48) * universe->class_count.load();
  rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  return KiB(usage.ru_maxrss) + dumper <= AvailableMemory();
}

void Save() {
  if (HasEnded()) return;
  if (!HasRoomForDumper()) {
    logs.archives.Info("cds", "Not writing yet: memory is short");
    return;
  }
  Thread& thread = AttachOsThread();
  UpdateCache(&thread);
  ReleaseThread(thread);
  // A start leaves much behind: that code, and what compiling it took.
  malloc_trim(0);
}

void Watch(void* /*argument*/) {
  AwaitEndOfStart();
  Save();
  Sleep(kSecondsUntilWarm);
  Save();
}

// So a program whose archive is complete is spared the thread.
void CountMiss(Class* klass) {
  if (misses_before_watching < 0 || klass->is_hidden ||
      klass->loader->is_boot() || FindArchived(klass) != nullptr) {
    return;
  }
  if (misses_before_watching-- != 0) return;
  if (OsThread watcher; watcher.Start("Archiver", Watch, nullptr)) {
    watcher.Detach();
  }
}

}  // namespace

void UpdateCacheWhileRunning() {
  misses_before_watching = findings.used_application ? restored->left_out : 0;
  events.class_defined.Listen(CountMiss);
}

}  // namespace tenon::vm::archive
