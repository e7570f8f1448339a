// ThreadMXBean, which knows only platform threads, and the snapshots behind
// HotSpotDiagnosticMXBean.dumpThreads, which knows virtual ones too.

#include "vm/threads/thread_natives.h"

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "vm/diagnostics/thread_snapshot.h"
#include "vm/management/tables.h"
#include "vm/objects/building.h"
#include "vm/objects/stack_trace.h"
#include "vm/objects/strings.h"
#include "vm/threads/java_thread.h"

namespace tenon::vm::management {
namespace {

constexpr char kInfo[] = "java/lang/management/ThreadInfo";
constexpr int32_t kInNativeFlag = 0x400000;

constinit KnownClass info_class(kInfo);
constinit KnownMethod new_info(
    kInfo, "<init>",
    "(Ljava/lang/Thread;ILjava/lang/Object;Ljava/lang/Thread;JJJJ"
    "[Ljava/lang/StackTraceElement;[Ljava/lang/Object;[I[Ljava/lang/Object;)V");

std::vector<int64_t> CopyIds(Ref array) {
  const std::span<const int64_t> ids = array.Elements<int64_t>();
  return {ids.begin(), ids.end()};
}

size_t DepthLimit(int32_t depth) {
  return depth < 0 ? SIZE_MAX : static_cast<size_t>(depth);
}

int64_t MillisecondsIn(const ThreadAccounts& accounts,
                       ThreadAccounts::Phase phase) {
  return ThreadAccounts::is_timed ? accounts.Nanoseconds(phase) / 1'000'000
                                  : -1;
}

// Null for no thread, or a virtual one.
Ref NewInfo(Thread& thread, const ThreadSnapshot* of, bool with_monitors) {
  using Phase = ThreadAccounts::Phase;
  if (of == nullptr) return nullptr;
  const size_t count = with_monitors ? of->monitors.size() : 0;
  const Local trace(thread, NewStackTrace(thread, of->frames));
  if (!trace) return nullptr;
  const Local monitors(
      thread, NewFilledArray(thread, known::object, count, [&](size_t i) {
        return *of->monitors[i].object;
      }));
  if (!monitors) return nullptr;
  const Local depths(
      thread, NewArray(thread, BasicType::kInt, static_cast<int32_t>(count)));
  if (!depths) return nullptr;
  for (size_t i = 0; i < count; ++i) {
    const int32_t depth = of->monitors[i].depth;
    depths->Elements<int32_t>()[i] = depth < trace->length() ? depth : -1;
  }
  const Local synchronizers(
      thread, NewFilledArray(thread, known::object, of->synchronizers.size(),
                             [&](size_t i) { return *of->synchronizers[i]; }));
  if (!synchronizers) return nullptr;
  return new_info.New(thread, of->java_thread,
                      static_cast<int32_t>(of->status) |
                          (of->is_in_native_code ? kInNativeFlag : 0),
                      of->blocker, of->blocker_owner,
                      of->accounts.Count(Phase::kBlocked),
                      MillisecondsIn(of->accounts, Phase::kBlocked),
                      of->accounts.Count(Phase::kWaiting),
                      MillisecondsIn(of->accounts, Phase::kWaiting), trace,
                      monitors, depths, synchronizers);
}

// A null `id_array` stands for all threads.
Ref DumpThreads(Thread& thread, Ref id_array, bool with_monitors,
                bool with_synchronizers, int32_t depth) {
  std::vector<int64_t> ids;
  if (id_array) {
    ids = CopyIds(id_array);
    if (ids.empty()) {
      return NewFilledArray(thread, info_class, 0,
                            [](size_t) { return Ref(); });
    }
  }
  const ThreadSnapshots snapshots(thread,
                                  {ids, DepthLimit(depth), with_synchronizers});
  if (ids.empty()) {
    for (const ThreadSnapshot& each : snapshots.all()) ids.push_back(each.id);
  }
  return NewFilledArray(thread, info_class, ids.size(), [&](size_t i) {
    return NewInfo(thread, snapshots.Find(ids[i]), with_monitors);
  });
}

void FillInfos(Thread& thread, Ref ids, int32_t depth, Handle infos) {
  const Local made(thread, DumpThreads(thread, ids, false, false, depth));
  if (made) CopyArray(thread, made, 0, infos, 0, made->length());
}

template <bool with_synchronizers>
Ref FindDeadlocked(Thread& thread) {
  const ThreadSnapshots snapshots(thread, {.depth = 0});
  std::vector<Handle> found;
  for (const auto& cycle : snapshots.Deadlocks(with_synchronizers)) {
    for (const ThreadSnapshot* each : cycle) found.push_back(each->java_thread);
  }
  return NewFilledArray(thread, known::thread, found.size(),
                        [&](size_t i) { return *found[i]; });
}

using Measure = int64_t (*)(const Thread& target);

template <CpuTime kind>
int64_t CpuTimeUsed(const Thread& target) {
  return CpuTimeOf(target.os_id, kind);
}

int64_t BytesAllocated(const Thread& target) {
  return static_cast<int64_t>(target.mutator.allocated_bytes());
}

// An identifier gives way to its thread's measure, or to -1. A running thread
// changes its allocation buffer a word at a time, so reading that takes an
// errand. Its clock can be read at any time.
void MeasureThreads(Thread& thread, Measure measure, std::span<int64_t> ids) {
  for (int64_t& id : ids) {
    const auto take = [&](const Thread& target) { id = measure(target); };
    if (measure == BytesAllocated) {
      SendErrand(thread, std::exchange(id, -1), take);
    } else {
      WithLiveThread(std::exchange(id, -1), take);
    }
  }
}

// The identifier 0 stands for the caller.
template <Measure measure>
int64_t MeasureOne(Thread& thread, int64_t id) {
  if (id == 0) return measure(thread);
  MeasureThreads(thread, measure, {&id, 1});
  return id;
}

template <Measure measure>
void MeasureMany(Thread& thread, Ref id_array, Handle results) {
  std::vector<int64_t> ids = CopyIds(id_array);
  MeasureThreads(thread, measure, ids);
  std::ranges::copy(ids, results->Elements<int64_t>().begin());
}

int64_t AllocatedByAll(Thread& thread) {
  return static_cast<int64_t>(TotalAllocated(thread).count());
}

void SetWaitsTimed(Thread& /*thread*/, bool is_on) {
  ThreadAccounts::is_timed = is_on;
}

// Java only ever asks this for all threads.
void ResetWaitTimes(Thread& thread, int64_t /*id*/) {
  const StoppedWorld stopped(thread, "ResetWaitTimes");
  ForEachThread([](Thread& each) { each.accounts.ResetTimes(); });
}

void ResetPeak(Thread& /*thread*/) { ResetPeakThreadCount(); }

constexpr Measure kAllTime = CpuTimeUsed<CpuTime::kAll>;
constexpr Measure kUserTime = CpuTimeUsed<CpuTime::kUser>;

constexpr NativeEntry kThreadBean[] = {
    {"getThreads", kNative<GetThreads>},
    {"getThreadInfo1", kNative<FillInfos>},
    {"dumpThreads0", kNative<DumpThreads>},
    {"findMonitorDeadlockedThreads0", kNative<FindDeadlocked<false>>},
    {"findDeadlockedThreads0", kNative<FindDeadlocked<true>>},
    {"getThreadTotalCpuTime0", kNative<MeasureOne<kAllTime>>},
    {"getThreadTotalCpuTime1", kNative<MeasureMany<kAllTime>>},
    {"getThreadUserCpuTime0", kNative<MeasureOne<kUserTime>>},
    {"getThreadUserCpuTime1", kNative<MeasureMany<kUserTime>>},
    {"getThreadAllocatedMemory0", kNative<MeasureOne<BytesAllocated>>},
    {"getThreadAllocatedMemory1", kNative<MeasureMany<BytesAllocated>>},
    {"getTotalThreadAllocatedMemory", kNative<AllocatedByAll>},
    // Both are measured at no cost, so only Java ever turns them off.
    {"setThreadCpuTimeEnabled0", DoNothing},
    {"setThreadAllocatedMemoryEnabled0", DoNothing},
    {"setThreadContentionMonitoringEnabled0", kNative<SetWaitsTimed>},
    {"resetContentionTimes0", kNative<ResetWaitTimes>},
    {"resetPeakThreadCount0", kNative<ResetPeak>},
};

constexpr char kSnapshot[] = "jdk/internal/vm/ThreadSnapshot";
constexpr char kLock[] = "jdk/internal/vm/ThreadSnapshot$ThreadLock";

constinit KnownClass snapshot_class(kSnapshot);
constinit KnownField<Ref> snapshot_name(kSnapshot, "name");
constinit KnownField<int32_t> snapshot_status(kSnapshot, "threadStatus");
constinit KnownField<Ref> snapshot_carrier(kSnapshot, "carrierThread");
constinit KnownField<Ref> snapshot_trace(kSnapshot, "stackTrace");
constinit KnownField<Ref> snapshot_locks(kSnapshot, "locks");
constinit KnownField<int32_t> blocker_kind(kSnapshot, "blockerTypeOrdinal");
constinit KnownField<Ref> blocker_object(kSnapshot, "blockerObject");
constinit KnownClass lock_class(kLock);
constinit KnownField<int32_t> lock_depth(kLock, "depth");
constinit KnownField<Ref> lock_object(kLock, "obj");

// The ordinals of ThreadSnapshot.BlockerLockType.
int32_t KindOfBlocker(const ThreadSnapshot& snapshot) {
  if (snapshot.is_parked()) return 0;
  return snapshot.status == ThreadStatus::kBlocked ? 1 : 2;
}

Ref NewSnapshot(Thread& thread, Ref java_thread) {
  const int64_t id = IdOfThread(java_thread);
  const ThreadSnapshots snapshots(thread, java_thread,
                                  ThreadSnapshots::IfUnmounted::kStopWorld);
  const ThreadSnapshot* of = snapshots.Find(id);
  if (of == nullptr) return nullptr;
  const auto new_lock = [&](size_t i) {
    ObjectBuilder lock(thread, lock_class);
    lock.Set(lock_depth, of->monitors[i].depth);
    lock.Set(lock_object, *of->monitors[i].object);
    return lock.Finish();
  };
  ObjectBuilder snapshot(thread, snapshot_class);
  snapshot.Set(snapshot_status, static_cast<int32_t>(of->status)) &&
      snapshot.Set(snapshot_carrier, *of->carrier) &&
      snapshot.Set(blocker_kind, KindOfBlocker(*of)) &&
      snapshot.Set(blocker_object, *of->blocker) &&
      snapshot.Set(snapshot_name,
                   NewString(thread, NameOfThread(*of->java_thread))) &&
      snapshot.Set(snapshot_trace, NewStackTrace(thread, of->frames)) &&
      snapshot.Set(
          snapshot_locks,
          NewFilledArray(thread, lock_class, of->monitors.size(), new_lock));
  return snapshot.Finish();
}

constexpr NativeEntry kSnapshotMethods[] = {{"create", kNative<NewSnapshot>}};

constexpr NativeClass kClasses[] = {
    {"sun/management/ThreadImpl", kThreadBean},
    {kSnapshot, kSnapshotMethods},
};

}  // namespace

std::span<const NativeClass> ThreadNatives() { return kClasses; }

}  // namespace tenon::vm::management
