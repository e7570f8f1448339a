// Each function moves its argument to the nearest entry of a table, and goes
// the rest of the way by a short Taylor series. A power is exp(y * log(x)),
// which magnifies the logarithm's error up to 745 times; so that is worked out
// to about 67 bits, as the sum of two doubles. The compiler makes the tables.

#include "vm/math/exponentials.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>

#include "vm/math/pairs.h"

namespace tenon::vm::math {
namespace {

constexpr int kStepBits = 7;
constexpr int kSteps = 1 << kStepBits;  // Entries for each unit.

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

// A logarithm's argument is scaled to lie around 1, and the first bits of its
// fraction choose a point. 1 is in the middle of its step.
constexpr int kPointShift = kFractionBits - kStepBits;
constexpr int64_t kFirstPoint = std::bit_cast<int64_t>(181.0 / 256);
constexpr int64_t kLeastScaled =
    kFirstPoint - (int64_t{1} << (kPointShift - 1));
struct Point {
  // Its bits are so few that a double has all of `scaled * inverse - 1`.
  double inverse;
  Pair log;  // Of 1 / `inverse`.
};
constexpr auto kPoints = []() consteval {
  std::array<Point, kSteps> points = {};
  for (int64_t i = 0; i < kSteps; ++i) {
    const auto point = std::bit_cast<double>(kFirstPoint + (i << kPointShift));
    const double parts = point < 1 ? 128 : 256;
    const double inverse = (parts / point + kRounder - kRounder) / parts;
    points[i] = {inverse, Split(-SeriesOfLog(inverse), kLogBits)};
  }
  return points;
}();

// e^x is `scaled` * 2^`exponent`.
struct Exponential {
  Pair scaled;
  int32_t exponent;
};

// `x.low` is small beside a step of the table.
[[gnu::always_inline]] inline Exponential ScaledExp(Pair x) {
  const double rounded = x.high * (1 / (kStep.high + kStep.low)) + kRounder;
  const auto steps = static_cast<int32_t>(std::bit_cast<uint64_t>(rounded));
  const double count = rounded - kRounder;
  const double r = (x.high - count * kStep.high) + (x.low - count * kStep.low);
  const double r2 = r * r;
  const double series =
      (r + r2 * (0.5 + r * (1.0 / 6))) + r2 * r2 * (1.0 / 24 + r * (1.0 / 120));
  const Pair power = kPowersOfTwo[steps & (kSteps - 1)];
  return {{power.high, power.low + power.high * series}, steps >> kStepBits};
}

[[gnu::noinline]] double ExtremeExp(Pair x) {
  if (!(x.high > -746 && x.high < 710)) {
    return x.high < 0 ? 0 : x.high + kInfinity;
  }
  const auto [scaled, exponent] = ScaledExp(x);
  return (scaled.high + scaled.low) * TwoTo(exponent / 2) *
         TwoTo(exponent - exponent / 2);
}

[[gnu::always_inline]] inline double ExpOfPair(Pair x) {
  if (!(std::fabs(x.high) < 700)) [[unlikely]] {
    return ExtremeExp(x);
  }
  const auto [scaled, exponent] = ScaledExp(x);
  return (scaled.high + scaled.low) * TwoTo(exponent);
}

bool IsPositiveAndNormal(double x) {
  return (std::bit_cast<uint64_t>(x) >> kFractionBits) - 1 < 2046;
}

// A logarithm is `known` + log(1 + `r`), and `r` is under 0.007.
struct Reduction {
  Pair known;
  double r;
};

// Of `x` * 2^`exponent`, where `x` is positive and normal.
[[gnu::always_inline]] inline Reduction Reduce(double x, int64_t exponent) {
  const auto bits = std::bit_cast<int64_t>(x);
  const int64_t doublings = (bits - kLeastScaled) >> kFractionBits;
  const int64_t scaled_bits = bits - (doublings << kFractionBits);
  const auto scaled = std::bit_cast<double>(scaled_bits);
  const auto twos = static_cast<double>(exponent + doublings);
  const Point& point =
      kPoints[(bits - kLeastScaled) >> kPointShift & (kSteps - 1)];
  const double upper = UpperHalf(scaled);
  return {{twos * kLogOfTwo.high + point.log.high,
           twos * kLogOfTwo.low + point.log.low},
          (upper * point.inverse - 1) + (scaled - upper) * point.inverse};
}

// To about 60 bits. The low part is up to a 300th of the high one.
[[gnu::always_inline]] inline Pair RoughLog(double x, int64_t exponent = 0) {
  const auto [known, r] = Reduce(x, exponent);
  const Pair linear = ExactSum(known.high, r);
  const double r2 = r * r;
  const double rest = (-1.0 / 4 + r * (1.0 / 5)) +
                      r2 * ((-1.0 / 6 + r * (1.0 / 7)) + r2 * (-1.0 / 8));
  return {linear.high,
          ((known.low + linear.low) + r2 * (-0.5 + r * (1.0 / 3))) +
              r2 * r2 * rest};
}

[[gnu::always_inline]] inline Pair FineLog(double x, int64_t exponent = 0) {
  const auto [known, r] = Reduce(x, exponent);
  const double upper = UpperHalf(r);
  const Pair linear = ExactSum(known.high, r);
  const Pair square = ExactSum(linear.high, -0.5 * upper * upper);
  const double r2 = r * r;
  const double from_cube =
      r * r2 *
      ((1.0 / 3 - r * (1.0 / 4)) + r2 * (1.0 / 5 - r * (1.0 / 6)) +
       r2 * r2 * ((1.0 / 7 - r * (1.0 / 8)) + r2 * (1.0 / 9)));
  return ExactSum(square.high, (known.low + linear.low) + square.low -
                                   0.5 * (r - upper) * (r + upper) + from_cube);
}

// `finish` makes a double of the natural logarithm.
[[gnu::always_inline]] inline double Logarithm(double x, auto finish) {
  if (IsPositiveAndNormal(x)) [[likely]] {
    return finish(RoughLog(x));
  }
  if (x == 0) return -kInfinity;
  if (!(x > 0)) return kNan;
  if (x == kInfinity) return x;
  return finish(RoughLog(x * TwoTo(kFractionBits), -kFractionBits));
}

// The high part of `y` has no more than half of a double's bits.
[[gnu::always_inline]] inline Pair Product(Pair x, Pair y) {
  const double upper = UpperHalf(x.high);
  return {upper * y.high,
          upper * y.low + ((x.high - upper) + x.low) * (y.high + y.low)};
}

Pair Halves(double x) { return {UpperHalf(x), x - UpperHalf(x)}; }

bool IsWhole(double x) {
  return std::fabs(x) >= 0x1p52 ||
         static_cast<double>(static_cast<int64_t>(x)) == x;
}

bool IsOdd(double x) { return IsWhole(x) && !IsWhole(x / 2); }

// `y` is neither zero nor NaN.
double PowerOfMagnitude(double x, double y) {
  if (x == 0 || x == kInfinity || std::isinf(y)) {
    if (x == 1) return kNan;
    return (x > 1) == (y > 0) ? kInfinity : 0;
  }
  const int64_t doublings = IsPositiveAndNormal(x) ? 0 : kFractionBits;
  return ExpOfPair(
      Product(FineLog(x * TwoTo(doublings), -doublings), Halves(y)));
}

[[gnu::noinline]] double AnyPower(double x, double y) {
  if (y == 0) return 1;
  if (y == 1) return x;
  if (std::isnan(x) || std::isnan(y)) return kNan;
  if (x < 0 && x > -kInfinity && !IsWhole(y)) return kNan;
  const double magnitude = PowerOfMagnitude(std::fabs(x), y);
  return std::signbit(x) && IsOdd(y) ? -magnitude : magnitude;
}

// For each 64th of 1 to 2, 2 to 4 and 4 to 8, a root of so few bits that its
// cube is exact.
constexpr int kRootStepBits = 6;
struct Root {
  double root;
  double cube;
  double inverse_of_cube;
};
constexpr auto kRoots = []() consteval {
  constexpr int kEach = 1 << kRootStepBits;
  std::array<Root, size_t{3} * kEach> roots = {};
  for (int i = 0; i < 3 * kEach; ++i) {
    const double middle = (1 + (i % kEach + 0.5) / kEach) * (1 << i / kEach);
    double root = 1.5;
    for (int n = 0; n < 6; ++n) root = (2 * root + middle / (root * root)) / 3;
    root = Split(root, 16).high;
    roots[i] = {root, root * root * root, 1 / (root * root * root)};
  }
  return roots;
}();

}  // namespace

double Exp(double x) { return ExpOfPair({x, 0}); }

double Log(double x) {
  return Logarithm(x, [](Pair log) { return log.high + log.low; });
}

double Log10(double x) {
  static constexpr Pair kFactor =
      Split(1 / (3 * SeriesOfLog(2) + SeriesOfLog(1.25)), 27);
  return Logarithm(x, [](Pair log) {
    const Pair product = Product(log, kFactor);
    return product.high + product.low;
  });
}

double Pow(double x, double y) {
  // Compiled code does the same when it knows the exponent.
  if (y == 2) return x * x;
  if (y == 0.5 && x > 0) return __builtin_elementwise_sqrt(x);
  // A small exponent magnifies neither the logarithm's error nor its low part.
  if (IsPositiveAndNormal(x) && std::fabs(y) <= 32) [[likely]] {
    return ExpOfPair(Product(RoughLog(x), Halves(y)));
  }
  if (IsPositiveAndNormal(x) && std::isfinite(y)) {
    return ExpOfPair(Product(FineLog(x), Halves(y)));
  }
  return AnyPower(x, y);
}

// With t = e^2x - 1, it is t / (t + 2), and 1 - 2 / (t + 2) is better near 1.
double Tanh(double x) {
  const double magnitude = std::fabs(x);
  if (!(magnitude >= 0.0625)) {
    const double z = x * x;
    const double series =
        (-1.0 / 3 + z * (2.0 / 15)) +
        z * z *
            ((-17.0 / 315 + z * (62.0 / 2835)) +
             z * z * (-1382.0 / 155925 + z * (21844.0 / 6081075)));
    return std::copysign(x + x * z * series, x);
  }
  const auto [scaled, exponent] = ScaledExp({2 * std::min(magnitude, 20.0), 0});
  const double high = scaled.high * TwoTo(exponent);
  const double low = scaled.low * TwoTo(exponent);
  // An index, since a branch here could not be predicted.
  const int whole = magnitude > 0.55 ? 1 : 0;
  const std::array<Pair, 2> numerators = {{{high - 1, low}, {-2, 0}}};
  const Pair sum = ExactSum(high, 1);
  return std::copysign(
      whole + Quotient(numerators[whole], {sum.high, sum.low + low}), x);
}

double Cbrt(double x) {
  const double magnitude = std::fabs(x);
  if (!IsPositiveAndNormal(magnitude)) [[unlikely]] {
    return x == 0 || !std::isfinite(x) ? x : Cbrt(x * 0x1p54) * 0x1p-18;
  }
  // The exponent's bias is a multiple of three.
  const auto bits = std::bit_cast<uint64_t>(magnitude);
  const int64_t third =
      static_cast<uint32_t>(bits >> kFractionBits) / 3 - int64_t{1023 / 3};
  const uint64_t scaled = bits - (3 * third << kFractionBits);
  const auto [root, cube, inverse] =
      kRoots[(scaled - std::bit_cast<uint64_t>(1.0)) >>
             (kFractionBits - kRootStepBits)];
  const double d = (std::bit_cast<double>(scaled) - cube) * inverse;
  const double d2 = d * d;
  const double series =
      (1.0 / 3 - d * (1.0 / 9)) + d2 * (5.0 / 81 - d * (10.0 / 243)) +
      d2 * d2 * ((22.0 / 729 - d * (154.0 / 6561)) + d2 * (374.0 / 19683));
  return (root + root * d * series) * std::copysign(TwoTo(third), x);
}

}  // namespace tenon::vm::math
