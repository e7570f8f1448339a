#ifndef TENON_VM_AGENTS_BYTE_WRITER_H_
#define TENON_VM_AGENTS_BYTE_WRITER_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace tenon::vm::agents {

// Writes numbers as a class file holds them. Each takes its value's low bytes.
class ByteWriter {
 public:
  ByteWriter& U1(uint64_t value) {
    bytes_ += static_cast<char>(value);
    return *this;
  }
  ByteWriter& U2(uint64_t value) { return U1(value >> 8).U1(value); }
  ByteWriter& U4(uint64_t value) { return U2(value >> 16).U2(value); }
  ByteWriter& U8(uint64_t value) { return U4(value >> 32).U4(value); }
  ByteWriter& Append(std::string_view bytes) {
    bytes_ += bytes;
    return *this;
  }

  const std::string& bytes() const { return bytes_; }
  size_t size() const { return bytes_.size(); }
  std::span<const uint8_t> span() const {
    return {reinterpret_cast<const uint8_t*>(bytes_.data()), size()};
  }

 private:
  std::string bytes_;
};

}  // namespace tenon::vm::agents

#endif  // TENON_VM_AGENTS_BYTE_WRITER_H_
