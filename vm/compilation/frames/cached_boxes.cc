#include "vm/compilation/frames/cached_boxes.h"

#include <cstdint>

#include "jit/ir/opcodes.h"
#include "vm/core/known_field.h"
#include "vm/objects/known.h"
#include "vm/objects/objects.h"

namespace tenon::vm::compiler {
namespace {

constinit KnownField<Ref> cached_bytes("java/lang/Byte$ByteCache", "cache");
constinit KnownField<Ref> cached_shorts("java/lang/Short$ShortCache", "cache");
constinit KnownField<Ref> cached_chars("java/lang/Character$CharacterCache",
                                       "cache");
constinit KnownField<Ref> cached_ints("java/lang/Integer$IntegerCache",
                                      "cache");
constinit KnownField<int32_t> highest_cached_int(
    "java/lang/Integer$IntegerCache", "high");
constinit KnownField<Ref> cached_longs("java/lang/Long$LongCache", "cache");

Ref Look(KnownField<Ref>& cache, int64_t value, int64_t lowest,
         int64_t highest) {
  return value >= lowest && value <= highest
             ? ElementAt(cache.GetStatic(),
                         static_cast<int32_t>(value - lowest))
             : nullptr;
}

}  // namespace

// The compiled code has made the same tests, so any class that these need is
// initialised.
Ref CachedBox(BoxContent content) {
  const auto value = static_cast<int32_t>(content.bits);
  switch (content.cell) {
    case jit::Cell::kByte:
      return Look(cached_bytes, value, INT8_MIN, INT8_MAX);
    case jit::Cell::kShort:
      return Look(cached_shorts, value, INT8_MIN, INT8_MAX);
    case jit::Cell::kChar:
      return Look(cached_chars, value, 0, INT8_MAX);
    case jit::Cell::kInt:
      return value < INT8_MIN ? nullptr
                              : Look(cached_ints, value, INT8_MIN,
                                     highest_cached_int.GetStatic());
    default:
      return Look(cached_longs, static_cast<int64_t>(content.bits), INT8_MIN,
                  INT8_MAX);
  }
}

}  // namespace tenon::vm::compiler
