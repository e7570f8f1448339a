// Compares two VMs by paired runs of a workload.
//
// A machine's speed drifts, so two long series of runs cannot be compared. Two
// short runs back to back see much the same machine: their ratio is the sample,
// and the median of those ratios is the result.

#ifndef TENON_TOOLS_BENCH_COMPARISON_H_
#define TENON_TOOLS_BENCH_COMPARISON_H_

#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace tenon::bench {

// What one run of a workload computed, and how long it took.
struct Run {
  // A line "NAME_us N" of the output is a time that the workload measured
  // itself; every other line is a result. If it measured nothing, its one time
  // is that of the whole process, and has no name.
  static Run FromOutput(std::string_view output, double process_microseconds);

  std::string results;
  std::map<std::string, double> microseconds;
  double peak_kibibytes = 0;
};

struct Figure {
  std::string name;
  double subject_microseconds;
  double reference_microseconds;
  double ratio;
  double lowest_ratio;
  double highest_ratio;
};

class Comparison {
 public:
  // Refuses a pair of runs that disagree in their results or in what they
  // timed: the time of a wrong answer means nothing.
  [[nodiscard]] bool Add(const Run& subject, const Run& reference);

  // The medians of each time, in order of name.
  std::vector<Figure> Figures() const;
  // The medians of the subject's and of the reference's resident memory.
  std::pair<double, double> PeakKibibytes() const;

 private:
  struct Samples {
    std::vector<double> subject;
    std::vector<double> reference;
    std::vector<double> ratios;
  };

  std::map<std::string, Samples> samples_;
  std::vector<double> subject_peaks_;
  std::vector<double> reference_peaks_;
};

double GeometricMeanRatio(const std::vector<Figure>& figures);

}  // namespace tenon::bench

#endif  // TENON_TOOLS_BENCH_COMPARISON_H_
