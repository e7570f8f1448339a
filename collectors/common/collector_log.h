// What a collector tells of its work: to the log, in the lines that Java's log
// viewers read, to the observer, and in its totals.
//
//   GC(3) Pause Young (Normal) (Allocation Failure) 24M->3M(64M) 1.234ms
//   GC(4) Concurrent Cycle (Allocation Rate) 96M->20M(128M) 12.345ms

#ifndef TENON_COLLECTORS_COMMON_COLLECTOR_LOG_H_
#define TENON_COLLECTORS_COMMON_COLLECTOR_LOG_H_

#include <atomic>
#include <cstdint>
#include <optional>

#include "base/function_ref.h"
#include "base/mutex.h"
#include "base/units.h"
#include "collectors/activity.h"
#include "collectors/options.h"
#include "evacuation/leaf_table.h"
#include "evacuation/plan.h"
#include "heap/errands.h"
#include "heap/heap.h"

namespace tenon::collectors {

inline double Milliseconds(int64_t nanoseconds) {
  return static_cast<double>(nanoseconds) / kNanosecondsPerMillisecond;
}

// A collector has one. It numbers the pieces of work, and keeps the totals.
class CollectorLog {
 public:
  CollectorLog(const Options& options, const heap::Heap& heap)
      : options_(options), heap_(heap) {}

  // These four are for any thread. A collection counts once it has ended.
  uint64_t collections() const { return collections_; }
  Usage usage(Bytes committed) const;
  void Stall(Bytes size, int64_t nanoseconds) const;
  // A line of -Xlog:gc about the work of that number.
  [[gnu::format(printf, 3, 4)]] void Line(uint64_t id, const char* format,
                                          ...) const;

  // Once, before the first collection. Viewers need the size of a region.
  void DescribeHeap() const;
  uint64_t TakeId() { return next_id_++; }
  // Counts and logs a pause that is no collection by itself.
  void BarePause(uint64_t id, const char* name, int64_t nanoseconds);
  void Tell(const Work& work) const;

 private:
  friend class LogEntry;

  const Options& options_;
  const heap::Heap& heap_;
  uint64_t next_id_ = 0;
  std::atomic<uint64_t> collections_ = 0;
  std::atomic<int64_t> pause_nanoseconds_ = 0;
};

// One collection in that log, from its beginning to End: a pause, or a cycle
// that runs beside the mutators. The strings are literals.
class LogEntry {
 public:
  static LogEntry BeginPause(CollectorLog& log, const char* kind,
                             const char* cause,
                             int64_t start = MonotonicNanoseconds());
  static LogEntry BeginCycle(CollectorLog& log, const char* cause);

  int64_t elapsed_nanoseconds() const;
  void EndPhase(const char* name);
  // `size` is what the phase has dealt with.
  void EndPhase(const char* name, Bytes size);
  void End(Bytes committed, bool evacuation_failed = false) const;

  // The details of an evacuation.
  void Workers(int count) const;
  void Worker(int index, const evacuation::Outcome& outcome) const;
  void Regions(const char* name, Bytes before, Bytes after,
               std::optional<Bytes> limit = {}) const;
  // What a young collection has copied, and the age from which the next
  // promotes.
  void Ages(const evacuation::Outcome::ByAge& copied, uint32_t threshold) const;
  // The time since the pause began, and how much of it workers did not share.
  // The lines that End wrote, which only this log needs, are left out.
  void SerialWork(int64_t shared_nanoseconds) const;
  void Duplicates(const evacuation::LeafTable::Totals& totals) const;

  // How a cycle holds the mutators up. The line of a pause is written only once
  // they are running again.
  void Pause(const char* name, FunctionRef<heap::PauseTimes()> pause);
  void Pacing(int64_t steps, int64_t nanoseconds) const;

 private:
  enum class Style : uint8_t { kPause, kCycle };

  // In seconds, of the whole process.
  struct ProcessorTime {
    static ProcessorTime Now();

    double user = 0;
    double system = 0;
  };

  LogEntry(CollectorLog& log, Style style, const char* kind, const char* cause,
           int64_t start);

  // A line of -Xlog:gc*.
  [[gnu::format(printf, 3, 4)]] void Detail(const char* tags,
                                            const char* format, ...) const;
  bool is_detailed() const { return log_.options_.detail_log.enabled(); }
  // What comes before the kind in a line.
  const char* title() const;
  double EndPhaseInMilliseconds();
  void TellBegin(const char* kind) const;
  void TellEnd(const char* kind) const;

  CollectorLog& log_;
  const Style style_;
  const uint64_t id_;
  const char* const kind_;
  const char* const cause_;
  const Bytes used_before_;
  const int64_t start_;
  int64_t phase_start_;
  ProcessorTime processor_time_;
  mutable uint32_t tenuring_age_ = 0;  // What Ages was told.
  mutable int64_t reporting_nanoseconds_ = 0;
};

}  // namespace tenon::collectors

#endif  // TENON_COLLECTORS_COMMON_COLLECTOR_LOG_H_
