// Moving characters between Latin-1, UTF-16 and UTF-8.
//
// A short text goes in pieces that overlap, so that few branches depend on its
// length: under four characters as the first, the middle and the last one, and
// up to sixteen as four pieces of four.

#include <immintrin.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>

#include "vm/compilation/routines/access.h"
#include "vm/compilation/routines/extensions.h"
#include "vm/compilation/routines/routines.h"
#include "vm/memory/ref.h"

namespace tenon::vm::compiler::routines {
namespace {

constexpr int64_t kFew = 16;
constexpr int64_t kWide = sizeof(__m256i);

template <typename T>
T* At(Ref array, uint32_t index) {
  return ElementsOf<T>(array) + index;
}

std::array<int64_t, 3> PlacesOfOne(int64_t count) {
  return {0, count >> 1, count - 1};
}

std::array<int64_t, 4> PlacesOfFour(int64_t count) {
  const int64_t second = std::min<int64_t>(4, count - 4);
  return {0, second, count - 4 - second, count - 4};
}

[[gnu::target("avx2")]] void WidenWithAvx2(const uint8_t* bytes,
                                           uint16_t* chars, int64_t count) {
  const int64_t last = count - kFew;
#pragma clang loop unroll_count(4)
  for (int64_t at = 0; at < last; at += kFew) {
    Store(chars + at, _mm256_cvtepu8_epi16(Load(bytes + at)));
  }
  Store(chars + last, _mm256_cvtepu8_epi16(Load(bytes + last)));
}

[[gnu::noinline]] int64_t WidenMany(const uint8_t* bytes, uint16_t* chars,
                                    int64_t count) {
  if (count > kMaxBytes / 2) return kDeclined;
  if (extensions().has_avx2) {
    WidenWithAvx2(bytes, chars, count);
    return 0;
  }
  for (int64_t at = 0; at < count; at += 8) {
    const int64_t start = std::min(at, count - 8);
    Store(chars + start, _mm_cvtepu8_epi16(_mm_loadu_si64(bytes + start)));
  }
  return 0;
}

// How many it has done, which may be fewer than fit.
[[gnu::target("avx2")]] int64_t NarrowWithAvx2(const uint16_t* chars,
                                               uint8_t* bytes, int64_t count,
                                               int16_t too_high) {
  const auto narrow = [=](int64_t at) __attribute__((target("avx2"))) {
    const auto low = LoadVector<__m256i>(chars + at);
    const auto high = LoadVector<__m256i>(chars + at + kWide / 2);
    if (_mm256_testz_si256(low | high, _mm256_set1_epi16(too_high)) == 0) {
      return false;
    }
    Store(bytes + at, _mm256_permute4x64_epi64(_mm256_packus_epi16(low, high),
                                               _MM_SHUFFLE(3, 1, 2, 0)));
    return true;
  };
  const int64_t last = count - kWide;
  for (int64_t at = 0; at < last; at += kWide) {
    if (!narrow(at)) return at;
  }
  return narrow(last) ? count : last;
}

[[gnu::noinline]] int64_t NarrowAny(const uint16_t* chars, uint8_t* bytes,
                                    int64_t count, int16_t too_high) {
  if (count > kMaxBytes / 2) return kDeclined;
  int64_t done = 0;
  if (count >= kWide && extensions().has_avx2) {
    done = NarrowWithAvx2(chars, bytes, count, too_high);
  }
  while (count >= kFew && done < count) {
    const int64_t at = std::min(done, count - kFew);
    const __m128i low = Load(chars + at);
    const __m128i high = Load(chars + at + kFew / 2);
    if (_mm_testz_si128(low | high, _mm_set1_epi16(too_high)) == 0) break;
    Store(bytes + at, _mm_packus_epi16(low, high));
    done = at + kFew;
  }
  for (; done < count && (chars[done] & too_high) == 0; ++done) {
    bytes[done] = static_cast<uint8_t>(chars[done]);
  }
  return done;
}

template <uint8_t kGreatest>
int64_t Narrow(Ref from, int32_t from_index, Ref to, int32_t to_index,
               int32_t count) {
  constexpr auto kTooHigh = static_cast<int16_t>(~kGreatest);
  const auto* chars = At<uint16_t>(from, from_index);
  auto* bytes = At<uint8_t>(to, to_index);
  if (count >= 4 && count <= kFew) {
    const auto [a, b, c, d] = PlacesOfFour(count);
    const __m128i low =
        _mm_set_epi64x(Load<int64_t>(chars + b), Load<int64_t>(chars + a));
    const __m128i high =
        _mm_set_epi64x(Load<int64_t>(chars + d), Load<int64_t>(chars + c));
    if (_mm_testz_si128(low | high, _mm_set1_epi16(kTooHigh)) != 0) {
      const __m128i packed = _mm_packus_epi16(low, high);
      Store(bytes + a, _mm_extract_epi32(packed, 0));
      Store(bytes + b, _mm_extract_epi32(packed, 1));
      Store(bytes + c, _mm_extract_epi32(packed, 2));
      Store(bytes + d, _mm_extract_epi32(packed, 3));
      return count;
    }
  } else if (count > 0 && count < 4) {
    const auto [a, b, c] = PlacesOfOne(count);
    const std::array found = {chars[a], chars[b], chars[c]};
    if ((found[0] | found[1] | found[2]) <= kGreatest) {
      bytes[a] = static_cast<uint8_t>(found[0]);
      bytes[b] = static_cast<uint8_t>(found[1]);
      bytes[c] = static_cast<uint8_t>(found[2]);
      return count;
    }
  }
  return NarrowAny(chars, bytes, count, kTooHigh);
}

constexpr uint32_t kFirstOfTwoBytes = 0x80;
constexpr uint32_t kFirstOfThreeBytes = 0x800;
constexpr uint32_t kFirstOfFourBytes = 0x10000;
constexpr uint32_t kLastCodePoint = 0x10ffff;
constexpr uint32_t kHighSurrogates = 0xd800;
constexpr uint32_t kLowSurrogates = 0xdc00;
constexpr int kSurrogateBits = 10;

bool IsSurrogate(uint32_t c) {
  return c - kHighSurrogates < 2 << kSurrogateBits;
}

// Two bits for each of eight characters that is under a power of two.
__m128i Under(__m128i chars, uint32_t limit) {
  return _mm_cmpeq_epi16(chars & _mm_set1_epi16(static_cast<int16_t>(-limit)),
                         _mm_setzero_si128());
}

uint8_t Continuation(uint32_t bits) { return 0x80 | (bits & 0x3f); }

}  // namespace

int64_t WidenBytes(Ref from, int32_t from_index, Ref to, int32_t to_index,
                   int32_t count) {
  const auto* bytes = At<uint8_t>(from, from_index);
  auto* chars = At<uint16_t>(to, to_index);
  if (count > kFew) return WidenMany(bytes, chars, count);
  if (count >= 4) {
    for (const int64_t at : PlacesOfFour(count)) {
      _mm_storeu_si64(chars + at,
                      _mm_cvtepu8_epi16(_mm_loadu_si32(bytes + at)));
    }
  } else if (count > 0) {
    for (const int64_t at : PlacesOfOne(count)) chars[at] = bytes[at];
  }
  return 0;
}

int64_t NarrowLatin1(Ref from, int32_t from_index, Ref to, int32_t to_index,
                     int32_t count) {
  return Narrow<UINT8_MAX>(from, from_index, to, to_index, count);
}

int64_t NarrowAscii(Ref from, int32_t from_index, Ref to, int32_t to_index,
                    int32_t count) {
  return Narrow<INT8_MAX>(from, from_index, to, to_index, count);
}

int64_t CopyChars(Ref from, int32_t from_index, Ref to, int32_t to_index,
                  int32_t count) {
  const auto* source = At<uint16_t>(from, from_index);
  auto* chars = At<uint16_t>(to, to_index);
  if (count > kFew) {
    if (count > kMaxBytes / 2) return kDeclined;
    std::memcpy(chars, source, count * sizeof(uint16_t));
  } else if (count >= 4) {
    for (const int64_t at : PlacesOfFour(count)) {
      Store(chars + at, Load<uint64_t>(source + at));
    }
  } else if (count > 0) {
    for (const int64_t at : PlacesOfOne(count)) chars[at] = source[at];
  }
  return 0;
}

int64_t MeasureUtf8(Ref text) {
  if (text.length() > kMaxBytes) return kDeclined;
  const uint16_t* chars = ElementsOf<uint16_t>(text);
  const int64_t count = text.length() / 2;
  int64_t size = 0;
  for (int64_t at = 0; at < count;) {
    if (at + 8 <= count) {
      const __m128i block = Load(chars + at);
      const __m128i surrogates =
          Under(block ^ _mm_set1_epi16(static_cast<int16_t>(kHighSurrogates)),
                2 << kSurrogateBits);
      if (_mm_movemask_epi8(surrogates) == 0) {
        size += 3 * 8 - std::popcount<uint32_t>(_mm_movemask_epi8(
                            _mm_packs_epi16(Under(block, kFirstOfTwoBytes),
                                            Under(block, kFirstOfThreeBytes))));
        at += 8;
        continue;
      }
    }
    for (const int64_t end = std::min(at + 8, count); at < end;) {
      const uint32_t c = chars[at++];
      size += 1 + int{c >= kFirstOfTwoBytes} + int{c >= kFirstOfThreeBytes};
      if (!IsSurrogate(c)) continue;
      if (c >= kLowSurrogates || at == count ||
          chars[at] - kLowSurrogates >= 1 << kSurrogateBits) {
        return kDeclined;
      }
      ++at;
      ++size;
    }
  }
  return size;
}

// Eight characters are written as if they were ASCII, and those that are count.
int64_t EncodeUtf8(Ref text, Ref to) {
  const uint16_t* at = ElementsOf<uint16_t>(text);
  const uint16_t* end = at + text.length() / 2;
  auto* out = ElementsOf<uint8_t>(to);
  while (at < end) {
    uint32_t c = *at++;
    if (c < kFirstOfTwoBytes) {
      *out++ = static_cast<uint8_t>(c);
      if (end - at < 8 || *at >= kFirstOfTwoBytes) continue;
      for (; end - at >= 8; at += 8, out += 8) {
        const __m128i block = Load(at);
        _mm_storeu_si64(out, _mm_packus_epi16(block, block));
        const uint32_t ascii =
            _mm_movemask_epi8(Under(block, kFirstOfTwoBytes));
        if (ascii != 0xffff) {
          at += std::countr_one(ascii) / 2;
          out += std::countr_one(ascii) / 2;
          break;
        }
      }
      continue;
    }
    if (c < kFirstOfThreeBytes) {
      *out++ = static_cast<uint8_t>(0xc0 | c >> 6);
    } else if (!IsSurrogate(c)) {
      *out++ = static_cast<uint8_t>(0xe0 | c >> 12);
      *out++ = Continuation(c >> 6);
    } else {
      c = kFirstOfFourBytes + ((c - kHighSurrogates) << kSurrogateBits) +
          (*at++ - kLowSurrogates);
      *out++ = static_cast<uint8_t>(0xf0 | c >> 18);
      *out++ = Continuation(c >> 12);
      *out++ = Continuation(c >> 6);
    }
    *out++ = Continuation(c);
  }
  return 0;
}

int64_t DecodeUtf8(Ref from, int32_t from_index, int32_t from_end, Ref to,
                   int32_t to_index) {
  const int64_t count = int64_t{from_end} - from_index;
  const uint8_t* at = Run<uint8_t>(from, from_index, count);
  uint16_t* const first = RunOfChars(to, CharsIn::kBytes, to_index, count);
  if (at == nullptr || first == nullptr) return kDeclined;
  const uint8_t* end = at + count;
  uint16_t* out = first;
  while (at < end) {
    uint32_t c = *at++;
    if (c < kFirstOfTwoBytes) {
      *out++ = static_cast<uint16_t>(c);
      if (end - at < 8 || *at >= kFirstOfTwoBytes) continue;
      for (; end - at >= 8; at += 8, out += 8) {
        const __m128i block = _mm_loadu_si64(at);
        Store(out, _mm_cvtepu8_epi16(block));
        if (const uint32_t others = _mm_movemask_epi8(block); others != 0) {
          at += std::countr_zero(others);
          out += std::countr_zero(others);
          break;
        }
      }
      continue;
    }
    // Takes the lead's bits and so many more bytes, if the shortest form has.
    const auto continues = [&](int more, uint32_t least) {
      if (end - at < more) return false;
      c ^= 0xff80 >> more & 0xff;
      uint32_t all = 0;
      for (int i = 0; i < more; ++i) {
        const uint32_t bits = *at++ ^ 0x80;
        all |= bits;
        c = c << 6 | bits;
      }
      return all < 0x40 && c >= least;
    };
    if (c < 0xe0) {
      if (c < 0xc0 || !continues(1, kFirstOfTwoBytes)) return kDeclined;
    } else if (c < 0xf0) {
      if (!continues(2, kFirstOfThreeBytes) || IsSurrogate(c)) return kDeclined;
    } else {
      if (!continues(3, kFirstOfFourBytes) || c > kLastCodePoint) {
        return kDeclined;
      }
      c -= kFirstOfFourBytes;
      *out++ = static_cast<uint16_t>(kHighSurrogates + (c >> kSurrogateBits));
      c = kLowSurrogates + c % (1 << kSurrogateBits);
    }
    *out++ = static_cast<uint16_t>(c);
  }
  return to_index + (out - first);
}

}  // namespace tenon::vm::compiler::routines
