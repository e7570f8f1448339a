#include "tools/cds/listing.h"

#include <string>

#include "gtest/gtest.h"

namespace tenon::cds {
namespace {

constexpr auto kAll = [](const std::string&) { return true; };

TEST(Listing, SortsAndFiltersOneKind) {
  const Listing listing(
      "class\tc\tapp\nmodule\tm\tboot\nclass\tb\tapp\n\nclass\nclass\ta\tboot");
  const auto not_b = [](const std::string& name) { return name != "b"; };
  EXPECT_EQ(listing.Table("class", not_b), "a\tboot\nc\tapp\n");
  EXPECT_EQ(listing.Table("package", kAll), "");
}

TEST(Listing, NamesCannotBreakLinesOrCommandTerminals) {
  const Listing listing("class\ta\\tb\\nc\\\\d\x1b[2Jé\tapp\n");
  EXPECT_EQ(listing.Records("class")[0][0], "a\tb\nc\\d\x1b[2Jé");
  EXPECT_EQ(listing.Table("class", kAll), "a\\x09b\\x0ac\\\\d\\x1b[2Jé\tapp\n");
}

TEST(Listing, NamesStayTextInTheGraph) {
  const Listing listing(
      "module\ta\"]; x\tapp\nmodule\t&lt;\\\\\tapp\nmodule\thidden\tapp\n"
      "reads\ta\"]; x\t&lt;\\\\\nreads\thidden\ta\"]; x\nreads\tshort\n");
  const auto shown = [](const std::string& name) { return name != "hidden"; };
  EXPECT_EQ(listing.ModuleGraph(shown), R"(digraph modules {
  "a\"]; x";
  "&amp;lt;\\\\";
  "a\"]; x" -> "&amp;lt;\\\\";
}
)");
}

}  // namespace
}  // namespace tenon::cds
