// Ratios with 95% confidence intervals.
//
// A machine's speed drifts, so two long series of runs cannot be compared. Two
// short runs back to back see much the same machine, and their ratio is the
// sample. Samples are averaged as logarithms, which treats "twice" and "half"
// alike. Now and then a run is disturbed, so the highest and the lowest fifth
// are trimmed, and the interval is Student's for a trimmed mean (Yuen's
// method).

#ifndef TENON_TOOLS_BENCH_STATISTICS_H_
#define TENON_TOOLS_BENCH_STATISTICS_H_

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

namespace tenon::bench {

// With fewer, the spread is a guess, and an interval tells only of that.
inline constexpr size_t kRoundsForInterval = 5;

struct Ratio {
  bool is_surely_below_one() const { return has_interval && high < 1; }
  bool is_surely_above_one() const { return has_interval && low > 1; }

  double value = 1;
  bool has_interval = false;  // That takes kRoundsForInterval samples.
  double low = 0;
  double high = 0;
};

double Median(std::vector<double> values);

// Each value over its partner; empty unless all have one and are positive.
std::vector<double> Quotients(std::span<const double> numerators,
                              std::span<const double> denominators);

// Each of these is empty unless it is given values, all of them positive.
//
// What the ratios of pairs say of the true one.
std::optional<Ratio> EstimateRatio(std::span<const double> ratios);
// How many times `before` is `after`, which were sampled apart.
std::optional<Ratio> EstimateChange(std::span<const double> before,
                                    std::span<const double> after);

// It has no interval.
Ratio GeometricMean(std::span<const double> ratios);

}  // namespace tenon::bench

#endif  // TENON_TOOLS_BENCH_STATISTICS_H_
