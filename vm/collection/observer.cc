#include "vm/collection/observer.h"

#include <algorithm>
#include <atomic>
#include <optional>
#include <string_view>

#include "base/check.h"
#include "base/mutex.h"
#include "collectors/options.h"
#include "vm/collection/events.h"
#include "vm/collection/lock_counts.h"
#include "vm/core/events.h"
#include "vm/core/pause_events.h"
#include "vm/memory/statistics.h"
#include "vm/settings/logs.h"

namespace tenon::vm::memory {
namespace {

bool IsPause(std::string_view kind) { return kind.find("Cycle") == kind.npos; }

class Statistics final : public collectors::Observer {
 public:
  void OnBegin(const char* kind) override {
    if (IsPause(kind)) pause_events.began.Post();
    const std::optional<size_t> activity = ActivityOf(kind);
    if (!activity) return;
    const MutexLock lock(mutex);
    begun_[*activity] = {MonotonicNanoseconds(), Measure()};
  }

  void OnEnd(const char* kind, const char* cause) override {
    if (IsPause(kind)) pause_events.ended.Post();
    const std::optional<size_t> activity = ActivityOf(kind);
    if (!activity) return;
    const MutexLock lock(mutex);
    const auto& [start, before] = begun_[*activity];
    const int64_t end = MonotonicNanoseconds();
    Collection& work = latest[*activity];
    work = {.number = work.number + 1,
            .total_nanoseconds = work.total_nanoseconds + (end - start),
            .start = start,
            .end = end,
            .cause = cause,
            .before = before,
            .after = Measure()};
    events.collection_ended.Post(*activity, work);
  }

  void OnWork(const collectors::Work& work) override {
    collection_events.work_ended.Post(work);
  }

  // Only collections shrink a pool, so measuring before each finds the peaks.
  PoolUsages Measure() TENON_REQUIRES(mutex) {
    const std::span<const collectors::Pool> pools = description.pools;
    PoolUsages usages = {};
    Bytes used;
    for (size_t i = 0; i < heap::kRegionKinds; ++i) {
      const auto kind = static_cast<heap::RegionKind>(i);
      if (kind == heap::RegionKind::kFree) continue;
      size_t pool = 0;
      while (!pools[pool].Holds(kind)) ++pool;
      const Bytes size = heap->UsedBy(kind);
      usages[pool].used += size;
      used += size;
    }
    for (Usage& usage : usages) usage.committed = usage.used;
    const Usage whole = CurrentUsage();
    usages.front().committed += std::max(whole.committed, used) - used;
    usages[pools.size() - 1].maximum = whole.maximum;
    for (size_t i = 0; i < pools.size(); ++i) {
      peaks[i] = {std::max(peaks[i].used, usages[i].used),
                  std::max(peaks[i].committed, usages[i].committed),
                  usages[i].maximum};
    }
    return usages;
  }

  const heap::Heap* heap = nullptr;
  collectors::Description description;
  collectors::Options* options = nullptr;

  Mutex mutex;
  PoolUsages peaks TENON_GUARDED_BY(mutex) = {};
  std::array<Collection, kMostActivities> latest TENON_GUARDED_BY(mutex);

 private:
  struct Beginning {
    int64_t time = 0;
    PoolUsages usages = {};
  };

  std::optional<size_t> ActivityOf(std::string_view kind) const {
    for (size_t i = 0; i < description.activities.size(); ++i) {
      if (kind.starts_with(description.activities[i].kind)) return i;
    }
    return std::nullopt;
  }

  std::array<Beginning, kMostActivities> begun_ TENON_GUARDED_BY(mutex);
};

constinit Statistics statistics;

}  // namespace

void Observe(const heap::Heap& heap, collectors::Description description,
             collectors::Options& options) {
  TENON_CHECK(description.pools.size() <= kMostPools &&
              description.activities.size() <= kMostActivities);
  statistics.heap = &heap;
  statistics.description = description;
  statistics.options = &options;
  options.observer = &statistics;
  if (options.logs_serial_work) StartCountingLocks(options);
}

collectors::Description DescribeCollector() { return statistics.description; }

Bytes InitialHeapSize() { return statistics.options->initial_heap_size; }

Bytes RegionSize() {
  return statistics.heap != nullptr ? statistics.heap->region_size() : Bytes(0);
}

uint64_t ReferenceLimit() {
  return statistics.heap->limit().value() >> heap::kWordShift;
}

PoolUsages UsageOfPools() {
  const MutexLock lock(statistics.mutex);
  return statistics.Measure();
}

Collection LatestCollection(size_t activity) {
  const MutexLock lock(statistics.mutex);
  return statistics.latest[activity];
}

Usage PeakUsage(size_t pool) {
  const MutexLock lock(statistics.mutex);
  statistics.Measure();
  return statistics.peaks[pool];
}

void ResetPeakUsage(size_t pool) {
  const MutexLock lock(statistics.mutex);
  statistics.peaks[pool] = {};
  statistics.Measure();
}

void RefreshLogs() {
  statistics.options->log = logs.collections;
  statistics.options->detail_log = logs.collection_details;
}

}  // namespace tenon::vm::memory
