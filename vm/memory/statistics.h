// The heap's pools and the collector's work, for java.lang.management. Nothing
// here reaches a safepoint.

#ifndef TENON_VM_MEMORY_STATISTICS_H_
#define TENON_VM_MEMORY_STATISTICS_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "collectors/activity.h"
#include "vm/memory/memory.h"

namespace tenon::vm::memory {

inline constexpr size_t kMostPools = 4;
inline constexpr size_t kMostActivities = 4;

// By pool. A maximum of zero means that the pool has no limit of its own.
using PoolUsages = std::array<Usage, kMostPools>;

// The latest work of one activity.
struct Collection {
  int64_t number = 0;  // From 1, so it is also the count.
  int64_t total_nanoseconds = 0;
  int64_t start = 0;  // Values of MonotonicNanoseconds().
  int64_t end = 0;
  const char* cause = "";
  PoolUsages before = {};
  PoolUsages after = {};
};

collectors::Description DescribeCollector();
Bytes InitialHeapSize();
// Zero until there is a heap.
Bytes RegionSize();
// Every reference is below this.
uint64_t ReferenceLimit();
PoolUsages UsageOfPools();
Collection LatestCollection(size_t activity);

// The most that the pool has held since the start, or since the last reset.
Usage PeakUsage(size_t pool);
void ResetPeakUsage(size_t pool);

// Has the collector take up a change to logs.h. The world is stopped.
void RefreshLogs();

}  // namespace tenon::vm::memory

#endif  // TENON_VM_MEMORY_STATISTICS_H_
