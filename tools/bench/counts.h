// Figures that are counted and not timed, so that a busy machine gives the same
// as an idle one; and the check of them against a baseline.

#ifndef TENON_TOOLS_BENCH_COUNTS_H_
#define TENON_TOOLS_BENCH_COUNTS_H_

#include <vector>

#include "tools/bench/results.h"
#include "tools/bench/setting.h"
#include "tools/bench/table.h"

namespace tenon::bench {

// The groups count/ and size/.
std::vector<Job> CountingJobs(const Setting& setting);
bool IsCounted(const Benchmark& benchmark);

struct Verdict {
  Table table;
  bool passes = true;
};

// Fails a counted figure that has grown by more than its tolerance, or that the
// baseline lacks. Times are not looked at.
Verdict Judge(const ResultSet& results, const ResultSet& baseline);

}  // namespace tenon::bench

#endif  // TENON_TOOLS_BENCH_COUNTS_H_
