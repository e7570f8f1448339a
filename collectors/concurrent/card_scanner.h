#ifndef TENON_COLLECTORS_CONCURRENT_CARD_SCANNER_H_
#define TENON_COLLECTORS_CONCURRENT_CARD_SCANNER_H_

#include <array>
#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "collectors/concurrent/client.h"
#include "collectors/concurrent/regions.h"
#include "heap/card.h"
#include "heap/client.h"
#include "heap/heap.h"

namespace tenon::collectors::concurrent {

// Reads the cards of old regions for one worker, while the mutators mark them.
//
// A mutator writes a slot and then marks its card. This cleans the card, by an
// exchange that is also a fence, and then reads the slot. So a write is either
// seen here or leaves its card dirty.
template <Client C>
class CardScanner {
  using Offset = heap::Offset;
  using Slot = C::Slot;

 public:
  CardScanner(const heap::Heap& heap, C& client, const Regions& regions)
      : heap_(heap), client_(client), regions_(regions) {}

  // Returns how much of the region was dirty.
  Bytes Clean(heap::RegionIndex region) {
    using Group = std::array<heap::Card, sizeof(uint64_t)>;
    const heap::Extent extent = regions_.ExtentOf(region);
    auto* word = Address(heap_.cards().cards() +
                         (extent.begin.value() >> heap::kCardShift))
                     .template As<std::atomic<uint64_t>>();
    dirty_.clear();
    for (Offset first = extent.begin; first < extent.end;
         first += kCard * sizeof(Group), ++word) {
      if (word->load(std::memory_order_relaxed) == 0) continue;
      const auto group = std::bit_cast<Group>(word->exchange(0));
      for (size_t i = 0; i < group.size(); ++i) {
        if (group[i] != heap::Card::kClean) dirty_.push_back(first + kCard * i);
      }
    }
    return kCard * dirty_.size();
  }

  // Cleans a region, and visits every slot on the cards that were dirty.
  // Referents are among them: an old reference object holds a young referent
  // strongly, since it may itself be dead.
  template <typename Visitor>
  Bytes Scan(heap::RegionIndex region, const Visitor& visit) {
    const Bytes dirty = Clean(region);
    if (dirty_.empty()) return dirty;
    const heap::MarkBitmap objects = regions_.objects();
    // The last object that begins before `searched`. For the rest of a
    // humongous object, no search finds another.
    Offset searched = heap_.BeginOf(region);
    Offset last;
    if (const heap::RegionIndex head = heap_.region(region).head;
        head != region) {
      last = heap_.BeginOf(head);
    }
    for (size_t i = 0; i < dirty_.size(); ++i) {
      if (i + kCardsAhead < dirty_.size()) Prefetch(dirty_[i + kCardsAhead]);
      const heap::Extent card = {dirty_[i], dirty_[i] + kCard};
      if (const Offset later = objects.LastIn({searched, card.begin});
          !later.is_null()) {
        last = later;
      }
      if (!last.is_null()) VisitWithin(last, card, visit);
      objects.ForEach(card, [&](Offset object) {
        VisitWithin(object, card, visit);
        last = object;
      });
      searched = card.end;
    }
    return dirty;
  }

  // Visits those slots of an object that lie in `extent`.
  template <typename Visitor>
  [[gnu::always_inline]] void VisitWithin(Offset place, heap::Extent extent,
                                          const Visitor& visit) const {
    const heap::Object object = heap_.At(place);
    heap::ForEverySlotWithin(client_.ShapeOf(object.header().class_index()),
                             object, heap_.At(extent.begin).address(),
                             heap_.At(extent.end).address(), visit,
                             [&](std::span<Slot> elements) {
                               for (Slot& slot : elements) visit(&slot);
                             });
  }

 private:
  static constexpr Bytes kCard = Bytes(heap::kCardSize);
  static constexpr size_t kCardsAhead = 3;

  // With the line before it, where its first object is likely to begin.
  void Prefetch(Offset card) const {
    regions_.objects().Prefetch(card);
    for (Offset line = card - Bytes(kCacheLineSize); line < card + kCard;
         line += Bytes(kCacheLineSize)) {
      __builtin_prefetch(heap_.At(line).address().As());
    }
  }

  const heap::Heap& heap_;
  C& client_;
  const Regions& regions_;
  std::vector<Offset> dirty_;
};

}  // namespace tenon::collectors::concurrent

#endif  // TENON_COLLECTORS_CONCURRENT_CARD_SCANNER_H_
