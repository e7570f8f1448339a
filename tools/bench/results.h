// Results in memory. results.proto explains the fields; these plain twins of
// its messages spare the other files protobuf's headers.

#ifndef TENON_TOOLS_BENCH_RESULTS_H_
#define TENON_TOOLS_BENCH_RESULTS_H_

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tenon::bench {

enum class Better : uint8_t { kUnknown, kLower, kHigher };

struct Series {
  // The median; or, of shares, the share of the whole.
  double Typical() const;
  bool operator==(const Series&) const = default;

  std::string measure;
  std::string unit;
  std::vector<double> values;  // Never empty.
  Better better = Better::kLower;
  std::vector<double> weights = {};
  double percentile = 0;
};

struct Contender {
  const Series* Find(std::string_view measure) const;
  // Appends a round, whose series have one value each. Refuses one that
  // measured other things than the rounds before it.
  [[nodiscard]] bool Record(const std::vector<Series>& round);
  // None of its figures is believed after that.
  void Disqualify(std::string reason);
  bool operator==(const Contender&) const = default;

  std::string name;
  std::string command = {};
  bool is_reference = false;
  std::vector<std::string> beside = {};
  std::vector<Series> series = {};
  std::string failure = {};
};

struct Benchmark {
  std::string_view group() const;
  std::string_view member() const;
  const Contender* Find(std::string_view contender) const;
  bool operator==(const Benchmark&) const = default;

  std::string name;
  std::string description = {};
  std::vector<Contender> contenders = {};
};

struct Commit {
  // Seven digits, and a plus if it was modified.
  std::string Abbreviation() const;
  bool operator==(const Commit&) const = default;

  std::string id;
  int64_t time = 0;
  std::string subject;
  bool modified = false;
};

struct Machine {
  std::string Description() const;
  bool operator==(const Machine&) const = default;

  std::string processor;
  int32_t cores = 0;
  int64_t memory_bytes = 0;
  std::string kernel;
  std::string libc;
};

struct ResultSet {
  const Benchmark* Find(std::string_view benchmark) const;
  bool operator==(const ResultSet&) const = default;

  int64_t started = 0;
  Commit commit;
  Machine machine;
  std::string jdk;
  std::vector<Benchmark> benchmarks;
};

// Benchmarks whose names begin with the same GROUP/.
using Group = std::vector<const Benchmark*>;

// The last result that `history` has for each benchmark, in order of first
// appearance.
std::vector<Group> LatestGroups(std::span<const ResultSet> history);

// `format` is that of strftime.
std::string FormatUtc(int64_t seconds, const char* format);

}  // namespace tenon::bench

#endif  // TENON_TOOLS_BENCH_RESULTS_H_
