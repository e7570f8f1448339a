#ifndef TENON_COLLECTORS_CONCURRENT_UPDATER_H_
#define TENON_COLLECTORS_CONCURRENT_UPDATER_H_

#include <array>
#include <cstddef>
#include <span>
#include <utility>

#include "collectors/concurrent/client.h"
#include "collectors/concurrent/relocation.h"
#include "heap/client.h"
#include "heap/heap.h"

namespace tenon::collectors::concurrent {

// Heals the slots of one region, once all objects have been moved.
//
// The walk is linear, but each forwarding header is a cache miss. So a slot
// waits its turn while that header is fetched, as in a trace.
template <Client C>
class Updater {
  using Offset = heap::Offset;
  using Slot = C::Slot;

 public:
  Updater(heap::Heap& heap, C& client, Relocation<C>& relocation)
      : heap_(heap),
        base_(heap.base()),
        client_(client),
        relocation_(relocation) {}
  Updater(const Updater&) = delete;
  Updater& operator=(const Updater&) = delete;
  ~Updater() {
    for (Slot* slot : waiting_) {
      if (slot != nullptr) relocation_.Heal(slot);
    }
  }

  // Also clears the marks, but for those of objects that stayed in from-space.
  // If nothing has moved, it does only that.
  void UpdateRegion(heap::RegionIndex region, bool have_objects_moved) {
    const bool is_humongous = heap_.region(region).is_humongous();
    const bool is_covered = heap_.snapshot().Covers(heap_.BeginOf(region));
    if (is_covered && (is_humongous || !have_objects_moved)) {
      heap_.marks().Drain(heap_.UsedPartOf(region), [](Offset) {});
    }
    if (!have_objects_moved) return;
    if (is_humongous) return UpdateHumongous(region);
    is_covered ? UpdateMarked(region) : UpdateParsed(region);
  }

 private:
  static constexpr size_t kDepth = 16;
  static constexpr Bytes kLookAhead = KiB(1);

  void UpdateMarked(heap::RegionIndex region) {
    const bool keep_marks =
        relocation_.IsInCollectionSet(heap_.BeginOf(region));
    heap_.marks().Drain(heap_.UsedPartOf(region), [&](Offset object) {
      __builtin_prefetch((heap_.At(object).address() + kLookAhead).As());
      UpdateObject(heap_.At(object));
      if (keep_marks) heap_.marks().TryMark(object);
    });
  }

  void UpdateParsed(heap::RegionIndex region) {
    const heap::Extent used = heap_.UsedPartOf(region);
    for (Offset place = used.begin; place < used.end;) {
      const heap::Object object = heap_.At(place);
      __builtin_prefetch((object.address() + kLookAhead).As());
      const heap::Header header = object.header();
      if (header.is_filler()) {
        place += Bytes(header.filler_size());
      } else {
        UpdateObject(object);
        place += client_.ShapeOf(header.class_index()).SizeOf(object);
      }
    }
  }

  // The part of a humongous object that lies in this region.
  void UpdateHumongous(heap::RegionIndex region) {
    const heap::Object object =
        heap_.At(heap_.BeginOf(heap_.region(region).head));
    heap::ForEverySlotWithin(
        client_.ShapeOf(object.header().class_index()), object,
        heap_.At(heap_.BeginOf(region)).address(),
        heap_.At(heap_.BeginOf(region + 1)).address(),
        [this](Slot* slot) { Update(slot); },
        [this](std::span<Slot> elements) {
          for (Slot& slot : elements) Update(&slot);
        });
  }

  [[gnu::always_inline]] void UpdateObject(heap::Object object) {
    heap::ForEverySlot(client_.ShapeOf(object.header().class_index()), object,
                       [this](Slot* slot) { Update(slot); });
  }

  [[gnu::always_inline]] void Update(Slot* slot) {
    const Offset target = slot->Load(base_);
    if (!relocation_.IsInCollectionSet(target)) return;
    __builtin_prefetch(heap_.At(target).address().As());
    if (Slot* due = std::exchange(waiting_[next_++ % kDepth], slot)) {
      relocation_.Heal(due);
    }
  }

  heap::Heap& heap_;
  const Address base_;
  C& client_;
  Relocation<C>& relocation_;
  std::array<Slot*, kDepth> waiting_ = {};
  size_t next_ = 0;
};

}  // namespace tenon::collectors::concurrent

#endif  // TENON_COLLECTORS_CONCURRENT_UPDATER_H_
