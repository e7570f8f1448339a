// The two pages that the tool writes.

#ifndef TENON_TOOLS_BENCH_REPORT_H_
#define TENON_TOOLS_BENCH_REPORT_H_

#include <span>
#include <string>
#include <vector>

#include "tools/bench/gc_log.h"
#include "tools/bench/results.h"

namespace tenon::bench {

// The latest figures, their trends, and latency curves. The newest set is last.
std::string ResultsReport(std::span<const ResultSet> history);

struct NamedGcLog {
  std::string name;
  GcLog log;
};

// Heap use and pauses over time.
std::string GcReport(std::span<const NamedGcLog> logs);
// The pauses and stalls of each kind, for a terminal.
std::string GcSummary(const NamedGcLog& named);

}  // namespace tenon::bench

#endif  // TENON_TOOLS_BENCH_REPORT_H_
