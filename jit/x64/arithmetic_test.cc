// Runs each operation on the values at the edges of its type, with operands in
// registers and as constants, and compares that with what Java prescribes.

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <iterator>
#include <limits>
#include <string>
#include <type_traits>
#include <vector>

#include "gtest/gtest.h"
#include "jit/testing/test_machine.h"
#include "jit/x64/target.h"

namespace tenon::jit {
namespace {

template <typename T>
constexpr bool kIsFloating = std::is_floating_point_v<T>;
template <typename T>
using Unsigned = std::conditional_t<sizeof(T) == 8, uint64_t, uint32_t>;

template <typename T>
std::string TypeName() {
  if (kIsFloating<T>) return sizeof(T) == 8 ? "double" : "float";
  return sizeof(T) == 8 ? "long" : "int";
}

template <typename T>
std::string Literal(T value) {
  char digits[32];
  const std::string text(digits,
                         std::to_chars(digits, std::end(digits), value).ptr);
  if (kIsFloating<T>) return text + (sizeof(T) == 8 ? 'D' : 'F');
  return sizeof(T) == 8 ? text + 'L' : text;
}

template <typename T>
uint64_t BitsOf(T value) {
  return std::bit_cast<Unsigned<T>>(value);
}

template <typename T>
std::vector<T> Edges() {
  using Limits = std::numeric_limits<T>;
  if constexpr (kIsFloating<T>) {
    return {0,
            -T{0},
            1,
            -1.5,
            2.5,
            0x1p31,
            -0x1p31,
            0x1p63,
            Limits::denorm_min(),
            Limits::max(),
            Limits::infinity(),
            -Limits::infinity(),
            Limits::quiet_NaN()};
  } else {
    return {0,
            1,
            -1,
            -7,
            31,
            32,
            65,
            0x8080,
            Limits::min(),
            Limits::max(),
            static_cast<T>(0x80000000),
            static_cast<T>(0x123456789abcdef0)};
  }
}

template <typename To, typename From>
To JavaCast(From value) {
  if constexpr (kIsFloating<From> && !kIsFloating<To>) {
    using Limits = std::numeric_limits<To>;
    if (std::isnan(value)) return 0;
    if (value <= static_cast<From>(Limits::min())) return Limits::min();
    if (value >= -static_cast<From>(Limits::min())) return Limits::max();
  }
  return static_cast<To>(value);
}

// The parameter says whether the processor's extensions are used.
class Arithmetic : public testing::TestWithParam<bool> {
 protected:
  // The upper half of a narrow result has to be zero, and any NaN will do.
  template <typename Result>
  void Expect(uint64_t actual, Result expected, const std::string& what) {
    if (std::isnan(expected) && std::isnan(std::bit_cast<Result>(
                                    static_cast<Unsigned<Result>>(actual)))) {
      return;
    }
    EXPECT_EQ(actual, BitsOf(expected)) << what;
  }

  template <typename Result, typename A, typename B>
  const InstalledCode& Compile(const std::string& operation) {
    return machine_.Compile("b0:\n v0 = " + TypeName<A>() +
                            " parameter #0\n v1 = " + TypeName<B>() +
                            " parameter #1\n v2 = " + TypeName<Result>() + ' ' +
                            operation + "\n return v2");
  }

  template <typename Result, typename A>
  void Unary(const std::string& operation, Result (*model)(A)) {
    const InstalledCode& code = Compile<Result, A, A>(operation);
    for (const A a : Edges<A>()) {
      Expect(machine_.Run(code, {BitsOf(a)}), model(a),
             operation + " of " + Literal(a));
    }
  }

  template <typename Result, typename A, typename B>
  void Binary(const std::string& op, Result (*model)(A, B),
              const std::string& rest = "") {
    const auto compile = [&](const std::string& a, const std::string& b) {
      return &Compile<Result, A, B>(op + ' ' + a + ' ' + b + rest);
    };
    const InstalledCode* general = compile("v0", "v1");
    const auto check = [&](const InstalledCode* code, A a, B b) {
      if (!kIsFloating<A> && b == 0 && (op == "div" || op == "rem")) return;
      Expect(machine_.Run(*code, {BitsOf(a), BitsOf(b)}), model(a, b),
             op + ' ' + Literal(a) + ' ' + Literal(b) + rest);
    };
    for (const B b : Edges<B>()) {
      const InstalledCode* code = compile("v0", Literal(b));
      for (const A a : Edges<A>()) {
        check(general, a, b);
        check(code, a, b);
      }
    }
    for (const A a : Edges<A>()) {
      const InstalledCode* code = compile(Literal(a), "v1");
      for (const B b : Edges<B>()) check(code, a, b);
    }
  }

  // As a bit, negated, and between two other values.
  template <typename T>
  void Select(const std::string& condition, const std::string& negation,
              bool (*holds)(T, T)) {
    static bool (*model)(T, T);
    model = holds;
    Binary(
        "select " + condition, +[](T a, T b) { return model(a, b) ? 1 : 0; },
        " 1 0");
    Binary(
        "select " + negation, +[](T a, T b) { return model(a, b) ? 9 : -5; },
        " -5 9");
  }

  template <typename T>
  void Integers() {
    using U = Unsigned<T>;
    constexpr int kMask = 8 * sizeof(T) - 1;
    Binary("add", +[](T a, T b) -> T { return U(a) + U(b); });
    Binary("sub", +[](T a, T b) -> T { return U(a) - U(b); });
    Binary("mul", +[](T a, T b) -> T { return U(a) * U(b); });
    Binary("div", +[](T a, T b) -> T { return b == -1 ? -U(a) : a / b; });
    Binary("rem", +[](T a, T b) -> T { return b == -1 ? 0 : a % b; });
    Binary("and", +[](T a, T b) { return a & b; });
    Binary("or", +[](T a, T b) { return a | b; });
    Binary("xor", +[](T a, T b) { return a ^ b; });
    Binary("shl", +[](T a, int n) -> T { return U(a) << (n & kMask); });
    Binary("shr", +[](T a, int n) { return a >> (n & kMask); });
    Binary("ushr", +[](T a, int n) -> T { return U(a) >> (n & kMask); });
    Binary("rol", +[](T a, int n) -> T { return std::rotl(U(a), n & kMask); });
    Unary("neg v0", +[](T a) -> T { return -U(a); });
    Unary("popcount v0", +[](T a) { return std::popcount(U(a)); });
    Unary("leading_zeros v0", +[](T a) { return std::countl_zero(U(a)); });
    Unary("trailing_zeros v0", +[](T a) { return std::countr_zero(U(a)); });
    Unary(
        "byte_swap v0",
        +[](T a) -> T { return __builtin_bswap64(a) >> (63 - kMask); });
    Select<T>("eq", "ne", [](T a, T b) { return a == b; });
    Select<T>("lt", "ge", [](T a, T b) { return a < b; });
    Select<T>("gt", "le", [](T a, T b) { return a > b; });
    Select<T>("ult", "uge", [](T a, T b) { return U(a) < U(b); });
    Select<T>("ugt", "ule", [](T a, T b) { return U(a) > U(b); });
    Binary("select lt", +[](T a, T b) { return std::min(a, b); }, " v0 v1");
  }

  template <typename T>
  void Floats() {
    Binary("add", +[](T a, T b) { return a + b; });
    Binary("sub", +[](T a, T b) { return a - b; });
    Binary("mul", +[](T a, T b) { return a * b; });
    Binary("div", +[](T a, T b) { return a / b; });
    Binary(
        "min", +[](T a, T b) {
          return std::isnan(a) || a < b || (a == b && std::signbit(a)) ? a : b;
        });
    Binary(
        "max", +[](T a, T b) {
          return std::isnan(a) || a > b || (a == b && !std::signbit(a)) ? a : b;
        });
    Binary(
        "compare", +[](T a, T b) { return a > b    ? 1
                                          : a == b ? 0
                                                   : -1; },
        " #-1");
    Binary(
        "compare", +[](T a, T b) { return a < b    ? -1
                                          : a == b ? 0
                                                   : 1; },
        " #1");
    Unary("neg v0", +[](T a) { return -a; });
    Unary("abs v0", +[](T a) { return std::abs(a); });
    Unary("sqrt v0", +[](T a) { return std::sqrt(a); });
    Select<T>("eq", "ne", [](T a, T b) { return a == b; });
    Select<T>("flt", "not_flt", [](T a, T b) { return a < b; });
    Select<T>("fle", "not_fle", [](T a, T b) { return a <= b; });
  }

  template <typename From, typename... To>
  void Conversions() {
    (Unary("convert v0", JavaCast<To, From>), ...);
  }

  TestMachine machine_{GetParam() ? x64::DetectCpuFeatures() : 0};
};

INSTANTIATE_TEST_SUITE_P(Extensions, Arithmetic, testing::Bool());

TEST_P(Arithmetic, Ints) {
  Integers<int32_t>();
  Unary("narrow boolean v0", +[](int a) { return a & 1; });
  Unary("narrow byte v0", +[](int a) { return a << 24 >> 24; });
  Unary("narrow short v0", +[](int a) { return a << 16 >> 16; });
  Unary("narrow char v0", +[](int a) { return a & 0xffff; });
  Unary("zero_extend v0", +[](int a) { return a & int64_t{UINT32_MAX}; });
}

TEST_P(Arithmetic, Longs) {
  Integers<int64_t>();
  Binary(
      "compare", +[](int64_t a, int64_t b) {
        return a < b ? -1 : a == b ? 0 : 1;
      });
  Binary(
      "mul_high", +[](int64_t a, int64_t b) {
        return static_cast<int64_t>(__int128_t{a} * b >> 64);
      });
  Binary(
      "umul_high", +[](int64_t a, int64_t b) {
        return static_cast<int64_t>(__uint128_t{BitsOf(a)} * BitsOf(b) >> 64);
      });
}

TEST_P(Arithmetic, Floats) { Floats<float>(); }

TEST_P(Arithmetic, Doubles) {
  Floats<double>();
  Unary("round v0", +[](double a) { return std::rint(a); });
  Unary("round v0 #1", +[](double a) { return std::floor(a); });
  Unary("round v0 #2", +[](double a) { return std::ceil(a); });
}

TEST_P(Arithmetic, Conversions) {
  Conversions<int32_t, int64_t, float, double>();
  Conversions<int64_t, int32_t, float, double>();
  Conversions<float, int32_t, int64_t, double>();
  Conversions<double, int32_t, int64_t, float>();
  Unary("bitcast v0", +[](float a) { return std::bit_cast<int32_t>(a); });
  Unary("bitcast v0", +[](int64_t a) { return std::bit_cast<double>(a); });
}

}  // namespace
}  // namespace tenon::jit
