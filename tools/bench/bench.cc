// Usage: bench TENON HOTSPOT WORKLOADS [REGEX]
//
// Times the workloads of benchmarks/ on two `java` commands. WORKLOADS is the
// folder that they were built into, and REGEX picks benchmarks by name.

#include <fcntl.h>
#include <re2/re2.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>
#include <vector>

#include "tools/bench/comparison.h"

namespace tenon::bench {
namespace {

using Words = std::vector<std::string>;

struct Benchmark {
  const char* name;
  int pairs;
  Words arguments;      // For both VMs.
  Words hotspot_flags;  // The configuration of HotSpot that is the yardstick.
  // Arguments that each run one part of the workload, which keeps a pair short.
  Words parts = {""};
};

std::vector<Benchmark> AllBenchmarks() {
  const Words kernels = {"bigNumbers", "dispatch", "editDistance", "locks",
                         "maps",       "matrix",   "orbit",        "sort",
                         "streams",    "text"};
  const char* kTouch = "-XX:+AlwaysPreTouch";
  const char* kQuickCompiler = "-XX:TieredStopAtLevel=1";
  return {
      {"startup/Hello", 41, {"Hello"}, {}},
      {"startup/Modern", 21, {"Modern"}, {}},
      {"startup/modular",
       21,
       {"-p", "modules", "-m", "greeter.app/greeter.app.Main"},
       {}},
      {"cold/Hello", 21, {"-Xshare:off", "Hello"}, {}},
      {"cold/Modern", 11, {"-Xshare:off", "Modern"}, {}},
      {"peak/compiled",
       3,
       {"-Xms256m", "-Xmx256m", kTouch, "Kernels", "600"},
       {kQuickCompiler},
       kernels},
      {"peak/interpreted",
       3,
       {"-Xint", "-Xms256m", "-Xmx256m", kTouch, "Kernels", "300"},
       {},
       kernels},
      {"gc/Trees", 3, {"-Xmx1g", "Trees", "20"}, {kQuickCompiler}},
      {"gc/WideArrays", 3, {"-Xmx1g", "WideArrays"}, {kQuickCompiler}},
      {"gc/Cache",
       3,
       {"-Xms2g", "-Xmx2g", kTouch, "Cache", "1000000", "12000", "5"},
       {kQuickCompiler}},
  };
}

[[noreturn]] void Fail(const std::string& message) {
  std::fprintf(stderr, "bench: %s\n", message.c_str());
  std::exit(1);
}

std::string Join(const Words& words) {
  std::string text;
  for (const std::string& word : words) {
    text.append(text.empty() ? "" : " ").append(word);
  }
  return text;
}

Words Command(const char* java, const Words& flags, const Benchmark& benchmark,
              const std::string& part) {
  Words command = {java, "-cp", "workloads"};
  command.insert(command.end(), flags.begin(), flags.end());
  command.insert(command.end(), benchmark.arguments.begin(),
                 benchmark.arguments.end());
  if (!part.empty()) command.push_back(part);
  return command;
}

Run Execute(Words command) {
  std::vector<char*> argv;
  for (std::string& word : command) argv.push_back(word.data());
  argv.push_back(nullptr);
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) Fail("cannot make a pipe");
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);

  const auto start = std::chrono::steady_clock::now();
  pid_t child = 0;
  if (int error = posix_spawn(&child, argv[0], &actions, nullptr, argv.data(),
                              environ)) {
    Fail("cannot run " + command[0] + ": " + std::strerror(error));
  }
  close(ends[1]);
  std::string output;
  char buffer[4096];
  for (ssize_t size; (size = read(ends[0], buffer, sizeof buffer)) > 0;) {
    output.append(buffer, size);
  }
  int status = 0;
  waitpid(child, &status, 0);
  const std::chrono::duration<double, std::micro> elapsed =
      std::chrono::steady_clock::now() - start;

  // Tenon may leave a process behind to write an archive. It must not run
  // during the next measurement.
  while (wait(nullptr) > 0) {
  }
  close(ends[0]);
  posix_spawn_file_actions_destroy(&actions);
  if (status != 0) Fail("this command failed: " + Join(command));
  return Run::FromOutput(output, elapsed.count());
}

Comparison Measure(const Benchmark& benchmark, const char* tenon,
                   const char* hotspot) {
  Comparison comparison;
  for (int pair = 0; pair < benchmark.pairs; ++pair) {
    for (const std::string& part : benchmark.parts) {
      if (isatty(STDERR_FILENO)) {
        std::fprintf(stderr, "\033[Kpair %d of %d %s\r", pair + 1,
                     benchmark.pairs, part.c_str());
      }
      const Words commands[] = {
          Command(tenon, {}, benchmark, part),
          Command(hotspot, benchmark.hotspot_flags, benchmark, part)};
      // The VMs take turns to go first, in case that is an advantage.
      Run runs[2];
      const int first = pair % 2;
      runs[first] = Execute(commands[first]);
      runs[1 - first] = Execute(commands[1 - first]);
      if (!comparison.Add(runs[0], runs[1])) {
        Fail("the results differ. Tenon:\n" + runs[0].results + "HotSpot:\n" +
             runs[1].results);
      }
    }
  }
  return comparison;
}

void Report(const Benchmark& benchmark, const std::vector<Figure>& figures) {
  for (const Figure& figure : figures) {
    std::printf("  %-16s %10.2f %10.2f %7.2f  %.2f-%.2f\n",
                figure.name.empty() ? "whole process" : figure.name.c_str(),
                figure.subject_microseconds / 1000,
                figure.reference_microseconds / 1000, figure.ratio,
                figure.lowest_ratio, figure.highest_ratio);
  }
  if (benchmark.parts.size() > 1) {
    std::printf("  %-38s %7.2f\n", "geometric mean",
                GeometricMeanRatio(figures));
  }
}

int Main(int argc, char** argv) {
  if (argc < 4 || argc > 5) {
    Fail("usage: bench TENON HOTSPOT WORKLOADS [REGEX]");
  }
  const char* tenon = realpath(argv[1], nullptr);
  const char* hotspot = realpath(argv[2], nullptr);
  if (!tenon || !hotspot) {
    Fail(std::string(argv[tenon ? 2 : 1]) + " does not exist");
  }
  if (chdir(argv[3]) != 0) Fail(std::string(argv[3]) + " is not a folder");
  const RE2 filter(argc == 5 ? argv[4] : "", RE2::Quiet);
  if (!filter.ok()) Fail("bad regular expression: " + filter.error());

  std::vector<Benchmark> benchmarks = AllBenchmarks();
  Words names;
  for (const Benchmark& benchmark : benchmarks) {
    names.emplace_back(benchmark.name);
  }
  std::erase_if(benchmarks, [&](const Benchmark& benchmark) {
    return !RE2::PartialMatch(benchmark.name, filter);
  });
  if (benchmarks.empty()) {
    Fail("the expression matches none of: " + Join(names));
  }

  prctl(PR_SET_CHILD_SUBREAPER, 1);  // Orphans become ours to wait for.
  std::printf("%-18s %10s %10s %7s  %s\n", "", "Tenon ms", "HotSpot ms",
              "ratio", "range");
  for (const Benchmark& benchmark : benchmarks) {
    std::printf("%s: %d pairs, beside HotSpot %s\n", benchmark.name,
                benchmark.pairs, Join(benchmark.hotspot_flags).c_str());
    std::fflush(stdout);
    Report(benchmark, Measure(benchmark, tenon, hotspot).Figures());
  }
  return 0;
}

}  // namespace
}  // namespace tenon::bench

int main(int argc, char** argv) { return tenon::bench::Main(argc, argv); }
