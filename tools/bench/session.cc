#include "tools/bench/session.h"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <ctime>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "tools/bench/figures.h"
#include "tools/bench/files.h"
#include "tools/bench/store.h"

namespace tenon::bench {
namespace {

// On a terminal it is one line, rewritten at each step. A log gets a line for
// each benchmark.
class ProgressLine {
 public:
  explicit ProgressLine(size_t jobs) : jobs_(jobs) {}

  void BeginJob(const std::string& name) {
    ++job_;
    name_ = name;
    if (!is_terminal_) absl::FPrintF(stderr, "%s\n", Heading());
  }
  void Show(const std::string& step) const {
    // Were the line to wrap, it could not be erased.
    if (is_terminal_) {
      absl::FPrintF(stderr, "\r\033[K%.79s", Heading() + ": " + step);
    }
  }
  void Erase() const {
    if (is_terminal_) std::fputs("\r\033[K", stderr);
  }

 private:
  std::string Heading() const {
    const time_t elapsed = std::time(nullptr) - started_;
    return absl::StrFormat("[%d/%d %d:%02d] %s", job_, jobs_, elapsed / 60,
                           elapsed % 60, name_);
  }

  const bool is_terminal_ = isatty(STDERR_FILENO) != 0;
  const time_t started_ = std::time(nullptr);
  const size_t jobs_;
  size_t job_ = 0;
  std::string name_;
};

void PrintFailures(const Benchmark& benchmark) {
  for (const Contender& contender : benchmark.contenders) {
    if (contender.failure.empty()) continue;
    absl::FPrintF(
        stderr, "FAILED %s, %s: %s\n", benchmark.name, contender.name,
        absl::StrReplaceAll(absl::StripAsciiWhitespace(contender.failure),
                            {{"\n", "\n    "}}));
  }
}

std::string NewPath(const std::string& folder, const ResultSet& results) {
  const std::string stem = folder + FormatUtc(results.started, "/%F-%H%M%S-") +
                           results.commit.Abbreviation();
  std::string path = stem + ".pb";
  for (int copy = 2; Exists(path); ++copy) {
    path = absl::StrFormat("%s_%d.pb", stem, copy);
  }
  return path;
}

}  // namespace

ResultSet RunSession(std::span<const Job> jobs, const Setting& setting,
                     const std::string& folder) {
  ResultSet results = BeginResults(setting);
  const std::string path = NewPath(folder, results);
  setting.StageWorkloads();
  ProgressLine line(jobs.size());
  for (size_t i = 0; i < jobs.size(); ++i) {
    line.BeginJob(jobs[i].name);
    const Benchmark& benchmark = results.benchmarks.emplace_back(
        jobs[i].run([&](const std::string& step) { line.Show(step); }));
    line.Erase();
    PrintFailures(benchmark);
    Save(results, path);
    const std::string group = std::string(benchmark.group()) + '/';
    if (i + 1 == jobs.size() || !jobs[i + 1].name.starts_with(group)) {
      absl::PrintF("%s\n%s\n", group,
                   ToText(GroupTable(LatestGroups({&results, 1}).back())));
      std::fflush(stdout);
    }
  }
  absl::PrintF("Results: %s\n", path);
  return results;
}

bool HasFailures(const ResultSet& results) {
  return std::ranges::any_of(
      results.benchmarks, [](const Benchmark& benchmark) {
        return std::ranges::any_of(
            benchmark.contenders,
            [](const Contender& one) { return !one.failure.empty(); });
      });
}

}  // namespace tenon::bench
