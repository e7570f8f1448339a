#ifndef TENON_COLLECTORS_GENERATIONAL_SCRUBBER_H_
#define TENON_COLLECTORS_GENERATIONAL_SCRUBBER_H_

#include <algorithm>

#include "collectors/generational/old_regions.h"
#include "heap/client.h"
#include "heap/heap.h"

namespace tenon::collectors {

// Goes over an old region after a marking, while the mutators run. Dead objects
// become fillers, so that no card scan will follow their slots into memory that
// has been freed. The slots of live ones are noted in the remembered set.
template <heap::Client Client>
class Scrubber {
 public:
  Scrubber(heap::Heap& heap, Client& client, OldRegions& regions)
      : heap_(heap), client_(client), regions_(regions) {}

  void Scrub(heap::Extent used) const {
    const MutexLock lock(regions_.MutexOf(used.begin));
    Offset& limit = heap_.snapshot().LimitAt(used.begin);
    const heap::Extent covered{used.begin, std::max(used.begin, limit)};
    if (const heap::Region& region = heap_.RegionOf(used.begin);
        region.is_humongous()) {
      heap_.marks().Drain(covered, [](Offset) {});
      Remember(heap_.BeginOf(region.head), used);
    } else {
      Offset end = used.begin;
      heap_.marks().Drain(covered, [&](Offset object) {
        if (object != end) heap_.Fill({end, object});
        end = object + Remember(object, used);
      });
      heap_.Fill({end, covered.end});
      for (end = covered.end; end < used.end;) end += Remember(end, used);
    }
    limit = {};
  }

 private:
  using Offset = heap::Offset;

  // Returns the size of the object or filler.
  Bytes Remember(Offset offset, heap::Extent within) const {
    const heap::Object object = heap_.At(offset);
    const heap::Header header = object.header();
    if (header.is_filler()) return Bytes(header.filler_size());
    const auto shape = client_.ShapeOf(header.class_index());
    const auto note = [&](Client::Slot* slot) {
      regions_.remembered().Note(slot, slot->Load(heap_.base()));
    };
    if (regions_.has_groups()) {
      heap::ForEverySlotWithin(shape, object, heap_.At(within.begin).address(),
                               heap_.At(within.end).address(), note,
                               [&](auto elements) {
                                 for (auto& slot : elements) note(&slot);
                               });
    }
    return shape.SizeOf(object);
  }

  heap::Heap& heap_;
  Client& client_;
  OldRegions& regions_;
};

}  // namespace tenon::collectors

#endif  // TENON_COLLECTORS_GENERATIONAL_SCRUBBER_H_
