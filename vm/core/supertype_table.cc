#include "vm/core/supertype_table.h"

#include <algorithm>
#include <bit>
#include <bitset>
#include <cstddef>
#include <cstdint>
#include <span>

#include "base/arena.h"

namespace tenon::vm {
namespace {

constexpr size_t kMostSlots = 512;
constexpr uint32_t kAttemptsForEachSize = 32;

bool KeepsApart(const SupertypeTable& table,
                std::span<const uint32_t> indices) {
  std::bitset<kMostSlots> taken;
  for (const uint32_t index : indices) {
    if (taken[table.PlaceOf(index)]) return false;
    taken[table.PlaceOf(index)] = true;
  }
  return true;
}

// The smallest that is found, or else the largest.
SupertypeTable ChooseHash(std::span<const uint32_t> indices) {
  constexpr uint32_t kGoldenRatio = 0x9e3779b9;
  SupertypeTable table = {.multiplier = 1};
  for (size_t size = std::min(std::bit_ceil(indices.size()), kMostSlots);
       size <= kMostSlots; size *= 2) {
    table.mask = static_cast<uint32_t>(size - 1);
    for (uint32_t attempt = 0; attempt < kAttemptsForEachSize; ++attempt) {
      table.multiplier *= kGoldenRatio;
      if (KeepsApart(table, indices)) return table;
    }
  }
  return table;
}

}  // namespace

SupertypeTable SupertypeTable::Of(std::span<const uint32_t> indices,
                                  Arena& arena) {
  SupertypeTable table = ChooseHash(indices);
  const std::span<uint32_t> slots = arena.NewArray<uint32_t>(table.mask + 1);
  for (const uint32_t index : indices) {
    uint32_t& slot = slots[table.PlaceOf(index)];
    slot = slot == 0 ? index : kCrowded;
  }
  table.slots = slots.data();
  return table;
}

}  // namespace tenon::vm
