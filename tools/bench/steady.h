// The groups steady/, debugged/, recorded/, concurrent/ and kernels/: programs
// of benchmarks/ that several VMs repeat in turns, as turns.h explains.

#ifndef TENON_TOOLS_BENCH_STEADY_H_
#define TENON_TOOLS_BENCH_STEADY_H_

#include <string>
#include <vector>

#include "tools/bench/setting.h"

namespace tenon::bench {

// Nothing is installed or compiled until a job runs.
std::vector<Job> SteadyJobs(const Setting& setting);

// What Setting::peers holds for a value of --beside. Fails if it names no VM.
std::string CheckedPeer(const std::string& value);

// A line for the shell, with which Tenon repeats that benchmark for a minute.
std::string LoopCommand(const std::string& name, const Setting& setting);

}  // namespace tenon::bench

#endif  // TENON_TOOLS_BENCH_STEADY_H_
