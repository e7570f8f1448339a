// The reference is the C library's long double. The special cases are compared
// with HotSpot's, by tests/library/Exponentials.java.

#include "vm/math/exponentials.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numbers>
#include <random>

#include "gtest/gtest.h"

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
    EXPECT_LT(worst_, 0.6);
    EXPECT_LT(worst_subnormal_, 1);
  }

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
    }
  }
}

TEST_F(Accuracy, OfPowersOfEverySize) {
  for (int i = 0; i < kSamples; ++i) {
    for (const double x : {Scaled(-1074, 1023), Between(0.5, 2),
                           1 + EitherSign(Scaled(-52, -4))}) {
      const double y = Between(-750, 715) / std::log(x);
      Compare(Pow(x, y), powl(x, y));
    }
  }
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

// Java requires it. It is at risk where the table's entry changes.
TEST(Exponentials, NeverDecrease) {
  const auto check_around = [](double (*function)(double), double x) {
    for (int i = 0; i < 16; ++i) x = std::nextafter(x, -kInfinity);
    for (int i = 0; i < 32; ++i) {
      const double next = std::nextafter(x, kInfinity);
      ASSERT_LE(function(x), function(next)) << x;
      x = next;
    }
  };
  for (int step = -2000; step < 2000; ++step) {
    check_around(Exp, (step + 0.5) * std::numbers::ln2 / 128);
  }
  for (int exponent = -1020; exponent < 1020; exponent += 5) {
    for (int half = 180; half <= 360; ++half) {
      check_around(Log, std::ldexp(half / 256.0, exponent));
    }
  }
}

}  // namespace
}  // namespace tenon::vm::math
