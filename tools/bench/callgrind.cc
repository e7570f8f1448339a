#include "tools/bench/callgrind.h"

#include <cstdint>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"

namespace tenon::bench {

// A line "ob=FILE" begins the costs of that file, each a line "POSITION COUNT".
// The one after "calls=" is what the callee spent, which has lines of its own.
double OwnInstructions(std::string_view profile) {
  uint64_t total = 0;
  bool is_own = false;
  bool is_call = false;
  for (const std::string_view line : absl::StrSplit(profile, '\n')) {
    uint64_t count = 0;
    if (line.starts_with("ob=")) {
      is_own = line.ends_with("/libjvm.so") || line == "ob=???";
    } else if (is_own && !is_call && line.find_first_of("0123456789+-*") == 0 &&
               absl::SimpleAtoi(line.substr(line.rfind(' ') + 1), &count)) {
      total += count;
    }
    is_call = line.starts_with("calls=");
  }
  return static_cast<double>(total);
}

}  // namespace tenon::bench
