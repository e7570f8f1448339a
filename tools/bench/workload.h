// A Java workload that several VMs run in turns.

#ifndef TENON_TOOLS_BENCH_WORKLOAD_H_
#define TENON_TOOLS_BENCH_WORKLOAD_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "tools/bench/process.h"
#include "tools/bench/setting.h"

namespace tenon::bench {

// What a VM has kept from earlier runs when it is timed.
enum class Memory : uint8_t {
  kAsShipped,
  kEmptyCache,   // Each run is its first, and writes an archive.
  kEarlierRuns,  // Three of them.
  kAotCache,     // HotSpot's, trained on this launch.
};

struct Entrant {
  std::string name;
  std::string_view runtime;
  Words flags = {};
  // The names of those that it is compared with.
  Words beside = {};
  Memory memory = Memory::kAsShipped;
};

// What is taken from a run, besides the times that it prints.
enum class Measure : uint8_t {
  kWallTime,
  kPeakMemory,
  kWriterTime,
  // These need the flag -Xlog:gc:file=gc.log.
  kTotalPause,
  kShortPauses,
  kSharing,  // And -XX:+LogSerialWork.
};

enum class Driver : uint8_t {
  // The arguments are those of `java`. A line of output "NAME_us N" or
  // "NAME_ns N" is a time, and every other line is a result.
  kProgram,
  // The one argument names an application of tests/corpus.
  kCorpus,
  // The program is run with two more arguments, a rate of requests and a number
  // of seconds, to find the highest rate at which it answers in time.
  kRateSearch,
};

struct Workload {
  std::string name;
  std::string description;
  int rounds;
  Words arguments;
  // At least one is HotSpot, whose results are the right ones.
  std::vector<Entrant> entrants;
  std::vector<Measure> measures = {};
  bool is_long = false;
  Driver driver = Driver::kProgram;
  // A file that it writes, which is part of its result.
  std::string product = {};
};

// catalogue.cc
std::vector<Workload> AllWorkloads(const Setting& setting);

Benchmark RunWorkload(const Workload& workload, const Setting& setting,
                      const Progress& progress);

}  // namespace tenon::bench

#endif  // TENON_TOOLS_BENCH_WORKLOAD_H_
