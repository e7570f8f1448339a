#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "tools/bench/chart.h"
#include "tools/bench/figures.h"
#include "tools/bench/html.h"
#include "tools/bench/report.h"

namespace tenon::bench {
namespace {

using History = std::span<const ResultSet>;
using enum Trace::Style;

// A trend shows this many of the latest runs.
constexpr size_t kLongestTrend = 60;

std::string Origin(const ResultSet& results) {
  return absl::StrCat(results.commit.Abbreviation(), " “",
                      results.commit.subject, "”, run on ",
                      FormatUtc(results.started, "%F at %R UTC"));
}

// The tail is what matters, so each further nine gets the same width.
double Nines(double percentile) {
  constexpr double kSlowest = 5;
  return percentile >= 100
             ? kSlowest
             : std::min(kSlowest, -std::log10(1 - percentile / 100));
}

std::string LatencyCurves(const Benchmark& benchmark) {
  Chart chart = {absl::StrCat(benchmark.member(),
                              ": response time by percentile, with the range "
                              "of the rounds"),
                 860,
                 330,
                 {.ticks = {{Nines(50), "50%"},
                            {Nines(90), "90%"},
                            {Nines(99), "99%"},
                            {Nines(99.9), "99.9%"},
                            {Nines(99.99), "99.99%"},
                            {Nines(100), "slowest"}}},
                 {.unit = "s", .is_logarithmic = true}};
  for (const Contender& contender : benchmark.contenders) {
    Trace trace = {contender.name, kLineAndDots};
    for (const Series& series : contender.series) {
      if (series.percentile == 0) continue;
      const auto [low, high] = std::ranges::minmax(series.values);
      trace.points.push_back({Nines(series.percentile), series.Typical(),
                              absl::StrCat(contender.name, ", ", series.measure,
                                           ": ", FormatTypical(series)),
                              low, high});
      chart.y.reach = std::max(chart.y.reach, high);
    }
    std::ranges::sort(trace.points, {}, &Point::x);
    if (!trace.points.empty()) chart.traces.push_back(std::move(trace));
  }
  return chart.traces.empty() ? "" : ToHtml(chart);
}

// Of the ratio to `yardstick`, or of the figure itself if that is empty.
Trace TrendOf(std::span<const ResultSet* const> runs, const std::string& name,
              const std::string& measure, const std::string& subject,
              const std::string& yardstick) {
  Trace trace = {yardstick.empty() ? subject : subject + " / " + yardstick,
                 kLineAndDots};
  for (size_t i = 0; i < runs.size(); ++i) {
    const Benchmark& benchmark = *runs[i]->Find(name);
    const Contender* contender = benchmark.Find(subject);
    const Series* series = contender ? contender->Find(measure) : nullptr;
    const std::string origin = absl::StrCat("\n", Origin(*runs[i]), "\n",
                                            runs[i]->machine.Description());
    const auto x = static_cast<double>(i);
    if (series && yardstick.empty()) {
      trace.points.push_back(
          {x, series->Typical(), FormatTypical(*series) + origin});
    } else if (const auto ratio =
                   RatioOf(benchmark, measure, subject, yardstick)) {
      trace.points.push_back({x, ratio->value, FormatRatio(*ratio) + origin,
                              ratio->low, ratio->high});
    }
  }
  return trace;
}

// Ratios are drawn where there are any, as they depend less on the machine.
std::string Trend(std::span<const ResultSet* const> runs,
                  const Benchmark& latest, const Series& kind) {
  Chart chart = {absl::StrCat(latest.member(), ", ", kind.measure), 360, 150};
  for (const Contender& contender : latest.contenders) {
    for (const std::string& yardstick : contender.beside) {
      Trace trace =
          TrendOf(runs, latest.name, kind.measure, contender.name, yardstick);
      if (!trace.points.empty()) chart.traces.push_back(std::move(trace));
    }
  }
  if (chart.traces.empty()) {
    chart.y.unit = kind.unit;
    for (const Contender& contender : latest.contenders) {
      chart.traces.push_back(
          TrendOf(runs, latest.name, kind.measure, contender.name, ""));
    }
  }
  const size_t gaps = std::min<size_t>(runs.size() - 1, 3);
  for (size_t i = 0; i <= gaps; ++i) {
    const size_t run = i * (runs.size() - 1) / gaps;
    chart.x.ticks.push_back(
        {static_cast<double>(run), runs[run]->commit.Abbreviation()});
  }
  return ToHtml(chart);
}

std::vector<const ResultSet*> RunsOf(const Benchmark& benchmark,
                                     History history) {
  std::vector<const ResultSet*> runs;
  for (const ResultSet& results : history) {
    if (results.Find(benchmark.name)) runs.push_back(&results);
  }
  if (runs.size() > kLongestTrend) {
    runs.erase(runs.begin(), runs.end() - kLongestTrend);
  }
  return runs;
}

std::string Section(const Group& group, History history) {
  std::string failures, curves, trends, commands;
  std::vector<const ResultSet*> sources;
  for (const Benchmark* benchmark : group) {
    for (const Contender& contender : benchmark->contenders) {
      const std::string who =
          absl::StrCat(benchmark->member(), ", ", contender.name, ": ");
      if (!contender.failure.empty()) {
        failures += Element("pre", who + contender.failure, "bad");
      }
      if (!contender.command.empty()) {
        absl::StrAppend(&commands, who, contender.command, "\n");
      }
    }
    curves += LatencyCurves(*benchmark);
    const std::vector<const ResultSet*> runs = RunsOf(*benchmark, history);
    if (std::ranges::count(sources, runs.back()) == 0) {
      sources.push_back(runs.back());
    }
    if (runs.size() < 2) continue;
    for (const Series* kind : RowsOf(*benchmark)) {
      trends += Trend(runs, *benchmark, *kind);
    }
  }

  const std::string_view name = group[0]->group();
  std::string html =
      absl::StrCat("<h2 id=\"", Escape(name), "\">", Escape(name), "</h2>",
                   Element("p", group[0]->description, "note"),
                   ToHtml(GroupTable(group)), failures, curves);
  if (!trends.empty()) {
    absl::StrAppend(&html, group.size() < 5 ? "<details open>" : "<details>",
                    "<summary>Trends over commits</summary>"
                    "<div class=\"charts\">",
                    trends, "</div></details>");
  }
  html += "<details><summary>Commits, machines and commands</summary>";
  for (const ResultSet* source : sources) {
    html +=
        Element("p", Origin(*source) + ". " + source->machine.Description());
  }
  return html + Element("pre", commands) + "</details>\n";
}

}  // namespace

std::string ResultsReport(History history) {
  const ResultSet& newest = history.back();
  std::string navigation, sections;
  for (const Group& group : LatestGroups(history)) {
    const std::string name = Escape(group[0]->group());
    absl::StrAppend(&navigation, "<a href=\"#", name, "\">", name, "</a>");
    sections += Section(group, history);
  }
  return Page(
      "Tenon benchmarks",
      absl::StrCat(
          Element("p", absl::StrCat("Newest: commit ", Origin(newest), ". ",
                                    newest.machine.Description(), ", JDK ",
                                    newest.jdk, ".")),
          Element("p",
                  "Each benchmark shows its latest result: the median of the "
                  "rounds, and ratios with their 95% confidence intervals. A "
                  "bar runs from 1, on a scale from ⅛ to 8. It is green where "
                  "the first of the two is ahead, red where it is behind, and "
                  "grey where the interval leaves that open.",
                  "note"),
          "<nav>", navigation, "</nav>\n", sections));
}

}  // namespace tenon::bench
