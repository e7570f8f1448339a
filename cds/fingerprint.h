#ifndef TENON_CDS_FINGERPRINT_H_
#define TENON_CDS_FINGERPRINT_H_

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "cds/file.h"

namespace tenon::cds {

// A 128-bit hash of some content, the same in every process. It tells apart
// what differs by accident, and does not resist a forger.
struct Fingerprint {
  static Fingerprint Of(std::string_view bytes);
  // Of the first `size` bytes. Empty if they cannot be read.
  static std::optional<Fingerprint> Of(const File& file, uint64_t size);

  static std::optional<Fingerprint> FromHex(std::string_view digits);
  std::string ToHex() const;

  bool operator==(const Fingerprint&) const = default;

  uint64_t low = 0;
  uint64_t high = 0;
};

// Fingerprints content that comes in pieces. How it is cut does not matter.
class Fingerprinter {
 public:
  void Add(std::string_view bytes);
  Fingerprint Finish() const;

 private:
  static constexpr size_t kLanes = 4;
  static constexpr size_t kBlockSize = kLanes * sizeof(Fingerprint);

  void AddBlocks(const char* data, size_t count);

  std::array<Fingerprint, kLanes> lanes_ = {{{1, 2}, {3, 4}, {5, 6}, {7, 8}}};
  std::array<char, kBlockSize> partial_block_ = {};
  uint64_t size_ = 0;
};

}  // namespace tenon::cds

#endif  // TENON_CDS_FINGERPRINT_H_
