#include "collectors/concurrent/cycle_log.h"

#include <cinttypes>

#include "base/mutex.h"

namespace tenon::collectors::concurrent {

namespace {

double Milliseconds(int64_t nanoseconds) {
  return static_cast<double>(nanoseconds) / 1e6;
}

}  // namespace

void CycleLog::BeginCycle(const char* cause) {
  cause_ = cause;
  used_before_ = heap_.used();
  start_ = phase_start_ = MonotonicNanoseconds();
  if (options_.observer != nullptr) options_.observer->OnBegin("Cycle");
  if (!options_.detail_log.enabled()) return;
  options_.detail_log.Info("gc,start", "GC(%" PRIu64 ") Concurrent Cycle (%s)",
                           collections(), cause_);
}

void CycleLog::EndPhase(const char* name, Bytes size) {
  if (!options_.detail_log.enabled()) return;
  const int64_t now = MonotonicNanoseconds();
  options_.detail_log.Info("gc,phases", "GC(%" PRIu64 ")   %s %zuK %.3fms",
                           collections(), name, size / KiB(1),
                           Milliseconds(now - phase_start_));
  phase_start_ = now;
}

void CycleLog::EndCycle(Bytes committed, Pacer::Delays delays) {
  if (options_.observer != nullptr) options_.observer->OnEnd("Cycle", cause_);
  const uint64_t id = collections_++;
  if (!options_.log.enabled()) return;
  if (delays.steps != 0) {
    options_.log.Info("gc", "GC(%" PRIu64 ") Pacing (%" PRId64 " steps) %.3fms",
                      id, delays.steps, Milliseconds(delays.nanoseconds));
  }
  options_.log.Info(
      "gc", "GC(%" PRIu64 ") Concurrent Cycle (%s) %zuM->%zuM(%zuM) %.3fms", id,
      cause_, used_before_ / MiB(1), heap_.used() / MiB(1), committed / MiB(1),
      Milliseconds(MonotonicNanoseconds() - start_));
}

void CycleLog::EndFull(int64_t nanoseconds) {
  paused_ += nanoseconds;
  ++collections_;
}

void CycleLog::Pause(const char* name, FunctionRef<PauseTimes()> pause) {
  if (is_degenerated_) {
    pause();
    return;
  }
  Observer* const observer = options_.observer;
  if (observer != nullptr) observer->OnBegin("Pause");
  const PauseTimes times = pause();
  if (observer != nullptr) observer->OnEnd("Pause", cause_);
  paused_ += times.resumed;
  if (!options_.log.enabled()) return;
  options_.log.Info("gc",
                    "GC(%" PRIu64 ") Pause %s (to safepoint %.3fms) %.3fms",
                    collections(), name, Milliseconds(times.stopped),
                    Milliseconds(times.resumed));
}

void CycleLog::Degenerate(FunctionRef<void()> finish) {
  const uint64_t id = collections();
  const int64_t start = MonotonicNanoseconds();
  Observer* const observer = options_.observer;
  if (observer != nullptr) observer->OnBegin("Pause");
  is_degenerated_ = true;
  finish();
  is_degenerated_ = false;
  if (observer != nullptr) observer->OnEnd("Pause", cause_);
  const int64_t elapsed = MonotonicNanoseconds() - start;
  paused_ += elapsed;
  if (!options_.log.enabled()) return;
  options_.log.Info("gc", "GC(%" PRIu64 ") Pause Degenerated %.3fms", id,
                    Milliseconds(elapsed));
}

void CycleLog::Stall(Bytes size, int64_t nanoseconds) const {
  if (!options_.log.enabled()) return;
  options_.log.Info("gc", "Allocation Stall (%zu bytes) %.3fms", size.count(),
                    Milliseconds(nanoseconds));
}

}  // namespace tenon::collectors::concurrent
