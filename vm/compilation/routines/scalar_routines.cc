// Operations on single numbers that compiled code does not have in line.

#include <bit>
#include <cmath>
#include <cstdint>

#include "vm/compilation/routines/routines.h"

namespace tenon::vm::compiler::routines {
namespace {

// Not std::fmod: loading libm for it would cost every start 0.3 ms.
double AnyRemainder(double a, double b) {
  asm("1: fprem; fnstsw %%ax; test $0x400, %%eax; jnz 1b"
      : "+t"(a)
      : "u"(b)
      : "ax", "cc");
  return a;
}

// Both are whole numbers of the divisor's last place, if that is not subnormal.
[[gnu::noinline]] double RemainderByIntegers(double a, double b) {
  constexpr int kFractionBits = 52;
  constexpr uint64_t kOne = uint64_t{1} << kFractionBits;
  constexpr uint64_t kSign = uint64_t{1} << 63;
  constexpr uint64_t kLastExponent = 2046;
  const auto a_bits = std::bit_cast<uint64_t>(a);
  const auto b_bits = std::bit_cast<uint64_t>(b);
  const uint64_t exponent = (b_bits & ~kSign) >> kFractionBits;
  const uint64_t shift = ((a_bits & ~kSign) >> kFractionBits) - exponent;
  if (shift >= 64 || exponent <= kFractionBits ||
      exponent >= kLastExponent - 64) [[unlikely]] {
    return AnyRemainder(a, b);
  }
  const uint64_t digits = a_bits % kOne + kOne;
  uint64_t low = digits << shift;
  uint64_t rest = digits >> 1 >> (63 - shift);
  asm("div %2" : "+a"(low), "+d"(rest) : "r"(b_bits % kOne + kOne) : "cc");
  return static_cast<double>(static_cast<int64_t>(rest)) *
         std::bit_cast<double>((a_bits & kSign) | (exponent - kFractionBits)
                                                      << kFractionBits);
}

}  // namespace

// A short quotient has exact products with the divisor's halves, and taking
// those away is exact too. Rounding may have made it one too great.
double DoubleRemainder(double a, double b) {
  const double dividend = std::fabs(a);
  const double divisor = std::fabs(b);
  const double quotient = __builtin_elementwise_trunc(dividend / divisor);
  if (!(quotient < 0x1p24 && std::isfinite(divisor))) {
    return RemainderByIntegers(a, b);
  }
  const auto upper =
      std::bit_cast<double>(std::bit_cast<uint64_t>(divisor) >> 27 << 27);
  const double rest =
      (dividend - quotient * upper) - quotient * (divisor - upper);
  if (rest < 0) [[unlikely]] {
    return RemainderByIntegers(a, b);
  }
  return std::copysign(rest, a);
}

// In doubles a short quotient is never too great, and its product is exact.
float FloatRemainder(float a, float b) {
  const double quotient = __builtin_elementwise_trunc(double{a} / b);
  if (!(std::fabs(quotient) < 0x1p24 && std::isfinite(b))) [[unlikely]] {
    return static_cast<float>(RemainderByIntegers(a, b));
  }
  return std::copysign(static_cast<float>(a - quotient * b), a);
}

}  // namespace tenon::vm::compiler::routines
