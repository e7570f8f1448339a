#include "heap/card_table.h"

#include <array>

namespace tenon::heap {

Extent CardTable::FindDirty(Extent extent) const {
  const Card* const first = CardOf(extent.begin);
  const Card* const end = CardOf(extent.end);
  const Card* card = first;

  // Nearly all cards are clean, so skip them a cache line at a time.
  for (std::array<uint64_t, 8> line; card + sizeof line <= end;
       card += sizeof line) {
    std::memcpy(line.data(), card, sizeof line);
    uint64_t any = 0;
    for (uint64_t word : line) any |= word;
    if (any != 0) break;
  }
  while (card < end && *card == Card::kClean) ++card;
  const Offset begin = extent.begin + Bytes(kCardSize) * (card - first);
  while (card < end && *card != Card::kClean) ++card;
  return {begin, extent.begin + Bytes(kCardSize) * (card - first)};
}

void CardTable::TakeOver(CardTable other, Extent extent) const {
  for (Extent run; !(run = other.FindDirty(extent)).empty();
       extent.begin = run.end) {
    for (Offset card = run.begin; card < run.end; card += Bytes(kCardSize)) {
      if (!IsDirty(card)) Set(card, other.At(card));
    }
    other.Clean(run);
  }
}

}  // namespace tenon::heap
