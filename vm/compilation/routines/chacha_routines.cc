// ChaCha20 and Poly1305, as RFC 8439 has them. No branch or address depends on
// a key or a text.

#include <immintrin.h>

#include <array>
#include <cstdint>

#include "vm/compilation/routines/access.h"
#include "vm/compilation/routines/routines.h"
#include "vm/memory/ref.h"

namespace tenon::vm::compiler::routines {
namespace {

// The same row of two blocks' states.
using Rows = uint32_t __attribute__((vector_size(32)));
using TwoStates = std::array<Rows, 4>;

constexpr int64_t kStreamBlock = 64;
constexpr int64_t kMostPairs = 4;
constexpr int kCounter = 12;

template <int kBits>
[[gnu::target("avx2")]] void Mix(Rows& sum, const Rows& addend, Rows& mixed) {
  sum += addend;
  mixed ^= sum;
  mixed = mixed << kBits | mixed >> (32 - kBits);
}

template <int kPlaces>
[[gnu::target("avx2")]] void Turn(Rows& rows) {
  rows = _mm256_shuffle_epi32(rows, (0xe4e4 >> 2 * kPlaces) & 0xff);
}

// Mixes the columns, and turns the rows so that diagonals become columns, or
// back. The second row, which is finished last, stays.
template <int kTurn>
[[gnu::target("avx2"), gnu::always_inline]] inline void Round(
    TwoStates& state) {
  auto& [a, b, c, d] = state;
  Mix<16>(a, b, d);
  Mix<12>(c, d, b);
  Mix<8>(a, b, d);
  Mix<7>(c, d, b);
  Turn<4 - kTurn>(a);
  Turn<kTurn>(c);
  Turn<2>(d);
}

template <int kPairs>
[[gnu::target("avx2")]] int64_t MakeStream(const uint32_t* start,
                                           uint8_t* out) {
  TwoStates first;
  for (int64_t row = 0; row < 4; ++row) {
    first[row] = _mm256_broadcastsi128_si256(Load(start + 4 * row));
  }
  std::array<TwoStates, kPairs> starts;
  for (uint32_t pair = 0; pair < kPairs; ++pair) {
    starts[pair] = first;
    starts[pair][3] += Rows{2 * pair, 0, 0, 0, 2 * pair + 1, 0, 0, 0};
  }
  std::array<TwoStates, kPairs> states = starts;
#pragma clang loop unroll(disable)
  for (int round = 0; round < 20; round += 2) {
#pragma clang loop unroll(full)
    for (TwoStates& state : states) Round<1>(state);
#pragma clang loop unroll(full)
    for (TwoStates& state : states) Round<3>(state);
  }
#pragma clang loop unroll(full)
  for (int pair = 0; pair < kPairs; ++pair, out += 2 * kStreamBlock) {
#pragma clang loop unroll(full)
    for (int64_t row = 0; row < 4; ++row) {
      const Rows sum = states[pair][row] + starts[pair][row];
      Store(out + 16 * row, _mm256_castsi256_si128(sum));
      Store(out + 16 * row + kStreamBlock, _mm256_extracti128_si256(sum, 1));
    }
  }
  return 2 * kStreamBlock * kPairs;
}

// The library keeps a number modulo 2^130 - 5 in limbs that may be negative.
constexpr int kLimbs = 5;
constexpr int kLimbBits = 26;
constexpr int64_t kLimbMask = (1 << kLimbBits) - 1;

struct Number {
  __uint128_t low;
  uint64_t high;
};

// 2^130 is 5.
Number Reduce(__uint128_t low, uint64_t high) {
  const bool carries = __builtin_add_overflow(low, (high >> 2) * 5, &low);
  return {low, (high & 3) + uint64_t{carries}};
}

// So many times the modulus are added, to make it positive.
Number FromLimbs(const int64_t* limbs, int64_t moduli) {
  __uint128_t low = 0;
  int64_t carry = -5 * moduli;
  for (int i = 0; i < kLimbs - 1; ++i, carry >>= kLimbBits) {
    carry += limbs[i];
    low |= static_cast<__uint128_t>(carry & kLimbMask) << kLimbBits * i;
  }
  const uint64_t top = carry + limbs[kLimbs - 1] + (moduli << kLimbBits);
  constexpr int kTopPlace = kLimbBits * (kLimbs - 1);
  return Reduce(low | __uint128_t{top} << kTopPlace, top >> (128 - kTopPlace));
}

void ToLimbs(Number number, int64_t* limbs) {
  for (int i = 0; i < kLimbs - 1; ++i, number.low >>= kLimbBits) {
    limbs[i] = static_cast<int64_t>(number.low) & kLimbMask;
  }
  limbs[kLimbs - 1] = static_cast<int64_t>(
      number.low | number.high << (128 - kLimbBits * (kLimbs - 1)));
}

}  // namespace

// A message begins with block 1, after block 0 for its Poly1305 key, and most
// messages are short.
int64_t ChaCha20(Ref state, Ref stream) {
  const uint32_t* start = Run<uint32_t>(state, 0, 16);
  auto* out = Run<uint8_t>(stream, 0, 2 * kMostPairs * kStreamBlock);
  if (start == nullptr || out == nullptr) return kDeclined;
  return start[kCounter] <= 1 ? MakeStream<2>(start, out)
                              : MakeStream<kMostPairs>(start, out);
}

// Each half of the factor is under 2^60, and the high one is a multiple of
// four. So its products that reach 2^128 can come around at once, times 5/4.
int64_t Poly1305(Ref bytes, int32_t index, int32_t count, Ref sum, Ref factor) {
  constexpr int64_t kBlock = 16;
  const uint8_t* at = Run<uint8_t>(bytes, index, count);
  auto* sum_limbs = Run<int64_t>(sum, 0, kLimbs);
  const int64_t* factor_limbs = Run<int64_t>(factor, 0, kLimbs);
  if (at == nullptr || sum_limbs == nullptr || factor_limbs == nullptr) {
    return kDeclined;
  }
  const __uint128_t r = FromLimbs(factor_limbs, 0).low;
  const auto r0 = static_cast<uint64_t>(r);
  const auto r1 = static_cast<uint64_t>(r >> 64);
  const uint64_t around = r1 + r1 / 4;
  Number h = FromLimbs(sum_limbs, 4);
  for (; count >= kBlock; count -= kBlock, at += kBlock) {
    h.high += 1 + uint64_t{__builtin_add_overflow(h.low, Load<__uint128_t>(at),
                                                  &h.low)};
    const __uint128_t h0 = static_cast<uint64_t>(h.low);
    const __uint128_t h1 = h.low >> 64;
    const __uint128_t low = h0 * r0 + h1 * around;
    const uint64_t small = h.high * around + static_cast<uint64_t>(low >> 64);
    const __uint128_t middle = h0 * r1 + h1 * r0 + small;
    h = Reduce(middle << 64 | static_cast<uint64_t>(low),
               h.high * r0 + static_cast<uint64_t>(middle >> 64));
  }
  ToLimbs(h, sum_limbs);
  return 0;
}

}  // namespace tenon::vm::compiler::routines
