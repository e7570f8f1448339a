// The constants of the card table, which generated code shares.

#ifndef TENON_HEAP_CARD_H_
#define TENON_HEAP_CARD_H_

#include <cstdint>

namespace tenon::heap {

inline constexpr int kCardShift = 9;
inline constexpr uint64_t kCardSize = uint64_t{1} << kCardShift;

// Clean is zero, so that a table fresh from the system needs no writing.
// Mutators write kDirty. Collectors write kYoung, which counts as dirty, on a
// card that they have seen refer to a young object: refining it would be
// futile.
enum class Card : uint8_t { kClean = 0, kDirty = 1, kYoung = 2 };

}  // namespace tenon::heap

#endif  // TENON_HEAP_CARD_H_
