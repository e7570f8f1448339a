// The group services/: servers under load, and jobs that start many processes.

#ifndef TENON_TOOLS_BENCH_SERVICES_H_
#define TENON_TOOLS_BENCH_SERVICES_H_

#include <string>
#include <vector>

#include "tools/bench/setting.h"

namespace tenon::bench {

std::vector<Job> ServiceJobs(const Setting& setting);

// Runs the named benchmarks of this group once, briefly and without HotSpot, on
// the setting's `tenon` or else on both runtimes. Prints how each fared, and
// returns whether all gave the right answers.
bool CheckAnswers(const Words& names, const Setting& setting);

}  // namespace tenon::bench

#endif  // TENON_TOOLS_BENCH_SERVICES_H_
