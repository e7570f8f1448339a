#include "tools/bench/components.h"

#include <algorithm>
#include <map>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "google/protobuf/struct.pb.h"
#include "google/protobuf/util/json_util.h"
#include "re2/re2.h"
#include "tools/bench/files.h"

namespace tenon::bench {
namespace {

using google::protobuf::Struct;
using google::protobuf::Value;

const Value& FieldOf(const Struct& object, const char* name) {
  const auto found = object.fields().find(name);
  return found == object.fields().end() ? Value::default_instance()
                                        : found->second;
}

// The time of an iteration, and the counters. Every number in a report that is
// not the library's own is a counter.
std::vector<Series> FiguresIn(const Struct& report) {
  constexpr std::string_view kOwn[] = {
      "cpu_time",    "family_index",
      "iterations",  "per_family_instance_index",
      "real_time",   "repetition_index",
      "repetitions", "threads"};
  const std::string& unit = FieldOf(report, "time_unit").string_value();
  const double per_second = unit == "ns"   ? 1e9
                            : unit == "us" ? 1e6
                            : unit == "ms" ? 1e3
                                           : 1;
  std::vector<Series> figures = {
      {"time",
       "s",
       {FieldOf(report, "real_time").number_value() / per_second}}};
  for (const auto& [name, value] : report.fields()) {
    if (!value.has_number_value() || std::ranges::count(kOwn, name) != 0) {
      continue;
    }
    const double number = value.number_value();
    if (name == "bytes_per_second") {
      figures.push_back({"throughput", "B/s", {number}, Better::kHigher});
    } else if (name == "items_per_second") {
      figures.push_back({"items", "/s", {number}, Better::kHigher});
    } else {
      figures.push_back({name, "", {number}, Better::kUnknown});
    }
  }
  std::ranges::sort(figures.begin() + 1, figures.end(), {}, &Series::measure);
  return figures;
}

// Returns what went wrong.
std::string RunRound(const std::string& program, std::string name,
                     const Setting& setting, Contender& contender) {
  const std::string path = setting.scratch + "/benchmark.json";
  Remove(path);
  RE2::GlobalReplace(&name, R"([$()*+.?[\\\]^{|}])", R"(\\\0)");
  const Outcome outcome =
      Execute({{program, "--benchmark_filter=^" + name + "$",
                "--benchmark_min_time=0.1s", "--benchmark_out=" + path},
               setting.root});
  if (outcome.wait_status != 0) return outcome.Failure();
  Struct json;
  if (!Exists(path) ||
      !google::protobuf::util::JsonStringToMessage(ReadFile(path), &json)
           .ok() ||
      FieldOf(json, "benchmarks").list_value().values().empty()) {
    return "it wrote no report that can be read\n" + outcome.errors;
  }
  const Struct& report =
      FieldOf(json, "benchmarks").list_value().values(0).struct_value();
  for (const char* complaint : {"error_message", "skip_message"}) {
    if (report.fields().contains(complaint)) {
      return "it said: " + FieldOf(report, complaint).string_value();
    }
  }
  return contender.Record(FiguresIn(report)) ? "" : "its counters change";
}

// One of the program's benchmarks, by its whole name.
struct Entry {
  std::string name;
  std::string contender;
};

// Each round has a process of its own, as a process's addresses affect its
// speed. The last entry is the others' yardstick.
std::vector<Contender> Run(const std::string& program,
                           const std::vector<Entry>& entries,
                           const Setting& setting, const Progress& progress) {
  std::vector<Contender> contenders;
  contenders.reserve(entries.size());
  for (const Entry& entry : entries) {
    contenders.push_back(
        {.name = entry.contender, .beside = {entries.back().contender}});
  }
  contenders.back().beside.clear();
  const int rounds = setting.rounds != 0 ? setting.rounds : 3;
  for (int round = 0; round < rounds; ++round) {
    progress(absl::StrCat("round ", round + 1, " of ", rounds));
    for (size_t turn = 0; turn < entries.size(); ++turn) {
      const size_t i = (round + turn) % entries.size();
      if (!contenders[i].failure.empty()) continue;
      const std::string failure =
          RunRound(program, entries[i].name, setting, contenders[i]);
      if (!failure.empty()) contenders[i].Disqualify(failure);
    }
  }
  return contenders;
}

}  // namespace

std::vector<Job> ComponentJobs(const std::string& label,
                               const Setting& setting) {
  std::string package, target;
  if (!RE2::FullMatch(label, "//(.+):(.+)", &package, &target)) {
    Fail(label + " is not a label such as //heap:heap_benchmark");
  }
  const std::string program =
      absl::StrCat(setting.root, "/bazel-bin/", package, "/", target);
  const Outcome list = Execute({{program, "--benchmark_list_tests"}});
  if (list.wait_status != 0) Fail(label + " failed: " + list.Failure());
  Words names;
  std::map<std::string, std::vector<Entry>> entries;
  for (const std::string_view line :
       absl::StrSplit(list.output, '\n', absl::SkipEmpty())) {
    Entry entry = {std::string(line), "Tenon"};
    std::string name = entry.name;
    RE2::PartialMatch(entry.name, "^(.*)/on:([^/]+)", &name, &entry.contender);
    if (!entries.contains(name)) names.push_back(name);
    entries[name].push_back(entry);
  }
  std::vector<Job> jobs;
  for (const std::string& member : names) {
    const std::string name = absl::StrCat(package, "/", member);
    jobs.push_back({name, [name, program, rivals = entries[member],
                           &setting](const Progress& progress) {
                      return Benchmark{
                          name,
                          "The component alone, by Google Benchmark. A time "
                          "is that of one iteration.",
                          Run(program, rivals, setting, progress)};
                    }});
  }
  return jobs;
}

}  // namespace tenon::bench
