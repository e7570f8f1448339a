// An angle is so many 256ths of a turn and a rest, and the sine of that sum
// comes from a table and two short Taylor series. A cosine is the sine a
// quarter of a turn further on.

#include "vm/math/trigonometry.h"

#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>

#include "vm/math/pairs.h"

namespace tenon::vm::math {
namespace {

constexpr int kStepBits = 8;
constexpr int kSteps = 1 << kStepBits;
constexpr int kQuarter = kSteps / 4;

// The turns in a radian, 1 / 2 pi: a word of its whole part and one more of
// zeros, and then enough of the fraction for any double. By Ramanujan, 16 / pi
// is the sum of (42n + 5) * C(2n, n)^3 / 2^12n.
constexpr auto kTurnsInRadian = []() consteval {
  std::array<uint64_t, 22> words = {};
  const auto scale = [&](uint64_t factor, uint64_t divisor) {
    __uint128_t carry = 0;
    for (size_t i = words.size(); i-- > 1; carry >>= 64) {
      carry += __uint128_t{words[i]} * factor;
      words[i] = static_cast<uint64_t>(carry);
    }
    for (uint64_t& word : words) {
      carry = carry % divisor << 64 | word;
      word = static_cast<uint64_t>(carry / divisor);
    }
  };
  for (uint64_t n = 220; n-- > 0;) {
    scale((2 * n + 1) * (2 * n + 1) * (2 * n + 1),
          512 * (n + 1) * (n + 1) * (n + 1));
    words[1] += 42 * n + 5;
  }
  scale(1, 32);
  return words;
}();

constexpr Quad kTurn =
    0x1p128 /
    static_cast<Quad>(__uint128_t{kTurnsInRadian[2]} << 64 | kTurnsInRadian[3]);

// A step in three parts. The first two leave room to be multiplied by the count
// of any angle under `kLeastHuge` without rounding.
constexpr double kLeastHuge = 0x1p15;
constexpr double kStepHigh = Split(kTurn / kSteps, 37).high;
constexpr Pair kStepLow = Split(kTurn / kSteps - kStepHigh, 67);

struct Point {
  Pair sine;
  // The high part is -1, 0 or 1, so that a product with it is exact.
  Pair cosine;
};
constexpr auto kPoints = []() consteval {
  std::array<Quad, kSteps> sines = {};
  for (int i = 1; i <= kQuarter; ++i) {
    const Quad x = kTurn * i / kSteps;
    Quad sum = 1;
    for (int n = 36; n > 0; n -= 2) sum = 1 - sum * x * x / (n * (n + 1));
    sines[i] = sines[2 * kQuarter - i] = i == kQuarter ? 1 : x * sum;
    sines[kSteps - i] = sines[2 * kQuarter + i] = -sines[i];
  }
  std::array<Point, kSteps> points = {};
  for (int i = 0; i < kSteps; ++i) {
    const auto sine = static_cast<double>(sines[i]);
    const Quad cosine = sines[(i + kQuarter) % kSteps];
    const double whole = static_cast<double>(cosine) + kRounder - kRounder;
    points[i] = {{sine, static_cast<double>(sines[i] - sine)},
                 {whole, static_cast<double>(cosine - whole)}};
  }
  return points;
}();

struct Angle {
  uint64_t steps;  // Modulo a turn.
  Pair rest;
};

// Payne and Hanek's way: the bits of 1 / 2 pi that would give whole turns are
// skipped, and the next 192 give the fraction of a turn.
[[gnu::noinline]] Angle ReduceExactly(double x) {
  constexpr uint64_t kOne = uint64_t{1} << kFractionBits;
  const auto bits = std::bit_cast<uint64_t>(std::fabs(x));
  const __uint128_t digits = bits % kOne + kOne;
  const uint64_t skipped = (bits >> kFractionBits) - 1023 - kFractionBits + 128;
  const auto word = [&](uint64_t i) {
    const uint64_t* two = &kTurnsInRadian[skipped / 64 + i];
    return two[0] << skipped % 64 | two[1] >> 1 >> (63 - skipped % 64);
  };
  __uint128_t turns =
      (digits * word(0) << 64) + digits * word(1) + (digits * word(2) >> 64);
  if (x < 0) turns = -turns;
  const auto rest = static_cast<__int128_t>(turns << kStepBits);
  const auto steps =
      static_cast<uint64_t>(turns >> (128 - kStepBits)) + (rest < 0 ? 1 : 0);
  // No double is so near to a step that this has fewer than 60 bits left.
  const __uint128_t size = rest < 0 ? -rest : rest;
  const int zeros = std::countl_zero(static_cast<uint64_t>(size >> 64) | 1);
  constexpr auto kFixedTurn = static_cast<uint64_t>(kTurn * 0x1p61);
  const auto radians =
      static_cast<uint64_t>((size << zeros >> 64) * kFixedTurn >> 64);
  const double scale = TwoTo(-61 - kStepBits - zeros) * (rest < 0 ? -1 : 1);
  constexpr uint64_t kLowBits = (1 << 11) - 1;
  return {steps,
          {static_cast<double>(radians & ~kLowBits) * scale,
           static_cast<double>(radians & kLowBits) * scale}};
}

// `x` is finite.
[[gnu::always_inline]] inline Angle Reduce(double x) {
  const double rounded = x * static_cast<double>(kSteps / kTurn) + kRounder;
  const double count = rounded - kRounder;
  const Pair rest = ExactSum(x - count * kStepHigh, count * -kStepLow.high);
  // A tiny rest has lost too many of its bits.
  if (std::fabs(x) >= kLeastHuge ||
      (std::fabs(rest.high) < 0x1p-30 && count != 0)) [[unlikely]] {
    return ReduceExactly(x);
  }
  return {std::bit_cast<uint64_t>(rounded),
          {rest.high, rest.low - count * kStepLow.low}};
}

// The low part is up to a 100th of the high one.
[[gnu::always_inline]] inline Pair SineOf(uint64_t steps, Pair rest) {
  const auto& [sine, cosine] = kPoints[steps % kSteps];
  const double r = rest.high + rest.low;
  const double z = r * r;
  const double of_cosine = (-0.5 + z * (1.0 / 24)) + z * z * (-1.0 / 720);
  const double of_sine = (-1.0 / 6 + z * (1.0 / 120)) + z * z * (-1.0 / 5040);
  const Pair linear = ExactSum(sine.high, cosine.high * rest.high);
  return {linear.high, (((sine.low + cosine.high * rest.low) + linear.low) +
                        cosine.low * r) +
                           (sine.high * z * of_cosine +
                            (cosine.high + cosine.low) * r * z * of_sine)};
}

// Zero, which keeps its sign, or what is not finite.
bool IsSpecial(double x) {
  return 2 * std::bit_cast<uint64_t>(x) - 1 >=
         2 * std::bit_cast<uint64_t>(kInfinity) - 1;
}

}  // namespace

double Sin(double x) {
  if (IsSpecial(x)) [[unlikely]] {
    return x == 0 ? x : kNan;
  }
  const auto [steps, rest] = Reduce(x);
  const Pair sine = SineOf(steps, rest);
  return sine.high + sine.low;
}

double Cos(double x) {
  // Here it falls by so little from one argument to the next that the table's
  // roundings could make it rise.
  if (std::fabs(x) < 0.125) {
    const double z = x * x;
    return 1 - (0.5 * z - z * z *
                              ((1.0 / 24 - z * (1.0 / 720)) +
                               z * z * (1.0 / 40320 - z * (1.0 / 3628800))));
  }
  if (IsSpecial(x)) [[unlikely]] {
    return kNan;
  }
  const auto [steps, rest] = Reduce(x);
  const Pair cosine = SineOf(steps + kQuarter, rest);
  return cosine.high + cosine.low;
}

double Tan(double x) {
  if (IsSpecial(x)) [[unlikely]] {
    return x == 0 ? x : kNan;
  }
  const auto [steps, rest] = Reduce(x);
  return Quotient(SineOf(steps, rest), SineOf(steps + kQuarter, rest));
}

}  // namespace tenon::vm::math
