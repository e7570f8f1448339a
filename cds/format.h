// An archive on disk. Every part but the checksum starts on a page boundary.
//
//   Header | section | its pointer map | section | ... | checksum
//
// The checksum is the Fingerprint of all that precedes it.

#ifndef TENON_CDS_FORMAT_H_
#define TENON_CDS_FORMAT_H_

#include <array>
#include <cstdint>
#include <string_view>

#include "base/units.h"

namespace tenon::cds {

// The name of the section that has a preferred address.
inline constexpr std::string_view kImage = "image";

inline constexpr std::array<char, 8> kMagic = {'T', 'e', 'n', 'o',
                                               'n', 'C', 'D', 'S'};
inline constexpr uint32_t kFormatVersion = 2;

struct Extent {
  uint64_t offset = 0;
  uint64_t size = 0;
};

struct SectionHeader {
  std::array<char, 32> name = {};  // Ends with a zero, as does `identity`.
  Extent bytes;
  Extent pointer_map;
};

struct Header {
  std::array<char, 8> magic = kMagic;
  uint32_t version = kFormatVersion;
  uint32_t section_count = 0;
  uint64_t file_size = 0;
  uint64_t image_address = 0;
  std::array<SectionHeader, 24> sections = {};
  std::array<char, 2048> identity = {};
};
static_assert(sizeof(Header) <= kPageSize.count());

}  // namespace tenon::cds

#endif  // TENON_CDS_FORMAT_H_
