#include "vm/settings/text.h"

#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdarg>
#include <cstdint>
#include <cstdio>
#include <numeric>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "classfile/modified_utf8.h"

namespace tenon::vm {
namespace {

constexpr uint32_t kFirstSupplementary = 0x10000;
constexpr uint32_t kHighSurrogate = 0xd800;
constexpr uint32_t kLowSurrogate = 0xdc00;

// How many letters must be added, removed or changed. Case does not count.
size_t EditDistance(std::string_view from, std::string_view to) {
  std::vector<size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    size_t diagonal = row[0]++;
    for (size_t i = 0; i < to.size(); ++i) {
      const bool differs =
          absl::ascii_tolower(letter) != absl::ascii_tolower(to[i]);
      diagonal = std::exchange(
          row[i + 1],
          std::min({row[i] + 1, row[i + 1] + 1, diagonal + (differs ? 1 : 0)}));
    }
  }
  return row.back();
}

}  // namespace

std::string Format(const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  std::string text(std::max(std::vsnprintf(nullptr, 0, format, arguments), 0),
                   '\0');
  va_end(arguments);
  va_start(arguments, format);
  std::vsnprintf(text.data(), text.size() + 1, format, arguments);
  va_end(arguments);
  return text;
}

std::string LocalTime(std::time_t time, const char* format) {
  std::tm parts;
  localtime_r(&time, &parts);
  char text[64];
  return {text, std::strftime(text, sizeof(text), format, &parts)};
}

std::string HostName() {
  utsname system;
  uname(&system);
  return system.nodename;
}

std::string WithProcessId(std::string_view pattern) {
  return absl::StrReplaceAll(pattern,
                             {{"%p", std::to_string(getpid())}, {"%%", "%"}});
}

std::string_view ClosestName(std::string_view word,
                             std::span<const std::string_view> names) {
  std::string_view closest;
  size_t least = word.size() / 4 + 2;
  for (const std::string_view name : names) {
    const size_t distance = EditDistance(word, name);
    if (distance >= least) continue;
    least = distance;
    closest = name;
  }
  return closest;
}

std::string ToStandardUtf8(std::string_view text) {
  constexpr size_t kPairLength = 6;
  std::string result;
  while (!text.empty()) {
    const std::string_view pair = text.substr(0, kPairLength);
    std::array<uint16_t, kPairLength> units = {};
    if (pair.front() == '\xed') classfile::DecodeToUtf16(pair, units.data());
    const uint32_t high = units[0] - kHighSurrogate;
    const uint32_t low = units[1] - kLowSurrogate;
    if ((high | low) >> 10 != 0) {
      result += text.front();
      text.remove_prefix(1);
      continue;
    }
    const uint32_t code = kFirstSupplementary + (high << 10 | low);
    result += static_cast<char>(0xf0 | code >> 18);
    for (const int shift : {12, 6, 0}) {
      result += static_cast<char>(0x80 | (code >> shift & 0x3f));
    }
    text.remove_prefix(kPairLength);
  }
  return result;
}

std::string ToModifiedUtf8(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    if (text.size() < 4 || (text.front() & 0xf8) != 0xf0) {
      result += text.front();
      text.remove_prefix(1);
      continue;
    }
    uint32_t code = text.front() & 0x07;
    for (const char next : text.substr(1, 3)) code = code << 6 | (next & 0x3f);
    code -= kFirstSupplementary;
    const std::array pair = {
        static_cast<uint16_t>(kHighSurrogate + (code >> 10)),
        static_cast<uint16_t>(kLowSurrogate + (code & 0x3ff))};
    result += classfile::ToModifiedUtf8(std::span<const uint16_t>(pair));
    text.remove_prefix(4);
  }
  return result;
}

}  // namespace tenon::vm
