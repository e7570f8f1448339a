#ifndef TENON_HEAP_OBJECT_STARTS_H_
#define TENON_HEAP_OBJECT_STARTS_H_

#include <cstdint>

#include "base/units.h"
#include "heap/card.h"
#include "heap/object.h"

namespace tenon::heap {

// For each card of an old region, the number of words back to the object or
// filler that covers the card's first byte. Scanning a dirty card starts there.
//
// This is a view: copies share the table.
class ObjectStarts {
 public:
  static constexpr Bytes kLargestObject = Bytes(kWordSize << 16);
  static Bytes SizeFor(Bytes heap) {
    return heap / kCardSize * sizeof(uint16_t);
  }

  ObjectStarts() = default;
  explicit ObjectStarts(Address table) : words_back_(table.As<uint16_t>()) {}

  // Most objects cover the first byte of no card, and cost one comparison.
  void Record(Offset object, Bytes size) const {
    const uint64_t end = (object + size).value();
    for (uint64_t card = AlignUp(object.value(), kCardSize); card < end;
         card += kCardSize) {
      words_back_[card >> kCardShift] =
          static_cast<uint16_t>((card - object.value()) >> kWordShift);
    }
  }

  Offset ObjectCovering(Offset card) const {
    return card - Bytes(kWordSize) * words_back_[card.value() >> kCardShift];
  }

 private:
  uint16_t* words_back_ = nullptr;
};

}  // namespace tenon::heap

#endif  // TENON_HEAP_OBJECT_STARTS_H_
