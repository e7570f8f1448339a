#include "collectors/pause_log.h"

#include <sys/resource.h>

#include <cinttypes>

#include "base/mutex.h"

namespace tenon::collectors {

namespace {

double Milliseconds(int64_t nanoseconds) {
  return static_cast<double>(nanoseconds) / 1e6;
}

}  // namespace

PauseLog::PauseLog(const Options& options, const heap::Heap& heap, uint64_t id,
                   const char* kind, const char* cause)
    : options_(options),
      heap_(heap),
      id_(id),
      kind_(kind),
      cause_(cause),
      used_before_(heap.used()),
      start_(MonotonicNanoseconds()),
      phase_start_(start_) {
  if (options_.observer != nullptr) options_.observer->OnBegin(kind_);
  if (options_.detail_log.enabled()) {
    processor_time_ = ProcessorTime::Now();
    options_.detail_log.Info("gc,start", "GC(%" PRIu64 ") Pause %s (%s)", id_,
                             kind_, cause_);
  }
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
  options_.detail_log.Info(
      "gc,task",
      "GC(%" PRIu64 ")   Worker %d: copied %zuK, scanned %zu dirty cards", id_,
      index, outcome.total_copied() / KiB(1),
      outcome.dirty_cards / Bytes(heap::kCardSize));
}

void PauseLog::Regions(const char* name, Bytes before, Bytes after) const {
  options_.detail_log.Info("gc,heap", "GC(%" PRIu64 ") %s regions: %zu->%zu",
                           id_, name, before / heap_.region_size(),
                           after / heap_.region_size());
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
