#ifndef TENON_BASE_FLAG_TABLE_H_
#define TENON_BASE_FLAG_TABLE_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/units.h"

namespace tenon {

// The -XX flags of a runtime. Each component keeps its options in a struct of
// its own and lists them here, so only what is linked in has flags.
class FlagTable {
 public:
  using Target = std::variant<bool*, int64_t*, Bytes*, std::string*>;
  struct Flag {
    std::string_view name;
    Target target;
    std::string_view help;
  };

  void Add(std::string_view name, Target target, std::string_view help) {
    flags_.push_back({name, target, help});
  }

  // Applies "+Name", "-Name" or "Name=value". Returns what is wrong with the
  // setting, or nothing.
  std::optional<std::string> Set(std::string_view setting) const;

  const std::vector<Flag>& flags() const { return flags_; }

  // A line for each flag, with its current value.
  std::string Describe() const;

 private:
  std::vector<Flag> flags_;
};

// Digits, then optionally k, m, g or t in either case.
std::optional<Bytes> ParseSize(std::string_view text);

}  // namespace tenon

#endif  // TENON_BASE_FLAG_TABLE_H_
