// The beans of memory, its pools and their managers. A bean is known by its
// name, so the VM keeps no reference to any.

#include <algorithm>
#include <string>
#include <vector>

#include "vm/classes/class_loading.h"
#include "vm/management/notifications.h"
#include "vm/management/pools.h"
#include "vm/management/tables.h"
#include "vm/management/verbosity.h"
#include "vm/objects/building.h"
#include "vm/objects/strings.h"

namespace tenon::vm::management {
namespace {

constexpr char kPool[] = "sun/management/MemoryPoolImpl";
constexpr char kManager[] = "sun/management/MemoryManagerImpl";
constexpr char kCollector[] = "sun/management/GarbageCollectorImpl";
constexpr char kRichCollector[] =
    "com/sun/management/internal/GarbageCollectorExtImpl";
constexpr char kTakesName[] = "(Ljava/lang/String;)V";

constinit KnownClass pool_interface("java/lang/management/MemoryPoolMXBean");
constinit KnownClass manager_interface(
    "java/lang/management/MemoryManagerMXBean");
constinit KnownField<Ref> pool_name(kPool, "name");
constinit KnownField<Ref> manager_name(kManager, "name");
constinit KnownMethod new_pool(kPool, "<init>", "(Ljava/lang/String;ZJJ)V");
constinit KnownMethod new_manager(kManager, "<init>", kTakesName);
constinit KnownMethod new_collector(kCollector, "<init>", kTakesName);
constinit KnownMethod new_rich_collector(kRichCollector, "<init>", kTakesName);

size_t IndexOf(Ref name, const char* (*name_at)(size_t)) {
  const std::string wanted = ToUtf8(name);
  size_t index = 0;
  while (wanted != name_at(index)) ++index;
  return index;
}

size_t PoolOf(Ref bean) { return IndexOf(pool_name.Get(bean), NameOfPool); }

size_t ManagerOf(Ref bean) {
  return IndexOf(manager_name.Get(bean), NameOfManager);
}

// Only the pool of old objects fills slowly enough for a usage threshold.
Ref NewPools(Thread& thread) {
  return NewFilledArray(
      thread, pool_interface, CountPools(), [&](size_t pool) -> Ref {
        const auto threshold = [](bool is_supported) -> int64_t {
          return is_supported ? 0 : -1;
        };
        const Local name(thread, NewString(thread, NameOfPool(pool)));
        if (!name) return nullptr;
        const bool is_heap = pool < CountHeapPools();
        return new_pool.New(thread, name, is_heap,
                            threshold(pool + 1 == CountHeapPools()),
                            threshold(is_heap && CountCollectors() > 0));
      });
}

// The richer bean is in jdk.management, which a runtime image may lack.
Ref NewManagers(Thread& thread) {
  KnownMethod& collector_constructor =
      TryLoadClass(thread, BootLoader(), kRichCollector) != nullptr
          ? new_rich_collector
          : new_collector;
  if (thread.has_exception()) return nullptr;
  return NewFilledArray(
      thread, manager_interface, CountManagers(), [&](size_t manager) -> Ref {
        const Local name(thread, NewString(thread, NameOfManager(manager)));
        if (!name) return nullptr;
        return (manager < CountCollectors() ? collector_constructor
                                            : new_manager)
            .New(thread, name);
      });
}

Ref TotalUsage(Thread& thread, Ref /*self*/, bool of_heap) {
  if (of_heap) {
    return NewUsage(thread, memory::CurrentUsage(), memory::InitialHeapSize());
  }
  memory::Usage total = {};
  for (size_t pool = CountHeapPools(); pool < CountPools(); ++pool) {
    total.used += UsageOfPool(pool).used;
  }
  return NewUsage(thread, total);
}

void SetVerboseCollections(Thread& thread, Ref /*self*/, bool is_on) {
  SetVerbose(thread, Verbose::kCollections, is_on);
}

constexpr NativeEntry kMemoryMethods[] = {
    {"getMemoryPools0", kNative<NewPools>},
    {"getMemoryManagers0", kNative<NewManagers>},
    {"getMemoryUsage0", kNative<TotalUsage>},
    {"setVerboseGC", kNative<SetVerboseCollections>},
};

Ref Usage(Thread& thread, Ref self) {
  return NewUsage(thread, UsageOfPool(PoolOf(self)));
}

Ref Peak(Thread& thread, Ref self) {
  return NewUsage(thread, PeakOfPool(PoolOf(self)));
}

void ResetPeak(Thread& /*thread*/, Ref self) { ResetPeakOfPool(PoolOf(self)); }

Ref UsageAfterCollection(Thread& thread, Ref self) {
  const size_t pool = PoolOf(self);
  if (pool >= CountHeapPools() || CountCollectors() == 0) return nullptr;
  memory::Collection latest;
  latest.after[pool].maximum = UsageOfPool(pool).maximum;
  for (size_t collector = 0; collector < CountCollectors(); ++collector) {
    const memory::Collection collection = memory::LatestCollection(collector);
    if (collection.end > latest.end) latest = collection;
  }
  return NewUsage(thread, latest.after[pool]);
}

template <auto set>
void SetThreshold(Thread& thread, Ref self, int64_t /*old*/,
                  uint64_t threshold) {
  set(thread, PoolOf(self), Bytes(threshold));
}

Ref ManagersOfPool(Thread& thread, Ref self) {
  std::vector<size_t> managers;
  for (size_t manager = 0; manager < CountManagers(); ++manager) {
    if (Manages(manager, PoolOf(self))) managers.push_back(manager);
  }
  return NewFilledArray(
      thread, manager_interface, managers.size(),
      [&](size_t i) { return ManagerBean(thread, managers[i]); });
}

constexpr NativeEntry kPoolMethods[] = {
    {"getUsage0", kNative<Usage>},
    {"getPeakUsage0", kNative<Peak>},
    {"resetPeakUsage0", kNative<ResetPeak>},
    {"getCollectionUsage0", kNative<UsageAfterCollection>},
    {"setUsageThreshold0", kNative<SetThreshold<SetUsageThreshold>>},
    {"setCollectionThreshold0", kNative<SetThreshold<SetCollectionThreshold>>},
    {"getMemoryManagers0", kNative<ManagersOfPool>},
    // The sensors are read from the bean's fields.
    {"setPoolUsageSensor", DoNothing},
    {"setPoolCollectionSensor", DoNothing},
};

Ref PoolsOfManager(Thread& thread, Ref self) {
  std::vector<size_t> pools;
  for (size_t pool = 0; pool < CountPools(); ++pool) {
    if (Manages(ManagerOf(self), pool)) pools.push_back(pool);
  }
  return NewFilledArray(thread, pool_interface, pools.size(),
                        [&](size_t i) { return PoolBean(thread, pools[i]); });
}

constexpr NativeEntry kManagerMethods[] = {
    {"getMemoryPools0", kNative<PoolsOfManager>},
};

int64_t CollectionCount(Thread& /*thread*/, Ref self) {
  return memory::LatestCollection(ManagerOf(self)).number;
}

int64_t CollectionTime(Thread& /*thread*/, Ref self) {
  return memory::LatestCollection(ManagerOf(self)).total_nanoseconds /
         1'000'000;
}

constexpr NativeEntry kCollectorMethods[] = {
    {"getCollectionCount", kNative<CollectionCount>},
    {"getCollectionTime", kNative<CollectionTime>},
};

void SetNotifying(Thread& thread, Ref self, Ref /*bean*/, bool is_on) {
  SetCollectionsReported(thread, ManagerOf(self), is_on);
}

constexpr NativeEntry kRichCollectorMethods[] = {
    {"setNotificationEnabled", kNative<SetNotifying>},
};

Ref LatestInfo(Thread& thread, Handle builder, Ref bean, int32_t /*extras*/,
               Ref /*values*/, Ref /*types*/, Ref /*before*/, Ref /*after*/) {
  const memory::Collection latest = memory::LatestCollection(ManagerOf(bean));
  return latest.number == 0 ? nullptr
                            : NewCollectionInfo(thread, builder, latest);
}

// A collection has no attributes beyond the standard ones.
constexpr NativeEntry kInfoBuilderMethods[] = {
    {"getNumGcExtAttributes", kAlways<0>},
    {"fillGcAttributeInfo", DoNothing},
    {"getLastGcInfo0", kNative<LatestInfo>},
};

constexpr NativeClass kClasses[] = {
    {"sun/management/MemoryImpl", kMemoryMethods},
    {kPool, kPoolMethods},
    {kManager, kManagerMethods},
    {kCollector, kCollectorMethods},
    {kRichCollector, kRichCollectorMethods},
    {"com/sun/management/internal/GcInfoBuilder", kInfoBuilderMethods},
};

}  // namespace

std::span<const NativeClass> MemoryNatives() { return kClasses; }

}  // namespace tenon::vm::management
