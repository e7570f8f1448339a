// Comparing and searching strings and arrays. Each routine marks the bytes of a
// block that it looks for, and `Find` takes it over the blocks.

#include <immintrin.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>

#include "base/units.h"
#include "vm/compilation/routines/access.h"
#include "vm/compilation/routines/extensions.h"
#include "vm/compilation/routines/routines.h"
#include "vm/memory/ref.h"

namespace tenon::vm::compiler::routines {
namespace {

// A bit for each byte of a block.
using Marks = uint32_t;

constexpr Marks kFirstOfEachChar = 0x55555555;

// Sixteen bytes, whose halves begin at these distances from the block's place.
struct Narrow {
  static constexpr int64_t kSize = 16;

  __m128i At(const uint8_t* place) const {
    return _mm_set_epi64x(Load<int64_t>(place + high),
                          Load<int64_t>(place + low));
  }
  Marks Unequal(__m128i a, const uint8_t* b) const {
    return _mm_movemask_epi8(_mm_cmpeq_epi8(a, At(b))) ^ 0xffff;
  }
  Marks Different(const uint8_t* a, const uint8_t* b) const {
    return Unequal(At(a), b);
  }
  Marks DifferentWhenWidened(const uint8_t* bytes, const uint8_t* chars) const {
    return Unequal(_mm_cvtepu8_epi16(
                       _mm_set_epi32(0, 0, Load<int32_t>(bytes + (high >> 1)),
                                     Load<int32_t>(bytes + (low >> 1)))),
                   chars);
  }
  Marks Equal(const uint8_t* place, uint8_t wanted) const {
    return _mm_movemask_epi8(
        _mm_cmpeq_epi8(At(place), _mm_set1_epi8(static_cast<char>(wanted))));
  }
  Marks Equal(const uint8_t* place, uint16_t wanted) const {
    return _mm_movemask_epi8(_mm_cmpeq_epi16(
        At(place), _mm_set1_epi16(static_cast<int16_t>(wanted))));
  }
  Marks Negative(const uint8_t* place) const {
    return _mm_movemask_epi8(At(place));
  }

  int64_t low = 0;
  int64_t high = 8;
};

// No vector goes in or out, so code without AVX2 may name these.
struct Wide {
  static constexpr int64_t kSize = 32;

  [[gnu::target("avx2")]] static Marks Different(const uint8_t* a,
                                                 const uint8_t* b) {
    return ~_mm256_movemask_epi8(
        _mm256_cmpeq_epi8(LoadVector<__m256i>(a), LoadVector<__m256i>(b)));
  }
  [[gnu::target("avx2")]] static Marks DifferentWhenWidened(
      const uint8_t* bytes, const uint8_t* chars) {
    return ~_mm256_movemask_epi8(_mm256_cmpeq_epi8(
        _mm256_cvtepu8_epi16(Load(bytes)), LoadVector<__m256i>(chars)));
  }
  [[gnu::target("avx2")]] static Marks Equal(const uint8_t* place,
                                             uint8_t wanted) {
    return _mm256_movemask_epi8(
        _mm256_cmpeq_epi8(LoadVector<__m256i>(place),
                          _mm256_set1_epi8(static_cast<char>(wanted))));
  }
  [[gnu::target("avx2")]] static Marks Equal(const uint8_t* place,
                                             uint16_t wanted) {
    return _mm256_movemask_epi8(
        _mm256_cmpeq_epi16(LoadVector<__m256i>(place),
                           _mm256_set1_epi16(static_cast<int16_t>(wanted))));
  }
  [[gnu::target("avx2")]] static Marks Negative(const uint8_t* place) {
    return _mm256_movemask_epi8(LoadVector<__m256i>(place));
  }
};

constexpr auto kAnyPlace = [](int64_t) { return true; };

// Leaves the lowest of `marks` at the first place that is accepted, if any is.
[[gnu::always_inline]] inline bool Accepts(Marks& marks, int64_t at,
                                           auto accept) {
  for (; marks != 0; marks &= marks - 1) {
    if (accept(at + std::countr_zero(marks))) return true;
  }
  return false;
}

// The last block overlaps the one before it.
template <typename Block>
[[gnu::always_inline]] inline int64_t FindInBlocks(int64_t count, auto mark,
                                                   auto accept) {
  const int64_t last = count - Block::kSize;
  for (int64_t at = 0; at < last; at += Block::kSize) {
    Marks marks = mark(Block{}, at);
    if (Accepts(marks, at, accept)) return at + std::countr_zero(marks);
  }
  Marks marks = mark(Block{}, last);
  return Accepts(marks, last, accept) ? last + std::countr_zero(marks) : count;
}

[[gnu::target("avx2,bmi")]] int64_t FindInWideBlocks(int64_t count, auto mark,
                                                     auto accept) {
  return FindInBlocks<Wide>(count, mark, accept);
}

// It saves the registers, so that its callers need not for a short text.
[[gnu::noinline, clang::preserve_most]] int64_t FindAmongMany(int64_t count,
                                                              auto mark,
                                                              auto accept) {
  return extensions().has_avx2 ? FindInWideBlocks(count, mark, accept)
                               : FindInBlocks<Narrow>(count, mark, accept);
}

// The first of `count` bytes that is marked and accepted, or else `count`.
//
// Up to sixteen take no branch on their number: one half of the block ends
// where they do, and the other begins where they do. If they are fewer than
// eight, both halves begin before them, where an array has at least its header.
template <typename Accept = decltype(kAnyPlace)>
[[gnu::always_inline]] inline int64_t Find(int64_t count, auto mark,
                                           Accept accept = {}) {
  if (count > 4 * Narrow::kSize) return FindAmongMany(count, mark, accept);
  if (count > Narrow::kSize) return FindInBlocks<Narrow>(count, mark, accept);
  const Narrow block = {std::min<int64_t>(count - 8, 0), count - 8};
  const Marks halves = mark(block, 0);
  Marks marks =
      ((halves & 0xff) << (block.low + 8) | halves >> 8 << count) >> 8;
  return Accepts(marks, 0, accept) ? std::countr_zero(marks) : count;
}

[[gnu::always_inline]] inline int64_t CommonPrefix(const uint8_t* a,
                                                   const uint8_t* b,
                                                   int64_t count) {
  return Find(count, [=](auto block, int64_t at) {
    return block.Different(a + at, b + at);
  });
}

const uint8_t* BytesOf(Ref array) { return ElementsOf<uint8_t>(array); }

template <typename Element>
int64_t Equal(Ref a, Ref b) {
  if (!a || !b) return kDeclined;
  if (a.length() != b.length()) return 0;
  const int64_t count = a.length() * int64_t{sizeof(Element)};
  if (count > kMaxBytes) return kDeclined;
  return CommonPrefix(BytesOf(a), BytesOf(b), count) == count ? 1 : 0;
}

template <typename Char>
int64_t Compare(Ref a, Ref b) {
  constexpr int kShift = sizeof(Char) / 2;
  if (!a || !b) return kDeclined;
  const int64_t count = std::min(a.length(), b.length());
  if (count > kMaxBytes) return kDeclined;
  const int64_t same = CommonPrefix(BytesOf(a), BytesOf(b), count);
  return same == count ? (a.length() - b.length()) >> kShift
                       : ElementsOf<Char>(a)[same >> kShift] -
                             ElementsOf<Char>(b)[same >> kShift];
}

template <typename Char>
int64_t FindCharacter(Ref text, Char wanted, int32_t from, int32_t to) {
  constexpr int kShift = sizeof(Char) / 2;
  if (from >= to) return -1;
  const int64_t count = int64_t{to - from} << kShift;
  const int64_t searched = std::min(count, kMaxBytes);
  const uint8_t* bytes = BytesOf(text) + (int64_t{from} << kShift);
  const int64_t place = Find(searched, [=](auto block, int64_t at) {
    return block.Equal(bytes + at, wanted);
  });
  if (place == searched) return searched == count ? -1 : kDeclined;
  return from + (place >> kShift);
}

// If that is not the whole length, it may be a few characters short.
template <typename Char, typename WordChar>
int64_t MatchedLength(const Char* text, const WordChar* word, int64_t length) {
  constexpr int64_t kStep = sizeof(uint64_t) / sizeof(Char);
  int64_t at = 0;
  if constexpr (sizeof(Char) == sizeof(WordChar)) {
    for (; at + kStep <= length; at += kStep) {
      if (Load<uint64_t>(text + at) != Load<uint64_t>(word + at)) return at;
    }
  }
  while (at < length && text[at] == word[at]) ++at;
  return at;
}

// Only where the word's first and last characters match is the rest compared. A
// text that needs much of that is declined, for it could take long.
template <typename Char, typename WordChar>
int64_t FindWord(Ref text, int32_t text_length, Ref word, int32_t word_length,
                 int32_t from) {
  constexpr int kShift = sizeof(Char) / 2;
  // A StringBuilder that is raced on may give a length that its array lacks.
  if (from < 0 || word_length <= 0 || text_length > text.length() >> kShift) {
    return kDeclined;
  }
  const int64_t count = (int64_t{text_length} - from - word_length + 1)
                        << kShift;
  if (count <= 0) return -1;
  const int64_t searched = std::min(count, kMaxBytes);
  const uint8_t* bytes = BytesOf(text) + (int64_t{from} << kShift);
  const WordChar* wanted = ElementsOf<WordChar>(word);
  const Char first = wanted[0];
  const Char last = wanted[word_length - 1];
  const uint8_t* ends = bytes + (int64_t{word_length - 1} << kShift);
  int64_t budget = kMaxBytes;
  const int64_t place = Find(
      searched,
      [=](auto block, int64_t at) {
        return block.Equal(bytes + at, first) & block.Equal(ends + at, last) &
               (kShift == 0 ? ~Marks{0} : kFirstOfEachChar);
      },
      [=, &budget](int64_t at) {
        const int64_t inner = word_length - 2;
        const int64_t matched = MatchedLength(
            reinterpret_cast<const Char*>(bytes + at) + 1, wanted + 1, inner);
        return matched >= inner || (budget -= matched + 1) < 0;
      });
  if (budget < 0) return kDeclined;
  if (place == searched) return searched == count ? -1 : kDeclined;
  return from + (place >> kShift);
}

}  // namespace

int64_t EqualBytes(Ref a, Ref b) { return Equal<uint8_t>(a, b); }

int64_t EqualChars(Ref a, Ref b) { return Equal<uint16_t>(a, b); }

int64_t CompareBytes(Ref a, Ref b) { return Compare<uint8_t>(a, b); }

int64_t CompareChars(Ref a, Ref b) { return Compare<uint16_t>(a, b); }

int64_t CompareBytesToChars(Ref a, Ref b) {
  if (!a || !b) return kDeclined;
  const int64_t b_length = b.length() >> 1;
  const int64_t count = 2 * std::min<int64_t>(a.length(), b_length);
  if (count > kMaxBytes) return kDeclined;
  const uint8_t* bytes = BytesOf(a);
  const uint8_t* chars = BytesOf(b);
  const int64_t same = Find(count, [=](auto block, int64_t at) {
    return block.DifferentWhenWidened(bytes + (at >> 1), chars + at);
  });
  return same == count ? a.length() - b_length
                       : bytes[same >> 1] - ElementsOf<uint16_t>(b)[same >> 1];
}

// The places are as for Unsafe. -1 says that no element is left to compare.
int64_t Mismatch(Ref a, int64_t a_offset, Ref b, int64_t b_offset,
                 int32_t length, int32_t size_shift) {
  const int64_t count = int64_t{length} << size_shift;
  if (count < 0 || count > kMaxBytes) return kDeclined;
  const auto place = [](Ref base, int64_t offset) -> const uint8_t* {
    return base ? &base.At<uint8_t>(offset)
                : Address(static_cast<uintptr_t>(offset)).As<uint8_t>();
  };
  const uint8_t* x = place(a, a_offset);
  const uint8_t* y = place(b, b_offset);
  // Outside the heap there is no header to read.
  const int64_t same = count < 8 ? std::mismatch(x, x + count, y).first - x
                                 : CommonPrefix(x, y, count);
  return same == count ? -1 : same >> size_shift;
}

int64_t FindByte(Ref text, int32_t wanted, int32_t from, int32_t to) {
  return FindCharacter(text, static_cast<uint8_t>(wanted), from, to);
}

int64_t FindChar(Ref text, int32_t wanted, int32_t from, int32_t to) {
  const auto character = static_cast<uint16_t>(wanted);
  return character == wanted ? FindCharacter(text, character, from, to) : -1;
}

int64_t FindBytes(Ref text, int32_t text_length, Ref word, int32_t word_length,
                  int32_t from) {
  return FindWord<uint8_t, uint8_t>(text, text_length, word, word_length, from);
}

int64_t FindChars(Ref text, int32_t text_length, Ref word, int32_t word_length,
                  int32_t from) {
  return FindWord<uint16_t, uint16_t>(text, text_length, word, word_length,
                                      from);
}

int64_t FindBytesInChars(Ref text, int32_t text_length, Ref word,
                         int32_t word_length, int32_t from) {
  return FindWord<uint16_t, uint8_t>(text, text_length, word, word_length,
                                     from);
}

int64_t CountAscii(Ref bytes, int32_t index, int32_t count) {
  const uint8_t* first = Run<uint8_t>(bytes, index, count);
  if (first == nullptr) return kDeclined;
  return Find(count, [=](auto block, int64_t at) {
    return block.Negative(first + at);
  });
}

}  // namespace tenon::vm::compiler::routines
