// Checksums, digests and AES, on the instructions that processors have for
// them. The compiler calls a routine only if this processor has those.

#include <immintrin.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "vm/compilation/routines/routines.h"
#include "vm/memory/ref.h"

namespace tenon::vm::compiler::routines {
namespace {

using Block = __m128i;

constexpr int64_t kBlock = sizeof(Block);
constexpr int64_t kDigestBlock = 64;

Block Load(const void* from) {
  return _mm_loadu_si128(static_cast<const Block*>(from));
}
void Store(void* to, Block value) {
  _mm_storeu_si128(static_cast<Block*>(to), value);
}

Block ReverseBytes(Block block) {
  return _mm_shuffle_epi8(block, _mm_set_epi8(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10,
                                              11, 12, 13, 14, 15));
}
Block ReverseEachInt(Block block) {
  return _mm_shuffle_epi8(block, _mm_set_epi8(12, 13, 14, 15, 8, 9, 10, 11, 4,
                                              5, 6, 7, 0, 1, 2, 3));
}
Block ReverseInts(Block block) {
  return _mm_shuffle_epi32(block, _MM_SHUFFLE(0, 1, 2, 3));
}
Block SwapHalves(Block block) {
  return _mm_shuffle_epi32(block, _MM_SHUFFLE(1, 0, 3, 2));
}

// CRC-32 holds a polynomial with its highest power in the lowest bit.
constexpr uint32_t TimesX(uint32_t remainder, int times) {
  constexpr uint32_t kPolynomial = 0xedb88320;
  for (; times > 0; --times) {
    remainder = remainder >> 1 ^ ((remainder & 1) != 0 ? kPolynomial : 0);
  }
  return remainder;
}

uint32_t Crc32ByBytes(uint32_t crc, const uint8_t* bytes, int64_t count) {
  static constexpr auto kTable = [] {
    std::array<uint32_t, 256> table = {};
    for (uint32_t i = 0; i < table.size(); ++i) table[i] = TimesX(i, 8);
    return table;
  }();
  for (; count > 0; --count) crc = crc >> 8 ^ kTable[(crc ^ *bytes++) & 0xff];
  return crc;
}

// A block with the same remainder as `block` has `kBits` further on. Each half
// is multiplied by a power of x, less the 33 that the bit order adds.
template <int kBits>
[[gnu::target("pclmul")]] Block Advance(Block block) {
  constexpr uint32_t kOne = 1U << 31;
  constexpr uint32_t kForFirst = TimesX(kOne, kBits + 64 - 33);
  constexpr uint32_t kForSecond = TimesX(kOne, kBits - 33);
  const Block factors = _mm_set_epi64x(kForSecond, kForFirst);
  return _mm_clmulepi64_si128(block, factors, 0x00) ^
         _mm_clmulepi64_si128(block, factors, 0x11);
}

// The first 32 bits of the fractions of the primes' cube roots.
constexpr auto kSha256Constants = [] {
  std::array<uint32_t, 64> constants = {};
  uint32_t prime = 1;
  for (uint32_t& constant : constants) {
    uint32_t divisor = 0;
    do {
      ++prime;
      for (divisor = 2; prime % divisor != 0;) ++divisor;
    } while (divisor != prime);
    __uint128_t root = 0;
    for (uint64_t bit = uint64_t{1} << 35; bit != 0; bit >>= 1) {
      const __uint128_t trial = root | bit;
      if (trial * trial * trial <= __uint128_t{prime} << 96) root = trial;
    }
    constant = static_cast<uint32_t>(root);
  }
  return constants;
}();

// Twenty rounds with one of the four functions. `words` has the next sixteen of
// the schedule, and `e` is the fifth variable added to the first of them.
template <int kFunction>
[[gnu::target("sha"), gnu::always_inline]] inline void Sha1Rounds(
    Block& abcd, Block& e, Block (&words)[4], Block last_addend) {
#pragma clang loop unroll(full)
  for (int i = 0; i < 5; ++i) {
    const Block before = abcd;
    abcd = _mm_sha1rnds4_epu32(abcd, e, kFunction);
    const Block later = _mm_sha1msg2_epu32(
        _mm_sha1msg1_epu32(words[0], words[1]) ^ words[2], words[3]);
    words[0] = words[1];
    words[1] = words[2];
    words[2] = words[3];
    words[3] = later;
    e = _mm_sha1nexte_epu32(before,
                            kFunction == 3 && i == 4 ? last_addend : words[0]);
  }
}

// The round keys are big-endian ints. For decryption the last one comes first.
template <bool kEncrypts>
[[gnu::target("aes")]] int64_t Aes(Ref keys, Ref from, int32_t from_index,
                                   Ref to, int32_t to_index) {
  const uint8_t* in = Run<uint8_t>(from, from_index, kBlock);
  auto* out = Run<uint8_t>(to, to_index, kBlock);
  if (!keys || in == nullptr || out == nullptr) return kDeclined;
  const auto ints = keys.Elements<uint32_t>();
  const auto key = [&](size_t i) { return ReverseEachInt(Load(&ints[4 * i])); };
  const size_t count = ints.size() / 4;
  const size_t first = kEncrypts ? 0 : 1;
  Block block = Load(in) ^ key(first);
  for (size_t i = first + 1; i < count - 1 + first; ++i) {
    block = kEncrypts ? _mm_aesenc_si128(block, key(i))
                      : _mm_aesdec_si128(block, key(i));
  }
  Store(out, kEncrypts ? _mm_aesenclast_si128(block, key(count - 1))
                       : _mm_aesdeclast_si128(block, key(0)));
  return 0;
}

// The product in GCM's field, whose polynomials have their lowest power in the
// highest bit, of `a` and a `b` that has been divided by x. The low half of the
// plain product is folded away 64 bits at a time, with x^128 = x^7 + x^2 + x
// + 1.
[[gnu::target("pclmul")]] Block GaloisProduct(Block a, Block b) {
  const Block fold = _mm_set_epi64x(0, int64_t{0xc2} << 56);
  const Block middle =
      _mm_clmulepi64_si128(a, b, 0x01) ^ _mm_clmulepi64_si128(a, b, 0x10);
  Block low = _mm_clmulepi64_si128(a, b, 0x00) ^ _mm_slli_si128(middle, 8);
  for (int i = 0; i < 2; ++i) {
    low = SwapHalves(low) ^ _mm_clmulepi64_si128(low, fold, 0x00);
  }
  return low ^ _mm_clmulepi64_si128(a, b, 0x11) ^ _mm_srli_si128(middle, 8);
}

}  // namespace

[[gnu::target("pclmul")]] int64_t Crc32(uint32_t crc, Ref bytes, int32_t index,
                                        int32_t count) {
  constexpr int kStreams = 4;
  constexpr int64_t kStride = kStreams * kBlock;
  const uint8_t* at = Run<uint8_t>(bytes, index, count);
  if (at == nullptr) return kDeclined;
  const uint8_t* end = at + count;
  crc = ~crc;
  if (count >= 2 * kBlock) {
    Block sum = Load(at) ^ _mm_cvtsi32_si128(static_cast<int32_t>(crc));
    at += kBlock;
    if (count >= 2 * kStride) {
      Block sums[kStreams] = {sum, Load(at), Load(at + kBlock),
                              Load(at + 2 * kBlock)};
      for (at += kStride - kBlock; end - at >= kStride;) {
        for (Block& each : sums) {
          each = Advance<8 * kStride>(each) ^ Load(at);
          at += kBlock;
        }
      }
      sum = sums[0];
      for (int i = 1; i < kStreams; ++i) {
        sum = Advance<8 * kBlock>(sum) ^ sums[i];
      }
    }
    for (; end - at >= kBlock; at += kBlock) {
      sum = Advance<8 * kBlock>(sum) ^ Load(at);
    }
    std::array<uint8_t, kBlock> folded;
    Store(folded.data(), sum);
    crc = Crc32ByBytes(0, folded.data(), kBlock);
  }
  return ~Crc32ByBytes(crc, at, end - at);
}

int64_t Crc32c(uint32_t crc, Ref bytes, int32_t index, int32_t end) {
  int64_t count = int64_t{end} - index;
  const uint8_t* at = Run<uint8_t>(bytes, index, count);
  if (at == nullptr) return kDeclined;
  for (; count >= 8; count -= 8, at += 8) {
    uint64_t word = 0;
    std::memcpy(&word, at, sizeof(word));
    crc = static_cast<uint32_t>(_mm_crc32_u64(crc, word));
  }
  for (; count > 0; --count) crc = _mm_crc32_u8(crc, *at++);
  return crc;
}

[[gnu::target("sha")]] int64_t Sha1(Ref state, Ref bytes, int32_t index) {
  auto* variables = Run<int32_t>(state, 0, 5);
  const uint8_t* block = Run<uint8_t>(bytes, index, kDigestBlock);
  if (variables == nullptr || block == nullptr) return kDeclined;
  Block words[4];
  for (int i = 0; i < 4; ++i) words[i] = ReverseBytes(Load(block + i * kBlock));
  const Block first_abcd = ReverseInts(Load(variables));
  const Block first_e = _mm_set_epi32(variables[4], 0, 0, 0);
  Block abcd = first_abcd;
  Block e = _mm_add_epi32(first_e, words[0]);
  Sha1Rounds<0>(abcd, e, words, first_e);
  Sha1Rounds<1>(abcd, e, words, first_e);
  Sha1Rounds<2>(abcd, e, words, first_e);
  Sha1Rounds<3>(abcd, e, words, first_e);
  Store(variables, ReverseInts(_mm_add_epi32(abcd, first_abcd)));
  variables[4] = _mm_extract_epi32(e, 3);
  return 0;
}

// The instructions want the variables as a, b, e, f and c, d, g, h, from the
// top.
[[gnu::target("sha")]] int64_t Sha256(Ref state, Ref bytes, int32_t index) {
  auto* variables = Run<int32_t>(state, 0, 8);
  const uint8_t* block = Run<uint8_t>(bytes, index, kDigestBlock);
  if (variables == nullptr || block == nullptr) return kDeclined;
  Block words[4];
  for (int i = 0; i < 4; ++i) {
    words[i] = ReverseEachInt(Load(block + i * kBlock));
  }
  const Block abcd = ReverseInts(Load(variables));
  const Block efgh = ReverseInts(Load(variables + 4));
  Block abef = _mm_unpackhi_epi64(efgh, abcd);
  Block cdgh = _mm_unpacklo_epi64(efgh, abcd);
#pragma clang loop unroll(full)
  for (size_t round = 0; round < kSha256Constants.size(); round += 4) {
    const Block input = _mm_add_epi32(words[0], Load(&kSha256Constants[round]));
    cdgh = _mm_sha256rnds2_epu32(cdgh, abef, input);
    abef = _mm_sha256rnds2_epu32(abef, cdgh, SwapHalves(input));
    const Block later = _mm_sha256msg2_epu32(
        _mm_add_epi32(_mm_sha256msg1_epu32(words[0], words[1]),
                      _mm_alignr_epi8(words[3], words[2], 4)),
        words[3]);
    words[0] = words[1];
    words[1] = words[2];
    words[2] = words[3];
    words[3] = later;
  }
  Store(variables,
        ReverseInts(_mm_add_epi32(abcd, _mm_unpackhi_epi64(cdgh, abef))));
  Store(variables + 4,
        ReverseInts(_mm_add_epi32(efgh, _mm_unpacklo_epi64(cdgh, abef))));
  return 0;
}

int64_t EncryptAes(Ref keys, Ref from, int32_t from_index, Ref to,
                   int32_t to_index) {
  return Aes<true>(keys, from, from_index, to, to_index);
}

int64_t DecryptAes(Ref keys, Ref from, int32_t from_index, Ref to,
                   int32_t to_index) {
  return Aes<false>(keys, from, from_index, to, to_index);
}

// The state and the key are two longs each, the high one first.
[[gnu::target("pclmul")]] int64_t Ghash(Ref bytes, int32_t index,
                                        int32_t blocks, Ref state, Ref key) {
  const uint8_t* at = Run<uint8_t>(bytes, index, blocks * kBlock);
  auto* halves = Run<int64_t>(state, 0, 2);
  const uint64_t* h = Run<uint64_t>(key, 0, 2);
  if (at == nullptr || halves == nullptr || h == nullptr) return kDeclined;
  const uint64_t odd =
      -(h[0] >> 63);  // A mask: the time must not tell the key.
  const Block factor =
      _mm_set_epi64x(static_cast<int64_t>((h[0] << 1 | h[1] >> 63) ^
                                          (odd & uint64_t{0xc2} << 56)),
                     static_cast<int64_t>(h[1] << 1 ^ (odd & 1)));
  Block sum = SwapHalves(Load(halves));
  for (; blocks > 0; --blocks, at += kBlock) {
    sum = GaloisProduct(sum ^ ReverseBytes(Load(at)), factor);
  }
  Store(halves, SwapHalves(sum));
  return 0;
}

}  // namespace tenon::vm::compiler::routines
