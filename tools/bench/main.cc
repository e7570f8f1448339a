// The program behind `./dev bench`, which builds what it needs and adds the
// options --root, --jdk, --scratch, --jars, --valgrind and --component.

#include <algorithm>
#include <cstdio>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "re2/re2.h"
#include "tools/bench/components.h"
#include "tools/bench/counts.h"
#include "tools/bench/figures.h"
#include "tools/bench/files.h"
#include "tools/bench/report.h"
#include "tools/bench/services.h"
#include "tools/bench/session.h"
#include "tools/bench/steady.h"
#include "tools/bench/store.h"
#include "tools/bench/trial.h"
#include "tools/bench/workload.h"

namespace tenon::bench {
namespace {

constexpr char kUsage[] = R"(usage: ./dev bench [MODE] [OPTIONS]

  [REGEX]                 run the benchmarks that match; without it, all but the long ones
  --list [REGEX]          name them
  --check [REGEX]         run a short set, and judge its counted figures by the baseline
  --answers [REGEX]       only check the answers of services/, on both runtimes or on --tenon
  --accept                count them again, and make that the baseline
  --compare [OLD [NEW]]   compare result sets; by default the last two
  --report [RESULTS...]   write the HTML report of result sets, or of folders of them
  --tables [PAGE.md]      print the latest figures as Markdown, or put them into the page
  --command NAME          print a command that loops in one of steady/, concurrent/ or kernels/
  --gc-log LOG...         draw heap use and pauses from the output of -Xlog:gc

  --rounds=N              run each benchmark N times, and not its own number
  --tenon=COMMAND         measure an installed tenon, and not the built one
  --results=FOLDER        where results and reports are kept; bench-results by default
  --output=FILE           where --report or --gc-log writes

For steady/, concurrent/ and kernels/, and but for the first, debugged/, recorded/ and services/:
  --beside=PEER           HotSpot (the default), Graal, or the path of another tenon; may be repeated
  --flag=FLAG             give Tenon this flag; may be repeated
  --warm-up=SECONDS       time a VM after so long, even if it is still compiling
  --profile               then record each VM with perf, into the results' folder
)";

struct Invocation {
  std::string baseline() const {
    return setting.root + "/benchmarks/baseline.txtpb";
  }
  std::string OutputOr(const char* name) const {
    return output.empty() ? setting.results + '/' + name : output;
  }
  std::string OperandOr(const char* otherwise) const {
    return operands.empty() ? otherwise : operands[0];
  }

  Setting setting;
  std::string output;
  Words components;
  Words operands;
};

// Without a pattern, all of them.
std::vector<Job> SelectJobs(const Invocation& call,
                            const std::string& pattern) {
  const RE2 filter(pattern, RE2::Quiet);
  if (!filter.ok()) Fail("bad regular expression: " + filter.error());
  const Setting& setting = call.setting;
  std::vector<Job> jobs;
  for (const Workload& workload : AllWorkloads(setting)) {
    jobs.push_back({workload.name,
                    [workload, &setting](const Progress& progress) {
                      return RunWorkload(workload, setting, progress);
                    },
                    workload.is_long});
  }
  std::ranges::move(SteadyJobs(setting), std::back_inserter(jobs));
  std::ranges::move(ServiceJobs(setting), std::back_inserter(jobs));
  std::ranges::move(CountingJobs(setting), std::back_inserter(jobs));
  for (const std::string& label : call.components) {
    std::ranges::move(ComponentJobs(label, setting), std::back_inserter(jobs));
  }
  std::erase_if(jobs, [&](const Job& job) {
    return !RE2::PartialMatch(job.name, filter);
  });
  if (jobs.empty()) {
    Fail("no benchmark matches '" + pattern + "'; --list names them");
  }
  return jobs;
}

std::vector<ResultSet> StoredResults(const Invocation& call) {
  std::vector<ResultSet> history;
  if (IsFolder(call.setting.results)) {
    history = LoadHistory({call.setting.results});
  }
  if (history.empty()) {
    Fail(call.setting.results + " has no results; run some benchmarks first");
  }
  return history;
}

void WriteReport(const std::string& path, const std::string& html) {
  WriteFile(path, html);
  absl::PrintF("Report: %s\n", path);
}

ResultSet RunAndReport(const Invocation& call, const std::vector<Job>& jobs) {
  ResultSet results = RunSession(jobs, call.setting, call.setting.results);
  WriteReport(call.OutputOr("report.html"), ResultsReport(StoredResults(call)));
  return results;
}

int Run(const Invocation& call) {
  std::vector<Job> jobs = SelectJobs(call, call.OperandOr(""));
  if (call.operands.empty()) {
    std::erase_if(jobs, [](const Job& job) { return job.is_long; });
  }
  return HasFailures(RunAndReport(call, jobs)) ? 1 : 0;
}

int List(const Invocation& call) {
  for (const Job& job : SelectJobs(call, call.OperandOr(""))) {
    absl::PrintF("%s%s\n", job.name, job.is_long ? " (long)" : "");
  }
  return 0;
}

int Check(const Invocation& call) {
  const ResultSet baseline = Load(call.baseline());
  const ResultSet results = RunAndReport(
      call, SelectJobs(call, call.OperandOr(
                                 "^(count/|size/|startup/(Hello|Modern))")));
  const Verdict verdict = Judge(results, baseline);
  absl::PrintF("\n%s\n", ToText(verdict.table));
  if (!verdict.passes) {
    std::puts(
        "Counted figures have regressed. If that is meant, run\n"
        "./dev bench --accept, and commit benchmarks/baseline.txtpb.");
  }
  if (HasFailures(results)) std::puts("Some benchmarks failed to run.");
  return verdict.passes && !HasFailures(results) ? 0 : 1;
}

int Answers(const Invocation& call) {
  Words names;
  for (const Job& job : SelectJobs(call, call.OperandOr(""))) {
    if (job.name.starts_with("services/")) names.push_back(job.name);
  }
  if (names.empty()) Fail("--answers is only for the benchmarks of services/");
  return CheckAnswers(names, call.setting) ? 0 : 1;
}

int Accept(const Invocation& call) {
  const ResultSet results =
      RunAndReport(call, SelectJobs(call, "^(count|size)/"));
  if (HasFailures(results)) Fail("the baseline is left as it was");
  Save(results, call.baseline());
  absl::PrintF("Baseline: %s\n", call.baseline());
  return 0;
}

int Compare(const Invocation& call) {
  std::vector<ResultSet> sets;
  if (call.operands.size() < 2) {
    sets = StoredResults(call);
    std::ranges::stable_sort(sets, {}, &ResultSet::started);
  }
  for (const std::string& path : call.operands) sets.push_back(Load(path));
  if (sets.size() < 2) Fail(call.setting.results + " has only one result set");
  // A lone operand is the old set.
  if (call.operands.size() == 1) std::swap(sets.back(), sets[sets.size() - 2]);
  const ResultSet& before = sets[sets.size() - 2];
  const ResultSet& after = sets.back();
  const Table table = ChangeTable(before, after);
  if (table.rows.empty()) Fail("the two sets have no benchmark in common");
  for (const ResultSet* set : {&before, &after}) {
    absl::PrintF("%-7s %s, %s\n", set == &before ? "Before:" : "After:",
                 set->commit.Abbreviation(),
                 FormatUtc(set->started, "%F %T UTC"));
  }
  if (before.machine.Description() != after.machine.Description()) {
    absl::PrintF("The machines differ:\n  %s\n  %s\n",
                 before.machine.Description(), after.machine.Description());
  }
  if (before.jdk != after.jdk) {
    absl::PrintF("The JDKs differ: %s and %s\n", before.jdk, after.jdk);
  }
  absl::PrintF("\n%s", ToText(table));
  return 0;
}

int Report(const Invocation& call) {
  const std::vector<ResultSet> history =
      call.operands.empty() ? StoredResults(call) : LoadHistory(call.operands);
  if (history.empty()) Fail("no *.pb in " + absl::StrJoin(call.operands, ", "));
  WriteReport(call.OutputOr("report.html"), ResultsReport(history));
  return 0;
}

int Tables(const Invocation& call) {
  const std::vector<ResultSet> history = StoredResults(call);
  const std::vector<Group> groups = LatestGroups(history);
  if (call.operands.empty()) {
    for (const Group& group : groups) {
      absl::PrintF("<!-- figures: %s -->\n%s\n", group[0]->group(),
                   ToMarkdown(GroupTable(group)));
    }
    return 0;
  }
  const std::string& page = call.operands[0];
  Words replaced;
  const std::string text = ReplaceTables(ReadFile(page), groups, replaced);
  if (replaced.empty()) {
    Fail(page + " has no line <!-- figures: GROUP --> for the stored results");
  }
  WriteFile(page, text);
  absl::PrintF("%s has new tables for %s.\n", page,
               absl::StrJoin(replaced, ", "));
  return 0;
}

int DrawGcLogs(const Invocation& call) {
  if (call.operands.empty()) Fail("--gc-log needs a file");
  std::vector<NamedGcLog> logs;
  for (const std::string& path : call.operands) {
    std::vector<GcLog> processes = ParseGcLogs(ReadFile(path));
    if (processes.empty()) {
      Fail(path +
           " logs no collection. It should be what -Xlog:gc writes, as UTF-8 "
           "and not compressed.");
    }
    for (size_t i = 0; i < processes.size(); ++i) {
      logs.push_back({processes.size() == 1
                          ? path
                          : absl::StrFormat("%s, process %d", path, i + 1),
                      std::move(processes[i])});
      absl::PrintF("%s\n", GcSummary(logs.back()));
    }
  }
  WriteReport(call.OutputOr("gc.html"), GcReport(logs));
  return 0;
}

int PrintCommand(const Invocation& call) {
  if (call.operands.empty()) Fail("--command needs the name of a benchmark");
  std::puts(LoopCommand(call.operands[0], call.setting).c_str());
  return 0;
}

int Help(const Invocation&) {
  std::fputs(kUsage, stdout);
  return 0;
}

struct Mode {
  std::string_view option;
  size_t most_operands;
  int (*run)(const Invocation&);
};

constexpr Mode kModes[] = {
    {"", 1, Run},
    {"--list", 1, List},
    {"--check", 1, Check},
    {"--answers", 1, Answers},
    {"--accept", 0, Accept},
    {"--compare", 2, Compare},
    {"--report", SIZE_MAX, Report},
    {"--tables", 1, Tables},
    {"--command", 1, PrintCommand},
    {"--gc-log", SIZE_MAX, DrawGcLogs},
    {"--help", 0, Help},
    {"-h", 0, Help},
};

void SetOption(const std::string& word, Invocation& call) {
  Setting& setting = call.setting;
  const std::pair<std::string_view, std::string*> paths[] = {
      {"--root=", &setting.root},       {"--jdk=", &setting.jdk},
      {"--scratch=", &setting.scratch}, {"--valgrind=", &setting.valgrind},
      {"--tenon=", &setting.tenon},     {"--results=", &setting.results},
      {"--output=", &call.output},      {"--jars=", &setting.jars}};
  const std::string value = word.substr(word.find('=') + 1);
  for (const auto& [prefix, path] : paths) {
    if (!word.starts_with(prefix)) continue;
    if (value.empty()) Fail(word + " needs a path");
    *path = AbsolutePath(value);
    return;
  }
  if (word.starts_with("--component=")) {
    call.components.push_back(value);
  } else if (word.starts_with("--beside=")) {
    setting.peers.push_back(CheckedPeer(value));
  } else if (word.starts_with("--flag=")) {
    if (!value.starts_with('-')) Fail(word + " needs a flag, such as -Xint");
    setting.tenon_flags.push_back(value);
  } else if (word == "--profile") {
    setting.profiles = true;
  } else if (word.starts_with("--warm-up=")) {
    int& seconds = setting.longest_warm_up.emplace();
    if (!absl::SimpleAtoi(value, &seconds) || seconds < 0) {
      Fail("--warm-up needs a whole number of seconds, not '" + value + "'");
    }
  } else if (!word.starts_with("--rounds=")) {
    Fail("unknown option " + word + '\n' + kUsage);
  } else if (!absl::SimpleAtoi(value, &setting.rounds) || setting.rounds < 1) {
    Fail("--rounds needs a number from 1 up, not '" + value + "'");
  }
}

int Main(const Words& words) {
  if (words.size() > 2 && words[0] == kStopwatchOption) {
    return RunWithStopwatch(words[1], {words.begin() + 2, words.end()});
  }
  Invocation call;
  const Mode* mode = kModes;
  for (const std::string& word : words) {
    const Mode* named = std::ranges::find(kModes, word, &Mode::option);
    if (!word.starts_with('-')) {
      call.operands.push_back(word);
    } else if (named == std::end(kModes)) {
      SetOption(word, call);
    } else if (mode == kModes) {
      mode = named;
    } else {
      Fail(absl::StrFormat("%s cannot go with %s", word, mode->option));
    }
  }
  if (call.operands.size() > mode->most_operands) {
    Fail("one argument too many: " + call.operands[mode->most_operands] + '\n' +
         kUsage);
  }
  Setting& setting = call.setting;
  if (setting.root.empty() || setting.jdk.empty() || setting.scratch.empty()) {
    Fail("run this program as ./dev bench");
  }
  if (setting.results.empty()) {
    setting.results = setting.root + "/bench-results";
  }
  return mode->run(call);
}

}  // namespace
}  // namespace tenon::bench

int main(int argc, char** argv) {
  return tenon::bench::Main({argv + 1, argv + argc});
}
