#include "tools/bench/trial.h"

#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <iterator>
#include <optional>
#include <span>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "re2/re2.h"
#include "tools/bench/files.h"
#include "tools/bench/gc_log.h"

namespace tenon::bench {
namespace {

// "p999" is the 99.9th percentile of response time, and "max" the 100th.
Series PrintedTime(const std::string& name, double seconds) {
  std::string whole, fraction;
  if (name == "max") {
    return {.measure = "slowest response",
            .unit = "s",
            .values = {seconds},
            .percentile = 100};
  }
  if (!RE2::FullMatch(name, R"(p(\d\d)(\d*))", &whole, &fraction)) {
    return {name, "s", {seconds}};
  }
  const std::string rank = fraction.empty() ? whole : whole + '.' + fraction;
  return {.measure = rank + "th percentile",
          .unit = "s",
          .values = {seconds},
          .percentile = std::strtod(rank.c_str(), nullptr)};
}

void ReadOutput(std::string_view output, Trial& trial) {
  const RE2 figure(R"((\w+)_(us|ns) (\d+(?:\.\d+)?))");
  for (const std::string_view line :
       absl::StrSplit(output, '\n', absl::SkipEmpty())) {
    std::string name, unit;
    double value = 0;
    if (!RE2::FullMatch(line, figure, &name, &unit, &value)) {
      absl::StrAppend(&trial.result, line, "\n");
    } else {
      trial.figures.push_back(
          PrintedTime(name, value / (unit == "us" ? 1e6 : 1e9)));
    }
  }
  // A lone time needs no name, and so has the same one throughout a group.
  if (trial.figures.size() == 1 && trial.figures[0].percentile == 0) {
    trial.figures[0].measure = "time";
  }
}

void ReadPauses(Measure measure, const std::string& path, Trial& trial) {
  const std::vector<GcLog> logs =
      ParseGcLogs(Exists(path) ? ReadFile(path) : "");
  if (logs.empty() || logs[0].pauses.empty()) {
    trial.failure = "it logged no pause";
    return;
  }
  double total = 0, longest = 0, short_ones = 0;
  for (const GcLog::Delay& pause : logs[0].pauses) {
    total += pause.seconds;
    longest = std::max(longest, pause.seconds);
    short_ones += pause.seconds < 1e-3;
  }
  if (measure == Measure::kTotalPause) {
    trial.figures.push_back({"total pause", "s", {total}});
    return;
  }
  const auto count = static_cast<double>(logs[0].pauses.size());
  trial.figures.push_back({.measure = "pauses under 1 ms",
                           .unit = "%",
                           .values = {100 * short_ones / count},
                           .better = Better::kHigher,
                           .weights = {count}});
  trial.figures.push_back({"longest pause", "s", {longest}});
}

// The first half of the collections is left out: it has the locks of loading
// and compiling.
void ReadSharing(const std::string& path, Trial& trial) {
  if (!Exists(path)) return;  // HotSpot counts nothing.
  const std::string text = ReadFile(path);
  const Words lines = absl::StrSplit(text, '\n');
  const RE2 pause(R"(Pause Young .* (\d+)M->(\d+)M)");
  const RE2 locks(R"(Locks taken .* (\d+) by mutators)");
  const RE2 work(R"(Serial work (\S+) of (\S+) milliseconds)");
  double megabytes = 0, taken = 0, serial = 0, paused = 0;
  std::optional<double> left;
  for (const std::string& line : std::span(lines).subspan(lines.size() / 2)) {
    if (double first = 0, second = 0;
        RE2::PartialMatch(line, pause, &first, &second)) {
      if (left) megabytes += first - *left;
      left = second;
    } else if (megabytes > 0 && RE2::PartialMatch(line, locks, &first)) {
      taken += first;
    } else if (RE2::PartialMatch(line, work, &first, &second)) {
      serial += first;
      paused += second;
    }
  }
  if (megabytes <= 0 || paused == 0) {
    trial.failure = "it logged too few pauses with -XX:+LogSerialWork";
    return;
  }
  trial.figures.push_back(
      {"locks for each GB", "", {taken * 1024 / megabytes}});
  trial.figures.push_back({"serial share", "%", {100 * serial / paused}});
}

void TakeMeasures(const Workload& workload, const Outcome& outcome,
                  const Setting& setting, Trial& trial) {
  for (const Measure measure : workload.measures) {
    switch (measure) {
      case Measure::kWallTime:
        trial.figures.push_back({"wall time", "s", {outcome.seconds}});
        break;
      case Measure::kPeakMemory:
        trial.figures.push_back({"peak memory", "B", {outcome.peak_bytes}});
        break;
      case Measure::kWriterTime:
        trial.figures.push_back(
            {"archive writer's CPU", "s", {outcome.orphans_cpu_seconds}});
        break;
      case Measure::kTotalPause:
      case Measure::kShortPauses:
        ReadPauses(measure, setting.scratch + "/gc.log", trial);
        break;
      case Measure::kSharing:
        ReadSharing(setting.scratch + "/gc.log", trial);
        break;
    }
  }
}

Trial RunProgram(const Workload& workload, const Vm& vm, const Setting& setting,
                 const Words& more_arguments = {}) {
  const std::string product = setting.scratch + '/' + workload.product;
  if (!workload.product.empty()) Remove(product);
  Remove(setting.scratch + "/gc.log");
  const Outcome outcome = Execute(setting.Isolated(
      Words{vm.command} + vm.flags + workload.arguments + more_arguments,
      vm.cache));
  Trial trial = {outcome.Failure()};
  if (!trial.failure.empty()) return trial;
  ReadOutput(outcome.output, trial);
  if (!workload.product.empty()) {
    if (!Exists(product)) return {"it did not write " + workload.product};
    absl::StrAppend(&trial.result, workload.product, " has the hash ",
                    std::hash<std::string>()(ReadFile(product)), "\n");
  }
  TakeMeasures(workload, outcome, setting, trial);
  return trial;
}

// The corpus's own runner checks what the application prints.
Trial RunApplication(const Workload& workload, const Vm& vm,
                     const Setting& setting) {
  const std::string java = setting.scratch + "/timed-java";
  const std::string notes = setting.scratch + "/notes";
  WriteFile(java,
            absl::StrCat("#!/bin/sh\nXDG_CACHE_HOME=$VM_CACHE exec "
                         "\"$BENCH\" ",
                         kStopwatchOption, " \"$NOTES\" \"$VM\" \"$@\"\n"));
  chmod(java.c_str(), 0700);
  WriteFile(notes, "");
  Command command = setting.Isolated(
      Words{setting.root + "/tests/corpus/run"} + vm.flags + workload.arguments,
      vm.cache);
  command.environment =
      command.environment +
      Words{"JAVA=" + java, absl::StrCat("BENCH=/proc/", getpid(), "/exe"),
            "NOTES=" + notes, "VM=" + vm.command, "VM_CACHE=" + vm.cache};
  Trial trial = {Execute(command).Failure()};

  Outcome all;
  const std::string text = ReadFile(notes);
  re2::StringPiece rest(text);
  for (double seconds = 0, bytes = 0;
       RE2::Consume(&rest, R"((\S+) (\S+)\n)", &seconds, &bytes);) {
    all.seconds += seconds;
    all.peak_bytes = std::max(all.peak_bytes, bytes);
  }
  TakeMeasures(workload, all, setting, trial);
  return trial;
}

// Bisects a ladder of rates. Each run serves the same requests, so all have one
// result, and allocate enough to meet the same collections.
Trial SearchForRate(const Workload& workload, const Vm& vm,
                    const Setting& setting) {
  constexpr int kRates[] = {6'000,  9'000,  12'000, 15'000, 18'000,
                            21'000, 24'000, 27'000, 30'000, 33'000,
                            36'000, 42'000, 48'000, 54'000, 60'000};
  constexpr double kRequests = 240'000;
  constexpr double kPercentile = 99.9;
  constexpr double kLimitSeconds = 0.010;
  Trial search;
  double highest = 0;
  for (size_t low = 0, high = std::size(kRates); low < high;) {
    const size_t middle = (low + high) / 2;
    const int rate = kRates[middle];
    Trial step =
        RunProgram(workload, vm, setting,
                   {std::to_string(rate), std::to_string(kRequests / rate)});
    if (!step.failure.empty()) return step;
    const auto response =
        std::ranges::find(step.figures, kPercentile, &Series::percentile);
    if (response == step.figures.end()) return {"it printed no p999_us"};
    if (!search.result.empty() && step.result != search.result) {
      return {"its result changes with the rate"};
    }
    search.result = std::move(step.result);
    if (response->values[0] < kLimitSeconds) {
      highest = rate;
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  search.figures = {{"highest rate", "/s", {highest}, Better::kHigher}};
  return search;
}

}  // namespace

Trial RunTrial(const Workload& workload, const Vm& vm, const Setting& setting) {
  switch (workload.driver) {
    case Driver::kProgram:
      return RunProgram(workload, vm, setting);
    case Driver::kCorpus:
      return RunApplication(workload, vm, setting);
    case Driver::kRateSearch:
      return SearchForRate(workload, vm, setting);
  }
  std::abort();
}

int RunWithStopwatch(const std::string& notes, const Words& command) {
  const Outcome outcome = Execute({.words = command, .is_captured = false});
  WriteFile(notes, absl::StrCat(ReadFile(notes), outcome.seconds, " ",
                                outcome.peak_bytes, "\n"));
  const int status = outcome.wait_status;
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

}  // namespace tenon::bench
