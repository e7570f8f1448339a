// An input is what follows "-XX:".

#include <cstdint>
#include <string>

#include "base/check.h"
#include "base/flag_table.h"
#include "tools/fuzz/fuzz.h"

namespace tenon::fuzz {

std::vector<std::string> Seeds() {
  return {"+Switch",       "-Switch",        "Count=9223372036854775807",
          "Size=64m",      "Size=16777215T", "Text=a=b c",
          "Share=12.5e-1", "Size=0xffk"};
}

bool Try(std::string_view input) {
  bool is_on = false;
  int64_t count = 1;
  Bytes size;
  std::string text;
  double share = 0;
  FlagTable flags;
  flags.Add("Switch", &is_on, "");
  flags.Add("Count", &count, "");
  flags.Add("Size", &size, "");
  flags.Add("Text", &text, "");
  flags.Add("Share", &share, "");
  if (const auto problem = flags.Set(input)) {
    TENON_CHECK(!problem->empty());
    return false;
  }
  // What is shown of a value sets the same value.
  const std::string shown = flags.Describe();
  TENON_CHECK(!flags.Set("Count=" + std::to_string(count)) &&
              !flags.Set("Size=" + std::to_string(size.count())) &&
              flags.Describe() == shown);
  return true;
}

}  // namespace tenon::fuzz
