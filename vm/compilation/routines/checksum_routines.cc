// CRC-32, CRC-32C and Adler-32.

#include <immintrin.h>

#include <algorithm>
#include <array>
#include <cstdint>

#include "base/units.h"
#include "vm/compilation/routines/access.h"
#include "vm/compilation/routines/extensions.h"
#include "vm/compilation/routines/routines.h"
#include "vm/memory/ref.h"

namespace tenon::vm::compiler::routines {
namespace {

constexpr int64_t kBlock = sizeof(__m128i);

// A CRC holds a polynomial with its highest power in the lowest bit.
constexpr uint32_t kZip = 0xedb88320;
constexpr uint32_t kCastagnoli = 0x82f63b78;

constexpr uint32_t TimesX(uint32_t polynomial, uint32_t remainder, int times) {
  for (; times > 0; --times) {
    remainder = remainder >> 1 ^ ((remainder & 1) != 0 ? polynomial : 0);
  }
  return remainder;
}

// A carry-less product with this moves a remainder so many bits on. It is that
// power of x, less the 33 that the bit order adds.
template <uint32_t kPolynomial, int kBits>
constexpr int64_t kMover = TimesX(kPolynomial, 1U << 31, kBits - 33);

// The remainder of each byte that has so many bytes after it.
constexpr auto kRemainders = [] {
  std::array<std::array<uint32_t, 256>, 8> table = {};
  for (uint32_t byte = 0; byte < 256; ++byte) {
    uint32_t remainder = byte;
    for (auto& row : table) row[byte] = remainder = TimesX(kZip, remainder, 8);
  }
  return table;
}();

template <typename Word>
uint32_t ZipWord(uint32_t crc, Word word) {
  const uint64_t sum = uint64_t{word} ^ crc;
  crc = sizeof(Word) < sizeof(crc) ? sum >> 8 * sizeof(Word) % 64 : 0;
#pragma clang loop unroll(full)
  for (unsigned i = 0; i < sizeof(Word); ++i) {
    crc ^= kRemainders[sizeof(Word) - 1 - i][sum >> 8 * i & 0xff];
  }
  return crc;
}

// Gives `step` the bytes in the widest words that they make.
uint32_t ByWords(uint32_t crc, const uint8_t* at, int64_t count, auto step) {
  const auto take = [&]<typename Word>(Word) {
    crc = step(crc, Load<Word>(at));
    at += sizeof(Word);
  };
  for (; count >= 8; count -= 8) take(uint64_t{});
  if ((count & 4) != 0) take(uint32_t{});
  if ((count & 2) != 0) take(uint16_t{});
  if ((count & 1) != 0) take(uint8_t{});
  return crc;
}

// A block with the same remainder as `block` has `kBytes` further on.
template <int kBytes>
[[gnu::target("pclmul")]] __m128i Advance(__m128i block) {
  const __m128i factors =
      _mm_set_epi64x(kMover<kZip, 8 * kBytes>, kMover<kZip, 8 * kBytes + 64>);
  return _mm_clmulepi64_si128(block, factors, 0x00) ^
         _mm_clmulepi64_si128(block, factors, 0x11);
}

[[gnu::target("pclmul")]] int64_t Zip(uint32_t crc, const uint8_t* at,
                                      int64_t count) {
  constexpr int kStreams = 4;
  constexpr int64_t kStride = kStreams * kBlock;
  if (at == nullptr) return kDeclined;
  const uint8_t* end = at + count;
  crc = ~crc;
  if (count >= 3 * kBlock) {
    __m128i sum = Load(at) ^ _mm_cvtsi32_si128(static_cast<int32_t>(crc));
    at += kBlock;
    if (count >= 2 * kStride) {
      __m128i sums[kStreams] = {sum, Load(at), Load(at + kBlock),
                                Load(at + 2 * kBlock)};
      for (at += kStride - kBlock; end - at >= kStride;) {
        for (__m128i& each : sums) {
          each = Advance<kStride>(each) ^ Load(at);
          at += kBlock;
        }
      }
      sum = Advance<3 * kBlock>(sums[0]) ^ Advance<2 * kBlock>(sums[1]) ^
            Advance<kBlock>(sums[2]) ^ sums[3];
    }
    for (; end - at >= kBlock; at += kBlock) {
      sum = Advance<kBlock>(sum) ^ Load(at);
    }
    crc = ZipWord<uint64_t>(ZipWord<uint64_t>(0, sum[0]), sum[1]);
  }
  return ~ByWords(crc, at, end - at,
                  [](uint32_t sum, auto word) { return ZipWord(sum, word); });
}

// The instruction takes three cycles and can begin in each, so three stripes
// are summed at once, and the first two then moved to the end of the third.
template <int64_t kStripe>
[[gnu::target("pclmul")]] uint32_t CastagnoliByStripes(uint32_t crc,
                                                       const uint8_t*& at,
                                                       const uint8_t* end) {
  const __m128i factors = _mm_set_epi64x(kMover<kCastagnoli, 8 * kStripe>,
                                         kMover<kCastagnoli, 16 * kStripe>);
  for (; end - at >= 3 * kStripe; at += 3 * kStripe) {
    std::array<uint64_t, 3> sums = {crc};
#pragma clang loop unroll_count(4)
    for (int64_t i = 0; i < kStripe; i += 8) {
      for (int j = 0; j < 3; ++j) {
        sums[j] = _mm_crc32_u64(sums[j], Load<uint64_t>(at + j * kStripe + i));
      }
    }
    const __m128i two = _mm_set_epi64x(static_cast<int64_t>(sums[1]),
                                       static_cast<int64_t>(sums[0]));
    const __m128i moved = _mm_clmulepi64_si128(two, factors, 0x00) ^
                          _mm_clmulepi64_si128(two, factors, 0x11);
    crc = static_cast<uint32_t>(_mm_crc32_u64(0, moved[0]) ^ sums[2]);
  }
  return crc;
}

int64_t Castagnoli(uint32_t crc, const uint8_t* at, int64_t count) {
  constexpr int64_t kShortStripe = 64;
  if (at == nullptr) return kDeclined;
  const uint8_t* end = at + count;
  if (count >= 3 * kShortStripe && extensions().has_carryless) {
    crc = CastagnoliByStripes<512>(crc, at, end);
    crc = CastagnoliByStripes<kShortStripe>(crc, at, end);
  }
  return ByWords(crc, at, end - at, [](uint32_t sum, auto word) -> uint32_t {
    if constexpr (sizeof(word) == 8) return _mm_crc32_u64(sum, word);
    if constexpr (sizeof(word) == 4) return _mm_crc32_u32(sum, word);
    if constexpr (sizeof(word) == 2) return _mm_crc32_u16(sum, word);
    return _mm_crc32_u8(sum, word);
  });
}

// The second sum gains the first after each byte. So a block adds its bytes
// with falling weights, and 32 times all that came before it.
[[gnu::target("avx2")]] int64_t Adler(uint32_t adler, const uint8_t* at,
                                      int64_t count) {
  using Sums = uint32_t __attribute__((vector_size(32)));
  constexpr uint32_t kModulus = 65521;
  constexpr int64_t kSize = sizeof(Sums);
  constexpr int64_t kMostBlocks = 512;  // With more, `earlier` would overflow.
  if (at == nullptr) return kDeclined;
  const __m256i weights = _mm256_setr_epi8(
      32, 31, 30, 29, 28, 27, 26, 25, 24, 23, 22, 21, 20, 19, 18, 17, 16, 15,
      14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1);
  uint64_t first = adler & 0xffff;
  uint64_t second = adler >> 16;
  while (count >= kSize) {
    const int64_t size = std::min(count / kSize, kMostBlocks) * kSize;
    Sums plain = {}, earlier = {}, weighted = {};
#pragma clang loop unroll_count(2)
    for (const uint8_t* end = at + size; at != end; at += kSize) {
      const auto bytes = LoadVector<__m256i>(at);
      earlier += plain;
      plain += Sums(_mm256_sad_epu8(bytes, __m256i{}));
      weighted += Sums(_mm256_madd_epi16(_mm256_maddubs_epi16(bytes, weights),
                                         _mm256_set1_epi16(1)));
    }
    second += first * size + __builtin_reduce_add(weighted) +
              uint64_t{__builtin_reduce_add(earlier)} * kSize;
    first += __builtin_reduce_add(plain);
    count -= size;
  }
  for (; count > 0; --count) {
    first += *at++;
    second += first;
  }
  return static_cast<int64_t>(second % kModulus << 16 | first % kModulus);
}

const uint8_t* InArray(Ref bytes, int32_t index, int64_t count) {
  return Run<uint8_t>(bytes, index, count, kMaxStreamedBytes);
}

const uint8_t* InMemory(uintptr_t address, int32_t index, int64_t count) {
  return count >= 0 && count <= kMaxStreamedBytes
             ? Address(address + index).As<uint8_t>()
             : nullptr;
}

}  // namespace

int64_t Crc32OfByte(uint32_t crc, int32_t byte) {
  return ~ZipWord(~crc, static_cast<uint8_t>(byte));
}

int64_t Crc32(uint32_t crc, Ref bytes, int32_t index, int32_t count) {
  return Zip(crc, InArray(bytes, index, count), count);
}

int64_t Crc32OfMemory(uint32_t crc, uintptr_t address, int32_t index,
                      int32_t count) {
  return Zip(crc, InMemory(address, index, count), count);
}

int64_t Crc32c(uint32_t crc, Ref bytes, int32_t index, int32_t end) {
  const int64_t count = int64_t{end} - index;
  return Castagnoli(crc, InArray(bytes, index, count), count);
}

int64_t Crc32cOfMemory(uint32_t crc, uintptr_t address, int32_t index,
                       int32_t end) {
  const int64_t count = int64_t{end} - index;
  return Castagnoli(crc, InMemory(address, index, count), count);
}

int64_t Adler32(uint32_t adler, Ref bytes, int32_t index, int32_t count) {
  return Adler(adler, InArray(bytes, index, count), count);
}

int64_t Adler32OfMemory(uint32_t adler, uintptr_t address, int32_t index,
                        int32_t count) {
  return Adler(adler, InMemory(address, index, count), count);
}

}  // namespace tenon::vm::compiler::routines
