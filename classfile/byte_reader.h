#ifndef TENON_CLASSFILE_BYTE_READER_H_
#define TENON_CLASSFILE_BYTE_READER_H_

#include <cstddef>
#include <cstdint>
#include <span>

namespace tenon::classfile {

// Reads the body of an attribute that the parser left unchecked. Past the end
// it yields zeros, and is no longer ok().
class ByteReader {
 public:
  explicit ByteReader(std::span<const uint8_t> bytes) : bytes_(bytes) {}

  uint8_t U1() { return at_++ < bytes_.size() ? bytes_[at_ - 1] : 0; }
  uint16_t U2() {
    const uint8_t high = U1();
    return static_cast<uint16_t>(high << 8 | U1());
  }

  bool ok() const { return at_ <= bytes_.size(); }
  bool at_end() const { return at_ == bytes_.size(); }

 private:
  std::span<const uint8_t> bytes_;
  size_t at_ = 0;
};

}  // namespace tenon::classfile

#endif  // TENON_CLASSFILE_BYTE_READER_H_
