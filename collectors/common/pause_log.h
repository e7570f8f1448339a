#ifndef TENON_COLLECTORS_COMMON_PAUSE_LOG_H_
#define TENON_COLLECTORS_COMMON_PAUSE_LOG_H_

#include <cstdint>
#include <optional>

#include "base/mutex.h"
#include "base/units.h"
#include "collectors/options.h"
#include "evacuation/plan.h"
#include "heap/heap.h"

namespace tenon::collectors {

// Times one collection, and reports it in the lines that Java's log viewers
// read:
//   GC(3) Pause Young (Normal) (Allocation Failure) 24M->3M(64M) 1.234ms
class PauseLog {
 public:
  PauseLog(const Options& options, const heap::Heap& heap, uint64_t id,
           const char* kind, const char* cause,
           int64_t start = MonotonicNanoseconds());

  // Once, before the first pause. Viewers need the size of a region.
  static void DescribeHeap(const Options& options, const heap::Heap& heap);

  void Workers(int count) const;
  void EndPhase(const char* name);
  void Worker(int index, const evacuation::Outcome& outcome) const;
  void Regions(const char* name, Bytes before, Bytes after,
               std::optional<Bytes> limit = {}) const;
  // What a young collection has copied, and the age from which the next
  // promotes.
  void Ages(const evacuation::Outcome::ByAge& copied, uint32_t threshold) const;
  void Duplicates(const evacuation::LeafTable::Totals& totals) const;
  int64_t elapsed_nanoseconds() const;
  void End(Bytes committed, bool evacuation_failed = false) const;

 private:
  // In seconds, of the whole process.
  struct ProcessorTime {
    static ProcessorTime Now();

    double user = 0;
    double system = 0;
  };

  const Options& options_;
  const heap::Heap& heap_;
  const uint64_t id_;
  const char* const kind_;
  const char* const cause_;
  const Bytes used_before_;
  const int64_t start_;
  int64_t phase_start_;
  ProcessorTime processor_time_;
};

}  // namespace tenon::collectors

#endif  // TENON_COLLECTORS_COMMON_PAUSE_LOG_H_
