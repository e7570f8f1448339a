#include "tools/bench/figures.h"

#include <algorithm>
#include <map>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"

namespace tenon::bench {
namespace {

// Fewer are examples, and not a suite.
constexpr size_t kFewestForMean = 5;

using Pairing = std::pair<std::string, std::string>;

template <typename Item>
void AddOnce(std::vector<Item>& items, const Item& item) {
  if (std::ranges::count(items, item) == 0) items.push_back(item);
}

const Series* FindSeries(const Benchmark& benchmark, std::string_view contender,
                         std::string_view measure) {
  const Contender* found = benchmark.Find(contender);
  return found ? found->Find(measure) : nullptr;
}

bool HasRow(const Series& series) {
  return series.percentile == 0 || series.percentile == 99 ||
         series.percentile == 99.9 || series.percentile == 100;
}

std::vector<double> PairedRatios(const Series* subject,
                                 const Series* yardstick) {
  if (!subject || !yardstick || !subject->weights.empty()) return {};
  return Quotients(subject->values, yardstick->values);
}

Cell RatioCell(const std::optional<Ratio>& ratio, Better better) {
  return {ratio ? FormatRatio(*ratio) : "", ratio, better};
}

Cell FigureCell(const Contender* contender, std::string_view measure) {
  if (!contender) return {};
  if (!contender->failure.empty()) return {"failed"};
  const Series* series = contender->Find(measure);
  return {series ? FormatTypical(*series) : ""};
}

bool MayHaveMeasured(const Benchmark& benchmark, std::string_view measure) {
  return std::ranges::any_of(benchmark.contenders, [&](const Contender& one) {
    return !one.failure.empty() || one.Find(measure) != nullptr;
  });
}

// A mean is left out if one of its benchmarks failed, as it would flatter.
void AddMeans(const Group& group, size_t contenders,
              const std::vector<Pairing>& pairings, Table& table) {
  if (group.size() < kFewestForMean || pairings.empty()) return;
  for (const Series* kind : RowsOf(*group.front())) {
    if (!std::ranges::all_of(group, [&](const Benchmark* benchmark) {
          return MayHaveMeasured(*benchmark, kind->measure);
        })) {
      continue;
    }
    std::vector<Cell> row = {{"Geometric mean"}, {kind->measure}};
    row.resize(row.size() + contenders);
    bool is_compared = false;
    for (const auto& [subject, yardstick] : pairings) {
      std::vector<double> ratios;
      for (const Benchmark* benchmark : group) {
        if (const auto ratio =
                RatioOf(*benchmark, kind->measure, subject, yardstick)) {
          ratios.push_back(ratio->value);
        }
      }
      is_compared |= !ratios.empty();
      row.push_back(ratios.size() == group.size()
                        ? RatioCell(GeometricMean(ratios), kind->better)
                        : Cell());
    }
    if (is_compared) table.rows.push_back(std::move(row));
  }
}

std::string FormatChange(const std::optional<Ratio>& change) {
  if (!change) return "";
  const auto percent = [](double ratio) {
    return absl::StrFormat("%+.1f%%", 100 * (ratio - 1));
  };
  if (!change->has_interval) return percent(change->value);
  return percent(change->value) + " (" + percent(change->low) + " to " +
         percent(change->high) + ")";
}

const char* Conclusion(const std::optional<Ratio>& change, Better better) {
  if (!change) return "";
  const bool rose = change->is_surely_above_one();
  if (!rose && !change->is_surely_below_one()) return "";
  if (better == Better::kUnknown) return rose ? "higher" : "lower";
  return rose == (better == Better::kHigher) ? "better" : "WORSE";
}

// HotSpot is the same in both sets, so it shows what the machine has done.
std::vector<double> OverHotSpot(const Benchmark& benchmark,
                                const Series& series) {
  const auto hotspot =
      std::ranges::find(benchmark.contenders, true, &Contender::is_reference);
  if (hotspot == benchmark.contenders.end()) return {};
  return PairedRatios(&series, hotspot->Find(series.measure));
}

void AddChanges(const Benchmark& before, const Benchmark& after,
                const Contender& contender, Table& table) {
  const Contender* earlier = before.Find(contender.name);
  if (!earlier || contender.is_reference) return;
  for (const Series& kind :
       contender.series.empty() ? earlier->series : contender.series) {
    if (!HasRow(kind)) continue;
    const Series* from = earlier->Find(kind.measure);
    const Series* to = contender.Find(kind.measure);
    std::optional<Ratio> plain, corrected;
    if (from && to) {
      plain = EstimateChange(from->values, to->values);
      corrected =
          EstimateChange(OverHotSpot(before, *from), OverHotSpot(after, *to));
    }
    table.rows.push_back(
        {{after.name},
         {kind.measure},
         {contender.name},
         FigureCell(earlier, kind.measure),
         FigureCell(&contender, kind.measure),
         {FormatChange(plain)},
         {FormatChange(corrected)},
         {Conclusion(corrected ? corrected : plain, kind.better)}});
  }
}

}  // namespace

std::vector<const Series*> RowsOf(const Benchmark& benchmark) {
  std::vector<const Series*> rows;
  for (const Contender& contender : benchmark.contenders) {
    for (const Series& series : contender.series) {
      if (HasRow(series) &&
          std::ranges::count(rows, series.measure, &Series::measure) == 0) {
        rows.push_back(&series);
      }
    }
  }
  return rows;
}

std::optional<Ratio> RatioOf(const Benchmark& benchmark,
                             std::string_view measure, std::string_view subject,
                             std::string_view yardstick) {
  return EstimateRatio(PairedRatios(FindSeries(benchmark, subject, measure),
                                    FindSeries(benchmark, yardstick, measure)));
}

Table GroupTable(const Group& group) {
  std::vector<std::string> contenders;
  std::vector<Pairing> pairings;
  for (const Benchmark* benchmark : group) {
    for (const Contender& contender : benchmark->contenders) {
      AddOnce(contenders, contender.name);
      for (const std::string& yardstick : contender.beside) {
        AddOnce(pairings, {contender.name, yardstick});
      }
    }
  }
  Table table = {{"Benchmark", "Measure"}};
  table.headings.insert(table.headings.end(), contenders.begin(),
                        contenders.end());
  for (const auto& [subject, yardstick] : pairings) {
    table.headings.push_back(absl::StrFormat("%s / %s", subject, yardstick));
  }

  const Series nothing;
  for (const Benchmark* benchmark : group) {
    std::vector<const Series*> kinds = RowsOf(*benchmark);
    if (kinds.empty()) kinds.push_back(&nothing);
    for (const Series* kind : kinds) {
      std::vector<Cell>& row = table.rows.emplace_back();
      row.push_back({std::string(kind == kinds[0] ? benchmark->member() : "")});
      row.push_back({kind->measure});
      for (const std::string& name : contenders) {
        row.push_back(FigureCell(benchmark->Find(name), kind->measure));
      }
      for (const auto& [subject, yardstick] : pairings) {
        row.push_back(
            RatioCell(RatioOf(*benchmark, kind->measure, subject, yardstick),
                      kind->better));
      }
    }
  }
  AddMeans(group, contenders.size(), pairings, table);
  return table;
}

Table ChangeTable(const ResultSet& before, const ResultSet& after) {
  Table table = {.headings = {"Benchmark", "Measure", "Of", "Before", "After",
                              "Change", "Relative to HotSpot", ""},
                 .labels = 3};
  for (const Benchmark& benchmark : after.benchmarks) {
    const Benchmark* earlier = before.Find(benchmark.name);
    if (!earlier) continue;
    for (const Contender& contender : benchmark.contenders) {
      AddChanges(*earlier, benchmark, contender, table);
    }
  }
  return table;
}

std::string ReplaceTables(std::string_view markdown,
                          std::span<const Group> groups,
                          std::vector<std::string>& replaced) {
  std::map<std::string, const Group*, std::less<>> by_marker;
  for (const Group& group : groups) {
    by_marker[absl::StrFormat("<!-- figures: %s -->", group[0]->group())] =
        &group;
  }
  std::string result;
  bool is_in_old_table = false;
  while (!markdown.empty()) {
    const size_t end = std::min(markdown.find('\n'), markdown.size() - 1) + 1;
    const std::string_view line = markdown.substr(0, end);
    markdown.remove_prefix(end);
    is_in_old_table &= line.starts_with('|');
    if (is_in_old_table) continue;
    result += line;
    const auto found = by_marker.find(absl::StripAsciiWhitespace(line));
    if (found == by_marker.end()) continue;
    if (!line.ends_with('\n')) result += '\n';
    result += ToMarkdown(GroupTable(*found->second));
    replaced.emplace_back(found->second->front()->group());
    is_in_old_table = true;
  }
  return result;
}

}  // namespace tenon::bench
