#include "vm/settings/foreign_flags.h"

#include <algorithm>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "vm/settings/hotspot_names.h"

namespace tenon::vm {
namespace {

bool IsSwitch(std::string_view setting) {
  return setting.starts_with('+') || setting.starts_with('-');
}

std::optional<double> NumberIn(std::string_view setting) {
  const std::string_view text = setting.substr(setting.find('=') + 1);
  if (const std::optional<Bytes> size = ParseSize(text)) {
    return static_cast<double>(size->count());
  }
  if (double number; absl::SimpleAtod(text, &number)) return number;
  return std::nullopt;
}

}  // namespace

// The flight recorder's flags may have a colon for the equals sign.
std::string_view NameIn(std::string_view setting) {
  if (IsSwitch(setting)) setting.remove_prefix(1);
  return setting.substr(0, setting.find_first_of("=:"));
}

ForeignFlags::ForeignFlags() {
  for (const auto name : HintSwitches()) table_.Add(name, &switch_, "");
  for (const auto name : HintNumbers()) table_.Add(name, &number_, "");
  for (const auto name : HintTexts()) table_.Add(name, &text_, "");
  hint_count_ = table_.flags().size();
  for (const auto name : OtherNumbers()) table_.Add(name, &number_, "");
  for (const auto setting : FixedSettings()) {
    if (IsSwitch(setting)) {
      table_.Add(NameIn(setting), &switch_, "");
    } else {
      table_.Add(NameIn(setting), NumberIn(setting) ? &number_ : &text_, "");
    }
  }
}

std::optional<std::string> ForeignFlags::Take(std::string_view setting) {
  const std::string_view name = NameIn(setting);
  number_ = "0";
  if (auto problem = table_.Set(setting)) return problem;
  if (!NumberIn(number_)) {
    return absl::StrCat("Improperly specified VM option '", setting, "'");
  }
  std::erase_if(unmet_, [&](auto& earlier) { return NameIn(earlier) == name; });
  if (!IsHarmless(setting)) {
    unmet_.emplace_back(IsSwitch(setting) ? setting : name);
  }
  return std::nullopt;
}

bool ForeignFlags::IsHarmless(std::string_view setting) const {
  const std::string_view name = NameIn(setting);
  if (table_.Find(name) < table_.flags().data() + hint_count_) return true;
  return std::ranges::any_of(FixedSettings(), [&](std::string_view fixed) {
    return fixed == setting || (NameIn(fixed) == name && NumberIn(fixed) &&
                                NumberIn(fixed) == NumberIn(setting));
  });
}

}  // namespace tenon::vm
