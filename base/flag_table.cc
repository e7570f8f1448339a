#include "base/flag_table.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace tenon {
namespace {

bool Assign(bool* /*target*/, std::string_view /*value*/) { return false; }

bool Assign(int64_t* target, std::string_view value) {
  const std::optional<Bytes> count = ParseSize(value);
  if (!count || count->count() > INT64_MAX) return false;
  *target = static_cast<int64_t>(count->count());
  return true;
}

bool Assign(double* target, std::string_view value) {
  double number = 0;
  if (!absl::SimpleAtod(value, &number) || !std::isfinite(number)) return false;
  *target = number;
  return true;
}

bool Assign(Bytes* target, std::string_view value) {
  const std::optional<Bytes> size = ParseSize(value);
  *target = size.value_or(*target);
  return size.has_value();
}

bool Assign(std::string* target, std::string_view value) {
  *target = value;
  return true;
}

bool Assign(std::vector<std::string>* target, std::string_view value) {
  target->emplace_back(value);
  return true;
}

std::string Show(bool value) { return value ? "true" : "false"; }
std::string Show(int64_t value) { return absl::StrCat(value); }
std::string Show(double value) { return absl::StrCat(value); }
std::string Show(Bytes value) { return absl::StrCat(value.count()); }
std::string Show(const std::string& value) { return value; }
std::string Show(const std::vector<std::string>& values) {
  return absl::StrJoin(values, "\n");
}

}  // namespace

const FlagTable::Flag* FlagTable::Find(std::string_view name) const {
  const auto found = std::ranges::find(flags_, name, &Flag::name);
  return found != flags_.end() ? &*found : nullptr;
}

std::optional<std::string> FlagTable::Set(
    std::string_view setting, std::vector<std::string>& unsupported) const {
  const bool is_switch = setting.starts_with('+') || setting.starts_with('-');
  const std::string_view text = setting.substr(is_switch ? 1 : 0);
  const std::string_view name = text.substr(0, text.find('='));
  const bool has_value = name.size() < text.size();
  const Flag* flag = Find(name);
  if (flag == nullptr) {
    return absl::StrCat("Unrecognized VM option '", text, "'");
  }
  if (bool* const* target = std::get_if<bool*>(&flag->target)) {
    if (!is_switch || has_value) {
      return absl::StrCat("VM option '", name, "' is a switch: write -XX:+",
                          name, " or -XX:-", name);
    }
    **target = setting.front() == '+';
    return std::nullopt;
  }
  if (is_switch || !has_value) {
    return absl::StrCat("VM option '", name,
                        "' takes a value: write -XX:", name, "=VALUE");
  }
  const std::string_view value = text.substr(name.size() + 1);
  if (flag->read != nullptr) {
    if (auto problem = flag->read(value, unsupported)) return problem;
  }
  if (!std::visit([value](auto* target) { return Assign(target, value); },
                  flag->target)) {
    return absl::StrCat("Improperly specified VM option '", text, "'");
  }
  return std::nullopt;
}

std::string FlagTable::Describe() const {
  std::string text;
  for (const Flag& flag : flags_) {
    absl::StrAppend(
        &text, flag.name, " = ",
        std::visit([](auto* target) { return Show(*target); }, flag.target),
        "\n    ", flag.help, "\n");
  }
  return text;
}

std::optional<Bytes> ParseSize(std::string_view text) {
  constexpr std::string_view kUnits = "kmgt";
  size_t count = 0;
  const bool is_hexadecimal = text.starts_with("0x") || text.starts_with("0X");
  const auto [rest, error] =
      std::from_chars(text.begin() + (is_hexadecimal ? 2 : 0), text.end(),
                      count, is_hexadecimal ? 16 : 10);
  if (error != std::errc() || text.end() - rest > 1) return std::nullopt;
  if (rest == text.end()) return Bytes(count);
  const size_t unit = kUnits.find(absl::ascii_tolower(*rest));
  if (unit == std::string_view::npos ||
      __builtin_mul_overflow(count, size_t{1} << (10 * (unit + 1)), &count)) {
    return std::nullopt;
  }
  return Bytes(count);
}

}  // namespace tenon
