#include "vm/management/pools.h"

#include <algorithm>
#include <array>

#include "base/mutex.h"
#include "vm/classes/metadata_size.h"
#include "vm/compiler/statistics.h"
#include "vm/management/census.h"
#include "vm/objects/building.h"
#include "vm/objects/known.h"
#include "vm/objects/objects.h"
#include "vm/settings/options.h"

namespace tenon::vm::management {
namespace {

constexpr char kMemory[] = "sun/management/MemoryImpl";
constexpr char kUsage[] = "java/lang/management/MemoryUsage";

constinit KnownClass usage_class(kUsage);
constinit KnownMethod new_usage(kUsage, "<init>", "(JJJJ)V");
constinit KnownMethod all_pools(kMemory, "getMemoryPools",
                                "()[Ljava/lang/management/MemoryPoolMXBean;");
constinit KnownMethod all_managers(
    kMemory, "getMemoryManagers",
    "()[Ljava/lang/management/MemoryManagerMXBean;");
constinit KnownMethod new_collection_info(
    "com/sun/management/GcInfo", "<init>",
    "(Lcom/sun/management/internal/GcInfoBuilder;JJJ"
    "[Ljava/lang/management/MemoryUsage;[Ljava/lang/management/MemoryUsage;"
    "[Ljava/lang/Object;)V");

// Tools know these pools by HotSpot's names.
struct OtherPool {
  const char* name;
  const char* manager;
  memory::Usage (*measure)();
};
constexpr std::array kOtherPools = {
    OtherPool{"Metaspace", "Metaspace Manager",
              [] {
                const Bytes size = MetadataSize();
                const Bytes limit = options().metadata_limit;
                return memory::Usage{
                    size, size,
                    limit == Bytes(0) ? limit : std::max(size, limit)};
              }},
    OtherPool{"CodeCache", "CodeCacheManager",
              [] {
                const Bytes size(compiler::statistics.code_bytes);
                return memory::Usage{size, size, Bytes(0)};
              }},
};

// Of the sizes that have been asked for.
constinit Mutex peaks_mutex;
constinit std::array<memory::Usage, kOtherPools.size()> other_peaks
    TENON_GUARDED_BY(peaks_mutex) = {};

Ref BeanAt(Thread& thread, KnownMethod& all, size_t index) {
  const Ref beans = all.Call<Ref>(thread);
  return beans ? ElementAt(beans, static_cast<int32_t>(index)) : nullptr;
}

// A collection does not change the other pools, so they are measured now.
Ref NewUsages(Thread& thread, const memory::PoolUsages& of_heap) {
  return NewFilledArray(thread, usage_class, CountPools(), [&](size_t pool) {
    return NewUsage(
        thread, pool < CountHeapPools() ? of_heap[pool] : UsageOfPool(pool));
  });
}

}  // namespace

size_t CountHeapPools() { return memory::DescribeCollector().pools.size(); }

size_t CountPools() { return CountHeapPools() + kOtherPools.size(); }

const char* NameOfPool(size_t pool) {
  return pool < CountHeapPools() ? memory::DescribeCollector().pools[pool].name
                                 : kOtherPools[pool - CountHeapPools()].name;
}

memory::Usage UsageOfPool(size_t pool) {
  if (pool < CountHeapPools()) return memory::UsageOfPools()[pool];
  const memory::Usage usage = kOtherPools[pool - CountHeapPools()].measure();
  const MutexLock lock(peaks_mutex);
  memory::Usage& peak = other_peaks[pool - CountHeapPools()];
  if (usage.used >= peak.used) peak = usage;
  return usage;
}

memory::Usage PeakOfPool(size_t pool) {
  if (pool < CountHeapPools()) return memory::PeakUsage(pool);
  UsageOfPool(pool);
  const MutexLock lock(peaks_mutex);
  return other_peaks[pool - CountHeapPools()];
}

void ResetPeakOfPool(size_t pool) {
  if (pool < CountHeapPools()) return memory::ResetPeakUsage(pool);
  const MutexLock lock(peaks_mutex);
  other_peaks[pool - CountHeapPools()] = {};
}

size_t CountCollectors() {
  return memory::DescribeCollector().activities.size();
}

size_t CountManagers() { return CountCollectors() + kOtherPools.size(); }

const char* NameOfManager(size_t manager) {
  return manager < CountCollectors()
             ? memory::DescribeCollector().activities[manager].name
             : kOtherPools[manager - CountCollectors()].manager;
}

bool Manages(size_t manager, size_t pool) {
  return manager < CountCollectors()
             ? pool < CountHeapPools()
             : pool == CountHeapPools() + (manager - CountCollectors());
}

Ref PoolBean(Thread& thread, size_t pool) {
  return BeanAt(thread, all_pools, pool);
}

Ref ManagerBean(Thread& thread, size_t manager) {
  return BeanAt(thread, all_managers, manager);
}

Ref NewUsage(Thread& thread, memory::Usage usage, Bytes initial) {
  const auto count = [](Bytes size) {
    return static_cast<int64_t>(size.count());
  };
  const Bytes committed = std::max(usage.used, usage.committed);
  return new_usage.New(
      thread, count(initial), count(usage.used), count(committed),
      usage.maximum == Bytes(0) ? int64_t{-1}
                                : count(std::max(committed, usage.maximum)));
}

Ref NewCollectionInfo(Thread& thread, Handle builder,
                      const memory::Collection& collection) {
  const Local before(thread, NewUsages(thread, collection.before));
  if (!before) return nullptr;
  const Local after(thread, NewUsages(thread, collection.after));
  if (!after) return nullptr;
  const Local extras(thread, NewArrayOf(thread, known::object.Load(thread), 0));
  if (!extras) return nullptr;
  return new_collection_info.New(thread, builder, collection.number,
                                 UptimeMillisecondsAt(collection.start),
                                 UptimeMillisecondsAt(collection.end), before,
                                 after, extras);
}

}  // namespace tenon::vm::management
