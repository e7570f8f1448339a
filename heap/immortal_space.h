#ifndef TENON_HEAP_IMMORTAL_SPACE_H_
#define TENON_HEAP_IMMORTAL_SPACE_H_

#include <cstdint>
#include <vector>

#include "base/function_ref.h"
#include "base/units.h"
#include "heap/card_table.h"
#include "heap/client.h"
#include "heap/object.h"

namespace tenon::heap {

// Objects at the bottom of the heap that never move or die, such as an
// archive's. They lie end to end, and at first refer only to each other.
//
// No collector traces them. Their cards are never cleaned, so a slot that
// refers elsewhere is on a dirty card for good, and those slots are simply
// roots.
class ImmortalSpace {
 public:
  Extent extent() const { return extent_; }
  void set_extent(Extent extent) { extent_ = extent; }
  bool Contains(Offset object) const {
    return extent_.begin <= object && object < extent_.end;
  }

  // For one thread at a time, in a pause.
  template <Client C>
  void VisitWrittenSlots(Address base, CardTable cards, C& client,
                         FunctionRef<void(typename C::Slot*)> visit) {
    const auto at = [base](Offset offset) {
      return Object(base + Bytes(offset.value()));
    };
    const auto shape_of = [&](Offset object) {
      return client.ShapeOf(at(object).header().class_index());
    };

    Extent rest{extent_.begin, extent_.end.AlignUp(Bytes(kCardSize))};
    for (Extent run; !(run = cards.FindDirty(rest)).empty();
         rest.begin = run.end) {
      Offset object = ObjectCovering(
          run.begin, [&](Offset o) { return shape_of(o).SizeOf(at(o)); });
      while (object < run.end && object < extent_.end) {
        const auto shape = shape_of(object);
        ForEverySlotWithin(shape, at(object), at(run.begin).address(),
                           at(run.end).address(), visit, [&](auto elements) {
                             for (auto& slot : elements) visit(&slot);
                           });
        object += shape.SizeOf(at(object));
      }
    }
  }

 private:
  // The table is built no sooner and no further than needed, so that pages
  // which the program never touches are seldom read.
  Offset ObjectCovering(Offset card, FunctionRef<Bytes(Offset)> size_of) {
    const size_t index = (card - extent_.begin).count() >> kCardShift;
    Offset object = covering_.empty() ? extent_.begin : covering_.back();
    while (covering_.size() <= index) {
      const Offset next_card =
          extent_.begin + Bytes(kCardSize) * covering_.size();
      for (Offset end; (end = object + size_of(object)) <= next_card;) {
        object = end;
      }
      covering_.push_back(object);
    }
    return covering_[index];
  }

  Extent extent_;
  // For each card, the object that covers its first byte.
  std::vector<Offset> covering_;
};

}  // namespace tenon::heap

#endif  // TENON_HEAP_IMMORTAL_SPACE_H_
