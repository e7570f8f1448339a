// Where the benchmarks find things, and how they say how far they are.

#ifndef TENON_TOOLS_BENCH_SETTING_H_
#define TENON_TOOLS_BENCH_SETTING_H_

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "tools/bench/process.h"
#include "tools/bench/results.h"

namespace tenon::bench {

// The runtime's name that stands for the JDK's own `java`.
inline constexpr std::string_view kHotSpot = "java";

// All paths are absolute.
struct Setting {
  // The command of "tenon", "tenon-lowpause" or kHotSpot.
  std::string CommandOf(std::string_view runtime) const;
  // Copies the built workloads into the scratch folder. Run from there, they
  // have the same paths wherever the checkout is.
  void StageWorkloads() const;
  // To be run in the scratch folder, with `cache` for the user's, and with none
  // of the variables that give a VM options.
  Command Isolated(Words words, const std::string& cache) const;

  std::string root;  // The checkout.
  std::string jdk;
  std::string scratch;
  std::string valgrind;
  // If not empty, a `tenon` to use in place of the built one. The other
  // runtimes stand beside it.
  std::string tenon;
  int rounds = 0;  // If not 0, overrides each benchmark's own.
  std::string results;
  std::string jars;  // Where libraries from Maven Central are installed.

  // These are for the benchmarks of steady.h and services.h.
  Words peers;  // "HotSpot", "Graal" or a command.
  Words tenon_flags;
  std::optional<int> longest_warm_up;  // In seconds.
  bool profiles = false;
};

// Takes the step that is about to begin.
using Progress = std::function<void(const std::string&)>;

// A benchmark that is yet to be run.
struct Job {
  std::string name;
  std::function<Benchmark(const Progress&)> run;
  bool is_long = false;
};

// A result set with no benchmarks, which says when and where it is made.
ResultSet BeginResults(const Setting& setting);

}  // namespace tenon::bench

#endif  // TENON_TOOLS_BENCH_SETTING_H_
