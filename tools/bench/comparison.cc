#include "tools/bench/comparison.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <string>
#include <string_view>
#include <vector>

namespace tenon::bench {
namespace {

double Median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

}  // namespace

Run Run::FromOutput(std::string_view output, double process_microseconds) {
  constexpr std::string_view kUnit = "_us ";
  Run run;
  while (!output.empty()) {
    const std::string line(output.substr(0, output.find('\n')));
    output.remove_prefix(std::min(line.size() + 1, output.size()));
    const size_t unit = line.find(kUnit);
    if (unit == std::string::npos) {
      run.results.append(line).push_back('\n');
    } else {
      // Times are whole microseconds, and a ratio must not divide by zero.
      run.microseconds[line.substr(0, unit)] =
          std::max(1.0, std::strtod(&line[unit + kUnit.size()], nullptr));
    }
  }
  if (run.microseconds.empty()) run.microseconds[""] = process_microseconds;
  return run;
}

bool Comparison::Add(const Run& subject, const Run& reference) {
  auto same_name = [](auto& a, auto& b) { return a.first == b.first; };
  if (subject.results != reference.results ||
      !std::ranges::equal(subject.microseconds, reference.microseconds,
                          same_name)) {
    return false;
  }
  for (const auto& [name, time] : subject.microseconds) {
    Samples& samples = samples_[name];
    samples.subject.push_back(time);
    samples.reference.push_back(reference.microseconds.at(name));
    samples.ratios.push_back(time / samples.reference.back());
  }
  subject_peaks_.push_back(subject.peak_kibibytes);
  reference_peaks_.push_back(reference.peak_kibibytes);
  return true;
}

std::pair<double, double> Comparison::PeakKibibytes() const {
  return {Median(subject_peaks_), Median(reference_peaks_)};
}

std::vector<Figure> Comparison::Figures() const {
  std::vector<Figure> figures;
  figures.reserve(samples_.size());
  for (const auto& [name, samples] : samples_) {
    const auto [lowest, highest] = std::ranges::minmax(samples.ratios);
    figures.push_back({name, Median(samples.subject), Median(samples.reference),
                       Median(samples.ratios), lowest, highest});
  }
  return figures;
}

double GeometricMeanRatio(const std::vector<Figure>& figures) {
  double sum = 0;
  for (const Figure& figure : figures) sum += std::log(figure.ratio);
  return std::exp(sum / static_cast<double>(figures.size()));
}

}  // namespace tenon::bench
