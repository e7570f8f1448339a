// Tables of figures, for a terminal or for Markdown. html.h draws them too.

#ifndef TENON_TOOLS_BENCH_TABLE_H_
#define TENON_TOOLS_BENCH_TABLE_H_

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tools/bench/results.h"
#include "tools/bench/statistics.h"

namespace tenon::bench {

struct Cell {
  std::string text;
  // What the text states, if that is a ratio, and which way is good.
  std::optional<Ratio> ratio = std::nullopt;
  Better better = Better::kUnknown;
};

struct Table {
  std::vector<std::string> headings;
  // How many of the first columns hold names. The others hold figures.
  size_t labels = 2;
  std::vector<std::vector<Cell>> rows = {};
};

std::string ToText(const Table& table);
std::string ToMarkdown(const Table& table);

// To three digits, with the unit's fitting prefix: "9.21 ms", "12.0 MB".
std::string FormatQuantity(double value, std::string_view unit);
std::string FormatTypical(const Series& series);
// "0.78 (0.71-0.85)"
std::string FormatRatio(const Ratio& ratio);

}  // namespace tenon::bench

#endif  // TENON_TOOLS_BENCH_TABLE_H_
