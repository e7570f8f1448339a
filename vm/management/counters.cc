#include "vm/management/counters.h"

#include <algorithm>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "base/mutex.h"
#include "vm/classes/metadata_size.h"
#include "vm/compiler/statistics.h"
#include "vm/core/class_table.h"
#include "vm/management/census.h"
#include "vm/memory/statistics.h"
#include "vm/objects/known.h"
#include "vm/objects/known_fields.h"
#include "vm/objects/strings.h"
#include "vm/settings/options.h"
#include "vm/threads/java_thread.h"

namespace tenon::vm::management {
namespace {

using Change = Counter::Change;
using Counters = std::vector<Counter>;
using Unit = Counter::Unit;

constexpr int64_t kTicksPerSecond = 1'000'000'000;

constinit KnownField<Ref> java_version("java/lang/VersionProps",
                                       "java_version");

Counter Text(std::string name, std::string text,
             Change change = Change::kNever) {
  return {std::move(name), std::move(text), Unit::kText, change};
}

Counter Size(std::string name, Bytes size) {
  return {std::move(name), static_cast<int64_t>(size.count()), Unit::kBytes,
          Change::kAny};
}

Counter Total(std::string name, int64_t count, Unit unit = Unit::kEvents) {
  return {std::move(name), count, unit, Change::kUpwards};
}

Counter Level(std::string name, int64_t count) {
  return {std::move(name), count, Unit::kNone, Change::kAny};
}

void AddSpace(Counters& all, int generation, int space,
              const memory::Usage& usage) {
  const std::string stem =
      absl::StrCat("sun.gc.generation.", generation, ".space.", space, ".");
  all.push_back(Size(stem + "used", usage.used));
  all.push_back(Size(stem + "capacity", usage.committed));
  all.push_back(Size(stem + "maxCapacity", usage.maximum));
}

void AddGeneration(Counters& all, int generation, Bytes capacity, Bytes most) {
  const std::string stem = absl::StrCat("sun.gc.generation.", generation, ".");
  all.push_back(Size(stem + "minCapacity", Bytes(0)));
  all.push_back(Size(stem + "capacity", capacity));
  all.push_back(Size(stem + "maxCapacity", most));
}

// Regions belong to no space until they are used, but a tool shows how full
// each space is. So eden's capacity is what it held when it was last collected,
// and the old space's is all the rest of what is committed.
void AddHeap(Counters& all) {
  constexpr size_t kPoolsOfGenerations = 3;
  const memory::Usage whole = memory::CurrentUsage();
  const memory::PoolUsages pools = memory::UsageOfPools();
  const size_t count = memory::DescribeCollector().pools.size();
  Bytes young;
  if (count == kPoolsOfGenerations) {
    const memory::Collection latest = memory::LatestCollection(0);
    const Bytes eden = latest.number == 0
                           ? pools[0].committed
                           : std::clamp(latest.before[0].used, pools[0].used,
                                        pools[0].committed);
    young = eden + pools[1].used;
    AddGeneration(all, 0, young, whole.maximum);
    AddSpace(all, 0, 0, {pools[0].used, eden, whole.maximum});
    AddSpace(all, 0, 1, {});
    AddSpace(all, 0, 2, {pools[1].used, pools[1].used, whole.maximum});
  }
  const Bytes used = pools[count - 1].used;
  const Bytes old = std::max(whole.committed, young + used) - young;
  AddGeneration(all, 1, old, whole.maximum);
  AddSpace(all, 1, 0, {used, old, whole.maximum});
}

// The tools' three collectors are the young one, the full one, and the pauses
// of a concurrent one.
void AddCollections(Counters& all) {
  constexpr std::string_view kActions[] = {"end of minor GC", "end of major GC",
                                           "end of GC pause"};
  const auto activities = memory::DescribeCollector().activities;
  memory::Collection last = {.cause = "No GC"};
  for (size_t i = 0; i < activities.size(); ++i) {
    const memory::Collection work = memory::LatestCollection(i);
    if (work.end > last.end && *work.cause != '\0') last = work;
    const auto* known = std::ranges::find(kActions, activities[i].action);
    if (known == std::end(kActions)) continue;
    const std::string stem =
        absl::StrCat("sun.gc.collector.", known - kActions, ".");
    all.push_back(Text(stem + "name", activities[i].name, Change::kAny));
    all.push_back(Total(stem + "invocations", work.number));
    all.push_back(Total(stem + "time", work.total_nanoseconds, Unit::kTicks));
  }
  all.push_back(Text("sun.gc.lastCause", last.cause, Change::kAny));
}

void AddCompilations(Counters& all) {
  const compiler::Statistics& done = compiler::statistics;
  all.push_back(Total("java.ci.totalTime", done.nanoseconds, Unit::kTicks));
  all.push_back(Total("sun.ci.totalCompiles", done.compilations));
  all.push_back(Total("sun.ci.totalBailouts", done.refusals));
  all.push_back(Total("sun.ci.totalInvalidates", done.rejections));
}

void AddThreads(Counters& all) {
  const ThreadCounts threads = CountThreads();
  all.push_back(Level("java.threads.live", threads.live));
  all.push_back(Level("java.threads.daemon", threads.daemons));
  all.push_back(Level("java.threads.livePeak", threads.peak));
  all.push_back(Total("java.threads.started", threads.started));
}

}  // namespace

Counters ConstantCounters() {
  const std::string* command = options().Property("sun.java.command");
  // A digit for each capability, of which the first is that of being attached.
  std::string capabilities(64, '0');
  if (!options().diagnostics.refuse_attach) capabilities[0] = '1';
  Counters all = {
      {"sun.os.hrt.frequency", kTicksPerSecond, Unit::kHertz, Change::kNever},
      {"sun.rt.createVmBeginTime", StartEpochMilliseconds(), Unit::kNone,
       Change::kNever},
      Text("sun.rt.javaCommand", command != nullptr ? *command : ""),
      Text("sun.rt.jvmCapabilities", capabilities),
      Text("java.rt.vmArgs", options().JoinedArguments()),
      Text("java.rt.vmFlags", ""),
      Text("java.property.java.version", ToUtf8(java_version.GetStatic())),
      // The cause of the pause under way; but samples are taken between them.
      Text("sun.gc.cause", "No GC"),
      // The tools add these to the others, which include archived classes.
      Total("java.cls.sharedLoadedClasses", 0),
      Total("java.cls.sharedUnloadedClasses", 0),
      Size("sun.cls.sharedLoadedBytes", Bytes(0))};
  for (const auto& [key, value] : options().properties) {
    if (key.starts_with("java.vm.") || key == "java.home" ||
        key == "java.class.path" || key == "java.library.path") {
      all.push_back(Text("java.property." + key, value));
    }
  }
  return all;
}

Counters CounterSampler::Sample(Thread& thread) {
  Counters all = {Total("sun.os.hrt.ticks",
                        MonotonicNanoseconds() - options().start_time,
                        Unit::kTicks)};
  AddHeap(all);
  AddCollections(all);
  AddThreads(all);
  // No pause waits for the rest.
  const SafeScope safe(thread);
  AddCompilations(all);
  AddClasses(all);
  return all;
}

void CounterSampler::AddClasses(Counters& all) {
  const Bytes metadata = MetadataSize();
  const uint64_t unloaded = UnloadedClassCount();
  if (metadata != metadata_ || unloaded != unloaded_) {
    loaded_ = std::max(loaded_,
                       CountLoadedClasses() + static_cast<int64_t>(unloaded));
    metadata_ = metadata;
    unloaded_ = unloaded;
  }
  all.push_back(Total("java.cls.loadedClasses", loaded_));
  all.push_back(
      Total("java.cls.unloadedClasses", static_cast<int64_t>(unloaded)));
  all.push_back(Size("sun.cls.loadedBytes", metadata));
  all.push_back(Size("sun.gc.metaspace.used", metadata));
  all.push_back(Size("sun.gc.metaspace.capacity", metadata));
}

}  // namespace tenon::vm::management
