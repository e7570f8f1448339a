// Runs benchmarks one after another, showing and storing the results.

#ifndef TENON_TOOLS_BENCH_SESSION_H_
#define TENON_TOOLS_BENCH_SESSION_H_

#include <span>
#include <string>

#include "tools/bench/results.h"
#include "tools/bench/setting.h"

namespace tenon::bench {

// A new file in `folder` is rewritten after each job, so a session that is
// interrupted keeps what it has measured. One job's failure stops no other.
ResultSet RunSession(std::span<const Job> jobs, const Setting& setting,
                     const std::string& folder);

bool HasFailures(const ResultSet& results);

}  // namespace tenon::bench

#endif  // TENON_TOOLS_BENCH_SESSION_H_
