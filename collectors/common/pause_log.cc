#include "collectors/common/pause_log.h"

#include <sys/resource.h>

#include <cinttypes>
#include <string>

#include "base/mutex.h"

namespace tenon::collectors {

namespace {

double Milliseconds(int64_t nanoseconds) {
  return static_cast<double>(nanoseconds) / 1e6;
}

}  // namespace

PauseLog::PauseLog(const Options& options, const heap::Heap& heap, uint64_t id,
                   const char* kind, const char* cause, int64_t start)
    : options_(options),
      heap_(heap),
      id_(id),
      kind_(kind),
      cause_(cause),
      used_before_(heap.used()),
      start_(start),
      phase_start_(start_) {
  if (options_.observer != nullptr) options_.observer->OnBegin(kind_);
  if (options_.detail_log.enabled()) {
    processor_time_ = ProcessorTime::Now();
    options_.detail_log.Info("gc,start", "GC(%" PRIu64 ") Pause %s (%s)", id_,
                             kind_, cause_);
  }
}

void PauseLog::DescribeHeap(const Options& options, const heap::Heap& heap) {
  const Log& log = options.detail_log;
  if (!log.enabled()) return;
  const auto size = [&](const char* name, Bytes value) {
    const bool is_whole = value.AlignDown(MiB(1)) == value;
    log.Info("gc,init", "%s: %zu%c", name, value / (is_whole ? MiB(1) : KiB(1)),
             is_whole ? 'M' : 'K');
  };
  size("Heap Region Size", heap.region_size());
  size("Heap Initial Capacity", options.initial_heap_size);
  size("Heap Max Capacity", heap.capacity());
  log.Info("gc,init", "Parallel Workers: %d", options.ParallelWorkers());
  log.Info("gc,init", "Concurrent Workers: %d", options.ConcurrentWorkers());
}

void PauseLog::Workers(int count) const {
  if (!options_.detail_log.enabled()) return;
  options_.detail_log.Info(
      "gc,task", "GC(%" PRIu64 ") Using %d workers of %d for evacuation", id_,
      count, options_.ParallelWorkers());
}

void PauseLog::EndPhase(const char* name) {
  if (!options_.detail_log.enabled()) return;
  const int64_t now = MonotonicNanoseconds();
  options_.detail_log.Info("gc,phases", "GC(%" PRIu64 ")   %s: %.2fms", id_,
                           name, Milliseconds(now - phase_start_));
  phase_start_ = now;
}

void PauseLog::Worker(int index, const evacuation::Outcome& outcome) const {
  if (!options_.detail_log.enabled()) return;
  if (outcome.began == 0) {
    return options_.detail_log.Info(
        "gc,task", "GC(%" PRIu64 ")   Worker %d: came too late", id_, index);
  }
  options_.detail_log.Info(
      "gc,task",
      "GC(%" PRIu64
      ")   Worker %d: began after %.2fms, copied %zuK, scanned %zu dirty cards",
      id_, index, Milliseconds(outcome.began - start_),
      outcome.total_copied() / KiB(1),
      outcome.dirty_cards / Bytes(heap::kCardSize));
}

void PauseLog::Regions(const char* name, Bytes before, Bytes after,
                       std::optional<Bytes> limit) const {
  const std::string tail =
      limit ? "(" + std::to_string(heap_.RegionsFor(*limit)) + ")" : "";
  options_.detail_log.Info("gc,heap", "GC(%" PRIu64 ") %s regions: %zu->%zu%s",
                           id_, name, before / heap_.region_size(),
                           after / heap_.region_size(), tail.c_str());
}

void PauseLog::Ages(const evacuation::Outcome::ByAge& copied,
                    uint32_t threshold) const {
  const Log& log = options_.detail_log;
  if (!log.enabled()) return;
  log.Info("gc,age",
           "GC(%" PRIu64 ") Age table with threshold %u (max threshold %" PRId64
           ")",
           id_, threshold, options_.max_tenuring_age);
  Bytes total;
  for (uint32_t age = 0; age < heap::Header::kMaxAge; ++age) {
    if (copied[age] == Bytes(0)) continue;
    total += copied[age];
    log.Info("gc,age", "GC(%" PRIu64 ") - age %3u: %10zu bytes, %10zu total",
             id_, age + 1, copied[age].count(), total.count());
  }
}

void PauseLog::Duplicates(const evacuation::LeafTable::Totals& totals) const {
  options_.detail_log.Info(
      "gc,stringdedup", "GC(%" PRIu64 ") Known: %zu, deduplicated: %zu (%zuK)",
      id_, totals.entries, totals.duplicates, totals.duplicate_size / KiB(1));
}

PauseLog::ProcessorTime PauseLog::ProcessorTime::Now() {
  const auto seconds = [](timeval time) {
    return static_cast<double>(time.tv_sec) +
           static_cast<double>(time.tv_usec) / 1e6;
  };
  rusage usage = {};
  getrusage(RUSAGE_SELF, &usage);
  return {seconds(usage.ru_utime), seconds(usage.ru_stime)};
}

int64_t PauseLog::elapsed_nanoseconds() const {
  return MonotonicNanoseconds() - start_;
}

void PauseLog::End(Bytes committed, bool evacuation_failed) const {
  if (options_.observer != nullptr) options_.observer->OnEnd(kind_, cause_);
  const double milliseconds = Milliseconds(elapsed_nanoseconds());
  options_.log.Info(
      "gc", "GC(%" PRIu64 ") Pause %s (%s)%s %zuM->%zuM(%zuM) %.3fms", id_,
      kind_, cause_,
      evacuation_failed ? " (Evacuation Failure: Allocation)" : "",
      used_before_ / MiB(1), heap_.used() / MiB(1), committed / MiB(1),
      milliseconds);
  if (!options_.detail_log.enabled()) return;
  const ProcessorTime now = ProcessorTime::Now();
  options_.detail_log.Info(
      "gc,cpu", "GC(%" PRIu64 ") User=%.2fs Sys=%.2fs Real=%.2fs", id_,
      now.user - processor_time_.user, now.system - processor_time_.system,
      milliseconds / 1000);
}

}  // namespace tenon::collectors
