#include "evacuation/remembered_set.h"

#include "base/check.h"

namespace tenon::evacuation {

RememberedSet::RememberedSet(const heap::Heap& heap)
    : heap_(heap),
      groups_(heap),
      cards_(VirtualMemory::Allocate(
          heap::CardTable::SizeFor(Bytes(heap.limit().value())) + kPageSize)) {
  if (!cards_) ExitForLackOfMemory("the remembered set");
}

void RememberedSet::DirtyCards(heap::Extent extent, Groups group) const {
  const heap::CardTable dirty = heap_.cards();
  const Bytes card_size(heap::kCardSize);
  for (heap::Offset card = extent.begin; card < extent.end; card += card_size) {
    if ((*CardOf(card) & group) != 0) dirty.Mark(heap_.At(card).address().As());
  }
}

}  // namespace tenon::evacuation
