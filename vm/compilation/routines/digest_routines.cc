// The functions that take a digest's state over blocks of its message. No
// branch or address depends on either.

#include <immintrin.h>

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "vm/compilation/routines/access.h"
#include "vm/compilation/routines/extensions.h"
#include "vm/compilation/routines/routines.h"
#include "vm/memory/ref.h"

namespace tenon::vm::compiler::routines {
namespace {

using Block = __m128i;

constexpr int64_t kBlock = sizeof(Block);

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

// The first 64 bits of the fractions of the primes' cube roots.
constexpr auto kSha512Constants = [] {
  std::array<uint64_t, 80> constants = {};
  uint32_t prime = 1;
  for (uint64_t& constant : constants) {
    uint32_t divisor = 0;
    do {
      ++prime;
      for (divisor = 2; prime % divisor != 0;) ++divisor;
    } while (divisor != prime);
    __float128 root = 4;
    for (int i = 0; i < 12; ++i) root = (2 * root + prime / (root * root)) / 3;
    constant = static_cast<uint64_t>(static_cast<__uint128_t>(root * 0x1p64));
  }
  return constants;
}();

constexpr auto kSha256Constants = [] {
  std::array<uint32_t, 64> constants = {};
  for (size_t i = 0; i < constants.size(); ++i) {
    constants[i] = kSha512Constants[i] >> 32;
  }
  return constants;
}();

// The first 32 bits of the magnitudes of the sines of 1, 2, 3...
constexpr auto kMd5Constants = [] {
  double cosine_of_one = 1;
  double sine = 1;
  for (int n = 24; n > 0; n -= 2) {
    cosine_of_one = 1 - cosine_of_one / (n * (n - 1));
    sine = 1 - sine / (n * (n + 1));
  }
  std::array<uint32_t, 64> constants = {};
  for (double before = 0; uint32_t& constant : constants) {
    constant = static_cast<uint32_t>((sine < 0 ? -sine : sine) * 0x1p32);
    before = std::exchange(sine, 2 * cosine_of_one * sine - before);
  }
  return constants;
}();

// Keeps the compiler from adding to `sum` the terms that come late before those
// that come early.
template <typename Word>
Word Early(Word sum) {
  asm("" : "+r"(sum));
  return sum;
}

void Md5Blocks(uint32_t* state, const uint8_t* at, const uint8_t* end) {
  constexpr int kTurns[4][4] = {
      {7, 12, 17, 22}, {5, 9, 14, 20}, {4, 11, 16, 23}, {6, 10, 15, 21}};
  constexpr int kFirstWords[] = {0, 1, 5, 0};
  constexpr int kStrides[] = {1, 5, 3, 7};
  auto sums = Load<std::array<uint32_t, 4>>(state);
  for (; at != end; at += 4 * kBlock) {
    auto [a, b, c, d] = sums;
#pragma clang loop unroll(full)
    for (int step = 0; step < 64; ++step) {
      const int round = step / 16;
      // Each round loads the words again, since registers cannot keep them.
      if (step % 16 == 0) at = Early(at);
      const int64_t word = (kFirstWords[round] + kStrides[round] * step) % 16;
      const uint32_t early =
          Early(a + kMd5Constants[step] + Load<uint32_t>(at + 4 * word) +
                (round == 1 ? c & ~d : 0));
      const uint32_t late = round == 0   ? (b & Early(c ^ d)) ^ d
                            : round == 1 ? b & d
                            : round == 2 ? b ^ Early(c ^ d)
                                         : c ^ (b | ~d);
      a = std::exchange(d, std::exchange(c, b));
      b += std::rotl(early + late, kTurns[round][step % 4]);
    }
    sums = {Early(sums[0] + a), Early(sums[1] + b), sums[2] + c, sums[3] + d};
  }
  Store(state, sums);
}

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

[[gnu::target("sha")]] void Sha1Blocks(uint32_t* state, const uint8_t* at,
                                       const uint8_t* end) {
  Block first_abcd = ReverseInts(Load(state));
  Block first_e = _mm_set_epi32(static_cast<int32_t>(state[4]), 0, 0, 0);
  for (; at != end; at += 4 * kBlock) {
    Block words[4];
    for (int i = 0; i < 4; ++i) words[i] = ReverseBytes(Load(at + i * kBlock));
    Block abcd = first_abcd;
    Block e = _mm_add_epi32(first_e, words[0]);
    Sha1Rounds<0>(abcd, e, words, first_e);
    Sha1Rounds<1>(abcd, e, words, first_e);
    Sha1Rounds<2>(abcd, e, words, first_e);
    Sha1Rounds<3>(abcd, e, words, first_e);
    first_abcd = _mm_add_epi32(abcd, first_abcd);
    first_e = e;
  }
  Store(state, ReverseInts(first_abcd));
  state[4] = _mm_extract_epi32(first_e, 3);
}

// The instructions want the variables as a, b, e, f and c, d, g, h, from the
// top.
[[gnu::target("sha")]] void Sha256Blocks(uint32_t* state, const uint8_t* at,
                                         const uint8_t* end) {
  const Block abcd = ReverseInts(Load(state));
  const Block efgh = ReverseInts(Load(state + 4));
  Block abef = _mm_unpackhi_epi64(efgh, abcd);
  Block cdgh = _mm_unpacklo_epi64(efgh, abcd);
  for (; at != end; at += 4 * kBlock) {
    const Block first_abef = abef;
    const Block first_cdgh = cdgh;
    Block words[4];
    for (int i = 0; i < 4; ++i) {
      words[i] = ReverseEachInt(Load(at + i * kBlock));
    }
#pragma clang loop unroll(full)
    for (size_t round = 0; round < kSha256Constants.size(); round += 4) {
      const Block input =
          _mm_add_epi32(words[0], Load(&kSha256Constants[round]));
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
    abef = _mm_add_epi32(abef, first_abef);
    cdgh = _mm_add_epi32(cdgh, first_cdgh);
  }
  Store(state, ReverseInts(_mm_unpackhi_epi64(cdgh, abef)));
  Store(state + 4, ReverseInts(_mm_unpacklo_epi64(cdgh, abef)));
}

// Vectors work out the schedule sixteen words ahead, while the rounds have the
// other registers.
[[gnu::always_inline]] inline void Sha512Blocks(uint64_t* state,
                                                const uint8_t* at,
                                                const uint8_t* end) {
  using Two = uint64_t __attribute__((vector_size(16)));
  const auto sigma = [](Two x, int first, int second, int shift) {
    return x >> first ^ x << (64 - first) ^ x >> second ^ x << (64 - second) ^
           x >> shift;
  };
  for (; at != end; at += 8 * kBlock) {
    auto [a, b, c, d, e, f, g, h] = Load<std::array<uint64_t, 8>>(state);
    std::array<Two, 8> words;
    std::array<uint64_t, 16> inputs;
    for (int64_t i = 0; i < 8; ++i) {
      words[i] = SwapHalves(ReverseBytes(Load(at + i * kBlock)));
    }
    const auto take_sixteen = [&](int64_t round, bool has_more) __attribute__((
                                  always_inline)) {
#pragma clang loop unroll(full)
      for (int64_t i = 0; i < 8; ++i) {
        Store(&inputs[2 * i],
              words[i] + Load<Two>(&kSha512Constants[round + 2 * i]));
        // A load costs less than taking the vector apart.
        asm("" : "+m"(inputs));
        const auto from_odd = [&](int64_t pair) {
          return __builtin_shufflevector(words[pair % 8], words[(pair + 1) % 8],
                                         1, 2);
        };
        if (has_more) {
          words[i] += sigma(from_odd(i), 1, 8, 7) + from_odd(i + 4) +
                      sigma(words[(i + 7) % 8], 19, 61, 6);
        }
#pragma clang loop unroll(full)
        for (int64_t j = 2 * i; j < 2 * i + 2; ++j) {
          const uint64_t first =
              Early(Early(h + inputs[j]) + (((f ^ g) & e) ^ g)) +
              (std::rotr(e, 14) ^ std::rotr(e, 18) ^ std::rotr(e, 41));
          h = std::exchange(g, std::exchange(f, std::exchange(e, d + first)));
          const uint64_t second =
              Early(first + ((Early(a ^ b) & (b ^ c)) ^ b)) +
              (std::rotr(a, 28) ^ std::rotr(a, 34) ^ std::rotr(a, 39));
          d = std::exchange(c, std::exchange(b, std::exchange(a, second)));
        }
      }
    };
#pragma clang loop unroll(disable)
    for (int64_t round = 0; round < 64; round += 16) take_sixteen(round, true);
    take_sixteen(64, false);
    for (int i = 0; const uint64_t variable : {a, b, c, d, e, f, g, h}) {
      state[i] = Early(state[i] + variable);
      ++i;
    }
  }
}

[[gnu::target("avx2,bmi,bmi2")]] void Sha512BlocksWithAvx2(uint64_t* state,
                                                           const uint8_t* at,
                                                           const uint8_t* end) {
  Sha512Blocks(state, at, end);
}

void Sha512BlocksOnAny(uint64_t* state, const uint8_t* at, const uint8_t* end) {
  extensions().has_avx2 ? Sha512BlocksWithAvx2(state, at, end)
                        : Sha512Blocks(state, at, end);
}

// A block is sixteen words.
template <typename Word>
int64_t Digest(void (*take)(Word*, const uint8_t*, const uint8_t*),
               int64_t words, Ref state, Ref bytes, int32_t index,
               int32_t last_index) {
  constexpr int64_t kSize = 16 * sizeof(Word);
  const int64_t size = (int64_t{last_index} - index + kSize) & -kSize;
  auto* variables = Run<Word>(state, 0, words);
  const uint8_t* at = Run<uint8_t>(bytes, index, size);
  if (variables == nullptr || at == nullptr) return kDeclined;
  take(variables, at, at + size);
  return index + size;
}

// Keccak's state is five rows of five lanes. FIPS 202 defines its constants.
constexpr int kSide = 5;
constexpr int kLanes = kSide * kSide;

constexpr auto kKeccakConstants = [] {
  std::array<uint64_t, 24> constants = {};
  for (uint32_t bits = 1; uint64_t& constant : constants) {
    for (int j = 0; j < 7; ++j) {
      constant |= uint64_t{bits & 1} << ((1 << j) - 1);
      bits = bits << 1 ^ (bits >> 7) * 0x171;
    }
  }
  return constants;
}();

constexpr auto kKeccakTurns = [] {
  std::array<int, kLanes> turns = {};
  for (int t = 1, x = 1, y = 0; t < kLanes; ++t) {
    turns[x + kSide * y] = t * (t + 1) / 2 % 64;
    x = std::exchange(y, (2 * x + 3 * y) % kSide);
  }
  return turns;
}();

// The lanes are too many for registers, so it goes from memory to memory, by
// the rows of the result.
[[gnu::always_inline]] inline void KeccakRound(const uint64_t* from,
                                               uint64_t* to,
                                               uint64_t constant) {
  std::array<uint64_t, kSide> parities = {}, effects, row;
#pragma clang loop unroll(full)
  for (int lane = 0; lane < kLanes; ++lane) {
    parities[lane % kSide] ^= from[lane];
  }
#pragma clang loop unroll(full)
  for (int x = 0; x < kSide; ++x) {
    effects[x] = Early(parities[(x + kSide - 1) % kSide] ^
                       std::rotl(parities[(x + 1) % kSide], 1));
  }
#pragma clang loop unroll(full)
  for (int y = 0; y < kSide; ++y) {
    asm volatile("" : : "r"(from), "r"(to) : "memory");
#pragma clang loop unroll(full)
    for (int x = 0; x < kSide; ++x) {
      const int column = (x + 3 * y) % kSide;
      const int lane = column + kSide * x;
      row[x] =
          Early(std::rotl(from[lane] ^ effects[column], kKeccakTurns[lane]));
    }
#pragma clang loop unroll(full)
    for (int x = 0; x < kSide; ++x) {
      to[x + kSide * y] = row[x] ^
                          (~row[(x + 1) % kSide] & row[(x + 2) % kSide]) ^
                          (x + y == 0 ? constant : 0);
    }
  }
}

[[gnu::always_inline]] inline void KeccakRounds(uint64_t* lanes) {
  std::array<uint64_t, kLanes> spare;
  uint64_t* other = spare.data();
#pragma clang loop unroll(disable)
  for (const uint64_t constant : kKeccakConstants) {
    KeccakRound(lanes, other, constant);
    std::swap(lanes, other);
  }
}

[[gnu::target("bmi,bmi2")]] void KeccakRoundsWithBmi(uint64_t* lanes) {
  KeccakRounds(lanes);
}

}  // namespace

int64_t Md5(Ref state, Ref bytes, int32_t index, int32_t last_index) {
  return Digest(Md5Blocks, 4, state, bytes, index, last_index);
}

int64_t Sha1(Ref state, Ref bytes, int32_t index, int32_t last_index) {
  return Digest(Sha1Blocks, 5, state, bytes, index, last_index);
}

int64_t Sha256(Ref state, Ref bytes, int32_t index, int32_t last_index) {
  return Digest(Sha256Blocks, 8, state, bytes, index, last_index);
}

int64_t Sha512(Ref state, Ref bytes, int32_t index, int32_t last_index) {
  return Digest(Sha512BlocksOnAny, 8, state, bytes, index, last_index);
}

int64_t Keccak(Ref state) {
  auto* lanes = Run<uint64_t>(state, 0, kLanes);
  if (lanes == nullptr) return kDeclined;
  extensions().has_avx2 ? KeccakRoundsWithBmi(lanes) : KeccakRounds(lanes);
  return 0;
}

}  // namespace tenon::vm::compiler::routines
