#include <unistd.h>

#include <bit>
#include <cstdint>
#include <string>
#include <unordered_map>
#include <utility>
#include <variant>
#include <vector>

#include "base/os_thread.h"
#include "collectors/options.h"
#include "vm/core/class_table.h"
#include "vm/core/safepoints.h"
#include "vm/core/special_accesses.h"
#include "vm/diagnostics/thread_dump.h"
#include "vm/management/flag_reports.h"
#include "vm/management/pools.h"
#include "vm/recorder/listeners.h"
#include "vm/recorder/output.h"
#include "vm/recorder/periodic.h"
#include "vm/recorder/record.h"
#include "vm/recorder/store.h"
#include "vm/settings/options.h"
#include "vm/threads/java_thread.h"

namespace tenon::vm::recorder {
namespace {

using management::FlagReport;

constexpr int64_t kUnknown = INT64_MIN;

std::string_view Property(std::string_view key) {
  const std::string* value = options().Property(key);
  return value != nullptr ? std::string_view(*value) : std::string_view();
}

void RecordVm() {
  const std::string version = std::string(Property("java.vm.name")) + " (" +
                              std::string(Property("java.vm.version")) + ")";
  Record(
      Kind::kJVMInformation, {},
      {Property("java.vm.name"), version, options().JoinedArguments(),
       std::string_view(), Property("sun.java.command"),
       (EpochNanoseconds() - Ticks()) / kNanosecondsPerMillisecond, getpid()});
}

template <typename T>
void RecordFlags(Kind kind) {
  constexpr const char* kOrigins[] = {"Default", "Command line", "Management"};
  for (const FlagReport& flag : management::ReportFlags()) {
    if (const T* value = std::get_if<T>(&flag.value)) {
      Record(kind, {},
             {flag.name, *value, kOrigins[static_cast<size_t>(flag.origin)]});
    }
  }
}

// Zero if this runtime has no such flag.
template <typename T>
T FlagValue(const std::vector<FlagReport>& flags, std::string_view name) {
  for (const FlagReport& flag : flags) {
    const T* value = std::get_if<T>(&flag.value);
    if (flag.name == name && value != nullptr) return *value;
  }
  return T();
}

void RecordCollector() {
  const std::vector<FlagReport> flags = management::ReportFlags();
  // The flags may leave the numbers of threads to the collector.
  collectors::Options collector;
  collector.workers = FlagValue<int64_t>(flags, "ParallelGCThreads");
  collector.concurrent_workers = FlagValue<int64_t>(flags, "ConcGCThreads");
  const CollectorNames names = NamesOfCollector();
  const int64_t pause = FlagValue<int64_t>(flags, "MaxGCPauseMillis");
  Record(Kind::kGCConfiguration, {},
         {names.young, names.old, collector.ParallelWorkers(),
          collector.ConcurrentWorkers(),
          /*usesDynamicGCThreads=*/true,
          FlagValue<bool>(flags, "ExplicitGCInvokesConcurrent"),
          options().disable_explicit_gc, pause != 0 ? pause : kUnknown,
          FlagValue<int64_t>(flags, "GCTimeRatio")});
}

void RecordHeapSizes() {
  constexpr int kAlignment = 8;
  const Bytes initial = memory::InitialHeapSize();
  Record(Kind::kGCHeapConfiguration, {},
         {initial, memory::CurrentUsage().maximum, initial,
          /*usesCompressedOops=*/!HasWideReferences(), "Non-zero based",
          kAlignment, 8 * heap_slot_size});
}

void RecordPools() {
  for (size_t pool = 0; pool < management::CountHeapPools(); ++pool) {
    const auto [used, committed, maximum] = management::UsageOfPool(pool);
    Record(Kind::kGCHeapMemoryPoolUsage, {},
           {management::NameOfPool(pool), used, committed,
            maximum != Bytes(0) ? static_cast<int64_t>(maximum.count()) : -1});
  }
}

void RecordClassCounts() {
  const uint64_t unloaded = UnloadedClassCount();
  uint64_t loaded = unloaded;
  ForEachLoadedClass(
      [&](const Class* klass) { loaded += klass->file != nullptr ? 1 : 0; });
  Record(Kind::kClassLoadingStatistics, {}, {loaded, unloaded});
}

// Only a thread or its errand can read its count.
void RecordAllocatedBytes(Thread& thread) {
  ForEachThreadInTurn(thread, [](const Thread& each) {
    if (const Ref java_thread = LoadRoot(each.carrier)) {
      Record(Kind::kThreadAllocationStatistics, {},
             {each.mutator.allocated_bytes(), java_thread});
    }
  });
}

// As shares of all processors, since the last time.
void RecordThreadLoads() {
  struct Times {
    int64_t user = 0;
    int64_t all = 0;
  };
  using ByThread = std::unordered_map<int64_t, Times>;
  static ByThread& last = *new ByThread;
  static int64_t last_time = options().start_time;

  std::vector<std::pair<Ref, int32_t>> threads;
  ForEachThread([&](const Thread& each) {
    if (each.carrier) threads.emplace_back(LoadRoot(each.carrier), each.os_id);
  });
  const int64_t now = MonotonicNanoseconds();
  const auto whole = static_cast<float>((now - std::exchange(last_time, now)) *
                                        AvailableProcessors());
  ByThread next;
  for (const auto& [java_thread, os_id] : threads) {
    const Times before = last[IdOfThread(java_thread)];
    const Times after = {CpuTimeOf(os_id, CpuTime::kUser),
                         CpuTimeOf(os_id, CpuTime::kAll)};
    next[IdOfThread(java_thread)] = after;
    const int64_t all = after.all - before.all;
    if (all < kNanosecondsPerMillisecond) continue;
    const int64_t user = std::clamp<int64_t>(after.user - before.user, 0, all);
    Record(Kind::kThreadCPULoad, {.java_thread = java_thread},
           {static_cast<float>(user) / whole,
            static_cast<float>(all - user) / whole});
  }
  last = std::move(next);
}

}  // namespace

void RecordStateOfVm(Thread& thread, Kind kind) {
  switch (kind) {
    case Kind::kJVMInformation:
      return RecordVm();
    case Kind::kInitialSystemProperty:
      for (const auto& [key, value] : options().properties) {
        Record(kind, {}, {key, value});
      }
      return;
    case Kind::kBooleanFlag:
      return RecordFlags<bool>(kind);
    case Kind::kLongFlag:
      return RecordFlags<int64_t>(kind);
    case Kind::kDoubleFlag:
      return RecordFlags<double>(kind);
    case Kind::kStringFlag:
      return RecordFlags<std::string>(kind);
    case Kind::kGCConfiguration:
      return RecordCollector();
    case Kind::kGCHeapConfiguration:
      return RecordHeapSizes();
    case Kind::kGCHeapMemoryUsage: {
      const auto [used, committed, maximum] = memory::CurrentUsage();
      return Record(kind, {}, {used, committed, maximum});
    }
    case Kind::kGCHeapMemoryPoolUsage:
      return RecordPools();
    case Kind::kClassLoadingStatistics:
      return RecordClassCounts();
    case Kind::kJavaThreadStatistics: {
      const ThreadCounts counts = CountThreads();
      return Record(kind, {},
                    {counts.live, counts.daemons, counts.started, counts.peak});
    }
    case Kind::kThreadAllocationStatistics:
      return RecordAllocatedBytes(thread);
    case Kind::kThreadCPULoad:
      return RecordThreadLoads();
    case Kind::kThreadDump:
      return Record(kind, {},
                    {DescribeAllThreads(thread, /*with_synchronizers=*/false)});
    default:
      return;
  }
}

}  // namespace tenon::vm::recorder
