// The components' Google Benchmarks.

#ifndef TENON_TOOLS_BENCH_COMPONENTS_H_
#define TENON_TOOLS_BENCH_COMPONENTS_H_

#include <string>
#include <vector>

#include "tools/bench/setting.h"

namespace tenon::bench {

// One for each benchmark in the built program whose Bazel label is
// //PACKAGE:NAME. It is called PACKAGE/BENCHMARK. Those that are named
// BENCHMARK/on:CONTENDER make one job, in which they take turns and are
// compared with the last of them.
std::vector<Job> ComponentJobs(const std::string& label,
                               const Setting& setting);

}  // namespace tenon::bench

#endif  // TENON_TOOLS_BENCH_COMPONENTS_H_
