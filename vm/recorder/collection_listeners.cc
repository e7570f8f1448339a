#include <algorithm>
#include <cstdint>
#include <string_view>
#include <utility>

#include "base/mutex.h"
#include "collectors/activity.h"
#include "vm/collection/events.h"
#include "vm/memory/statistics.h"
#include "vm/recorder/listeners.h"
#include "vm/recorder/record.h"

namespace tenon::vm::recorder {
namespace {

using collectors::Work;

constinit Bytes reserved_size;

struct Pauses {
  uint64_t id = 0;
  int64_t sum = 0;
  int64_t longest = 0;
};
// Those of the latest cycle.
constinit Mutex steps_mutex;
constinit Pauses steps TENON_GUARDED_BY(steps_mutex);

void AddStep(const Work& work) {
  const MutexLock lock(steps_mutex);
  if (steps.id != work.id) steps = {work.id};
  steps.sum += work.nanoseconds;
  steps.longest = std::max(steps.longest, work.nanoseconds);
}

Pauses PausesOf(const Work& work) {
  if (work.style == Work::Style::kPause) {
    return {work.id, work.nanoseconds, work.nanoseconds};
  }
  const MutexLock lock(steps_mutex);
  return steps.id == work.id ? steps : Pauses{work.id};
}

void RecordHeap(const Work& work, int64_t time, const char* when, Bytes used) {
  const Bytes committed = std::max(work.committed, used);
  Record(Kind::kGCHeapSummary, {.end = time},
         {work.id, when, heap_base.value(), (heap_base + committed).value(),
          committed, (heap_base + reserved_size).value(), reserved_size, used});
}

void OnWork(const Work& work) {
  const int64_t end = MonotonicNanoseconds();
  const Occasion span = {.start = end - work.nanoseconds, .end = end};
  const bool is_cycle = work.style == Work::Style::kCycle;
  Record(is_cycle ? Kind::kGCPhaseConcurrent : Kind::kGCPhasePause, span,
         {work.id, work.name});
  if (work.style == Work::Style::kStep) return AddStep(work);

  const bool is_young = std::string_view(work.name).starts_with("Young");
  const CollectorNames names = NamesOfCollector();
  const Pauses pauses = PausesOf(work);
  Record(Kind::kGarbageCollection, span,
         {work.id, is_young ? names.young : (is_cycle ? names.old : names.full),
          work.cause, pauses.sum, pauses.longest});
  if (is_young) {
    Record(Kind::kYoungGarbageCollection, span, {work.id, work.tenuring_age});
  } else {
    Record(Kind::kOldGarbageCollection, span, {work.id});
  }
  if (work.committed == Bytes(0)) return;
  RecordHeap(work, span.start, "Before GC", work.used_before);
  RecordHeap(work, span.end, "After GC", work.used_after);
}

}  // namespace

// Those of the collectors that are most alike, as with the beans.
CollectorNames NamesOfCollector() {
  const auto activities = memory::DescribeCollector().activities;
  if (activities.empty()) return {"N/A", "N/A", "N/A"};
  if (std::string_view(activities.front().kind) == "Young") {
    return {"G1New", "G1Old", "G1Full"};
  }
  return {"N/A", "Shenandoah", "Shenandoah"};
}

void ListenToCollections() {
  reserved_size = memory::CurrentUsage().maximum;
  memory::collection_events.work_ended.Listen(OnWork);
  memory::collection_events.request_met.Listen(
      [](Thread& thread, int64_t start, bool is_concurrent) {
        Record(Kind::kSystemGC, {.thread = &thread, .start = start},
               {is_concurrent});
      });
}

}  // namespace tenon::vm::recorder
