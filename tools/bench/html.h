// Pages that are one file, with no script. Every parameter is text and is
// escaped, but for those named `html`.

#ifndef TENON_TOOLS_BENCH_HTML_H_
#define TENON_TOOLS_BENCH_HTML_H_

#include <string>
#include <string_view>

#include "tools/bench/table.h"

namespace tenon::bench {

std::string Escape(std::string_view text);

// <TAG class="STYLE">text</TAG>
std::string Element(std::string_view tag, std::string_view text,
                    std::string_view style = "");

// A ratio gets a bar.
std::string ToHtml(const Table& table);

std::string Page(std::string_view title, std::string_view html);

}  // namespace tenon::bench

#endif  // TENON_TOOLS_BENCH_HTML_H_
