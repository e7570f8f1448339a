#include "tools/bench/statistics.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <numeric>

namespace tenon::bench {
namespace {

// An estimate of a logarithm.
struct Mean {
  double value;
  double variance;  // Of the estimate, not of the samples.
  double freedom;
};

// The 97.5th percentile of Student's t. Freedom is rounded down, which widens.
double StudentQuantile(double freedom) {
  constexpr double kFirst[] = {12.706, 4.303, 3.182, 2.776, 2.571,
                               2.447,  2.365, 2.306, 2.262};
  const auto whole = static_cast<size_t>(std::max(1.0, freedom + 1e-9));
  if (whole <= std::size(kFirst)) return kFirst[whole - 1];
  return 1.96 + 2.372 / freedom + 3.1 / (freedom * freedom);
}

double Average(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.) /
         static_cast<double>(values.size());
}

bool AllPositive(std::span<const double> values) {
  return !values.empty() &&
         std::ranges::all_of(values, [](double value) { return value > 0; });
}

std::vector<double> Logarithms(std::span<const double> values) {
  std::vector<double> logarithms(values.begin(), values.end());
  for (double& value : logarithms) value = std::log(value);
  return logarithms;
}

Mean TrimmedMean(std::vector<double> values) {
  std::ranges::sort(values);
  const size_t trimmed = values.size() / 5;
  const auto kept =
      std::span(values).subspan(trimmed, values.size() - 2 * trimmed);
  const double mean = Average(kept);
  if (values.size() < kRoundsForInterval) return {mean, 0, 0};

  // For the spread, a trimmed value counts as the nearest one that is kept.
  for (double& value : values) {
    value = std::clamp(value, kept.front(), kept.back());
  }
  const double centre = Average(values);
  double squares = 0;
  for (const double value : values) {
    squares += (value - centre) * (value - centre);
  }
  const auto count = static_cast<double>(kept.size());
  return {mean, squares / (count * (count - 1)), count - 1};
}

Ratio Exponential(const Mean& mean) {
  if (mean.freedom == 0) return {std::exp(mean.value)};
  const double margin =
      StudentQuantile(mean.freedom) * std::sqrt(mean.variance);
  return {std::exp(mean.value), true, std::exp(mean.value - margin),
          std::exp(mean.value + margin)};
}

// Welch's, for the difference of two means.
double JointFreedom(const Mean& a, const Mean& b) {
  const double variance = a.variance + b.variance;
  if (a.freedom == 0 || b.freedom == 0) return 0;
  if (variance == 0) return a.freedom + b.freedom;
  return variance * variance /
         (a.variance * a.variance / a.freedom +
          b.variance * b.variance / b.freedom);
}

}  // namespace

double Median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

std::vector<double> Quotients(std::span<const double> numerators,
                              std::span<const double> denominators) {
  if (numerators.size() != denominators.size() || !AllPositive(numerators) ||
      !AllPositive(denominators)) {
    return {};
  }
  std::vector<double> quotients(numerators.size());
  for (size_t i = 0; i < quotients.size(); ++i) {
    quotients[i] = numerators[i] / denominators[i];
  }
  return quotients;
}

std::optional<Ratio> EstimateRatio(std::span<const double> ratios) {
  if (!AllPositive(ratios)) return std::nullopt;
  return Exponential(TrimmedMean(Logarithms(ratios)));
}

std::optional<Ratio> EstimateChange(std::span<const double> before,
                                    std::span<const double> after) {
  if (!AllPositive(before) || !AllPositive(after)) return std::nullopt;
  const Mean from = TrimmedMean(Logarithms(before));
  const Mean to = TrimmedMean(Logarithms(after));
  return Exponential({to.value - from.value, from.variance + to.variance,
                      JointFreedom(from, to)});
}

Ratio GeometricMean(std::span<const double> ratios) {
  return {std::exp(Average(Logarithms(ratios)))};
}

}  // namespace tenon::bench
