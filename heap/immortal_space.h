#ifndef TENON_HEAP_IMMORTAL_SPACE_H_
#define TENON_HEAP_IMMORTAL_SPACE_H_

#include <algorithm>
#include <cstdint>
#include <ranges>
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
    for (size_t i = 0, count = Divide(base, cards, client); i < count; ++i) {
      VisitPart(i, base, client, visit);
    }
  }

  // The same in two steps, of which threads may share the second. This one
  // returns the number of parts.
  template <Client C>
  size_t Divide(Address base, CardTable cards, C& client) {
    runs_.clear();
    Extent rest{extent_.begin, extent_.end.AlignUp(Bytes(kCardSize))};
    for (Extent run; !(run = cards.FindDirty(rest)).empty();
         rest.begin = run.end) {
      run.end = std::min(run.end, run.begin + kLongestRun);
      const Offset first = ObjectCovering(run.begin, [&](Offset offset) {
        const Object object(base + Bytes(offset.value()));
        return client.ShapeOf(object.header().class_index()).SizeOf(object);
      });
      runs_.push_back({run, first});
    }
    return (runs_.size() + kRunsInPart - 1) / kRunsInPart;
  }

  template <Client C>
  void VisitPart(size_t part, Address base, C& client,
                 FunctionRef<void(typename C::Slot*)> visit) const {
    const auto at = [base](Offset offset) {
      return Object(base + Bytes(offset.value()));
    };
    for (const auto& [run, first] : runs_ |
                                        std::views::drop(part * kRunsInPart) |
                                        std::views::take(kRunsInPart)) {
      for (Offset object = first; object < run.end && object < extent_.end;) {
        const auto shape = client.ShapeOf(at(object).header().class_index());
        ForEverySlotWithin(shape, at(object), at(run.begin).address(),
                           at(run.end).address(), visit, [&](auto elements) {
                             for (auto& slot : elements) visit(&slot);
                           });
        object += shape.SizeOf(at(object));
      }
    }
  }

 private:
  struct Run {
    Extent cards;
    Offset first_object;
  };

  static constexpr Bytes kLongestRun = Bytes(kCardSize) * 4;
  static constexpr size_t kRunsInPart = 8;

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
  std::vector<Run> runs_;  // The dirty cards, as Divide found them.
};

}  // namespace tenon::heap

#endif  // TENON_HEAP_IMMORTAL_SPACE_H_
