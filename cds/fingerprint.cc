#include "cds/fingerprint.h"

#include <algorithm>
#include <charconv>
#include <cstring>
#include <memory>

#include "base/units.h"

namespace tenon::cds {
namespace {

constexpr size_t kDigitsPerWord = 16;

// Every bit of the result depends on every bit of `value`.
uint64_t Scramble(uint64_t value, uint64_t factor) {
  const __uint128_t product = __uint128_t{value} * factor;
  return static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64);
}

// Adds `input` to `state` and stirs with three Feistel rounds. They permute the
// 128 bits, so no input can make the state forget earlier input, and a change
// to one word always shows. The constants are the fractions of the square roots
// of the first primes, made odd.
Fingerprint Absorb(Fingerprint state, Fingerprint input) {
  uint64_t low = (state.low ^ input.low) + 0x6a09e667f3bcc909;
  uint64_t high = state.high ^ input.high;
  high += Scramble(low, 0xbb67ae8584caa73b);
  low += Scramble(high, 0x3c6ef372fe94f82b);
  high += Scramble(low, 0xa54ff53a5f1d36f1);
  return {low, high};
}

bool ParseWord(std::string_view digits, uint64_t& word) {
  const char* end = std::to_address(digits.end());
  return std::from_chars(std::to_address(digits.begin()), end, word, 16).ptr ==
         end;
}

}  // namespace

Fingerprint Fingerprint::Of(std::string_view bytes) {
  Fingerprinter fingerprinter;
  fingerprinter.Add(bytes);
  return fingerprinter.Finish();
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

void Fingerprinter::Add(std::string_view bytes) {
  const size_t held = size_ % kBlockSize;
  size_ += bytes.size();
  if (held != 0) {
    const size_t taken = bytes.copy(&partial_block_[held], kBlockSize - held);
    if (held + taken < kBlockSize) return;
    bytes.remove_prefix(taken);
    AddBlocks(partial_block_.data(), 1);
  }
  AddBlocks(bytes.data(), bytes.size() / kBlockSize);
  bytes.copy(partial_block_.data(), kBlockSize,
             AlignDown(bytes.size(), kBlockSize));
}

// The lanes are independent, so that their multiplications overlap.
void Fingerprinter::AddBlocks(const char* data, size_t count) {
  auto lanes = lanes_;
  for (size_t block = 0; block < count; ++block) {
    for (Fingerprint& lane : lanes) {
      Fingerprint input;
      std::memcpy(&input, data, sizeof input);
      data += sizeof input;
      lane = Absorb(lane, input);
    }
  }
  lanes_ = lanes;
}

Fingerprint Fingerprinter::Finish() const {
  Fingerprinter padded = *this;
  constexpr std::array<char, kBlockSize> kZeros = {};
  padded.Add({kZeros.data(), kBlockSize - size_ % kBlockSize});
  Fingerprint result = {.low = size_};
  for (const Fingerprint& lane : padded.lanes_) {
    result = Absorb(Absorb(result, {}), lane);
  }
  return result;
}

}  // namespace tenon::cds
