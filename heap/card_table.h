#ifndef TENON_HEAP_CARD_TABLE_H_
#define TENON_HEAP_CARD_TABLE_H_

#include <atomic>
#include <cstdint>
#include <cstring>

#include "base/units.h"
#include "heap/card.h"
#include "heap/object.h"

namespace tenon::heap {

// A byte for each 512 bytes of heap. Outside a pause, an old slot that refers
// to a young object always lies on a dirty card. The cards of young regions
// mean nothing, so nobody needs to test a slot's region before marking.
//
// This is a view: copies share the table.
class CardTable {
 public:
  static Bytes SizeFor(Bytes heap) { return heap / kCardSize; }

  CardTable() = default;
  CardTable(Address table, Address heap_base)
      : table_(table.value()),
        biased_(table.value() - (heap_base.value() >> kCardShift)) {}

  // As in MutatorState.
  uintptr_t cards() const { return table_; }
  uintptr_t biased_cards() const { return biased_; }

  void Mark(const void* slot) const {
    Dirty(biased_ + (Address(slot).value() >> kCardShift));
  }
  // It tests first, because a line of cards that several workers keep writing
  // would bounce between their caches.
  void MarkYoung(Offset slot) const {
    if (At(slot) != Card::kYoung) Set(slot, Card::kYoung);
  }
  void MarkRange(const void* first, Bytes size) const {
    if (size == Bytes(0)) return;
    const uintptr_t begin = Address(first).value();
    const uintptr_t last = biased_ + ((begin + size.count() - 1) >> kCardShift);
    for (uintptr_t card = biased_ + (begin >> kCardShift); card <= last;
         ++card) {
      Dirty(card);
    }
  }

  Card At(Offset offset) const {
    return std::atomic_ref(*CardOf(offset)).load(std::memory_order_relaxed);
  }
  bool IsDirty(Offset offset) const { return At(offset) != Card::kClean; }

  // The rest take whole cards, which no other thread may be marking.
  void Clean(Extent extent) const {
    std::memset(CardOf(extent.begin), 0, extent.size().count() >> kCardShift);
  }
  // The first run of dirty cards in `extent`; empty if there is none.
  Extent FindDirty(Extent extent) const;
  // Dirties here what is dirty in `other`, and cleans it there.
  void TakeOver(CardTable other, Extent extent) const;

 private:
  void Set(Offset offset, Card card) const {
    std::atomic_ref(*CardOf(offset)).store(card, std::memory_order_relaxed);
  }
  static void Dirty(uintptr_t card) {
    Address(card).As<std::atomic<Card>>()->store(Card::kDirty,
                                                 std::memory_order_relaxed);
  }
  Card* CardOf(Offset offset) const {
    return Address(table_ + (offset.value() >> kCardShift)).As<Card>();
  }

  uintptr_t table_ = 0;
  uintptr_t biased_ = 0;
};

}  // namespace tenon::heap

#endif  // TENON_HEAP_CARD_TABLE_H_
