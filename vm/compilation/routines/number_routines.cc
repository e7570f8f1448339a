// BigInteger's products, in 64-bit limbs: a quarter of the multiplications that
// its ints would take.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "vm/compilation/routines/access.h"
#include "vm/compilation/routines/extensions.h"
#include "vm/compilation/routines/routines.h"
#include "vm/memory/ref.h"

namespace tenon::vm::compiler::routines {
namespace {

using Limb = uint64_t;
using DoubleLimb = __uint128_t;

// The least significant first.
using Limbs = std::span<Limb>;

// The most that is converted at a time, which is the longest modulus.
constexpr size_t kMaxLimbs = 256;
constexpr int64_t kMaxInts = 2 * kMaxLimbs;

Limbs ToLimbs(std::span<const uint32_t> ints, Limb* space) {
  const Limbs limbs(space, (ints.size() + 1) / 2);
  size_t at = ints.size();
  for (Limb& limb : limbs.first(ints.size() / 2)) {
    at -= 2;
    limb = Limb{ints[at]} << 32 | ints[at + 1];
  }
  if (at == 1) limbs.back() = ints[0];
  return limbs;
}

// As many of the low bits as there is room for.
void ToInts(const Limb* limbs, std::span<uint32_t> ints) {
  size_t at = ints.size();
  for (; at >= 2; at -= 2, ++limbs) {
    ints[at - 1] = static_cast<uint32_t>(*limbs);
    ints[at - 2] = static_cast<uint32_t>(*limbs >> 32);
  }
  if (at == 1) ints[0] = static_cast<uint32_t>(*limbs);
}

// The same as below for four limbs. The carries from the products' high halves
// and those from the sum run in flags of their own.
Limb AddProductOfFour(Limb* sum, const Limb* x, Limb factor, Limb carry) {
  using Four = Limb[4];
  Limb low, high, zero;
  asm("xor %k[zero], %k[zero]\n"
      ".irp at, 0, 16\n"
      "mulx \\at(%[x]), %[low], %[high]\n"
      "adcx %[carry], %[low]\n"
      "adox \\at(%[sum]), %[low]\n"
      "mov %[low], \\at(%[sum])\n"
      "mulx \\at+8(%[x]), %[low], %[carry]\n"
      "adcx %[high], %[low]\n"
      "adox \\at+8(%[sum]), %[low]\n"
      "mov %[low], \\at+8(%[sum])\n"
      ".endr\n"
      "adcx %[zero], %[carry]\n"
      "adox %[zero], %[carry]"
      : [carry] "+&r"(carry), [low] "=&r"(low), [high] "=&r"(high),
        [zero] "=&r"(zero), "+m"(*reinterpret_cast<Four*>(sum))
      : [sum] "r"(sum), [x] "r"(x), "d"(factor),
        "m"(*reinterpret_cast<const Four*>(x))
      : "cc");
  return carry;
}

// Adds `x * factor` to as many limbs of `sum` as `x` has, and returns the
// carry.
[[gnu::always_inline]] inline Limb AddProduct(Limb* sum, Limbs x, Limb factor,
                                              bool has_two_carries) {
  Limb carry = 0;
  size_t at = 0;
  for (; has_two_carries && at + 4 <= x.size(); at += 4) {
    carry = AddProductOfFour(sum + at, &x[at], factor, carry);
  }
  for (; at < x.size(); ++at) {
    const DoubleLimb term = DoubleLimb{x[at]} * factor + sum[at] + carry;
    sum[at] = static_cast<Limb>(term);
    carry = static_cast<Limb>(term >> 64);
  }
  return carry;
}

// Adds `x * y` to `sum`, of which only as many limbs as `y` has are set.
void AddProduct(Limb* sum, Limbs x, Limbs y) {
  const bool has_two_carries = extensions().has_two_carries;
  for (const Limb factor : x) {
    sum[y.size()] = AddProduct(sum, y, factor, has_two_carries);
    ++sum;
  }
}

}  // namespace

// The library splits numbers that are both long. The longer one is taken in
// pieces here, from its low end, and the top of each partial product is
// carried.
int64_t MultiplyNumbers(Ref x, int32_t x_length, Ref y, int32_t y_length,
                        Ref product) {
  if (x_length < y_length) {
    return MultiplyNumbers(y, y_length, x, x_length, product);
  }
  const uint32_t* longer = Run<uint32_t>(x, 0, x_length);
  const uint32_t* shorter = Run<uint32_t>(y, 0, y_length);
  auto* result = Run<uint32_t>(product, 0, int64_t{x_length} + y_length);
  if (longer == nullptr || shorter == nullptr || result == nullptr ||
      y_length == 0 || y_length > kMaxInts || product == x || product == y) {
    return kDeclined;
  }
  std::array<Limb, kMaxLimbs> piece_space, factor_space;
  std::array<Limb, 2 * kMaxLimbs> sum;
  const auto tail = static_cast<size_t>(y_length);
  const Limbs factor = ToLimbs({shorter, tail}, factor_space.data());
  std::fill_n(sum.begin(), factor.size(), 0);
  auto left = static_cast<size_t>(x_length);
  for (; left > kMaxInts; left -= kMaxInts) {
    const size_t start = left - kMaxInts;
    AddProduct(sum.data(),
               ToLimbs({longer + start, kMaxInts}, piece_space.data()), factor);
    ToInts(sum.data(), {result + start + tail, kMaxInts});
    std::copy_n(sum.begin() + kMaxLimbs, factor.size(), sum.begin());
  }
  AddProduct(sum.data(), ToLimbs({longer, left}, piece_space.data()), factor);
  ToInts(sum.data(), {result, left + tail});
  return 0;
}

int64_t SquareNumber(Ref x, int32_t length, Ref product,
                     int32_t product_length) {
  return product_length == 2 * int64_t{length}
             ? MultiplyNumbers(x, length, x, length, product)
             : kDeclined;
}

// Adding multiples of the modulus clears the low half of the product. The high
// half is then the answer, or a few moduli more.
int64_t MultiplyModulo(Ref x, Ref y, Ref modulus, int32_t length,
                       uint64_t inverse, Ref product) {
  if (length <= 0 || length > kMaxInts || length % 2 != 0) return kDeclined;
  const auto ints = static_cast<size_t>(length);
  std::array<std::array<Limb, kMaxLimbs>, 3> space;
  std::array<Limbs, 3> numbers;
  for (size_t i = 0; const Ref array : {x, y, modulus}) {
    const uint32_t* first = Run<uint32_t>(array, 0, length);
    if (first == nullptr) return kDeclined;
    numbers[i] = ToLimbs({first, ints}, space[i].data());
    ++i;
  }
  auto* result = Run<uint32_t>(product, 0, length);
  if (result == nullptr) return kDeclined;
  const auto [a, b, n] = numbers;
  const size_t size = n.size();
  std::array<Limb, 2 * kMaxLimbs> sum;
  std::fill_n(sum.begin(), size, 0);
  AddProduct(sum.data(), a, b);
  const bool has_two_carries = extensions().has_two_carries;
  Limb overflow = 0;
  for (size_t i = 0; i < size; ++i) {
    const Limb carry =
        AddProduct(&sum[i], n, sum[i] * inverse, has_two_carries);
    const DoubleLimb top = DoubleLimb{sum[i + size]} + carry + overflow;
    sum[i + size] = static_cast<Limb>(top);
    overflow = static_cast<Limb>(top >> 64);
  }
  const Limbs high(&sum[size], size);
  while (overflow != 0 ||
         !std::lexicographical_compare(high.rbegin(), high.rend(), n.rbegin(),
                                       n.rend())) {
    Limb borrow = 0;
    for (size_t i = 0; i < size; ++i) {
      const DoubleLimb difference = DoubleLimb{high[i]} - n[i] - borrow;
      high[i] = static_cast<Limb>(difference);
      borrow = static_cast<Limb>(difference >> 64) & 1;
    }
    overflow -= borrow;
  }
  ToInts(high.data(), {result, ints});
  return 0;
}

int64_t SquareModulo(Ref x, Ref modulus, int32_t length, uint64_t inverse,
                     Ref product) {
  return MultiplyModulo(x, x, modulus, length, inverse, product);
}

}  // namespace tenon::vm::compiler::routines
