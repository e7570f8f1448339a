// The hash code of strings and arrays: the elements are the digits of a number
// in base 31.

#include <immintrin.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>

#include "classfile/descriptor.h"
#include "vm/compilation/routines/access.h"
#include "vm/compilation/routines/extensions.h"
#include "vm/compilation/routines/routines.h"
#include "vm/memory/ref.h"

namespace tenon::vm::compiler::routines {
namespace {

constexpr int kSums = 32;
constexpr auto kPowers = [] {
  std::array<uint32_t, kSums + 1> powers = {1};
  for (int i = 1; i <= kSums; ++i) powers[i] = powers[i - 1] * 31;
  return powers;
}();

using FourSums = uint32_t __attribute__((vector_size(16)));

// The hash of each four bytes.
template <typename Byte>
FourSums HashFours(__m128i bytes) {
  const __m128i for_bytes = _mm_set1_epi16(1 << 8 | 31);
  const __m128i pairs = Byte(-1) < 0 ? _mm_maddubs_epi16(for_bytes, bytes)
                                     : _mm_maddubs_epi16(bytes, for_bytes);
  return _mm_madd_epi16(pairs, _mm_set1_epi32(1 << 16 | 31 * 31));
}

template <typename Byte>
uint32_t HashEight(uint64_t bytes) {
  const FourSums fours =
      HashFours<Byte>(_mm_cvtsi64_si128(static_cast<int64_t>(bytes)));
  return fours[0] * kPowers[4] + fours[1];
}

// What does not make eight comes first, as the end of a word whose beginning is
// in the array's header at the worst, and is cleared.
template <typename Byte>
[[gnu::always_inline]] inline int64_t HashBytes(Ref array, int32_t index,
                                                int32_t count, uint32_t hash) {
  if (count <= 0 || count > kMaxBytes) return count == 0 ? hash : kDeclined;
  const Byte* at = ElementsOf<Byte>(array) + index;
  const Byte* end = at + count;
  const int cleared = -count & 7;
  at += 8 - cleared;
  hash = hash * kPowers[8 - cleared] +
         HashEight<Byte>(Load<uint64_t>(at - 8) & ~uint64_t{0} << 8 * cleared);
#pragma clang loop unroll(disable)
  for (; (end - at) % 32 != 0; at += 8) {
    hash = hash * kPowers[8] + HashEight<Byte>(Load<uint64_t>(at));
  }
  if (at == end) return hash;
  FourSums first = {};
  FourSums second = {0, 0, 0, hash};
  for (; at != end; at += 32) {
    first = first * kPowers[32] + HashFours<Byte>(Load(at));
    second = second * kPowers[32] + HashFours<Byte>(Load(at + 16));
  }
  const FourSums sums = (first * kPowers[16] + second) *
                        FourSums{kPowers[12], kPowers[8], kPowers[4], 1};
  return sums[0] + sums[1] + sums[2] + sums[3];
}

// Each sum takes every 32nd element, so they do not wait for one another, and
// the compiler keeps them in vectors.
template <typename T>
[[gnu::always_inline]] inline uint32_t HashRows(const T* at, int32_t rows,
                                                uint32_t hash) {
  using Sums = uint32_t __attribute__((vector_size(kSums * sizeof(uint32_t))));
  using Row = T __attribute__((vector_size(kSums * sizeof(T))));
  Sums sums = {};
  sums[kSums - 1] = hash;
  for (; rows > 0; --rows, at += kSums) {
    Row row;
    std::memcpy(&row, at, sizeof(row));
    sums = sums * kPowers[kSums] + __builtin_convertvector(row, Sums);
  }
  Sums weights;
#pragma clang loop unroll(full)
  for (int i = 0; i < kSums; ++i) weights[i] = kPowers[kSums - 1 - i];
  return __builtin_reduce_add(sums * weights);
}

template <typename T>
[[gnu::target("avx2")]] uint32_t HashRowsWithAvx2(const T* at, int32_t rows,
                                                  uint32_t hash) {
  return HashRows(at, rows, hash);
}

template <typename T>
[[gnu::noinline]] int64_t HashRowsOnAny(const T* at, int32_t rows,
                                        uint32_t hash) {
  return extensions().has_avx2 ? HashRowsWithAvx2(at, rows, hash)
                               : HashRows(at, rows, hash);
}

// The hash of each two. The instruction takes them as signed.
template <typename Short>
FourSums HashPairs(__m128i shorts) {
  constexpr uint16_t kBias = Short(-1) < 0 ? 0 : 0x8000;
  return FourSums(_mm_madd_epi16(
             shorts ^ _mm_set1_epi16(static_cast<int16_t>(kBias)),
             _mm_set1_epi32(1 << 16 | 31))) +
         kBias * (31U + 1);
}

// Zeros, and then the `count` shorts before `end`, of which there are up to
// eight. If all of the first word is to be cleared, it is loaded from where the
// second is.
__m128i LastShorts(const void* end, int32_t count) {
  const auto* second = static_cast<const uint16_t*>(end) - 4;
  const __m128i is_kept =
      _mm_cmpgt_epi16(_mm_set1_epi16(static_cast<int16_t>(count)),
                      _mm_setr_epi16(7, 6, 5, 4, 3, 2, 1, 0));
  return is_kept & _mm_set_epi64x(Load<int64_t>(second),
                                  Load<int64_t>(second - (count > 4 ? 4 : 0)));
}

// As with bytes, but no branch tells lengths of up to sixteen apart.
template <typename Short>
[[gnu::noinline]] int64_t HashShorts(Ref array, int32_t index, int32_t count,
                                     uint32_t hash) {
  if (count <= 0 || count > kMaxBytes / 2) return count == 0 ? hash : kDeclined;
  const Short* at = ElementsOf<Short>(array) + index;
  const Short* end = at + count;
  const int32_t second = std::min(count, 8);
  const int32_t first = std::min(count - second, ((count - 1) & 7) + 1);
  at += first + second;
  FourSums sums =
      HashPairs<Short>(LastShorts(at - second, first)) * kPowers[8] +
      HashPairs<Short>(LastShorts(at, second));
  sums += FourSums{0, 0, 0, hash * kPowers[first + second]};
#pragma clang loop unroll(disable)
  for (; (end - at) % kSums != 0; at += 8) {
    sums = sums * kPowers[8] + HashPairs<Short>(Load(at));
  }
  hash = __builtin_reduce_add(sums *
                              FourSums{kPowers[6], kPowers[4], kPowers[2], 1});
  return at == end ? hash
                   : HashRowsOnAny(at, static_cast<int32_t>((end - at) / kSums),
                                   hash);
}

[[gnu::noinline]] int64_t HashInts(Ref array, int32_t index, int32_t count,
                                   uint32_t hash) {
  if (count < 0 || count > kMaxBytes / 4) return kDeclined;
  const uint32_t* at = ElementsOf<uint32_t>(array) + index;
  if (count % 2 != 0) hash = hash * kPowers[1] + *at++;
#pragma clang loop vectorize(disable) unroll(disable)
  for (int32_t pairs = count % kSums / 2; pairs > 0; --pairs, at += 2) {
    hash = hash * kPowers[2] + (at[0] * kPowers[1] + at[1]);
  }
  return count < kSums ? hash : HashRowsOnAny(at, count / kSums, hash);
}

}  // namespace

int64_t HashElements(Ref array, int32_t index, int32_t count, int32_t hash,
                     int32_t type) {
  using classfile::BasicType;
  // The most usual come first, and the first stands for unsigned bytes.
  const auto kind = static_cast<BasicType>(type);
  if (kind == BasicType::kBoolean) [[likely]] {
    return HashBytes<uint8_t>(array, index, count, hash);
  }
  if (kind == BasicType::kByte) [[likely]] {
    return HashBytes<int8_t>(array, index, count, hash);
  }
  if (kind == BasicType::kChar) {
    return HashShorts<uint16_t>(array, index, count, hash);
  }
  if (kind == BasicType::kInt) return HashInts(array, index, count, hash);
  return kind == BasicType::kShort
             ? HashShorts<int16_t>(array, index, count, hash)
             : kDeclined;
}

}  // namespace tenon::vm::compiler::routines
