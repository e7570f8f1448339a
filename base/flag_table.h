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
  // A list gets an entry each time that its flag is given.
  using Target = std::variant<bool*, int64_t*, Bytes*, std::string*, double*,
                              std::vector<std::string>*>;
  // Acts on a value as it is given. Returns what is wrong with it, or nothing,
  // and lists the parts that are in order but will have no effect.
  using Reader = std::optional<std::string> (*)(
      std::string_view value, std::vector<std::string>& unsupported);
  struct Flag {
    std::string_view name;
    Target target;
    std::string_view help;
    Reader read;
  };

  void Add(std::string_view name, Target target, std::string_view help,
           Reader read = nullptr) {
    flags_.push_back({name, target, help, read});
  }
  // Null if there is none.
  const Flag* Find(std::string_view name) const;

  // Applies "+Name", "-Name" or "Name=value". Returns what is wrong with the
  // setting, or nothing.
  std::optional<std::string> Set(std::string_view setting,
                                 std::vector<std::string>& unsupported) const;
  std::optional<std::string> Set(std::string_view setting) const {
    std::vector<std::string> unsupported;
    return Set(setting, unsupported);
  }

  const std::vector<Flag>& flags() const { return flags_; }

  // A line for each flag, with its current value.
  std::string Describe() const;

 private:
  std::vector<Flag> flags_;
};

// Digits, which are hexadecimal after "0x", then optionally k, m, g or t in
// either case.
std::optional<Bytes> ParseSize(std::string_view text);

}  // namespace tenon

#endif  // TENON_BASE_FLAG_TABLE_H_
