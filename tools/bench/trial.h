// One run of a workload by one VM.

#ifndef TENON_TOOLS_BENCH_TRIAL_H_
#define TENON_TOOLS_BENCH_TRIAL_H_

#include <string>
#include <vector>

#include "tools/bench/process.h"
#include "tools/bench/results.h"
#include "tools/bench/setting.h"
#include "tools/bench/workload.h"

namespace tenon::bench {

struct Vm {
  std::string command;
  Words flags;
  std::string cache;
};

struct Trial {
  std::string failure;
  // What it computed.
  std::string result = {};
  std::vector<Series> figures = {};
};

Trial RunTrial(const Workload& workload, const Vm& vm, const Setting& setting);

// An application of the corpus is a script, of which only the VM's share
// counts. So the script's `java` is this program with kStopwatchOption, which
// runs the real one and notes its time and memory. Returns its exit status.
inline constexpr char kStopwatchOption[] = "--stopwatch";
int RunWithStopwatch(const std::string& notes, const Words& command);

}  // namespace tenon::bench

#endif  // TENON_TOOLS_BENCH_TRIAL_H_
