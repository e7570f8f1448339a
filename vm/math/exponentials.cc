// Both functions move their argument to the nearest entry of a table, and go
// the rest of the way by a short Taylor series. A power is exp(y * log(x)),
// which magnifies the logarithm's error up to 745 times; so that is worked out
// to about 67 bits, as the sum of two doubles. The compiler makes the tables.

#include "vm/math/exponentials.h"

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>

namespace tenon::vm::math {
namespace {

using Quad = __float128;

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
constexpr int kFractionBits = 52;
constexpr int kStepBits = 7;
constexpr int kSteps = 1 << kStepBits;  // Entries for each unit.

// A number that is the unrounded sum of the two.
struct Pair {
  double high;
  double low;
};

// `a` is the greater in magnitude, unless the sum needs no rounding.
constexpr Pair ExactSum(double a, double b) {
  const double sum = a + b;
  return {sum, (a - sum) + b};
}

// The product of two such halves is exact.
constexpr double UpperHalf(double x) {
  return std::bit_cast<double>(std::bit_cast<uint64_t>(x) >> 27 << 27);
}

constexpr double TwoTo(int64_t exponent) {
  return std::bit_cast<double>((exponent + 1023) << kFractionBits);
}

// The high part is a multiple of 2^-`bits`.
consteval Pair Split(Quad x, int bits) {
  const double high =
      static_cast<double>(static_cast<int64_t>(x * TwoTo(bits))) * TwoTo(-bits);
  return {high, static_cast<double>(x - high)};
}

consteval Quad SeriesOfExp(Quad x) {
  Quad sum = 1;
  for (int n = 30; n > 0; --n) sum = 1 + sum * x / n;
  return sum;
}

consteval Quad SeriesOfLog(Quad x) {
  const Quad s = (x - 1) / (x + 1);
  Quad sum = 0;
  for (int n = 71; n > 0; n -= 2) sum = Quad{1} / n + sum * s * s;
  return 2 * s * sum;
}

// Their high parts leave room to be multiplied by any count without rounding.
constexpr int kLogBits = 42;
constexpr Pair kLogOfTwo = Split(SeriesOfLog(2), kLogBits);
constexpr Pair kStep = Split(SeriesOfLog(2) / kSteps, kLogBits);

constexpr auto kPowersOfTwo = []() consteval {
  std::array<Pair, kSteps> powers = {};
  for (int i = 0; i < kSteps; ++i) {
    powers[i] = Split(SeriesOfExp(SeriesOfLog(2) * i / kSteps), kFractionBits);
  }
  return powers;
}();

// For a logarithm's argument, once it is scaled to lie around 1.
constexpr int kFirstPoint = 90;
constexpr double kLeastScaled = double{kFirstPoint} / kSteps;
struct Point {
  double
      inverse;  // Of nine bits, so that a product with half a double is exact.
  Pair log;     // Of 1 / `inverse`.
};
constexpr auto kPoints = []() consteval {
  std::array<Point, kFirstPoint + 1> points = {};
  for (int i = 0; i <= kFirstPoint; ++i) {
    const int in_256ths = (512 * kSteps / (kFirstPoint + i) + 1) / 2;
    const double inverse = in_256ths / 256.0;
    points[i] = {inverse, Split(-SeriesOfLog(inverse), kLogBits)};
  }
  return points;
}();

// `x.low` is small beside a step of the table.
[[gnu::always_inline]] inline double ExpOfPair(Pair x) {
  if (!(x.high > -746 && x.high < 710)) [[unlikely]] {
    return x.high < 0 ? 0 : x.high + kInfinity;
  }
  // Adding this rounds to a whole number, which is then in the lowest bits.
  constexpr double kRounder = 0x1.8p52;
  const double rounded = x.high * (1 / (kStep.high + kStep.low)) + kRounder;
  const auto steps = static_cast<int32_t>(std::bit_cast<uint64_t>(rounded));
  const double count = rounded - kRounder;
  const double r = (x.high - count * kStep.high) + (x.low - count * kStep.low);
  const double r2 = r * r;
  const double series =
      r + r2 * ((0.5 + r * (1.0 / 6)) + r2 * (1.0 / 24 + r * (1.0 / 120)));
  const Pair power = kPowersOfTwo[steps & (kSteps - 1)];
  const double scaled = power.high + (power.low + power.high * series);
  const int32_t exponent = steps >> kStepBits;
  if (exponent > -1022 && exponent < 1023) [[likely]] {
    return scaled * TwoTo(exponent);
  }
  return scaled * TwoTo(exponent / 2) * TwoTo(exponent - exponent / 2);
}

// A logarithm is `known` + log(1 + `r`).
struct Reduction {
  Pair known;
  Pair r;
};

// `x` is positive and finite.
[[gnu::always_inline]] inline Reduction Reduce(double x) {
  int64_t exponent = 0;
  if (x < std::numeric_limits<double>::min()) [[unlikely]] {
    x *= TwoTo(kFractionBits);
    exponent = -kFractionBits;
  }
  const auto bits = std::bit_cast<int64_t>(x);
  const int64_t doublings =
      (bits - std::bit_cast<int64_t>(kLeastScaled)) >> kFractionBits;
  const auto scaled =
      std::bit_cast<double>(bits - (doublings << kFractionBits));
  const auto twos = static_cast<double>(exponent + doublings);
  const Point& point =
      kPoints[static_cast<int>(scaled * kSteps + (0.5 - kFirstPoint))];
  const double upper = UpperHalf(scaled);
  return {
      {twos * kLogOfTwo.high + point.log.high,
       twos * kLogOfTwo.low + point.log.low},
      ExactSum(upper * point.inverse - 1, (scaled - upper) * point.inverse)};
}

// The terms of log(1 + r) from the cube on.
[[gnu::always_inline]] inline double RestOfLog(double r) {
  const double r2 = r * r;
  return r * r2 *
         ((1.0 / 3 - r * (1.0 / 4)) + r2 * (1.0 / 5 - r * (1.0 / 6)) +
          r2 * r2 * ((1.0 / 7 - r * (1.0 / 8)) + r2 * (1.0 / 9)));
}

[[gnu::always_inline]] inline Pair LogAsPair(double x) {
  const auto [known, r] = Reduce(x);
  const double upper = UpperHalf(r.high);
  const Pair linear = ExactSum(known.high, r.high);
  const Pair square = ExactSum(linear.high, -0.5 * upper * upper);
  const double rest_of_square =
      -0.5 * (r.high - upper) * (r.high + upper) - r.high * r.low;
  return {square.high, (known.low + linear.low) + (square.low + r.low) +
                           rest_of_square + RestOfLog(r.high)};
}

bool IsWhole(double x) {
  return std::fabs(x) >= 0x1p52 ||
         static_cast<double>(static_cast<int64_t>(x)) == x;
}

bool IsOdd(double x) { return IsWhole(x) && !IsWhole(x / 2); }

// `y` is neither zero nor NaN.
[[gnu::always_inline]] inline double PowerOfMagnitude(double x, double y) {
  if (x == 0 || x == kInfinity || std::isinf(y)) {
    if (x == 1) return kNan;
    return (x > 1) == (y > 0) ? kInfinity : 0;
  }
  const Pair log = LogAsPair(x);
  const double log_upper = UpperHalf(log.high + log.low);
  const double y_upper = UpperHalf(y);
  return ExpOfPair(
      {y_upper * log_upper,
       (y - y_upper) * log_upper + y * ((log.high - log_upper) + log.low)});
}

}  // namespace

double Exp(double x) { return ExpOfPair({x, 0}); }

double Log(double x) {
  if (x > 0 && x < kInfinity) [[likely]] {
    const auto [known, r] = Reduce(x);
    const Pair linear = ExactSum(known.high, r.high);
    return linear.high + ((known.low + r.low - 0.5 * r.high * r.high) +
                          (linear.low + RestOfLog(r.high)));
  }
  if (x == 0) return -kInfinity;
  return x > 0 ? x : kNan;
}

double Pow(double x, double y) {
  // Compiled code does the same when it knows the exponent.
  if (y == 2) return x * x;
  if (y == 0) return 1;
  if (y == 1) return x;
  if (std::isnan(x) || std::isnan(y)) return kNan;
  if (y == 0.5 && x > 0) return __builtin_elementwise_sqrt(x);
  if (x < 0 && x > -kInfinity && !IsWhole(y)) return kNan;
  const double magnitude = PowerOfMagnitude(std::fabs(x), y);
  return std::signbit(x) && IsOdd(y) ? -magnitude : magnitude;
}

}  // namespace tenon::vm::math
