#include "vm/reflection/widening.h"

#include "vm/objects/exceptions.h"

namespace tenon::vm {
namespace {

// A type widens to those of a higher rank, but nothing widens to char.
int RankOf(BasicType type) {
  switch (type) {
    case BasicType::kByte:
      return 1;
    case BasicType::kShort:
    case BasicType::kChar:
      return 2;
    case BasicType::kInt:
      return 3;
    case BasicType::kLong:
      return 4;
    case BasicType::kFloat:
      return 5;
    case BasicType::kDouble:
      return 6;
    default:
      return 0;
  }
}

}  // namespace

std::optional<Slot> Widen(Thread& thread, Slot value, BasicType from,
                          BasicType to) {
  if (from == to) return value;
  if (RankOf(from) == 0 || RankOf(from) >= RankOf(to) ||
      to == BasicType::kChar) {
    Throw(thread, Throwable::kIllegalArgumentException,
          "argument type mismatch");
    return std::nullopt;
  }
  if (from == BasicType::kFloat) return Slot::Of<double>(value.As<float>());
  const int64_t integer =
      from == BasicType::kLong ? value.As<int64_t>() : value.As<int32_t>();
  switch (to) {
    case BasicType::kLong:
      return Slot::Of(integer);
    case BasicType::kFloat:
      return Slot::Of(static_cast<float>(integer));
    case BasicType::kDouble:
      return Slot::Of(static_cast<double>(integer));
    default:
      return value;
  }
}

}  // namespace tenon::vm
