// Charts in SVG, for the pages of html.h.

#ifndef TENON_TOOLS_BENCH_CHART_H_
#define TENON_TOOLS_BENCH_CHART_H_

#include <cstdint>
#include <string>
#include <vector>

namespace tenon::bench {

struct Tick {
  double value;
  std::string label;
};

struct Axis {
  // Labels the ticks, as in FormatQuantity.
  std::string unit;
  // If so, values that are not positive are drawn at its bottom.
  bool is_logarithmic = false;
  // If there are none, round ones are chosen to cover 0 and the points.
  std::vector<Tick> ticks = {};
  // A value that is always in view.
  double reach = 0;
  // What a linear axis covers in place of 0.
  double start = 0;
};

struct Point {
  double x;
  double y;
  std::string tooltip = {};
  // A range around y, if they differ.
  double low = 0;
  double high = 0;
};

struct Trace {
  enum class Style : uint8_t { kLine, kDots, kLineAndDots };

  std::string name;
  Style style;
  std::vector<Point> points = {};  // In order of x.
};

struct Chart {
  std::string title;
  int width;
  int height;
  Axis x;
  Axis y;
  std::vector<Trace> traces = {};
};

// The size of the result is bounded by the chart's, however many points it has.
std::string ToHtml(const Chart& chart);

}  // namespace tenon::bench

#endif  // TENON_TOOLS_BENCH_CHART_H_
