#ifndef TENON_EVACUATION_CARD_SLOTS_H_
#define TENON_EVACUATION_CARD_SLOTS_H_

#include <cstddef>

#include "heap/client.h"
#include "heap/heap.h"

namespace tenon::evacuation {

inline void PrefetchCard(const heap::Heap& heap, heap::Offset card) {
  for (size_t line = 0; line < heap::kCardSize; line += kCacheLineSize) {
    __builtin_prefetch(heap.At(card).FieldAt<char>(line));
  }
}

// Visits the slots on some cards of one old region, as ForEverySlotWithin does.
// Referents are among them: an old reference object holds a young referent
// strongly, since it may itself be dead.
template <heap::Client Client, typename Visitor, typename ElementVisitor>
void ForEverySlotOnCards(const heap::Heap& heap, Client& client,
                         heap::Extent cards, const Visitor& visit,
                         const ElementVisitor& visit_elements) {
  const heap::Region& region = heap.RegionOf(cards.begin);
  heap::Offset offset = region.is_humongous()
                            ? heap.BeginOf(region.head)
                            : heap.object_starts().ObjectCovering(cards.begin);
  do {
    const heap::Object object = heap.At(offset);
    const heap::Header header = object.header();
    if (header.is_filler()) {
      offset += Bytes(header.filler_size());
      continue;
    }
    const auto shape = client.ShapeOf(header.class_index());
    heap::ForEverySlotWithin(shape, object, heap.At(cards.begin).address(),
                             heap.At(cards.end).address(), visit,
                             visit_elements);
    offset += shape.SizeOf(object);
  } while (offset < cards.end && !region.is_humongous());
}

}  // namespace tenon::evacuation

#endif  // TENON_EVACUATION_CARD_SLOTS_H_
