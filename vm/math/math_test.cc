// The reference is the C library's long double. The special cases are compared
// with HotSpot's, by tests/library/Exponentials.java.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numbers>
#include <random>

#include "gtest/gtest.h"
#include "vm/math/exponentials.h"
#include "vm/math/trigonometry.h"

namespace tenon::vm::math {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kLeast = std::numeric_limits<double>::denorm_min();

class Accuracy : public testing::Test {
 protected:
  static constexpr int kSamples = 300'000;

  double Between(double low, double high) {
    return std::uniform_real_distribution(low, high)(random_);
  }
  // Of any size from 2^`low` to 2^`high`.
  double Scaled(double low, double high) {
    return std::ldexp(Between(1, 2), static_cast<int>(Between(low, high)));
  }
  double EitherSign(double x) { return random_() % 2 == 0 ? x : -x; }

  // NOLINTNEXTLINE(google-runtime-float): a reference needs more bits.
  void Compare(double actual, long double exact) {
    const double nearest = std::fabs(static_cast<double>(exact));
    if (nearest == kInfinity) {
      EXPECT_EQ(actual, kInfinity);
      return;
    }
    const double ulp = std::nextafter(nearest, kInfinity) - nearest;
    const auto error = static_cast<double>(std::fabs(actual - exact) / ulp);
    ASSERT_FALSE(std::isnan(error));
    double& worst = ulp == kLeast ? worst_subnormal_ : worst_;
    worst = std::max(worst, error);
  }

  void TearDown() override {
    EXPECT_LT(worst_, most_ulps_);
    EXPECT_LT(worst_subnormal_, 1);
  }

  double most_ulps_ = 0.6;

 private:
  // NOLINTNEXTLINE(bugprone-random-generator-seed): a failure must repeat.
  std::mt19937_64 random_{1};
  double worst_ = 0;
  double worst_subnormal_ = 0;
};

TEST_F(Accuracy, OfExp) {
  for (int i = 0; i < kSamples; ++i) {
    for (const double x : {Between(-750, 715), EitherSign(Scaled(-60, 3))}) {
      Compare(Exp(x), expl(x));
    }
  }
}

TEST_F(Accuracy, OfLog) {
  for (int i = 0; i < kSamples; ++i) {
    for (const double x : {Scaled(-1074, 1023), Between(0.5, 2),
                           1 + EitherSign(Scaled(-53, -4))}) {
      Compare(Log(x), logl(x));
      Compare(Log10(x), log10l(x));
    }
  }
}

TEST_F(Accuracy, OfPowersOfEverySize) {
  for (int i = 0; i < kSamples; ++i) {
    for (const double x : {Scaled(-1074, 1023), Between(0.5, 2),
                           1 + EitherSign(Scaled(-52, -4))}) {
      const double y = Between(-750, 715) / std::log(x);
      Compare(Pow(x, y), powl(x, y));
      const double small = Between(-32, 32);
      Compare(Pow(x, small), powl(x, small));
    }
  }
}

TEST_F(Accuracy, OfCubeRoots) {
  for (int i = 0; i < kSamples; ++i) {
    const double x = EitherSign(Scaled(-1074, 1023));
    Compare(Cbrt(x), cbrtl(x));
    const double whole = i % 100'000;
    ASSERT_EQ(Cbrt(whole * whole * whole), whole);
  }
}

TEST_F(Accuracy, OfTanh) {
  most_ulps_ = 1;
  for (int i = 0; i < kSamples; ++i) {
    for (const double x : {Between(-1, 1), EitherSign(Scaled(-40, 6))}) {
      Compare(Tanh(x), tanhl(x));
    }
  }
  EXPECT_EQ(Tanh(19.07), 1);
}

TEST_F(Accuracy, OfTrigonometry) {
  const auto check = [&](double x) {
    Compare(Sin(x), sinl(x));
    Compare(Cos(x), cosl(x));
    Compare(Tan(x), tanl(x));
  };
  for (int i = 0; i < kSamples / 3; ++i) {
    check(Between(-7, 7));
    check(EitherSign(Scaled(-30, 17)));
    check(EitherSign(Scaled(-1074, 1023)));
    const double right_angles = i * (std::numbers::pi / 2);
    check(right_angles);
    check(right_angles + EitherSign(Scaled(-35, -5)));
  }
  // Of all doubles, this is the nearest to a multiple of a right angle.
  check(std::ldexp(6381956970095103, 797));
  check(std::numeric_limits<double>::max());
}

TEST(Log10, IsExactForPowersOfTen) {
  double power = 1;
  for (int n = 0; n <= 22; ++n, power *= 10) EXPECT_EQ(Log10(power), n);
}

TEST(Pow, IsExactWhereItCanBe) {
  for (int64_t base = -300; base <= 300; ++base) {
    int64_t power = base;
    for (int n = 1; n < 60 && std::abs(power) < int64_t{1} << 53; ++n) {
      ASSERT_EQ(Pow(static_cast<double>(base), n), static_cast<double>(power));
      power *= base;
    }
  }
  for (int n = -1074; n < 1024; ++n) ASSERT_EQ(Pow(2, n), std::ldexp(1, n));
}

void ExpectNoFallAround(double (*function)(double), double x) {
  for (int i = 0; i < 16; ++i) x = std::nextafter(x, -kInfinity);
  for (int i = 0; i < 32; ++i) {
    const double next = std::nextafter(x, kInfinity);
    ASSERT_LE(function(x), function(next)) << x;
    x = next;
  }
}

// Java requires it. It is at risk where the table's entry changes.
TEST(Functions, RiseWhereTheyShould) {
  for (int step = -2000; step < 2000; ++step) {
    ExpectNoFallAround(Exp, (step + 0.5) * std::numbers::ln2 / 128);
  }
  for (int exponent = -1020; exponent < 1020; exponent += 17) {
    for (int half = 256; half < 512; ++half) {
      for (const auto function : {Log, Log10, Cbrt}) {
        ExpectNoFallAround(function, std::ldexp(half / 256.0, exponent));
      }
    }
  }
  for (int step = -64; step < 64; ++step) {
    const double x = (step + 0.5) * std::numbers::pi / 128;
    for (int turns = 0; turns < 10'000; turns += 1 + turns / 4) {
      const double more = 2 * turns * std::numbers::pi;
      ExpectNoFallAround(Sin, more + x);
      ExpectNoFallAround(Tan, more + x);
      ExpectNoFallAround(Cos, more + x - std::numbers::pi / 2);
    }
  }
  // The cosine is at its flattest here.
  for (int i = 1; i < 40'000; ++i) ExpectNoFallAround(Cos, i * -0x1p-17);
}

}  // namespace
}  // namespace tenon::vm::math
