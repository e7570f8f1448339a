#include "tools/bench/counts.h"

#include <elf.h>

#include <algorithm>
#include <cstring>
#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "tools/bench/callgrind.h"
#include "tools/bench/files.h"
#include "tools/bench/statistics.h"

namespace tenon::bench {
namespace {

// Under callgrind even the shortest run lasts long enough to publish counters.
constexpr char kNeverPublish[] = "-XX:PerfDataDelay=100000000";

constexpr char kInstructions[] = "instructions";
constexpr char kPageFaults[] = "page faults";

// In percent. docs/benchmarks.md states them too.
int ToleranceOf(std::string_view measure) {
  return measure == kPageFaults ? 10 : 5;
}

struct Launch {
  const char* name;
  Words arguments;
};

// Each does the same work every time: whatever is compiled or collected is so
// on the program's own thread, and no size follows the machine's.
std::vector<Launch> Launches() {
  const Words kernels = {"Kernels", "0", "dispatch", "editDistance", "maps"};
  return {
      {"Hello", {"Hello"}},
      {"Modern", {"-Xint", "Modern"}},
      {"cold", {"-Xint", "-Xshare:off", "Hello"}},
      {"compiler",
       Words{"-XX:-BackgroundCompilation", "-XX:-UseCpuExtensions"} + kernels},
      {"collector",
       {"-XX:-BackgroundCompilation", "-XX:-UseCpuExtensions", "-Xmn4m",
        "-XX:MaxGCPauseMillis=100000", "-XX:MaxTenuringThreshold=1",
        "Survivors"}},
  };
}

// Returns what went wrong.
std::string CountLaunch(const Words& arguments, const Setting& setting,
                        Contender& contender) {
  const std::string tenon = setting.CommandOf("tenon");
  const std::string cache = setting.scratch + "/cache-counts";
  Command command = setting.Isolated(Words{tenon} + arguments, cache);
  command.allows_huge_pages = false;
  // Faults vary a little with the addresses that the kernel picks, and the
  // first run also checks the archive.
  std::vector<double> faults;
  for (int run = 0; run < 5; ++run) {
    const Outcome outcome = Execute(command);
    if (outcome.wait_status != 0) return outcome.Failure();
    faults.push_back(outcome.page_faults);
  }

  const std::string profile = setting.scratch + "/callgrind.out";
  command.words =
      Words{setting.valgrind, "--tool=callgrind", "--log-file=valgrind.log",
            "--compress-strings=no", "--callgrind-out-file=callgrind.out"} +
      command.words;
  const Outcome outcome = Execute(command);
  if (outcome.wait_status != 0) return outcome.Failure();
  // A VM that warns has done other work than that which was to be counted.
  if (!outcome.errors.empty()) return "under callgrind, " + outcome.errors;
  const double instructions = OwnInstructions(ReadFile(profile));
  if (instructions == 0) return "callgrind counted nothing";
  contender.series = {{kInstructions, "", {instructions}},
                      {kPageFaults, "", {Median(faults)}}};
  return "";
}

// What the loader maps from the file. That leaves out the symbols and the line
// tables, which hold paths.
double LoadedSize(const std::string& path) {
  const std::string file = ReadFile(path);
  const auto read = [&](auto& into, size_t offset) {
    if (!file.starts_with(ELFMAG) || offset > file.size() ||
        file.size() - offset < sizeof into) {
      Fail(path + " is not a whole ELF file");
    }
    std::memcpy(&into, &file[offset], sizeof into);
  };
  Elf64_Ehdr header;
  read(header, 0);
  uint64_t size = 0;
  for (size_t i = 0; i < header.e_phnum; ++i) {
    Elf64_Phdr segment;
    read(segment, header.e_phoff + i * sizeof segment);
    if (segment.p_type == PT_LOAD) size += segment.p_filesz;
  }
  return static_cast<double>(size);
}

Benchmark MeasureSizes(const std::string& runtime, const Setting& setting) {
  const std::string command = setting.CommandOf(runtime);
  const std::string folder =
      command.substr(0, command.rfind('/')) + "/../lib/tenon/" + runtime;
  Contender contender = {"Tenon"};
  if (Exists(folder + "/libjvm.so")) {
    const size_t archive = ReadFile(folder + "/base.tsa").size();
    contender.series = {{"libjvm.so", "B", {LoadedSize(folder + "/libjvm.so")}},
                        {"base archive", "B", {static_cast<double>(archive)}}};
  } else {
    contender.Disqualify(folder + "/libjvm.so does not exist");
  }
  return {"size/" + runtime,
          "The library without its symbols and line tables, and its archive.",
          {contender}};
}

const Series* FindSeries(const ResultSet& results, const Benchmark& benchmark,
                         const Contender& contender, const Series& series) {
  const Benchmark* same = results.Find(benchmark.name);
  const Contender* twin = same ? same->Find(contender.name) : nullptr;
  return twin ? twin->Find(series.measure) : nullptr;
}

}  // namespace

std::vector<Job> CountingJobs(const Setting& setting) {
  std::vector<Job> jobs;
  for (const Launch& launch : Launches()) {
    const std::string name = absl::StrCat("count/", launch.name);
    const Words arguments = Words{"-XX:-AutoCreateSharedArchive",
                                  kNeverPublish,
                                  "-Xms256m",
                                  "-Xmx256m",
                                  "-XX:ParallelGCThreads=1",
                                  "-cp",
                                  "workloads.jar"} +
                            launch.arguments;
    jobs.push_back(
        {name, [=, &setting](const Progress& progress) {
           progress("callgrind");
           Contender contender = {"Tenon",
                                  "tenon " + absl::StrJoin(arguments, " ")};
           contender.failure = CountLaunch(arguments, setting, contender);
           return Benchmark{name,
                            "Instructions in Tenon and the code that it "
                            "generates, and the process's page faults.",
                            {contender}};
         }});
  }
  for (const std::string runtime : {"tenon", "tenon-lowpause", "tenon-mini"}) {
    jobs.push_back({"size/" + runtime, [=, &setting](const Progress&) {
                      return MeasureSizes(runtime, setting);
                    }});
  }
  return jobs;
}

bool IsCounted(const Benchmark& benchmark) {
  return benchmark.group() == "count" || benchmark.group() == "size";
}

Verdict Judge(const ResultSet& results, const ResultSet& baseline) {
  // How many pages one fault maps is up to the kernel, and a good part of a
  // short run's faults are the C library's.
  const bool faults_compare =
      results.machine.kernel == baseline.machine.kernel &&
      results.machine.libc == baseline.machine.libc;
  Verdict verdict = {{.headings = {"Benchmark", "Measure", "Baseline", "Now",
                                   "Change", "Allowed", ""}}};
  for (const Benchmark& benchmark : results.benchmarks) {
    if (!IsCounted(benchmark)) continue;
    const Contender& contender = benchmark.contenders.front();
    for (const Series& series : contender.series) {
      const Series* old = FindSeries(baseline, benchmark, contender, series);
      const int tolerance = ToleranceOf(series.measure);
      const double change =
          old ? 100 * (series.Typical() / old->Typical() - 1) : 0;
      const bool is_judged = series.measure != kPageFaults || faults_compare;
      const bool fails = !old || (is_judged && change > tolerance);
      verdict.passes &= !fails;
      verdict.table.rows.push_back(
          {{benchmark.name},
           {series.measure},
           {old ? FormatTypical(*old) : ""},
           {FormatTypical(series)},
           {old ? absl::StrFormat("%+.1f%%", change) : ""},
           {absl::StrFormat("%+d%%", tolerance)},
           {!old                  ? "NOT IN THE BASELINE"
            : fails               ? "REGRESSED"
            : !is_judged          ? "not judged: another kernel or glibc"
            : change < -tolerance ? "improved"
                                  : "ok"}});
    }
  }
  return verdict;
}

}  // namespace tenon::bench
