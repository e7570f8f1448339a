#ifndef TENON_COLLECTORS_CONCURRENT_CYCLE_LOG_H_
#define TENON_COLLECTORS_CONCURRENT_CYCLE_LOG_H_

#include <atomic>
#include <cstdint>

#include "base/function_ref.h"
#include "base/units.h"
#include "collectors/concurrent/client.h"
#include "collectors/concurrent/pacer.h"
#include "collectors/options.h"
#include "heap/heap.h"

namespace tenon::collectors::concurrent {

// Counts the collector's work, and tells the log and the observer of it. It
// writes a pause's line only once the mutators are running again.
class CycleLog {
 public:
  CycleLog(const Options& options, const heap::Heap& heap)
      : options_(options), heap_(heap) {}

  // Cycles and full collections that have ended, which is the next one's id.
  uint64_t collections() const { return collections_; }
  int64_t pause_nanoseconds() const { return paused_; }

  void BeginCycle(const char* cause);
  // `size` is what the phase has dealt with.
  void EndPhase(const char* name, Bytes size);
  void EndCycle(Bytes committed, Pacer::Delays delays);
  void EndFull(int64_t nanoseconds);

  void Pause(const char* name, FunctionRef<PauseTimes()> pause);
  // Runs the rest of a cycle, for which the world is stopped.
  void Degenerate(FunctionRef<void()> finish);
  // For any mutator.
  void Stall(Bytes size, int64_t nanoseconds) const;

 private:
  const Options& options_;
  const heap::Heap& heap_;
  std::atomic<uint64_t> collections_ = 0;
  std::atomic<int64_t> paused_ = 0;

  const char* cause_ = "";
  Bytes used_before_;
  int64_t start_ = 0;
  int64_t phase_start_ = 0;
  bool is_degenerated_ = false;
};

}  // namespace tenon::collectors::concurrent

#endif  // TENON_COLLECTORS_CONCURRENT_CYCLE_LOG_H_
