#include "collectors/pause_log.h"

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
    options_.detail_log.Info("gc,start", "GC(%" PRIu64 ") Pause %s (%s)", id_,
                             kind_, cause_);
  }
}

void PauseLog::EndPhase(const char* name) {
  if (!options_.detail_log.enabled()) return;
  const int64_t now = MonotonicNanoseconds();
  options_.detail_log.Info("gc,phases", "GC(%" PRIu64 ")   %s %.3fms", id_,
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

int64_t PauseLog::elapsed_nanoseconds() const {
  return MonotonicNanoseconds() - start_;
}

void PauseLog::End(Bytes committed, bool evacuation_failed) const {
  if (options_.observer != nullptr) options_.observer->OnEnd(kind_, cause_);
  if (!options_.log.enabled()) return;
  options_.log.Info(
      "gc", "GC(%" PRIu64 ") Pause %s (%s)%s %zuM->%zuM(%zuM) %.3fms", id_,
      kind_, cause_, evacuation_failed ? " (Evacuation Failure)" : "",
      used_before_ / MiB(1), heap_.used() / MiB(1), committed / MiB(1),
      Milliseconds(elapsed_nanoseconds()));
}

}  // namespace tenon::collectors
