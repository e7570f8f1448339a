#include "tools/bench/table.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"

namespace tenon::bench {
namespace {

size_t CharactersIn(std::string_view utf8) {
  return std::ranges::count_if(utf8,
                               [](char byte) { return (byte & 0xc0) != 0x80; });
}

std::string EscapeMarkdown(std::string_view text) {
  return absl::StrReplaceAll(text, {{"\\", "\\\\"},
                                    {"|", "\\|"},
                                    {"<", "\\<"},
                                    {"&", "\\&"},
                                    {"[", "\\["},
                                    {"*", "\\*"},
                                    {"`", "\\`"},
                                    {"\n", " "}});
}

std::string ThreeDigits(double value) {
  const double size = std::abs(value);
  return absl::StrFormat("%.*f",
                         size < 9.995   ? 2
                         : size < 99.95 ? 1
                                        : 0,
                         value);
}

std::string FormatCount(double value) {
  if (value >= 999.5e6) return ThreeDigits(value / 1e9) + " G";
  if (value >= 1e6) return ThreeDigits(value / 1e6) + " M";
  if (value < 999.5 && value != std::round(value)) return ThreeDigits(value);
  std::string digits = absl::StrFormat("%.0f", value);
  if (value >= 999.5) digits.insert(digits.size() - 3, ",");
  return digits;
}

// `units` are each `step` times the one before.
std::string WithPrefix(double value, double step,
                       const std::vector<std::string>& units) {
  size_t unit = 0;
  for (; value >= 999.5 && unit + 1 < units.size(); ++unit) value /= step;
  return ThreeDigits(value) + ' ' + units[unit];
}

}  // namespace

std::string ToText(const Table& table) {
  std::vector<std::vector<Cell>> rows = {{}};
  for (const std::string& heading : table.headings) {
    rows[0].push_back({heading});
  }
  rows.insert(rows.end(), table.rows.begin(), table.rows.end());
  std::vector<size_t> widths(table.headings.size());
  for (const auto& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) {
      widths[i] = std::max(widths[i], CharactersIn(row[i].text));
    }
  }
  std::string text;
  for (const auto& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) {
      const std::string gap(widths[i] - CharactersIn(row[i].text), ' ');
      const bool is_words = i < table.labels || table.headings[i].empty();
      text += "  " + (is_words ? row[i].text + gap : gap + row[i].text);
    }
    absl::StripTrailingAsciiWhitespace(&text);
    text += '\n';
  }
  return text;
}

std::string ToMarkdown(const Table& table) {
  std::string text = "|", rule = "|";
  for (size_t i = 0; i < table.headings.size(); ++i) {
    text += ' ' + EscapeMarkdown(table.headings[i]) + " |";
    rule += i < table.labels ? "---|" : "--:|";
  }
  text += '\n' + rule + '\n';
  for (const auto& row : table.rows) {
    text += '|';
    for (const Cell& cell : row) text += ' ' + EscapeMarkdown(cell.text) + " |";
    text += '\n';
  }
  return text;
}

std::string FormatQuantity(double value, std::string_view unit) {
  if (value == 0 && unit != "%") return "0";
  if (unit == "s") return WithPrefix(value * 1e9, 1e3, {"ns", "µs", "ms", "s"});
  if (unit == "B" || unit == "B/s") {
    return WithPrefix(value, 1024, {"B", "KB", "MB", "GB", "TB"})
        .append(unit.substr(1));
  }
  // Rounded down, so that only all is 100%.
  if (unit == "%") return absl::StrFormat("%g%%", std::floor(value * 10) / 10);
  const bool is_word = !unit.empty() && unit[0] != '/';
  return FormatCount(value).append(is_word ? " " : "").append(unit);
}

std::string FormatTypical(const Series& series) {
  std::string text = FormatQuantity(series.Typical(), series.unit);
  if (series.weights.empty()) return text;
  return text + " of " +
         FormatCount(
             std::accumulate(series.weights.begin(), series.weights.end(), 0.));
}

std::string FormatRatio(const Ratio& ratio) {
  const auto digits = [&](double value) {
    return ratio.value < 0.2 && value < 1 ? absl::StrFormat("%.3f", value)
                                          : ThreeDigits(value);
  };
  if (!ratio.has_interval) return digits(ratio.value);
  return digits(ratio.value) + " (" + digits(ratio.low) + "–" +
         digits(ratio.high) + ")";
}

}  // namespace tenon::bench
