#include "tools/bench/services.h"

#include <algorithm>
#include <array>
#include <cstdio>
#include <string_view>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "tools/bench/files.h"
#include "tools/bench/service_run.h"
#include "tools/bench/table.h"

namespace tenon::bench {
namespace {

constexpr int kRounds = 3;
constexpr Effort kMeasuring = {.warm_up = 60, .timed = 10};
constexpr Effort kChecking = {.warm_up = 3, .timed = 1};

std::string FolderOf(const std::string& name, const Setting& setting) {
  return setting.root + "/benchmarks/" + name;
}

// It has the user's environment, which says where packages come from.
Outcome RunHelper(const Words& arguments, const Setting& setting) {
  return Execute({Words{"env", "hotspot=" + setting.jdk,
                        setting.root + "/tools/bench/service.sh"} +
                  arguments});
}

Outcome Prepare(const std::string& name, const Setting& setting) {
  return RunHelper({"prepare", FolderOf(name, setting), setting.jars}, setting);
}

Words LinesOf(const Outcome& outcome) {
  return absl::StrSplit(outcome.output, '\n', absl::SkipEmpty());
}

Words ProfilingFlags(const Setting& setting) {
  if (!setting.profiles) return {};
  return {"-XX:+UnlockDiagnosticVMOptions", "-XX:+DumpPerfMapAtExit"};
}

Home HomeOf(std::string_view runtime, const Setting& setting) {
  const Outcome outcome =
      RunHelper({"home", setting.CommandOf(runtime), setting.scratch}, setting);
  Words lines = LinesOf(outcome);
  if (outcome.wait_status != 0 || lines.empty()) Fail(outcome.Failure());
  lines.resize(2);
  return {runtime == "tenon" ? "Tenon" : "lowpause", lines[0],
          setting.tenon_flags + ProfilingFlags(setting), lines[1]};
}

// A short warm-up asks for a short run.
Effort EffortOr(Effort usual, const Setting& setting) {
  if (!setting.longest_warm_up) return usual;
  const int warm_up = *setting.longest_warm_up;
  return {warm_up, std::clamp(warm_up / 4, 1, kMeasuring.timed)};
}

Benchmark RunPaired(const std::string& name, const Setting& setting,
                    const Progress& progress) {
  const std::array homes = {
      HomeOf("tenon", setting),
      Home{"HotSpot", setting.jdk, ProfilingFlags(setting)}};
  Benchmark benchmark = {
      name,
      "Unchanged programs with their stock flags, started from a JAVA_HOME.",
      {{.name = "Tenon",
        .command = absl::StrJoin(Words{"tenon"} + setting.tenon_flags, " "),
        .beside = {"HotSpot"}},
       {.name = "HotSpot", .command = "java", .is_reference = true}}};
  progress("preparing");
  const Outcome prepared = Prepare(name, setting);
  ServiceRunner runner(FolderOf(name, setting), LinesOf(prepared), setting);
  std::string failure = prepared.Failure();
  if (failure.empty() && runner.is_server()) {
    failure = runner.Rehearse(homes[1]);
  }
  if (!failure.empty()) {
    benchmark.contenders[0].Disqualify("it does not run on HotSpot");
    benchmark.contenders[1].Disqualify(failure);
    return benchmark;
  }
  const int rounds = setting.rounds != 0 ? setting.rounds : kRounds;
  for (int round = 1; round <= rounds; ++round) {
    for (const int lane : {round % 2, 1 - round % 2}) {
      Contender& contender = benchmark.contenders[lane];
      if (!contender.failure.empty()) continue;
      const std::string turn =
          absl::StrCat("round ", round, " of ", rounds, ", ", contender.name);
      progress(turn);
      const Trial trial = runner.Run(homes[lane], EffortOr(kMeasuring, setting),
                                     [&](const std::string& step) {
                                       progress(absl::StrCat(turn, ", ", step));
                                     });
      if (!trial.failure.empty()) {
        contender.Disqualify(trial.failure);
      } else if (!contender.Record(trial.figures)) {
        contender.Disqualify("it timed other steps than in the last round");
      }
    }
  }
  return benchmark;
}

void Print(const std::string& label, const Trial& trial) {
  const std::string details =
      trial.failure.empty()
          ? absl::StrJoin(trial.figures, "; ",
                          [](std::string* text, const Series& figure) {
                            absl::StrAppend(text, figure.measure, " ",
                                            FormatTypical(figure));
                          })
          : std::string(absl::StripAsciiWhitespace(trial.failure));
  absl::PrintF("%s %s\n    %s\n", trial.failure.empty() ? "pass" : "FAIL",
               label, absl::StrReplaceAll(details, {{"\n", "\n    "}}));
  std::fflush(stdout);
}

}  // namespace

std::vector<Job> ServiceJobs(const Setting& setting) {
  std::vector<Job> jobs;
  for (const std::string& member : NamesIn(FolderOf("services", setting))) {
    const std::string name = "services/" + member;
    if (!IsFolder(FolderOf(name, setting))) continue;
    jobs.push_back({.name = name,
                    .run =
                        [name, &setting](const Progress& progress) {
                          return RunPaired(name, setting, progress);
                        },
                    .is_long = true});
  }
  return jobs;
}

bool CheckAnswers(const Words& names, const Setting& setting) {
  std::vector<Home> homes = {HomeOf("tenon", setting)};
  if (setting.tenon.empty()) homes.push_back(HomeOf("tenon-lowpause", setting));
  int passed = 0, failed = 0;
  for (const std::string& name : names) {
    const Outcome prepared = Prepare(name, setting);
    ServiceRunner runner(FolderOf(name, setting), LinesOf(prepared), setting);
    for (const Home& home : homes) {
      Trial trial = {prepared.Failure()};
      if (trial.failure.empty()) {
        trial = runner.Run(home, EffortOr(kChecking, setting),
                           [](const std::string&) {});
      }
      ++(trial.failure.empty() ? passed : failed);
      Print(homes.size() == 1 ? name : name + ", " + home.name, trial);
    }
  }
  absl::PrintF("%d passed, %d failed\n", passed, failed);
  return failed == 0;
}

}  // namespace tenon::bench
