// Unaligned reads of the big-endian numbers that class files hold.
#ifndef TENON_CLASSFILE_BIG_ENDIAN_H_
#define TENON_CLASSFILE_BIG_ENDIAN_H_

#include <cstdint>

namespace tenon::classfile {

constexpr uint16_t ReadU2(const uint8_t* p) {
  return static_cast<uint16_t>(p[0] << 8 | p[1]);
}
constexpr uint32_t ReadU4(const uint8_t* p) {
  return uint32_t{p[0]} << 24 | uint32_t{p[1]} << 16 | uint32_t{p[2]} << 8 |
         p[3];
}
constexpr uint64_t ReadU8(const uint8_t* p) {
  return uint64_t{ReadU4(p)} << 32 | ReadU4(p + 4);
}
constexpr int16_t ReadS2(const uint8_t* p) {
  return static_cast<int16_t>(ReadU2(p));
}
constexpr int32_t ReadS4(const uint8_t* p) {
  return static_cast<int32_t>(ReadU4(p));
}

}  // namespace tenon::classfile

#endif  // TENON_CLASSFILE_BIG_ENDIAN_H_
