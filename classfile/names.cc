#include "classfile/names.h"

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace tenon::classfile {
namespace {

// Classes of characters, as bits so that a name is judged by one OR a byte.
constexpr uint8_t kNeverInName = 1;
constexpr uint8_t kSlash = 2;
constexpr uint8_t kAngleBracket = 4;
constexpr uint8_t kNotInIdentifier = 8;  // Beyond ASCII, anything passes.

constexpr std::array<uint8_t, 256> kCharacterClasses = [] {
  std::array<uint8_t, 256> classes{};
  for (size_t c = 0; c < 128; ++c) {
    const bool is_letter = (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
    const bool is_digit = c >= '0' && c <= '9';
    if (!is_letter && !is_digit && c != '_' && c != '$') {
      classes[c] = kNotInIdentifier;
    }
  }
  classes['.'] = classes[';'] = classes['['] = kNeverInName;
  classes['<'] = classes['>'] = kAngleBracket | kNotInIdentifier;
  classes['/'] = kSlash;
  return classes;
}();

bool IsName(std::string_view name, uint8_t forbidden, NameRules rules) {
  if (name.empty()) return false;
  forbidden |= kNeverInName;
  if (rules == NameRules::kJavaIdentifiers) {
    if (name[0] >= '0' && name[0] <= '9') return false;
    forbidden |= kNotInIdentifier;
  }
  uint8_t seen = 0;
  for (const char c : name) seen |= kCharacterClasses[static_cast<uint8_t>(c)];
  return (seen & forbidden) == 0;
}

bool IsBinaryName(std::string_view name, NameRules rules) {
  if (!IsName(name, 0, rules)) return false;
  bool has_empty_part = name.front() == '/' || name.back() == '/';
  for (size_t i = 1; i < name.size(); ++i) {
    has_empty_part |= name[i - 1] == '/' && name[i] == '/';
  }
  return !has_empty_part;
}

// Removes a field descriptor from the start of `text`, if there is one.
bool ConsumeFieldDescriptor(std::string_view& text, NameRules rules) {
  size_t at = 0;
  while (at < text.size() && text[at] == '[') ++at;
  if (at == text.size() || at > kMaxArrayDimensions) return false;
  switch (text[at]) {
    case 'B':
    case 'C':
    case 'D':
    case 'F':
    case 'I':
    case 'J':
    case 'S':
    case 'Z':
      text.remove_prefix(at + 1);
      return true;
    case 'L': {
      const size_t end = text.find(';', at);
      if (end == std::string_view::npos) return false;
      const std::string_view name = text.substr(at + 1, end - at - 1);
      text.remove_prefix(end + 1);
      return IsBinaryName(name, rules);
    }
    default:
      return false;
  }
}

}  // namespace

bool IsFieldName(std::string_view name, NameRules rules) {
  return IsName(name, kSlash, rules);
}

bool IsMethodName(std::string_view name, NameRules rules) {
  return name == "<init>" || name == "<clinit>" ||
         IsName(name, kSlash | kAngleBracket, rules);
}

bool IsClassName(std::string_view name, NameRules rules) {
  return name.starts_with('[') ? IsFieldDescriptor(name, rules)
                               : IsBinaryName(name, rules);
}

bool IsFieldDescriptor(std::string_view descriptor, NameRules rules) {
  return ConsumeFieldDescriptor(descriptor, rules) && descriptor.empty();
}

bool IsMethodDescriptor(std::string_view descriptor, NameRules rules) {
  if (!descriptor.starts_with('(')) return false;
  descriptor.remove_prefix(1);
  while (!descriptor.starts_with(')')) {
    if (!ConsumeFieldDescriptor(descriptor, rules)) return false;
  }
  descriptor.remove_prefix(1);
  return descriptor == "V" || IsFieldDescriptor(descriptor, rules);
}

}  // namespace tenon::classfile
