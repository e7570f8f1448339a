#include "cds/fingerprint.h"

#include <algorithm>
#include <charconv>
#include <memory>

#include "base/units.h"
#include "xxhash.h"

namespace tenon::cds {
namespace {

constexpr size_t kDigitsPerWord = 16;

Fingerprint FromHash(XXH128_hash_t hash) { return {hash.low64, hash.high64}; }

bool ParseWord(std::string_view digits, uint64_t& word) {
  const char* end = std::to_address(digits.end());
  return std::from_chars(std::to_address(digits.begin()), end, word, 16).ptr ==
         end;
}

}  // namespace

Fingerprint Fingerprint::Of(std::string_view bytes) {
  return FromHash(XXH3_128bits(bytes.data(), bytes.size()));
}

// Reads rather than maps: the file then adds nothing to the process's memory,
// and cannot crash it by shrinking.
std::optional<Fingerprint> Fingerprint::Of(const File& file, uint64_t size) {
  const size_t capacity = std::min(size, KiB(64).count());
  const auto buffer = std::make_unique_for_overwrite<char[]>(capacity);
  Fingerprinter fingerprinter;
  for (uint64_t offset = 0; offset < size; offset += capacity) {
    const size_t count = std::min(size - offset, capacity);
    if (!file.ReadAt(offset, buffer.get(), count)) return std::nullopt;
    fingerprinter.Add({buffer.get(), count});
  }
  return fingerprinter.Finish();
}

std::optional<Fingerprint> Fingerprint::FromHex(std::string_view digits) {
  Fingerprint result;
  if (digits.size() == 2 * kDigitsPerWord &&
      ParseWord(digits.substr(0, kDigitsPerWord), result.high) &&
      ParseWord(digits.substr(kDigitsPerWord), result.low)) {
    return result;
  }
  return std::nullopt;
}

std::string Fingerprint::ToHex() const {
  std::string digits;
  digits.reserve(2 * kDigitsPerWord);
  for (const uint64_t word : {high, low}) {
    for (int shift = 60; shift >= 0; shift -= 4) {
      digits += "0123456789abcdef"[(word >> shift) & 0xf];
    }
  }
  return digits;
}

struct Fingerprinter::State : XXH3_state_t {};

Fingerprinter::Fingerprinter() : state_(std::make_unique<State>()) {
  XXH3_128bits_reset(state_.get());
}

Fingerprinter::~Fingerprinter() = default;

void Fingerprinter::Add(std::string_view bytes) {
  XXH3_128bits_update(state_.get(), bytes.data(), bytes.size());
}

Fingerprint Fingerprinter::Finish() const {
  return FromHash(XXH3_128bits_digest(state_.get()));
}

}  // namespace tenon::cds
