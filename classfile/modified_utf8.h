// The JVM's modified UTF-8 (JVMS 4.4.7): each UTF-16 unit is encoded by itself,
// and zero takes two bytes.
#ifndef TENON_CLASSFILE_MODIFIED_UTF8_H_
#define TENON_CLASSFILE_MODIFIED_UTF8_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace tenon::classfile {

// Class files before version 48 may spell a character in more bytes than it
// needs, which `allow_overlong` permits.
bool IsModifiedUtf8(std::string_view text, bool allow_overlong = false);

struct DecodedSize {
  size_t length;   // In UTF-16 units.
  bool is_latin1;  // No unit exceeds 0xff.
};

// JNI hands over unchecked text, so decoding takes any bytes: one that begins
// no valid sequence stands for itself. `out` has room for the measured length.
DecodedSize MeasureDecoded(std::string_view text);
void DecodeToUtf16(std::string_view text, uint16_t* out);
void DecodeToLatin1(std::string_view text, uint8_t* out);  // If is_latin1.

// Encode writes EncodedLength bytes, with no terminator, and returns their end.
size_t EncodedLength(std::span<const uint16_t> utf16);
size_t EncodedLength(std::span<const uint8_t> latin1);
char* Encode(std::span<const uint16_t> utf16, char* out);
char* Encode(std::span<const uint8_t> latin1, char* out);
std::string ToModifiedUtf8(std::span<const uint16_t> utf16);
std::string ToModifiedUtf8(std::span<const uint8_t> latin1);

}  // namespace tenon::classfile

#endif  // TENON_CLASSFILE_MODIFIED_UTF8_H_
