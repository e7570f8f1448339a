#include "tools/bench/store.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "google/protobuf/text_format.h"
#include "tools/bench/files.h"
#include "tools/bench/results.pb.h"

namespace tenon::bench {
namespace {

using google::protobuf::TextFormat;

constexpr uint32_t kFormat = 1;

static_assert(static_cast<int>(Better::kLower) == stored::Series::LOWER &&
              static_cast<int>(Better::kHigher) == stored::Series::HIGHER);

bool IsText(const std::string& path) { return path.ends_with(".txtpb"); }

void Encode(const Series& series, stored::Series& to) {
  to.set_measure(series.measure);
  if (!series.unit.empty()) to.set_unit(series.unit);
  to.set_better(static_cast<stored::Series::Better>(series.better));
  to.mutable_values()->Add(series.values.begin(), series.values.end());
  to.mutable_weights()->Add(series.weights.begin(), series.weights.end());
  if (series.percentile != 0) to.set_percentile(series.percentile);
}

void Encode(const Contender& contender, stored::Contender& to) {
  to.set_name(contender.name);
  if (!contender.command.empty()) to.set_command(contender.command);
  if (contender.is_reference) to.set_is_reference(true);
  for (const std::string& name : contender.beside) to.add_beside(name);
  for (const Series& series : contender.series) {
    Encode(series, *to.add_series());
  }
  if (!contender.failure.empty()) to.set_failure(contender.failure);
}

stored::ResultSet Encode(const ResultSet& results) {
  stored::ResultSet to;
  to.set_format(kFormat);
  to.set_started(results.started);
  to.set_jdk(results.jdk);
  stored::Commit& commit = *to.mutable_commit();
  commit.set_id(results.commit.id);
  commit.set_time(results.commit.time);
  commit.set_subject(results.commit.subject);
  commit.set_modified(results.commit.modified);
  stored::Machine& machine = *to.mutable_machine();
  machine.set_processor(results.machine.processor);
  machine.set_cores(results.machine.cores);
  machine.set_memory_bytes(results.machine.memory_bytes);
  machine.set_kernel(results.machine.kernel);
  machine.set_libc(results.machine.libc);
  for (const Benchmark& benchmark : results.benchmarks) {
    stored::Benchmark& entry = *to.add_benchmarks();
    entry.set_name(benchmark.name);
    entry.set_description(benchmark.description);
    for (const Contender& contender : benchmark.contenders) {
      Encode(contender, *entry.add_contenders());
    }
  }
  return to;
}

Contender Decode(const stored::Contender& from) {
  Contender contender = {.name = from.name(),
                         .command = from.command(),
                         .is_reference = from.is_reference(),
                         .beside = {from.beside().begin(), from.beside().end()},
                         .failure = from.failure()};
  for (const stored::Series& series : from.series()) {
    contender.series.push_back(
        {.measure = series.measure(),
         .unit = series.unit(),
         .values = {series.values().begin(), series.values().end()},
         .better = static_cast<Better>(series.better()),
         .weights = {series.weights().begin(), series.weights().end()},
         .percentile = series.percentile()});
  }
  return contender;
}

ResultSet Decode(const stored::ResultSet& from) {
  const stored::Commit& commit = from.commit();
  const stored::Machine& machine = from.machine();
  ResultSet results = {
      from.started(),
      {commit.id(), commit.time(), commit.subject(), commit.modified()},
      {machine.processor(), machine.cores(), machine.memory_bytes(),
       machine.kernel(), machine.libc()},
      from.jdk(),
      {}};
  for (const stored::Benchmark& entry : from.benchmarks()) {
    results.benchmarks.push_back({entry.name(), entry.description()});
    for (const stored::Contender& contender : entry.contenders()) {
      results.benchmarks.back().contenders.push_back(Decode(contender));
    }
  }
  return results;
}

bool IsSound(const Series& series) {
  const auto is_finite = [](double value) { return std::isfinite(value); };
  return !series.values.empty() &&
         std::ranges::all_of(series.values, is_finite) &&
         (series.weights.empty() ||
          series.weights.size() == series.values.size());
}

}  // namespace

void Save(const ResultSet& results, const std::string& path) {
  const stored::ResultSet message = Encode(results);
  WriteFile(path,
            IsText(path) ? message.DebugString() : message.SerializeAsString());
}

ResultSet Load(const std::string& path) {
  const std::string bytes = ReadFile(path);
  stored::ResultSet message;
  const bool parsed = IsText(path)
                          ? TextFormat::ParseFromString(bytes, &message)
                          : message.ParseFromString(bytes);
  if (!parsed || message.format() == 0) {
    Fail(path + " is not a result set, or is not whole");
  }
  if (message.format() > kFormat) {
    Fail(path + " has format " + std::to_string(message.format()) +
         ", and needs a later release of this tool");
  }
  ResultSet results = Decode(message);
  for (const Benchmark& benchmark : results.benchmarks) {
    for (const Contender& contender : benchmark.contenders) {
      if (!std::ranges::all_of(contender.series, IsSound)) {
        Fail(path + " has damaged samples for " + benchmark.name);
      }
    }
  }
  return results;
}

std::vector<ResultSet> LoadHistory(const std::vector<std::string>& paths) {
  std::vector<ResultSet> history;
  for (const std::string& path : paths) {
    if (!IsFolder(path)) history.push_back(Load(path));
    const std::string folder = path + '/';
    for (const std::string& name : NamesIn(folder)) {
      if (name.ends_with(".pb")) history.push_back(Load(folder + name));
    }
  }
  std::ranges::stable_sort(history, {}, [](const ResultSet& results) {
    return std::pair(
        results.commit.id.empty() ? results.started : results.commit.time,
        results.started);
  });
  return history;
}

}  // namespace tenon::bench
