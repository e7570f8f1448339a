#ifndef TENON_EXAMPLES_TOY_VALUE_H_
#define TENON_EXAMPLES_TOY_VALUE_H_

#include <cstdint>

#include "base/units.h"
#include "heap/object.h"

namespace toy {

// 64 bits: zero for nil, 2n + 1 for the integer n, or the address of a pair.
// It is also the collectors' type of slot. To them an integer looks like null.
struct Value {
  static constexpr tenon::Bytes kReach = tenon::heap::PointerSlot::kReach;

  static Value OfInteger(int64_t n) {
    return {static_cast<uint64_t>(n) * 2 + 1};
  }

  bool is_nil() const { return bits == 0; }
  bool is_integer() const { return (bits & 1) != 0; }
  bool is_pair() const { return !is_nil() && !is_integer(); }
  int64_t integer() const { return static_cast<int64_t>(bits) >> 1; }

  // These are atomic, because a collector may run beside the program.
  tenon::heap::Offset Load(tenon::Address base) const {
    const Value value{__atomic_load_n(&bits, __ATOMIC_RELAXED)};
    return tenon::heap::Offset(value.is_pair() ? value.bits - base.value() : 0);
  }
  void Store(tenon::Address base, tenon::heap::Offset target) {
    __atomic_store_n(&bits,
                     target.is_null() ? 0 : base.value() + target.value(),
                     __ATOMIC_RELAXED);
  }

  uint64_t bits;
};

enum class Field : uint8_t { kCar, kCdr };

}  // namespace toy

#endif  // TENON_EXAMPLES_TOY_VALUE_H_
