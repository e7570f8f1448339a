// Writes values as a recording holds them.

#ifndef TENON_VM_RECORDER_ENCODER_H_
#define TENON_VM_RECORDER_ENCODER_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "vm/settings/text.h"

namespace tenon::vm::recorder {

class Encoder {
 public:
  // An integer of any width, a boolean, or the key of a constant. It is LEB128,
  // except that a ninth byte has eight bits.
  Encoder& Number(uint64_t value) {
    for (int i = 0; i < 8 && value >= 0x80; ++i, value >>= 7) {
      bytes_ += static_cast<char>(value | 0x80);
    }
    bytes_ += static_cast<char>(value);
    return *this;
  }

  // The low `size` bytes, the highest first.
  Encoder& Fixed(uint64_t value, size_t size) {
    while (size-- > 0) bytes_ += static_cast<char>(value >> (8 * size));
    return *this;
  }

  // UTF-8 of either form. A view of nothing is null.
  Encoder& Text(std::string_view text) {
    constexpr int kNull = 0;
    constexpr int kUtf8 = 3;
    if (text.data() == nullptr) return Number(kNull);
    const std::string standard = ToStandardUtf8(text);
    return Number(kUtf8).Number(standard.size()).Raw(standard);
  }

  Encoder& Raw(std::string_view bytes) {
    bytes_ += bytes;
    return *this;
  }

  // With a size in front that counts itself, as every event has.
  std::string AsEvent() const {
    for (size_t prefix = 1;; ++prefix) {
      Encoder event;
      if (event.Number(bytes_.size() + prefix).bytes_.size() <= prefix) {
        return event.Raw(bytes_).Take();
      }
    }
  }

  const std::string& bytes() const { return bytes_; }
  std::string Take() { return std::exchange(bytes_, {}); }

 private:
  std::string bytes_;
};

}  // namespace tenon::vm::recorder

#endif  // TENON_VM_RECORDER_ENCODER_H_
