// The supertypes of a class that no display holds, by their class indices, in a
// hash table that answers with one probe. Each table has a multiplier of its
// own, which was chosen so that no two of its indices share a slot.

#ifndef TENON_VM_CORE_SUPERTYPE_TABLE_H_
#define TENON_VM_CORE_SUPERTYPE_TABLE_H_

#include <cstdint>
#include <span>

#include "base/arena.h"

namespace tenon::vm {

// Generated code reads it, so its fields are public.
struct SupertypeTable {
  static constexpr int kShift = 16;
  // No multiplier kept this slot for one index, so the list must be searched.
  // That takes about fifty supertypes.
  static constexpr uint32_t kCrowded = UINT32_MAX;

  // The indices are distinct, and none is 0.
  static SupertypeTable Of(std::span<const uint32_t> indices, Arena& arena);

  uint32_t PlaceOf(uint32_t index) const {
    return index * multiplier >> kShift & mask;
  }
  // `index` if it is in the table, or `kCrowded` if it may be.
  uint32_t Probe(uint32_t index) const { return slots[PlaceOf(index)]; }

  const uint32_t* slots = nullptr;
  uint32_t multiplier = 0;
  uint32_t mask = 0;
};

}  // namespace tenon::vm

#endif  // TENON_VM_CORE_SUPERTYPE_TABLE_H_
