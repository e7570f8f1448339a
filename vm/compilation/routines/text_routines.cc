// Comparing, hashing, searching and recoding strings and arrays, 16 bytes at a
// time. Nothing is read beyond the end of an object.

#include <smmintrin.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "classfile/descriptor.h"
#include "vm/compilation/routines/routines.h"
#include "vm/memory/ref.h"

namespace tenon::vm::compiler::routines {
namespace {

constexpr int64_t kBlock = sizeof(__m128i);
constexpr uint32_t kHashFactor = 31;

template <typename T>
T Load(const void* from) {
  T value;
  std::memcpy(&value, from, sizeof(T));
  return value;
}

__m128i LoadBlock(const void* from) { return Load<__m128i>(from); }

// A bit for each byte that is the same in both.
uint32_t SameBytes(__m128i a, __m128i b) {
  return _mm_movemask_epi8(_mm_cmpeq_epi8(a, b));
}

// For `count` between one and two words, which then overlap.
template <typename Word>
int64_t CommonPrefixOfTwo(const uint8_t* a, const uint8_t* b, int64_t count) {
  for (const int64_t at : {int64_t{0}, count - int64_t{sizeof(Word)}}) {
    const Word difference = Load<Word>(a + at) ^ Load<Word>(b + at);
    if (difference != 0) return at + std::countr_zero(difference) / 8;
  }
  return count;
}

[[gnu::always_inline]] inline int64_t CommonPrefix(const uint8_t* a,
                                                   const uint8_t* b,
                                                   int64_t count) {
  if (count < kBlock) {
    if (count >= 8) return CommonPrefixOfTwo<uint64_t>(a, b, count);
    if (count >= 4) return CommonPrefixOfTwo<uint32_t>(a, b, count);
    return std::mismatch(a, a + count, b).first - a;
  }
  for (int64_t at = 0;; at = std::min(at + kBlock, count - kBlock)) {
    const int same =
        std::countr_one(SameBytes(LoadBlock(a + at), LoadBlock(b + at)));
    if (same < kBlock || at + same == count) return at + same;
  }
}

// For arrays from their starts, which can be read to the end of a word. The
// result may be beyond `count`.
int64_t CommonPrefixOfArrays(const uint8_t* a, const uint8_t* b,
                             int64_t count) {
  if (const uint32_t first = Load<uint32_t>(a) ^ Load<uint32_t>(b)) {
    return std::countr_zero(first) / 8;
  }
  if (count > 2 * kBlock) return CommonPrefix(a, b, count);
  for (int64_t at = sizeof(uint32_t); at < count; at += sizeof(uint64_t)) {
    const uint64_t difference = Load<uint64_t>(a + at) ^ Load<uint64_t>(b + at);
    if (difference != 0) return at + std::countr_zero(difference) / 8;
  }
  return count;
}

// Each of the 16 sums takes every 16th element, so they do not wait for one
// another, and the compiler keeps them in vectors.
template <typename T>
int64_t Hash(Ref array, int32_t index, int32_t count, uint32_t hash) {
  constexpr int kSums = 16;
  static constexpr auto kPowers = [] {
    std::array<uint32_t, kSums + 1> powers = {1};
    for (int i = 1; i <= kSums; ++i) powers[i] = powers[i - 1] * kHashFactor;
    return powers;
  }();
  const T* at = Run<T>(array, index, count);
  if (at == nullptr) return kDeclined;
  if (count >= 2 * kSums) {
    using Sums =
        uint32_t __attribute__((vector_size(kSums * sizeof(uint32_t))));
    using Elements = T __attribute__((vector_size(kSums * sizeof(T))));
    Sums sums = {};
    sums[kSums - 1] = hash;
    for (; count >= kSums; count -= kSums, at += kSums) {
      Elements elements;
      std::memcpy(&elements, at, sizeof(elements));
      sums = sums * kPowers[kSums] + __builtin_convertvector(elements, Sums);
    }
    hash = 0;
    for (int i = 0; i < kSums; ++i) hash += sums[i] * kPowers[kSums - 1 - i];
  }
  const auto term = [&](int i, int power) {
    return static_cast<uint32_t>(int32_t{at[i]}) * kPowers[power];
  };
#pragma clang loop vectorize(disable) unroll(disable)
  for (; count >= 4; count -= 4, at += 4) {
    hash =
        hash * kPowers[4] + (term(0, 3) + term(1, 2) + term(2, 1) + term(3, 0));
  }
#pragma clang loop vectorize(disable) unroll(disable)
  for (; count > 0; --count) {
    hash = hash * kHashFactor + static_cast<uint32_t>(int32_t{*at++});
  }
  return hash;
}

int64_t Narrow(Ref from, int32_t from_index, Ref to, int32_t to_index,
               int32_t count, uint16_t greatest) {
  const uint16_t* chars = Run<uint16_t>(from, from_index, count);
  auto* bytes = Run<uint8_t>(to, to_index, count);
  if (chars == nullptr || bytes == nullptr) return kDeclined;
  const __m128i too_high = _mm_set1_epi16(static_cast<int16_t>(~greatest));
  int64_t done = 0;
  for (; done + kBlock <= count; done += kBlock) {
    const __m128i low = LoadBlock(chars + done);
    const __m128i high = LoadBlock(chars + done + kBlock / 2);
    if (_mm_testz_si128(low | high, too_high) == 0) break;
    const __m128i packed = _mm_packus_epi16(low, high);
    std::memcpy(bytes + done, &packed, kBlock);
  }
  // What is left is covered by two pieces that overlap.
  const auto narrow_rest = [&]<typename Bytes>(Bytes) {
    constexpr int64_t kEach = sizeof(Bytes);
    __m128i first = {};
    __m128i last = {};
    std::memcpy(&first, chars + done, 2 * kEach);
    std::memcpy(&last, chars + count - kEach, 2 * kEach);
    if (_mm_testz_si128(first | last, too_high) == 0) return;
    first = _mm_packus_epi16(first, first);
    last = _mm_packus_epi16(last, last);
    std::memcpy(bytes + done, &first, kEach);
    std::memcpy(bytes + count - kEach, &last, kEach);
    done = count;
  };
  if (const int64_t rest = count - done; rest >= 4 && rest < kBlock) {
    rest >= 8 ? narrow_rest(uint64_t{}) : narrow_rest(uint32_t{});
  }
  for (; done < count && chars[done] <= greatest; ++done) {
    bytes[done] = static_cast<uint8_t>(chars[done]);
  }
  return done;
}

// For `count` between one and two words. Returns -1 if it is in neither.
template <typename Word>
int64_t FindInTwo(const uint8_t* bytes, int64_t count, int32_t wanted) {
  const int64_t second = count - int64_t{sizeof(Word)};
  const auto hits_at = [&](int64_t at) {
    const uint32_t same = SameBytes(
        _mm_cvtsi64_si128(static_cast<int64_t>(Load<Word>(bytes + at))),
        _mm_set1_epi8(static_cast<char>(wanted)));
    return (same & ((1U << sizeof(Word)) - 1)) << at;
  };
  const uint32_t hits = hits_at(0) | hits_at(second);
  return hits == 0 ? -1 : std::countr_zero(hits);
}

const uint8_t* BytesOf(Ref array) { return array.Elements<uint8_t>().data(); }

}  // namespace

int64_t EqualBytes(Ref a, Ref b) {
  if (!a || !b) return kDeclined;
  const int64_t count = a.length();
  if (count != b.length()) return 0;
  if (count > kMaxBytes) return kDeclined;
  return CommonPrefix(BytesOf(a), BytesOf(b), count) == count ? 1 : 0;
}

int64_t CompareBytes(Ref a, Ref b) {
  if (!a || !b) return kDeclined;
  const int64_t count = std::min(a.length(), b.length());
  if (count > kMaxBytes) return kDeclined;
  const int64_t same = CommonPrefixOfArrays(BytesOf(a), BytesOf(b), count);
  return same >= count ? a.length() - b.length()
                       : BytesOf(a)[same] - BytesOf(b)[same];
}

// The places are as for Unsafe. -1 says that no element is left to compare.
int64_t Mismatch(Ref a, int64_t a_offset, Ref b, int64_t b_offset,
                 int32_t length, int32_t size_shift) {
  const int64_t count = int64_t{length} << size_shift;
  if (count < 0 || count > kMaxBytes) return kDeclined;
  const auto place = [](Ref base, int64_t offset) {
    return base ? &base.At<uint8_t>(offset)
                : Address(static_cast<uintptr_t>(offset)).As<uint8_t>();
  };
  const int64_t same =
      CommonPrefix(place(a, a_offset), place(b, b_offset), count);
  return same == count ? -1 : same >> size_shift;
}

int64_t HashElements(Ref array, int32_t index, int32_t count, int32_t hash,
                     int32_t type) {
  switch (static_cast<classfile::BasicType>(type)) {
    case classfile::BasicType::kBoolean:  // Stands for unsigned bytes.
      return Hash<uint8_t>(array, index, count, hash);
    case classfile::BasicType::kByte:
      return Hash<int8_t>(array, index, count, hash);
    case classfile::BasicType::kChar:
      return Hash<uint16_t>(array, index, count, hash);
    case classfile::BasicType::kShort:
      return Hash<int16_t>(array, index, count, hash);
    case classfile::BasicType::kInt:
      return Hash<int32_t>(array, index, count, hash);
    default:
      return kDeclined;
  }
}

int64_t FindByte(Ref text, int32_t wanted, int32_t from, int32_t to) {
  if (from >= to) return -1;
  const int64_t count = int64_t{to} - from;
  const int64_t searched = std::min(count, kMaxBytes);
  const uint8_t* bytes = Run<uint8_t>(text, from, searched);
  if (bytes == nullptr) return kDeclined;
  if (count >= 4 && count <= kBlock) {
    const int64_t at = count >= 8 ? FindInTwo<uint64_t>(bytes, count, wanted)
                                  : FindInTwo<uint32_t>(bytes, count, wanted);
    return at < 0 ? -1 : from + at;
  }
  const void* found = std::memchr(bytes, wanted, searched);
  if (found == nullptr) return searched == count ? -1 : kDeclined;
  return from + (static_cast<const uint8_t*>(found) - bytes);
}

int64_t FindChar(Ref text, int32_t wanted, int32_t from, int32_t to) {
  if (from >= to || wanted != static_cast<uint16_t>(wanted)) return -1;
  const int64_t count = int64_t{to} - from;
  const int64_t searched = std::min(count, kMaxBytes / 2);
  const uint16_t* chars = Run<uint16_t>(text, from, searched);
  if (chars == nullptr) return kDeclined;
  const __m128i pattern = _mm_set1_epi16(static_cast<int16_t>(wanted));
  int64_t at = 0;
  for (; at + kBlock / 2 <= searched; at += kBlock / 2) {
    const uint32_t hits =
        _mm_movemask_epi8(_mm_cmpeq_epi16(LoadBlock(chars + at), pattern));
    if (hits != 0) return from + at + std::countr_zero(hits) / 2;
  }
  at = std::find(chars + at, chars + searched, wanted) - chars;
  if (at < searched) return from + at;
  return searched == count ? -1 : kDeclined;
}

// Only where the word's first and last bytes match is the rest compared. A text
// that needs much of that is declined, for it could take long.
int64_t FindBytes(Ref text, int32_t text_length, Ref word, int32_t word_length,
                  int32_t from) {
  const uint8_t* wanted = Run<uint8_t>(word, 0, word_length);
  if (wanted == nullptr || word_length == 0) return kDeclined;
  const int64_t count = int64_t{text_length} - from;
  if (count < word_length) return -1;
  const int64_t searched = std::min(count, kMaxBytes);
  const uint8_t* bytes = Run<uint8_t>(text, from, searched);
  if (bytes == nullptr) return kDeclined;
  const int64_t last = word_length - 1;
  const __m128i first_byte = _mm_set1_epi8(static_cast<char>(wanted[0]));
  const __m128i last_byte = _mm_set1_epi8(static_cast<char>(wanted[last]));
  int64_t budget = kMaxBytes;
  for (int64_t at = 0; at + last < searched;) {
    const bool is_block = at + last + kBlock <= searched;
    uint32_t hits = bytes[at] == wanted[0] ? 1 : 0;
    if (is_block) {
      hits = SameBytes(LoadBlock(bytes + at), first_byte) &
             SameBytes(LoadBlock(bytes + at + last), last_byte);
    }
    for (; hits != 0; hits &= hits - 1) {
      const int64_t start = at + std::countr_zero(hits);
      const int64_t same = CommonPrefix(bytes + start, wanted, word_length);
      if (same == word_length) return from + start;
      budget -= same;
      if (budget < 0) return kDeclined;
    }
    at += is_block ? kBlock : 1;
  }
  return searched == count ? -1 : kDeclined;
}

int64_t CountAscii(Ref bytes, int32_t index, int32_t count) {
  const int8_t* first = Run<int8_t>(bytes, index, count);
  if (first == nullptr) return kDeclined;
  int64_t at = 0;
  for (; at + kBlock <= count; at += kBlock) {
    const uint32_t signs = _mm_movemask_epi8(LoadBlock(first + at));
    if (signs != 0) return at + std::countr_zero(signs);
  }
  while (at < count && first[at] >= 0) ++at;
  return at;
}

int64_t WidenBytes(Ref from, int32_t from_index, Ref to, int32_t to_index,
                   int32_t count) {
  const uint8_t* bytes = Run<uint8_t>(from, from_index, count);
  auto* chars = Run<uint16_t>(to, to_index, count);
  if (bytes == nullptr || chars == nullptr) return kDeclined;
  // In pieces, of which the last overlaps the one before.
  const auto widen = [&]<typename Bytes>(Bytes) {
    constexpr int64_t kEach = sizeof(Bytes);
    for (int64_t at = 0; at < count; at += kEach) {
      const int64_t start = std::min(at, count - kEach);
      const __m128i wide = _mm_cvtepu8_epi16(
          _mm_cvtsi64_si128(static_cast<int64_t>(Load<Bytes>(bytes + start))));
      std::memcpy(chars + start, &wide, 2 * kEach);
    }
  };
  count >= 8   ? widen(uint64_t{})
  : count >= 4 ? widen(uint32_t{})
               : widen(uint8_t{});
  return 0;
}

int64_t NarrowLatin1(Ref from, int32_t from_index, Ref to, int32_t to_index,
                     int32_t count) {
  return Narrow(from, from_index, to, to_index, count, UINT8_MAX);
}

int64_t NarrowAscii(Ref from, int32_t from_index, Ref to, int32_t to_index,
                    int32_t count) {
  return Narrow(from, from_index, to, to_index, count, INT8_MAX);
}

}  // namespace tenon::vm::compiler::routines
