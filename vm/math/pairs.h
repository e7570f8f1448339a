// Arithmetic on more bits than a double has. Nothing here or in its users fuses
// a product with a sum, so every processor gives the same results.

#ifndef TENON_VM_MATH_PAIRS_H_
#define TENON_VM_MATH_PAIRS_H_

#include <bit>
#include <cstdint>
#include <limits>

namespace tenon::vm::math {

// For the tables, which the compiler makes.
using Quad = __float128;

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();
inline constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
inline constexpr int kFractionBits = 52;

// Adding this rounds to a whole number, which is then in the lowest bits.
inline constexpr double kRounder = 0x1.8p52;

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

// Half of one is corrected by what it leaves over.
constexpr double Quotient(Pair a, Pair b) {
  const double inverse = 1 / (b.high + b.low);
  const double half = UpperHalf((a.high + a.low) * inverse);
  const double upper = UpperHalf(b.high);
  return half +
         ((a.high - half * upper) + a.low - half * ((b.high - upper) + b.low)) *
             inverse;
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

}  // namespace tenon::vm::math

#endif  // TENON_VM_MATH_PAIRS_H_
