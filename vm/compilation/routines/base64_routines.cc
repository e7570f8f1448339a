// Base64, 24 bytes to 32 characters at a time. The way of moving the bits by
// multiplication is Muła and Lemire's.

#include <immintrin.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "vm/compilation/routines/access.h"
#include "vm/compilation/routines/routines.h"
#include "vm/memory/ref.h"

namespace tenon::vm::compiler::routines {
namespace {

constexpr int64_t kBytes = 24;
constexpr int64_t kCharacters = 32;

struct Alphabet {
  constexpr explicit Alphabet(std::string_view last_two) {
    values.fill(-1);
    for (int value = 0; value < 64; ++value) {
      const int c = value < 26   ? 'A' + value
                    : value < 52 ? 'a' + value - 26
                    : value < 62 ? '0' + value - 52
                                 : last_two[value - 62];
      characters[value] = static_cast<uint8_t>(c);
      values[c] = static_cast<int8_t>(value);
      to_character[value < 26 ? 0 : std::max(value - 51, 0) + 1] =
          static_cast<int8_t>(c - value);
      if (value < 63) to_value[c >> 4] = static_cast<int8_t>(value - c);
      rows_in_column[c & 15] |= 1 << (c >> 4);
    }
  }

  std::array<uint8_t, 64> characters = {};
  std::array<int8_t, 256> values = {};
  // What to add, for capitals, for small letters, and then for each value.
  std::array<int8_t, 16> to_character = {};
  // A character's row and column are its high and low four bits. But for the
  // last character, what to add depends on the row alone.
  std::array<int8_t, 16> to_value = {};
  std::array<uint8_t, 16> rows_in_column = {};
};

constexpr Alphabet kPlain("+/");
constexpr Alphabet kForUrls("-_");

[[gnu::target("avx2")]] __m256i LookUp(const void* table, __m256i indices) {
  return _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(Load(table)), indices);
}

[[gnu::target("avx2")]] void EncodeBlock(const uint8_t* in, uint8_t* out,
                                         const Alphabet& alphabet) {
  // Each int gets the first two and the last two of three bytes, big-endian.
  const __m256i pairs = _mm256_shuffle_epi8(
      _mm256_set_m128i(Load(in + 8), Load(in)),
      _mm256_setr_epi8(1, 0, 2, 1, 4, 3, 5, 4, 7, 6, 8, 7, 10, 9, 11, 10, 5, 4,
                       6, 5, 8, 7, 9, 8, 11, 10, 12, 11, 14, 13, 15, 14));
  const __m256i values =
      _mm256_mulhi_epu16(pairs & _mm256_set1_epi32(0x0fc0fc00),
                         _mm256_set1_epi32(1 << 26 | 1 << 6)) |
      _mm256_mullo_epi16(pairs & _mm256_set1_epi32(0x003f03f0),
                         _mm256_set1_epi32(1 << 24 | 1 << 4));
  const __m256i kinds =
      _mm256_sub_epi8(_mm256_subs_epu8(values, _mm256_set1_epi8(51)),
                      _mm256_cmpgt_epi8(values, _mm256_set1_epi8(25)));
  Store(out, _mm256_add_epi8(values, LookUp(&alphabet.to_character, kinds)));
}

// Writes nothing unless all the characters are of the alphabet.
[[gnu::target("avx2")]] bool DecodeBlock(const uint8_t* in, uint8_t* out,
                                         const Alphabet& alphabet) {
  static constexpr std::array<uint8_t, 16> kBitOfRow = {1,  2,  4,  8,
                                                        16, 32, 64, 128};
  const auto text = LoadVector<__m256i>(in);
  const __m256i rows = _mm256_srli_epi32(text, 4) & _mm256_set1_epi8(15);
  const __m256i known =
      LookUp(&alphabet.rows_in_column, text) & LookUp(&kBitOfRow, rows);
  if (_mm256_movemask_epi8(_mm256_cmpeq_epi8(known, __m256i{})) != 0) {
    return false;
  }
  const __m256i is_last = _mm256_cmpeq_epi8(
      text, _mm256_set1_epi8(static_cast<char>(alphabet.characters.back())));
  const __m256i values =
      (_mm256_add_epi8(text, LookUp(&alphabet.to_value, rows)) | is_last) &
      _mm256_set1_epi8(63);
  const __m256i triples = _mm256_madd_epi16(
      _mm256_maddubs_epi16(values, _mm256_set1_epi16(1 << 8 | 1 << 6)),
      _mm256_set1_epi32(1 << 16 | 1 << 12));
  const __m256i bytes = _mm256_permutevar8x32_epi32(
      _mm256_shuffle_epi8(
          triples, _mm256_broadcastsi128_si256(_mm_setr_epi8(
                       2, 1, 0, 6, 5, 4, 10, 9, 8, 14, 13, 12, 0, 0, 0, 0))),
      _mm256_setr_epi32(0, 1, 2, 4, 5, 6, 0, 0));
  Store(out, _mm256_castsi256_si128(bytes));
  _mm_storeu_si64(out + 16, _mm256_extracti128_si256(bytes, 1));
  return true;
}

}  // namespace

[[gnu::target("avx2")]] int64_t EncodeBase64(Ref from, int32_t from_index,
                                             int32_t from_end, Ref to,
                                             int32_t to_index,
                                             int32_t is_for_urls) {
  const int64_t count = int64_t{from_end} - from_index;
  const uint8_t* in = Run<uint8_t>(from, from_index, count, kMaxStreamedBytes);
  auto* out = Run<uint8_t>(to, to_index, count / 3 * 4, kMaxStreamedBytes);
  if (in == nullptr || out == nullptr || count % 3 != 0 || from == to) {
    return kDeclined;
  }
  const Alphabet& alphabet = is_for_urls != 0 ? kForUrls : kPlain;
  if (const int64_t last = count - kBytes; last >= 0) {
    uint8_t* const last_out = out + last / 3 * 4;
    for (int64_t at = 0; at < last; at += kBytes, out += kCharacters) {
      EncodeBlock(in + at, out, alphabet);
    }
    EncodeBlock(in + last, last_out, alphabet);
    return 0;
  }
  for (const uint8_t* end = in + count; in != end; in += 3) {
    const uint32_t bits = in[0] << 16 | in[1] << 8 | in[2];
    for (const int shift : {18, 12, 6, 0}) {
      *out++ = alphabet.characters[bits >> shift & 63];
    }
  }
  return 0;
}

[[gnu::target("avx2")]] int64_t DecodeBase64(Ref from, int32_t from_index,
                                             int32_t from_end, Ref to,
                                             int32_t to_index,
                                             int32_t is_for_urls) {
  if (!to) return kDeclined;
  const int64_t groups =
      std::min({(int64_t{from_end} - from_index) / 4,
                (int64_t{to.length()} - to_index) / 3, kMaxBytes / 4});
  const uint8_t* in = Run<uint8_t>(from, from_index, 4 * groups);
  auto* const first = Run<uint8_t>(to, to_index, 3 * groups);
  if (in == nullptr || first == nullptr) return kDeclined;
  const Alphabet& alphabet = is_for_urls != 0 ? kForUrls : kPlain;
  const uint8_t* end = in + 4 * groups;
  uint8_t* out = first;
  for (; end - in >= kCharacters && DecodeBlock(in, out, alphabet);
       in += kCharacters) {
    out += kBytes;
  }
  for (; in != end; in += 4) {
    const auto value = [&](int i) -> int32_t { return alphabet.values[in[i]]; };
    const int32_t bits =
        value(0) << 18 | value(1) << 12 | value(2) << 6 | value(3);
    if (bits < 0) break;
    for (const int shift : {16, 8, 0}) {
      *out++ = static_cast<uint8_t>(bits >> shift);
    }
  }
  return out - first;
}

}  // namespace tenon::vm::compiler::routines
