// Reading a java.lang.String. Nothing here reaches a safepoint.

#ifndef TENON_VM_CORE_STRING_CHARS_H_
#define TENON_VM_CORE_STRING_CHARS_H_

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "vm/memory/ref.h"

namespace tenon::vm {

// The values of String.coder.
enum class Coder : uint8_t { kLatin1, kUtf16 };

// A string's characters, in place: valid until the next safepoint.
class StringChars {
 public:
  explicit StringChars(Ref string);

  bool is_latin1() const { return is_latin1_; }
  int32_t length() const { return value_.length() >> (is_latin1_ ? 0 : 1); }
  std::span<const uint8_t> latin1() const { return value_.Elements<uint8_t>(); }
  std::span<const uint16_t> utf16() const {
    return {value_.Elements<uint16_t>().data(), static_cast<size_t>(length())};
  }
  // A string is Latin-1 whenever it can be, so equal ones have equal bytes.
  std::string_view bytes() const {
    return {value_.Elements<char>().data(), value_.Elements<char>().size()};
  }
  uint16_t operator[](size_t i) const {
    return is_latin1_ ? latin1()[i] : utf16()[i];
  }

 private:
  Ref value_;
  bool is_latin1_;
};

// In modified UTF-8.
std::string ToUtf8(Ref string);

}  // namespace tenon::vm

#endif  // TENON_VM_CORE_STRING_CHARS_H_
