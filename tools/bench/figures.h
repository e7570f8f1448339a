// What tables say of results.

#ifndef TENON_TOOLS_BENCH_FIGURES_H_
#define TENON_TOOLS_BENCH_FIGURES_H_

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tools/bench/results.h"
#include "tools/bench/statistics.h"
#include "tools/bench/table.h"

namespace tenon::bench {

// The measures that get a row: all but most points of a latency curve.
std::vector<const Series*> RowsOf(const Benchmark& benchmark);

// Empty unless both contenders have positive values of it, which are no shares.
std::optional<Ratio> RatioOf(const Benchmark& benchmark,
                             std::string_view measure, std::string_view subject,
                             std::string_view yardstick);

// A row for each benchmark and measure; a column for each contender, and for
// each ratio.
Table GroupTable(const Group& group);

// How the figures of both sets have changed.
Table ChangeTable(const ResultSet& before, const ResultSet& after);

// In Markdown, a line `<!-- figures: GROUP -->` is followed by that group's
// table. Replaces those that `groups` has, and adds their names to `replaced`.
std::string ReplaceTables(std::string_view markdown,
                          std::span<const Group> groups,
                          std::vector<std::string>& replaced);

}  // namespace tenon::bench

#endif  // TENON_TOOLS_BENCH_FIGURES_H_
