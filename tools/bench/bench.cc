// Usage: bench TENON HOTSPOT WORKLOADS SCRATCH [REGEX]
//
// Times the workloads of benchmarks/ on two `java` commands. WORKLOADS is the
// folder that they were built into, SCRATCH is an empty one for both VMs'
// archives, and REGEX picks benchmarks by name.

#include <re2/re2.h>
#include <unistd.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

#include "tools/bench/comparison.h"
#include "tools/bench/process.h"

namespace tenon::bench {
namespace {

// What a benchmark does besides timing pairs of runs.
enum class Extra : uint8_t {
  kNone,
  // Tenon's first run makes its archive, and is reported apart.
  kFirstRun,
  // So too; and HotSpot is given an ahead-of-time cache trained on the launch.
  kTraining,
  // Tenon's instructions are counted by callgrind.
  kInstructions,
};

struct Setting {
  const char* tenon;
  const char* hotspot;
  std::string scratch;
};

struct Benchmark {
  const char* name;
  int pairs;
  Words arguments;      // For both VMs.
  Words hotspot_flags;  // The configuration of HotSpot that is the yardstick.
  Extra extra = Extra::kNone;
  Words tenon_flags = {};
  // Arguments that each run one part of the workload, which keeps a pair short.
  Words parts = {""};
};

std::vector<Benchmark> AllBenchmarks() {
  const Words kernels = {"bigNumbers", "dispatch", "editDistance", "locks",
                         "maps",       "matrix",   "orbit",        "sort",
                         "streams",    "text"};
  const char* kTouch = "-XX:+AlwaysPreTouch";
  const char* kQuickCompiler = "-XX:TieredStopAtLevel=1";
  const char* kNoCache = "-XX:-AutoCreateSharedArchive";
  const Words modular = {"--add-opens", "java.base/java.lang=greeter.app",
                         "-p",          "module_jars",
                         "-m",          "greeter.app/greeter.app.Main"};
  return {
      {"startup/Hello", 41, {"Hello"}, {}, Extra::kFirstRun},
      {"startup/Modern", 21, {"Modern"}, {}, Extra::kTraining},
      {"startup/modular", 21, modular, {}, Extra::kTraining},
      {"version/none",
       21,
       {"-version"},
       {},
       Extra::kInstructions,
       {"-Xshare:off"}},
      {"version/classes",
       21,
       {"-version"},
       {},
       Extra::kInstructions,
       {kNoCache, "-XX:-ArchiveBootedHeap"}},
      {"version/heap", 21, {"-version"}, {}, Extra::kInstructions, {kNoCache}},
      {"cold/Hello", 21, {"-Xshare:off", "Hello"}, {}},
      {"cold/Modern", 11, {"-Xshare:off", "Modern"}, {}},
      {"peak/compiled",
       3,
       {"-Xms256m", "-Xmx256m", kTouch, "Kernels", "600"},
       {kQuickCompiler},
       Extra::kNone,
       {},
       kernels},
      {"peak/interpreted",
       3,
       {"-Xint", "-Xms256m", "-Xmx256m", kTouch, "Kernels", "300"},
       {},
       Extra::kNone,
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

Words Command(const char* java, const Words& flags, const Benchmark& benchmark,
              const std::string& part = "") {
  Words command = {java, "-cp", "workloads.jar"};
  command.insert(command.end(), flags.begin(), flags.end());
  command.insert(command.end(), benchmark.arguments.begin(),
                 benchmark.arguments.end());
  if (!part.empty()) command.push_back(part);
  return command;
}

Run Time(const Words& command) {
  const Outcome outcome = Execute(command);
  Run run = Run::FromOutput(outcome.output, outcome.microseconds);
  run.peak_kibibytes = outcome.peak_kibibytes;
  return run;
}

// Returns the flags with which HotSpot uses the cache, or refuses to start.
Words TrainHotSpot(const Benchmark& benchmark, const Setting& setting) {
  const std::string cache = setting.scratch + "/hotspot.aot";
  Execute(Command(setting.hotspot, {"-XX:AOTCacheOutput=" + cache}, benchmark));
  return {"-XX:AOTMode=on", "-XX:AOTCache=" + cache};
}

void ReportFirstRun(const Benchmark& benchmark, const Setting& setting) {
  const Outcome first =
      Execute(Command(setting.tenon, benchmark.tenon_flags, benchmark));
  std::printf("  %-16s %10.2f\n  %-16s %10.2f\n", "first run",
              first.microseconds / 1000, "its writer's CPU",
              first.orphans_cpu_microseconds / 1000);
}

void ReportInstructions(const Benchmark& benchmark, const Setting& setting) {
  // Valgrind 3.19 gives up on DWARF 5, so it gets a stripped copy of the tree.
  constexpr char kCopy[] =
      R"({ command -v valgrind && command -v strip; } >/dev/null || exit 0
      rm -rf "$2" && mkdir -p "$2/bin" && cp "$1" "$2/bin" &&
      mkdir "$2/lib" && cp -rL "${1%/bin/*}/lib/tenon" "$2/lib" && chmod -R u+w "$2" &&
      strip --strip-debug "$2/bin/${1##*/}" "$2"/lib/tenon/*/libjvm.so &&
      printf %s "$2/bin/${1##*/}")";
  const std::string copy = Execute({"sh", "-c", kCopy, "sh", setting.tenon,
                                    setting.scratch + "/stripped"})
                               .output;
  if (copy.empty()) {
    std::puts("  (counting instructions needs valgrind and strip)");
    return;
  }
  Words command = Command(copy.c_str(), benchmark.tenon_flags, benchmark);
  command.insert(command.begin(),
                 {"valgrind", "--tool=callgrind",
                  "--callgrind-out-file=" + setting.scratch + "/callgrind"});
  Execute(command);  // The first run checks the checksum of the copied archive.
  const std::string report = Execute(command).errors;
  double count = 0;
  if (!RE2::PartialMatch(report, R"(Collected : (\d+))", &count)) {
    Fail("callgrind gave no count:\n" + report);
  }
  std::printf("  %-16s %10.2f\n", "instructions, M", count / 1e6);
}

Comparison Measure(const Benchmark& benchmark, const Setting& setting) {
  const Words hotspot_flags = benchmark.extra == Extra::kTraining
                                  ? TrainHotSpot(benchmark, setting)
                                  : benchmark.hotspot_flags;
  Comparison comparison;
  for (int pair = 0; pair < benchmark.pairs; ++pair) {
    for (const std::string& part : benchmark.parts) {
      if (isatty(STDERR_FILENO)) {
        std::fprintf(stderr, "\033[Kpair %d of %d %s\r", pair + 1,
                     benchmark.pairs, part.c_str());
      }
      const Words commands[] = {
          Command(setting.tenon, benchmark.tenon_flags, benchmark, part),
          Command(setting.hotspot, hotspot_flags, benchmark, part)};
      // The VMs take turns to go first, in case that is an advantage.
      Run runs[2];
      const int first = pair % 2;
      runs[first] = Time(commands[first]);
      runs[1 - first] = Time(commands[1 - first]);
      if (!comparison.Add(runs[0], runs[1])) {
        Fail("the results differ. Tenon:\n" + runs[0].results + "HotSpot:\n" +
             runs[1].results);
      }
    }
  }
  return comparison;
}

void Report(const Benchmark& benchmark, const Comparison& comparison) {
  const std::vector<Figure> figures = comparison.Figures();
  for (const Figure& figure : figures) {
    std::printf("  %-16s %10.2f %10.2f %7.3f  %.2f-%.2f\n",
                figure.name.empty() ? "whole process" : figure.name.c_str(),
                figure.subject_microseconds / 1000,
                figure.reference_microseconds / 1000, figure.ratio,
                figure.lowest_ratio, figure.highest_ratio);
  }
  if (benchmark.parts.size() > 1) {
    std::printf("  %-38s %7.3f\n", "geometric mean",
                GeometricMeanRatio(figures));
  }
  const auto [tenon, hotspot] = comparison.PeakKibibytes();
  std::printf("  %-16s %10.2f %10.2f %7.3f\n", "peak memory, MB", tenon / 1024,
              hotspot / 1024, tenon / hotspot);
}

void RunBenchmark(const Benchmark& benchmark, const Setting& setting) {
  const bool trained = benchmark.extra == Extra::kTraining;
  std::printf("%s: %d pairs, beside HotSpot %s\n", benchmark.name,
              benchmark.pairs,
              trained ? "with a trained AOT cache"
                      : Join(benchmark.hotspot_flags).c_str());
  std::fflush(stdout);
  if (trained || benchmark.extra == Extra::kFirstRun) {
    ReportFirstRun(benchmark, setting);
  }
  Report(benchmark, Measure(benchmark, setting));
  if (benchmark.extra == Extra::kInstructions) {
    ReportInstructions(benchmark, setting);
  }
}

int Main(int argc, char** argv) {
  if (argc < 5 || argc > 6) {
    Fail("usage: bench TENON HOTSPOT WORKLOADS SCRATCH [REGEX]");
  }
  const char* tenon = realpath(argv[1], nullptr);
  const char* hotspot = realpath(argv[2], nullptr);
  const char* scratch = realpath(argv[4], nullptr);
  if (!tenon || !hotspot || !scratch) {
    Fail(std::string(argv[!tenon ? 1 : !hotspot ? 2 : 4]) + " does not exist");
  }
  setenv("XDG_CACHE_HOME", scratch, 1);
  if (chdir(argv[3]) != 0) Fail(std::string(argv[3]) + " is not a folder");
  const RE2 filter(argc == 6 ? argv[5] : "", RE2::Quiet);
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

  std::printf("%-18s %10s %10s %7s  %s\n", "", "Tenon ms", "HotSpot ms",
              "ratio", "range");
  for (const Benchmark& benchmark : benchmarks) {
    RunBenchmark(benchmark, {tenon, hotspot, scratch});
  }
  return 0;
}

}  // namespace
}  // namespace tenon::bench

int main(int argc, char** argv) { return tenon::bench::Main(argc, argv); }
