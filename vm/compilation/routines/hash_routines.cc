// The hash code of strings and arrays: the elements are the digits of a number
// in base 31.

#include <immintrin.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "classfile/descriptor.h"
#include "vm/compilation/routines/access.h"
#include "vm/compilation/routines/extensions.h"
#include "vm/compilation/routines/routines.h"
#include "vm/memory/ref.h"

namespace tenon::vm::compiler::routines {
namespace {

using classfile::BasicType;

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

// For up to sixteen shorts, by their number: the weights of the first eight,
// which count only if more follow.
constexpr auto kWeightsOfFirst = [] {
  std::array<std::array<uint32_t, 4>, 17> weights = {};
  for (size_t count = 9; count < weights.size(); ++count) {
    for (size_t i = 0; i < 4; ++i) {
      weights[count][i] = kPowers[count - 2 - 2 * i];
    }
  }
  return weights;
}();

// Of one to sixteen, with no branch. The last one to eight are the end of a
// vector whose beginning is cleared. That is in the array's header at the
// worst, since they end at least two from its start.
template <typename Short>
[[gnu::always_inline]] inline uint32_t HashFewShorts(const Short* at,
                                                     size_t count,
                                                     uint32_t hash) {
  static constexpr std::array<int16_t, 15> kKept = {
      0, 0, 0, 0, 0, 0, 0, -1, -1, -1, -1, -1, -1, -1, -1};
  const __m128i first = Load(at + std::min<size_t>(count, 8) - 8);
  const __m128i last = Load(at + count - 8) & Load(&kKept[(count - 1) % 8]);
  return hash * kPowers[count] +
         __builtin_reduce_add(
             HashPairs<Short>(first) * Load<FourSums>(&kWeightsOfFirst[count]) +
             HashPairs<Short>(last) *
                 FourSums{kPowers[6], kPowers[4], kPowers[2], 1});
}

template <typename Short>
[[gnu::noinline]] int64_t HashManyShorts(const Short* at, int32_t count,
                                         uint32_t hash) {
  if (count < 0 || count > kMaxBytes / 2) return kDeclined;
  if (count == 1) return hash * kPowers[1] + *at;
  const Short* end = at + count;
  if (count >= 2 * kSums) {
    hash = HashRowsOnAny(at, count / kSums, hash);
    at = end - count % kSums;
  }
  while (at != end) {
    const auto some = std::min<size_t>(end - at, 16);
    hash = HashFewShorts(at, some, hash);
    at += some;
  }
  return hash;
}

template <typename Short>
[[gnu::always_inline]] inline int64_t HashShorts(Ref array, int32_t index,
                                                 int32_t count, uint32_t hash) {
  const Short* at = ElementsOf<Short>(array) + index;
  return count >= 2 && count <= 16 ? HashFewShorts(at, count, hash)
                                   : HashManyShorts(at, count, hash);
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

[[gnu::noinline]] int64_t HashOthers(Ref array, int32_t index, int32_t count,
                                     uint32_t hash, BasicType kind) {
  if (kind == BasicType::kInt) return HashInts(array, index, count, hash);
  return kind == BasicType::kShort
             ? HashShorts<int16_t>(array, index, count, hash)
             : kDeclined;
}

}  // namespace

int64_t HashElements(Ref array, int32_t index, int32_t count, int32_t hash,
                     int32_t type) {
  const auto kind = static_cast<BasicType>(type);
  // The most usual come first, and the first stands for unsigned bytes.
  if (kind == BasicType::kBoolean) [[likely]] {
    return HashBytes<uint8_t>(array, index, count, hash);
  }
  if (kind == BasicType::kByte) [[likely]] {
    return HashBytes<int8_t>(array, index, count, hash);
  }
  if (kind == BasicType::kChar) [[likely]] {
    return HashShorts<uint16_t>(array, index, count, hash);
  }
  return HashOthers(array, index, count, hash, kind);
}

}  // namespace tenon::vm::compiler::routines
