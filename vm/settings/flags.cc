#include "vm/settings/flags.h"

#include <algorithm>
#include <utility>

#include "absl/strings/strip.h"
#include "vm/settings/foreign_flags.h"
#include "vm/settings/options.h"

namespace tenon::vm {
namespace {

// The options that set a flag by another name.
constexpr std::pair<std::string_view, std::string_view> kShortForms[] = {
    {"-Xms", "InitialHeapSize"},
    {"-Xmx", "MaxHeapSize"},
    {"-Xmn", "NewSize"},
    {"-Xss", "ThreadStackSize"}};

constinit void (*declare_flags)(FlagTable& flags) = nullptr;

}  // namespace

void DeclareFlagsWith(void (*declare)(FlagTable& flags)) {
  declare_flags = declare;
}

const FlagTable& AllFlags() {
  static const FlagTable* const all = [] {
    auto* flags = new FlagTable;
    declare_flags(*flags);
    return flags;
  }();
  return *all;
}

bool WasFlagGiven(std::string_view name) {
  return std::ranges::any_of(options().arguments, [&](std::string_view option) {
    for (const auto& [prefix, flag] : kShortForms) {
      if (option.starts_with(prefix)) return flag == name;
    }
    return absl::ConsumePrefix(&option, "-XX:") && NameIn(option) == name;
  });
}

}  // namespace tenon::vm
