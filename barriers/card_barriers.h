#ifndef TENON_BARRIERS_CARD_BARRIERS_H_
#define TENON_BARRIERS_CARD_BARRIERS_H_

#include <cstddef>

#include "barriers/access.h"
#include "barriers/no_barriers.h"
#include "heap/card_table.h"
#include "heap/heap.h"

namespace tenon::barriers {

// Lets a young collection find the old slots that refer to young objects.
//
// Each store into the heap dirties the card of its slot, with no test and no
// fence: a filter costs more than the byte that it saves, and cards are read
// only while the mutators are stopped. Every object is born young, so nothing
// that fills a new object needs a mark, and that includes Clone.
template <typename Slot>
class CardBarriers : public NoBarriers<Slot> {
 public:
  constexpr CardBarriers() = default;
  explicit CardBarriers(const heap::Heap& heap) : cards_(heap.cards()) {}

  void Store(Access access, Slot* slot, Slot value) const {
    Bare::Store(access, slot, value);
    Mark(access, slot);
  }
  Slot CompareAndSwap(Access access, Slot* slot, Slot expected,
                      Slot desired) const {
    Mark(access, slot);
    return Bare::CompareAndSwap(access, slot, expected, desired);
  }
  Slot Exchange(Access access, Slot* slot, Slot value) const {
    Mark(access, slot);
    return Bare::Exchange(access, slot, value);
  }
  void Copy(Slot* to, const Slot* from, size_t count) const {
    Bare::Copy(to, from, count);
    cards_.MarkRange(to, Bytes(sizeof(Slot)) * count);
  }

 private:
  using Bare = NoBarriers<Slot>;

  void Mark(Access access, const Slot* slot) const {
    if (access.place == Place::kHeap && !access.initializing) cards_.Mark(slot);
  }

  heap::CardTable cards_;
};

}  // namespace tenon::barriers

#endif  // TENON_BARRIERS_CARD_BARRIERS_H_
