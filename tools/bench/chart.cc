#include "tools/bench/chart.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <span>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "re2/re2.h"
#include "tools/bench/html.h"
#include "tools/bench/table.h"

namespace tenon::bench {
namespace {

constexpr double kLeft = 62, kRight = 34, kTop = 10, kBottom = 26;
constexpr size_t kColours = 8;  // The page's --c0 to --c7.

Tick RoundTick(double value, const std::string& unit) {
  std::string label = FormatQuantity(value, unit);
  RE2::Replace(&label, R"(\.0+\b|(\.\d*[1-9])0+\b)", R"(\1)");
  return {value, label};
}

Tick ClockTick(double seconds) {
  return {seconds, absl::StrFormat("%.0f h %02.0f", std::floor(seconds / 3600),
                                   std::fmod(seconds, 3600) / 60)};
}

// The least round number that is `rough` or more.
double RoundStep(double rough, const std::string& unit) {
  if (unit == "B") return std::exp2(std::ceil(std::log2(rough)));
  if (unit == "s" && rough > 50) {
    for (const double minutes : {1, 2, 5, 10, 15, 30, 60, 120, 360, 720}) {
      if (minutes * 60 >= rough) return minutes * 60;
    }
    return 86400 * RoundStep(std::max(1.0, rough / 86400), "");
  }
  const double power = std::pow(10, std::floor(std::log10(rough)));
  for (const double factor : {1, 2, 5}) {
    if (power * factor >= rough) return power * factor;
  }
  return power * 10;
}

std::vector<Tick> ChooseTicks(const Axis& axis, std::span<const double> values,
                              double count) {
  if (!axis.ticks.empty()) return axis.ticks;
  double least = HUGE_VAL, most = axis.reach;
  for (const double value : values) {
    if (value > 0) least = std::min(least, value);
    most = std::max(most, value);
  }
  if (most <= axis.start) most = axis.start + 1;
  std::vector<Tick> ticks;
  if (axis.is_logarithmic) {
    const auto first =
        static_cast<int>(std::floor(std::log10(std::min(least, most))));
    const int last =
        std::max(first + 1, static_cast<int>(std::ceil(std::log10(most))));
    for (int power = first; power <= last; ++power) {
      ticks.push_back(RoundTick(std::pow(10, power), axis.unit));
      if (power == last || last - first > 2) continue;
      for (const double factor : {2, 5}) {
        ticks.push_back(RoundTick(factor * std::pow(10, power), axis.unit));
      }
    }
    return ticks;
  }
  const double step = RoundStep((most - axis.start) / count, axis.unit);
  const double first = std::floor(axis.start / step);
  for (int i = 0; i <= count + 1 && step * (first + i - 0.999) < most; ++i) {
    const double value = step * (first + i);
    ticks.push_back(axis.unit == "s" && step >= 60
                        ? ClockTick(value)
                        : RoundTick(value, axis.unit));
  }
  return ticks;
}

// Maps an axis, from its first tick to its last, onto pixels.
struct Scale {
  double operator()(double value) const {
    const double first = ticks.front().value, last = ticks.back().value;
    if (first == last) return (from + to) / 2;
    value = std::clamp(value, first, last);
    return from +
           (to - from) * (is_logarithmic
                              ? std::log(value / first) / std::log(last / first)
                              : (value - first) / (last - first));
  }

  std::vector<Tick> ticks;
  bool is_logarithmic;
  double from;
  double to;
};

std::string Grid(const Scale& x, const Scale& y) {
  std::string svg;
  for (const Tick& tick : y.ticks) {
    absl::StrAppendFormat(
        &svg,
        R"(<path class="grid" d="M%.0f %.1fH%.0f"/>)"
        R"(<text x="%.0f" y="%.1f" text-anchor="end">%s</text>)",
        x.from, y(tick.value), x.to, x.from - 8, y(tick.value) + 4,
        Escape(tick.label));
  }
  for (const Tick& tick : x.ticks) {
    absl::StrAppendFormat(
        &svg,
        R"(<path class="grid" d="M%.1f %.0fv5"/>)"
        R"(<text x="%.1f" y="%.0f" text-anchor="middle">%s</text>)",
        x(tick.value), y.from, x(tick.value), y.from + 19, Escape(tick.label));
  }
  return svg;
}

// Of the points in one column of pixels, only the extremes show.
std::string Line(std::span<const Point> points, const Scale& x,
                 const Scale& y) {
  std::string svg = R"(<polyline class="line" points=")";
  while (!points.empty()) {
    const double column = std::floor(x(points[0].x));
    const auto end = std::find_if(
        points.begin() + 1, points.end(),
        [&](const Point& point) { return std::floor(x(point.x)) != column; });
    const auto [low, high] =
        std::ranges::minmax_element(points.begin(), end, {}, &Point::y);
    for (const auto point : {std::min(low, high), std::max(low, high)}) {
      absl::StrAppendFormat(&svg, "%.1f,%.1f ", x(point->x), y(point->y));
    }
    points = {end, points.end()};
  }
  return svg + "\"/>";
}

// A dot that would hide another is left out.
std::string Dots(std::span<const Point> points, const Scale& x,
                 const Scale& y) {
  std::string svg;
  std::set<std::pair<int, int>> taken;
  for (const Point& point : points) {
    if (!taken
             .emplace(static_cast<int>(x(point.x) / 4),
                      static_cast<int>(y(point.y) / 4))
             .second) {
      continue;
    }
    if (point.low != point.high) {
      absl::StrAppendFormat(&svg, R"(<path class="span" d="M%.1f %.1fV%.1f"/>)",
                            x(point.x), y(point.low), y(point.high));
    }
    absl::StrAppendFormat(
        &svg, R"(<circle cx="%.1f" cy="%.1f" r="3">%s</circle>)", x(point.x),
        y(point.y), Element("title", point.tooltip));
  }
  return svg;
}

}  // namespace

std::string ToHtml(const Chart& chart) {
  std::vector<double> xs, ys;
  for (const Trace& trace : chart.traces) {
    for (const Point& point : trace.points) {
      xs.push_back(point.x);
      ys.push_back(point.y);
    }
  }
  if (xs.empty()) return "";
  const Scale x = {ChooseTicks(chart.x, xs, 14), chart.x.is_logarithmic, kLeft,
                   chart.width - kRight};
  const Scale y = {ChooseTicks(chart.y, ys, chart.height < 200 ? 4 : 6),
                   chart.y.is_logarithmic, chart.height - kBottom, kTop};
  std::string legend, svg = Grid(x, y);
  for (size_t i = 0; i < chart.traces.size(); ++i) {
    const Trace& trace = chart.traces[i];
    const std::string colour =
        absl::StrFormat(R"css( style="color: var(--c%d)")css", i % kColours);
    absl::StrAppend(&legend, "<span><i", colour, "></i>", Escape(trace.name),
                    "</span>");
    absl::StrAppend(
        &svg, "\n<g", colour, ">",
        trace.style == Trace::Style::kDots ? "" : Line(trace.points, x, y),
        trace.style == Trace::Style::kLine ? "" : Dots(trace.points, x, y),
        "</g>");
  }
  return absl::StrFormat(
      R"(<figure>%s<div class="legend">%s</div><svg role="img" )"
      R"(aria-label="%s" viewBox="0 0 %d %d" style="max-width: %dpx">%s</svg>)"
      "</figure>\n",
      Element("figcaption", chart.title), legend, Escape(chart.title),
      chart.width, chart.height, chart.width, svg);
}

}  // namespace tenon::bench
