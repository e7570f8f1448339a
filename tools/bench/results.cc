#include "tools/bench/results.h"

#include <algorithm>
#include <ctime>
#include <numeric>
#include <utility>

#include "tools/bench/statistics.h"

namespace tenon::bench {
namespace {

template <typename Item>
const Item* FindBy(const std::vector<Item>& items, std::string Item::* key,
                   std::string_view wanted) {
  const auto found = std::ranges::find(items, wanted, key);
  return found == items.end() ? nullptr : &*found;
}

void Append(std::vector<double>& to, const std::vector<double>& more) {
  to.insert(to.end(), more.begin(), more.end());
}

}  // namespace

double Series::Typical() const {
  if (weights.empty()) return Median(values);
  return std::inner_product(values.begin(), values.end(), weights.begin(), 0.) /
         std::accumulate(weights.begin(), weights.end(), 0.);
}

const Series* Contender::Find(std::string_view measure) const {
  return FindBy(series, &Series::measure, measure);
}

bool Contender::Record(const std::vector<Series>& round) {
  if (series.empty()) {
    series = round;
    return true;
  }
  if (!std::ranges::equal(series, round, {}, &Series::measure,
                          &Series::measure)) {
    return false;
  }
  for (size_t i = 0; i < round.size(); ++i) {
    Append(series[i].values, round[i].values);
    Append(series[i].weights, round[i].weights);
  }
  return true;
}

void Contender::Disqualify(std::string reason) {
  series.clear();
  failure = std::move(reason);
}

std::string_view Benchmark::group() const {
  return std::string_view(name).substr(0, name.find('/'));
}

std::string_view Benchmark::member() const {
  return std::string_view(name).substr(name.find('/') + 1);
}

const Contender* Benchmark::Find(std::string_view contender) const {
  return FindBy(contenders, &Contender::name, contender);
}

std::string Commit::Abbreviation() const {
  return id.empty() ? "unknown" : id.substr(0, 7) + (modified ? "+" : "");
}

std::string Machine::Description() const {
  return processor + ", " + std::to_string(cores) + " cores, " +
         std::to_string((memory_bytes + (1 << 29)) >> 30) + " GB, Linux " +
         kernel + ", glibc " + libc;
}

const Benchmark* ResultSet::Find(std::string_view benchmark) const {
  return FindBy(benchmarks, &Benchmark::name, benchmark);
}

std::vector<Group> LatestGroups(std::span<const ResultSet> history) {
  std::vector<Group> groups;
  for (const ResultSet& results : history) {
    for (const Benchmark& benchmark : results.benchmarks) {
      const auto found = std::ranges::find(
          groups, benchmark.group(),
          [](const Group& group) { return group.front()->group(); });
      Group& group = found == groups.end() ? groups.emplace_back() : *found;
      const auto earlier =
          std::ranges::find(group, benchmark.name, &Benchmark::name);
      (earlier == group.end() ? group.emplace_back() : *earlier) = &benchmark;
    }
  }
  return groups;
}

std::string FormatUtc(int64_t seconds, const char* format) {
  std::tm parts = {};
  gmtime_r(&seconds, &parts);
  char text[64];
  return {text, std::strftime(text, sizeof text, format, &parts)};
}

}  // namespace tenon::bench
