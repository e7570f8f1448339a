#ifndef TENON_CDS_FINGERPRINT_H_
#define TENON_CDS_FINGERPRINT_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "cds/file.h"

namespace tenon::cds {

// The XXH3-128 hash of some content. It tells apart what differs by accident,
// and does not resist a forger.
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
  Fingerprinter();
  ~Fingerprinter();

  void Add(std::string_view bytes);
  Fingerprint Finish() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace tenon::cds

#endif  // TENON_CDS_FINGERPRINT_H_
