#include "vm/settings/options.h"

#include <algorithm>
#include <optional>
#include <ranges>

namespace tenon::vm {
namespace {

std::optional<bool> LastDirectiveFor(
    const std::vector<AssertionOptions::Directive>& directives,
    std::string_view name) {
  for (const auto& directive : std::views::reverse(directives)) {
    if (directive.name == name) return directive.enabled;
  }
  return std::nullopt;
}

}  // namespace

bool AssertionOptions::DesiredStatus(std::string_view class_name,
                                     bool is_system_class) const {
  const bool otherwise = is_system_class ? system_by_default : by_default;
  if (classes.empty() && packages.empty()) return otherwise;
  std::string name(class_name);
  std::ranges::replace(name, '/', '.');
  if (const auto status = LastDirectiveFor(classes, name)) return *status;
  if (name.find('.') == std::string::npos) {
    return LastDirectiveFor(packages, "").value_or(otherwise);
  }
  for (size_t dot = name.rfind('.'); dot != std::string::npos;
       dot = name.rfind('.')) {
    name.resize(dot);
    if (const auto status = LastDirectiveFor(packages, name)) return *status;
  }
  return otherwise;
}

const std::string* Options::Property(std::string_view key) const {
  for (const auto& property : properties) {
    if (property.first == key) return &property.second;
  }
  return nullptr;
}

void Options::SetProperty(std::string_view key, std::string_view value) {
  for (auto& property : properties) {
    if (property.first == key) {
      property.second = value;
      return;
    }
  }
  properties.emplace_back(key, value);
}

std::string Options::JoinedArguments() const {
  std::string text;
  for (const std::string& argument : arguments) {
    text.append(text.empty() ? "" : " ").append(argument);
  }
  return text;
}

Options& options() {
  static auto* const instance = new Options;
  return *instance;
}

}  // namespace tenon::vm
