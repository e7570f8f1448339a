#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "tools/bench/chart.h"
#include "tools/bench/html.h"
#include "tools/bench/report.h"
#include "tools/bench/table.h"

namespace tenon::bench {
namespace {

constexpr int kWidth = 1100;

using Delays = std::vector<GcLog::Delay>;

std::map<std::string, Delays> ByKind(const GcLog& log) {
  std::map<std::string, Delays> kinds;
  for (const Delays* delays : {&log.pauses, &log.stalls}) {
    for (const GcLog::Delay& delay : *delays) {
      kinds[delay.kind].push_back(delay);
    }
  }
  return kinds;
}

std::vector<Cell> SummaryRow(const std::string& kind, const Delays& delays) {
  std::vector<double> times(delays.size());
  std::ranges::transform(delays, times.begin(), &GcLog::Delay::seconds);
  std::ranges::sort(times);
  const auto count = static_cast<double>(times.size());
  const auto short_ones = static_cast<double>(
      std::ranges::lower_bound(times, 1e-3) - times.begin());
  return {
      {kind},
      {FormatQuantity(count, "")},
      {FormatQuantity(std::accumulate(times.begin(), times.end(), 0.), "s")},
      {FormatQuantity(Median(times), "s")},
      {FormatQuantity(times[(times.size() * 99 + 99) / 100 - 1], "s")},
      {FormatQuantity(times.back(), "s")},
      {FormatQuantity(100 * short_ones / count, "%")}};
}

Table SummaryTable(const GcLog& log) {
  Table table = {.headings = {"Kind", "Count", "Total", "Median",
                              "99th percentile", "Longest", "Under 1 ms"},
                 .labels = 1};
  if (!log.pauses.empty()) {
    table.rows.push_back(SummaryRow("All pauses", log.pauses));
  }
  for (const auto& [kind, delays] : ByKind(log)) {
    table.rows.push_back(SummaryRow(kind, delays));
  }
  return table;
}

std::string Remarks(const GcLog& log) {
  std::string text =
      log.collector.empty() ? "" : "Collector: " + log.collector + ". ";
  if (!log.used.empty()) {
    const double peak =
        std::ranges::max(log.used, {}, &GcLog::HeapSize::bytes).bytes;
    absl::StrAppend(&text, "The most heap in use was ",
                    FormatQuantity(peak, "B"), ". ");
  }
  if (log.pauses.empty()) {
    text += "No pause is logged; ZGC logs them only with -Xlog:gc*. ";
  }
  if (!log.has_clock) text += "The log has no times, so events are numbered. ";
  if (!text.empty()) text.pop_back();
  return text;
}

// Both charts have it, so that a pause stands under its effect on the heap.
Axis TimeAxis(const GcLog& log) {
  std::vector<double> times;
  times.reserve(log.used.size() + log.pauses.size() + log.stalls.size());
  for (const GcLog::HeapSize& size : log.used) times.push_back(size.time);
  for (const Delays* delays : {&log.pauses, &log.stalls}) {
    for (const GcLog::Delay& delay : *delays) times.push_back(delay.end);
  }
  const auto [first, last] = std::ranges::minmax(times);
  // A rotated log begins late in its process's life.
  constexpr double kLate = 100, kShortestSpan = 10;
  if (first < kLate) return {.unit = log.has_clock ? "s" : "", .reach = last};
  return {.unit = "s",
          .reach = std::max(last, first + kShortestSpan),
          .start = first};
}

Chart HeapChart(const GcLog& log) {
  Chart chart = {"Heap", kWidth, 260, TimeAxis(log), {"B"}};
  for (const auto& [name, sizes] : {std::pair("In use", &log.used),
                                    std::pair("Committed", &log.committed)}) {
    if (sizes->empty()) continue;
    Trace& trace = chart.traces.emplace_back(
        name,
        sizes->size() > 2 ? Trace::Style::kLine : Trace::Style::kLineAndDots);
    for (const auto& [time, bytes] : *sizes) {
      trace.points.push_back({time, bytes});
    }
  }
  return chart;
}

Chart PauseChart(const GcLog& log) {
  Chart chart = {log.stalls.empty() ? "Pauses" : "Pauses and stalls",
                 kWidth,
                 260,
                 TimeAxis(log),
                 {.unit = "s", .is_logarithmic = true}};
  for (const auto& [kind, delays] : ByKind(log)) {
    Trace& trace = chart.traces.emplace_back(kind, Trace::Style::kDots);
    for (const GcLog::Delay& delay : delays) {
      trace.points.push_back(
          {delay.end, delay.seconds,
           absl::StrFormat(
               "%s: %s, at %.*f%s", kind, FormatQuantity(delay.seconds, "s"),
               log.has_clock ? 3 : 0, delay.end, log.has_clock ? " s" : "")});
    }
  }
  return chart;
}

}  // namespace

std::string GcReport(std::span<const NamedGcLog> logs) {
  std::string html;
  for (const auto& [name, log] : logs) {
    const Table summary = SummaryTable(log);
    absl::StrAppend(&html, Element("h2", name),
                    Element("p", Remarks(log), "note"));
    if (!summary.rows.empty()) html += ToHtml(summary);
    if (!log.used.empty()) html += ToHtml(HeapChart(log));
    if (!summary.rows.empty()) html += ToHtml(PauseChart(log));
  }
  return Page("Heap use and pauses", html);
}

std::string GcSummary(const NamedGcLog& named) {
  const Table summary = SummaryTable(named.log);
  return absl::StrCat(named.name, "\n  ", Remarks(named.log), "\n",
                      summary.rows.empty() ? "" : ToText(summary));
}

}  // namespace tenon::bench
