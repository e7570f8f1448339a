// Reads what -Xlog:gc writes: Tenon's, and that of HotSpot's G1, Parallel,
// Serial, Shenandoah and ZGC, with any decorators and among any other output.

#ifndef TENON_TOOLS_BENCH_GC_LOG_H_
#define TENON_TOOLS_BENCH_GC_LOG_H_

#include <string>
#include <string_view>
#include <vector>

namespace tenon::bench {

// What one process logged. Times are seconds since it started, if the log has
// the uptime, and otherwise since its first line.
struct GcLog {
  struct Delay {
    double end;
    double seconds;
    std::string kind;  // "Young", "Final Mark", "Allocation Stall".
  };
  struct HeapSize {
    double time;
    double bytes;
  };

  bool empty() const {
    return pauses.empty() && stalls.empty() && used.empty();
  }

  std::string collector;  // Empty if the log's beginning is missing.
  // Without a clock among the decorators, times only count the events.
  bool has_clock = false;
  std::vector<Delay> pauses;
  // One thread's waits for memory.
  std::vector<Delay> stalls;
  // Before and after each collection, in order of time.
  std::vector<HeapSize> used;
  std::vector<HeapSize> committed;
};

// One for each process that collected; a service's log may hold many.
std::vector<GcLog> ParseGcLogs(std::string_view text);

}  // namespace tenon::bench

#endif  // TENON_TOOLS_BENCH_GC_LOG_H_
