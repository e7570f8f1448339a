#include "tools/bench/html.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"

namespace tenon::bench {
namespace {

constexpr char kStyle[] = R"css(
:root { color-scheme: light dark; --ink: #1c2330; --soft: #5b6577; --rule: #dfe3ea; --paper: #fff;
  --good: #16875a; --bad: #d0402b; --c0: #2563c9; --c1: #d97706; --c2: #0d9488; --c3: #c0268f;
  --c4: #7c5cd6; --c5: #6b8e0f; --c6: #8a5a3c; --c7: #667085 }
@media (prefers-color-scheme: dark) { :root { --ink: #e3e7ee; --soft: #9aa4b5; --rule: #323947;
  --paper: #15181f; --good: #41c48d; --bad: #f47662; --c0: #6ea3fb; --c4: #a78bfa } }
body { font: 15px/1.5 system-ui, sans-serif; color: var(--ink); background: var(--paper);
  max-width: 72rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere }
h1 { font-size: 1.7rem; margin: 0 } h2 { font-size: 1.25rem; margin: 2.4rem 0 0 }
p { margin: .3rem 0 .7rem } .note, summary, th { color: var(--soft) }
nav { display: flex; flex-wrap: wrap; gap: .1rem 1rem } a { color: var(--c0) }
.scroll { overflow-x: auto }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; font-size: 14px }
th, td { padding: .25rem .6rem; text-align: right; white-space: nowrap; font-weight: normal }
tr.first td { border-top: 1px solid var(--rule) } .label { text-align: left }
td:first-child { font-weight: 600 } td:first-child, th:first-child { padding-left: 0 }
.ratio { text-align: left; padding-left: 1.4rem } .ratio b { font-weight: 600 }
.ratio svg { vertical-align: middle; margin-right: .5rem } .ratio small { color: var(--soft) }
.good { color: var(--good) } .bad { color: var(--bad) } .even { color: var(--soft) }
pre { white-space: pre-wrap; font-size: 13px; margin: .4rem 0 } summary { cursor: pointer; margin-top: .4rem }
pre.bad { border-left: 3px solid; padding-left: .7rem }
.charts { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(20rem, 100%), 1fr)); gap: 0 1.5rem }
figure { margin: 1rem 0 0 } figcaption { font-weight: 600; font-size: 14px }
figure svg { display: block; width: 100%; font-size: 12px }
.legend { display: flex; flex-wrap: wrap; gap: 0 1rem; font-size: 13px }
.legend i { display: inline-block; width: .7em; height: .7em; margin-right: .35em; border-radius: 50%; background: currentColor }
svg text { fill: var(--soft) } .grid { stroke: var(--rule) } .unity { stroke: var(--soft) }
.line { fill: none; stroke: currentColor; stroke-width: 1.6; stroke-linejoin: round }
.span { stroke: currentColor; stroke-width: 5; opacity: .25 } .whisker { stroke: var(--ink) }
circle, rect { fill: currentColor }
)css";

// A bar from 1, on a logarithmic scale from an eighth to eight.
std::string Bar(const Ratio& ratio) {
  const auto x = [](double value) {
    return 48 + 16 * std::clamp(std::log2(value), -3.0, 3.0);
  };
  std::string html = absl::StrFormat(
      R"(<svg width="97" height="16" aria-hidden="true">)"
      R"(<path class="grid" d="M0 8.5H97"/>)"
      R"(<rect x="%.1f" y="3" width="%.1f" height="11"/>)"
      R"(<path class="unity" d="M48 0V16"/>)",
      std::min(x(1), x(ratio.value)), std::abs(x(ratio.value) - x(1)));
  if (ratio.has_interval) {
    absl::StrAppendFormat(&html,
                          R"(<path class="whisker" d="M%.1f 8.5H%.1f"/>)",
                          x(ratio.low), x(ratio.high));
  }
  return html + "</svg>";
}

std::string RatioHtml(const Ratio& ratio, Better better) {
  const bool is_unclear = ratio.has_interval && !ratio.is_surely_above_one() &&
                          !ratio.is_surely_below_one();
  const char* style =
      is_unclear || ratio.value == 1 || better == Better::kUnknown ? "even"
      : (ratio.value > 1) == (better == Better::kHigher)           ? "good"
                                                                   : "bad";
  const std::string value = FormatRatio({ratio.value});
  return absl::StrCat(
      "<td class=\"ratio ", style, "\">", Bar(ratio), Element("b", value),
      Element("small", FormatRatio(ratio).substr(value.size())), "</td>");
}

}  // namespace

std::string Escape(std::string_view text) {
  return absl::StrReplaceAll(text, {{"&", "&amp;"},
                                    {"<", "&lt;"},
                                    {">", "&gt;"},
                                    {"\"", "&quot;"},
                                    {"'", "&#39;"}});
}

std::string Element(std::string_view tag, std::string_view text,
                    std::string_view style) {
  return absl::StrCat(
      "<", tag, style.empty() ? "" : absl::StrCat(" class=\"", style, "\""),
      ">", Escape(text), "</", tag, ">");
}

std::string ToHtml(const Table& table) {
  const auto style_of = [&](size_t column) {
    const bool has_ratios = std::ranges::any_of(
        table.rows, [&](auto& row) { return row[column].ratio.has_value(); });
    return column < table.labels ? "label" : has_ratios ? "ratio" : "";
  };
  std::string html = "<div class=\"scroll\"><table><tr>";
  for (size_t i = 0; i < table.headings.size(); ++i) {
    html += Element("th", table.headings[i], style_of(i));
  }
  for (const auto& row : table.rows) {
    html += row[0].text.empty() ? "</tr>\n<tr>" : "</tr>\n<tr class=\"first\">";
    for (size_t i = 0; i < row.size(); ++i) {
      const Cell& cell = row[i];
      html += cell.ratio
                  ? RatioHtml(*cell.ratio, cell.better)
                  : Element("td", cell.text, i < table.labels ? "label" : "");
    }
  }
  return html + "</tr></table></div>\n";
}

std::string Page(std::string_view title, std::string_view html) {
  return absl::StrCat(
      "<!doctype html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
      "<meta name=\"viewport\" content=\"width=device-width\">\n"
      "<meta http-equiv=\"Content-Security-Policy\" "
      "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n",
      Element("title", title), "<style>", kStyle, "</style></head>\n<body>",
      Element("h1", title), "\n", html, "</body></html>\n");
}

}  // namespace tenon::bench
