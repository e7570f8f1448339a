#include "classfile/modified_utf8.h"

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <string_view>

namespace tenon::classfile {
namespace {

struct Decoded {
  uint16_t unit;
  uint8_t size;
};

// A byte that begins no valid sequence decodes to itself, with size 1.
Decoded DecodeAt(std::string_view text, size_t at) {
  const auto byte = [&](size_t i) {
    return static_cast<uint8_t>(text[at + i]);
  };
  const auto continues = [&](size_t i) {
    return at + i < text.size() && (byte(i) & 0xc0) == 0x80;
  };
  const uint8_t first = byte(0);
  if ((first & 0xe0) == 0xc0 && continues(1)) {
    return {static_cast<uint16_t>((first & 0x1f) << 6 | (byte(1) & 0x3f)), 2};
  }
  if ((first & 0xf0) == 0xe0 && continues(1) && continues(2)) {
    return {static_cast<uint16_t>((first & 0x0f) << 12 | (byte(1) & 0x3f) << 6 |
                                  (byte(2) & 0x3f)),
            3};
  }
  return {first, 1};
}

size_t EncodedSize(uint16_t unit) {
  if (unit != 0 && unit < 0x80) return 1;
  return unit < 0x800 ? 2 : 3;
}

// How many bytes at the start are in 1 to 0x7f, and so stand for themselves.
size_t PlainPrefix(std::string_view text) {
  constexpr uint64_t kOnes = 0x0101010101010101;
  size_t at = 0;
  for (; at + 8 <= text.size(); at += 8) {
    uint64_t word;
    std::memcpy(&word, text.data() + at, 8);
    if (((word | (word - kOnes)) & (kOnes << 7)) != 0) break;
  }
  while (at < text.size() && static_cast<int8_t>(text[at]) > 0) ++at;
  return at;
}

template <typename Unit>
void DecodeTo(std::string_view text, Unit* out) {
  size_t at = PlainPrefix(text);
  for (size_t i = 0; i < at; ++i) out[i] = static_cast<uint8_t>(text[i]);
  for (out += at; at < text.size();) {
    const Decoded decoded = DecodeAt(text, at);
    *out++ = static_cast<Unit>(decoded.unit);
    at += decoded.size;
  }
}

template <typename Unit>
size_t EncodedLengthOf(std::span<const Unit> units) {
  size_t length = 0;
  for (const Unit unit : units) length += EncodedSize(unit);
  return length;
}

template <typename Unit>
char* EncodeTo(std::span<const Unit> units, char* out) {
  for (const uint16_t unit : units) {
    const size_t size = EncodedSize(unit);
    if (size == 1) {
      *out++ = static_cast<char>(unit);
      continue;
    }
    if (size == 2) {
      *out++ = static_cast<char>(0xc0 | unit >> 6);
    } else {
      *out++ = static_cast<char>(0xe0 | unit >> 12);
      *out++ = static_cast<char>(0x80 | (unit >> 6 & 0x3f));
    }
    *out++ = static_cast<char>(0x80 | (unit & 0x3f));
  }
  return out;
}

template <typename Unit>
std::string EncodeToString(std::span<const Unit> units) {
  std::string text(EncodedLengthOf(units), '\0');
  EncodeTo(units, text.data());
  return text;
}

}  // namespace

bool IsModifiedUtf8(std::string_view text, bool allow_overlong) {
  for (size_t at = PlainPrefix(text); at < text.size();) {
    const Decoded decoded = DecodeAt(text, at);
    const bool may_be_longer = allow_overlong && decoded.size > 1;
    if (decoded.size != EncodedSize(decoded.unit) && !may_be_longer) {
      return false;
    }
    at += decoded.size;
  }
  return true;
}

DecodedSize MeasureDecoded(std::string_view text) {
  DecodedSize size = {PlainPrefix(text), true};
  for (size_t at = size.length; at < text.size(); ++size.length) {
    const Decoded decoded = DecodeAt(text, at);
    if (decoded.unit > 0xff) size.is_latin1 = false;
    at += decoded.size;
  }
  return size;
}

void DecodeToUtf16(std::string_view text, uint16_t* out) {
  DecodeTo(text, out);
}
void DecodeToLatin1(std::string_view text, uint8_t* out) {
  DecodeTo(text, out);
}

size_t EncodedLength(std::span<const uint16_t> utf16) {
  return EncodedLengthOf(utf16);
}
size_t EncodedLength(std::span<const uint8_t> latin1) {
  return EncodedLengthOf(latin1);
}

char* Encode(std::span<const uint16_t> utf16, char* out) {
  return EncodeTo(utf16, out);
}
char* Encode(std::span<const uint8_t> latin1, char* out) {
  return EncodeTo(latin1, out);
}

std::string ToModifiedUtf8(std::span<const uint16_t> utf16) {
  return EncodeToString(utf16);
}
std::string ToModifiedUtf8(std::span<const uint8_t> latin1) {
  return EncodeToString(latin1);
}

}  // namespace tenon::classfile
