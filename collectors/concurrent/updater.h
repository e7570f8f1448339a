#ifndef TENON_COLLECTORS_CONCURRENT_UPDATER_H_
#define TENON_COLLECTORS_CONCURRENT_UPDATER_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

#include "collectors/concurrent/card_scanner.h"
#include "collectors/concurrent/client.h"
#include "collectors/concurrent/regions.h"
#include "collectors/concurrent/relocation.h"
#include "heap/client.h"
#include "heap/dependents.h"
#include "heap/heap.h"
#include "heap/snapshot.h"

namespace tenon::collectors::concurrent {

// What updating has to do in one region.
struct Chore {
  enum class Kind : uint8_t {
    kWalk,       // Allocated during the marking: all that lies end to end.
    kSurvivors,  // Young, and listed: all of them, and the marks go.
    kPromoted,   // Old, with objects that were young: all that are listed.
    kOld,        // The same, because old objects have moved.
    kCards,      // Old: the dirty cards, and the remembered slots.
  };

  static Kind KindFor(const Regions& regions, heap::RegionIndex head,
                      bool needs_all_old) {
    const Age age = regions.AgeOf(head);
    if (age == Age::kNew) return Kind::kWalk;
    if (age == Age::kSurvivor) return Kind::kSurvivors;
    if (regions.IsUnscanned(head)) return Kind::kPromoted;
    return needs_all_old ? Kind::kOld : Kind::kCards;
  }

  // An estimate, for the pacer.
  Bytes Work(const heap::Heap& heap) const {
    return kind != Kind::kCards
               ? heap.region_size()
               : KiB(1) + Bytes(kCacheLineSize * remembered.size());
  }

  heap::RegionIndex region;
  Kind kind;
  std::span<const uint32_t> remembered;
};

// Heals the slots of one region after another, once all objects have been
// moved, and marks the card of each old slot that then refers to a young
// object.
//
// The walk is linear, but each forwarding header is a cache miss. So a slot
// waits its turn while that header is fetched, as in a trace.
template <Client C>
class Updater {
  using Offset = heap::Offset;
  using Slot = C::Slot;

 public:
  // An old marking never reads a young object. So in the cycle that begins one,
  // `old_marking` keeps whatever the young generation's survivors refer to.
  Updater(heap::Heap& heap, C& client, Regions& regions,
          Relocation<C>& relocation, heap::Snapshot* old_marking)
      : heap_(heap),
        base_(heap.base()),
        client_(client),
        regions_(regions),
        relocation_(relocation),
        old_marking_(old_marking),
        scanner_(heap, client, regions) {}
  Updater(const Updater&) = delete;
  Updater& operator=(const Updater&) = delete;
  ~Updater() {
    for (Slot* slot : waiting_) {
      if (slot != nullptr) Heal(slot);
    }
  }

  void Do(const Chore& chore) {
    const heap::RegionIndex region = chore.region;
    const heap::Extent extent = regions_.ExtentOf(region);
    is_old_ = regions_.AgeOf(region) == Age::kOld;
    keeping_ = chore.kind == Chore::Kind::kSurvivors ||
                       chore.kind == Chore::Kind::kPromoted
                   ? old_marking_
                   : nullptr;
    if (chore.kind == Chore::Kind::kCards) return UpdateCards(chore);

    if (is_old_) scanner_.Clean(region);
    if (heap_.region(region).is_humongous()) {
      UpdateHumongous(region);
    } else if (chore.kind == Chore::Kind::kWalk) {
      UpdateWalking(region);
    } else {
      UpdateListed(extent);
    }
    if (chore.kind == Chore::Kind::kSurvivors) regions_.objects().Clear(extent);
  }

 private:
  static constexpr size_t kDepth = 16;
  static constexpr Bytes kLookAhead = KiB(1);

  void UpdateCards(const Chore& chore) {
    scanner_.Scan(chore.region, [this](Slot* slot) { Update(slot); });
    Slot* const slots =
        heap_.At(heap_.BeginOf(chore.region)).address().template As<Slot>();
    const std::span<const uint32_t> remembered = chore.remembered;
    for (size_t i = 0; i < remembered.size(); ++i) {
      if (i + kDepth < remembered.size()) {
        __builtin_prefetch(&slots[remembered[i + kDepth]]);
      }
      Update(&slots[remembered[i]]);
    }
  }

  void UpdateListed(heap::Extent extent) {
    regions_.objects().ForEach(extent, [this](Offset place) {
      const heap::Object object = heap_.At(place);
      __builtin_prefetch((object.address() + kLookAhead).As());
      UpdateObject(object);
      if (keeping_ != nullptr) [[unlikely]] {
        KeepDependents(object);
      }
    });
  }

  void UpdateWalking(heap::RegionIndex region) {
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
    const heap::RegionIndex head = heap_.region(region).head;
    scanner_.VisitWithin(heap_.BeginOf(head), regions_.ExtentOf(region),
                         [this](Slot* slot) { Update(slot); });
    if (keeping_ != nullptr && head == region) {
      KeepDependents(heap_.At(heap_.BeginOf(head)));
    }
  }

  [[gnu::noinline]] void KeepDependents(heap::Object object) {
    heap::ForEachDependentRoot<C>(
        client_.ShapeOf(object.header().class_index()), object,
        [this](Slot* root) { keeping_->Keep(root->Load(base_)); });
  }

  [[gnu::always_inline]] void UpdateObject(heap::Object object) {
    heap::ForEverySlot(client_.ShapeOf(object.header().class_index()), object,
                       [this](Slot* slot) { Update(slot); });
  }

  [[gnu::always_inline]] void Update(Slot* slot) {
    const Offset target = slot->Load(base_);
    if (relocation_.IsInCollectionSet(target)) {
      __builtin_prefetch(heap_.At(target).address().As());
      if (Slot* due = std::exchange(waiting_[next_++ % kDepth], slot)) {
        Heal(due);
      }
      return;
    }
    if (is_old_ && regions_.IsYoung(target)) heap_.cards().Mark(slot);
    if (keeping_ != nullptr) keeping_->Keep(target);
  }

  void Heal(Slot* slot) {
    relocation_.Heal(slot);
    if (regions_.IsYoung(slot->Load(base_)) &&
        !regions_.IsYoung(heap_.OffsetOf(slot))) {
      heap_.cards().Mark(slot);
    }
  }

  heap::Heap& heap_;
  const Address base_;
  C& client_;
  Regions& regions_;
  Relocation<C>& relocation_;
  heap::Snapshot* const old_marking_;
  CardScanner<C> scanner_;
  // Of the chore in hand.
  bool is_old_ = false;
  heap::Snapshot* keeping_ = nullptr;
  std::array<Slot*, kDepth> waiting_ = {};
  size_t next_ = 0;
};

}  // namespace tenon::collectors::concurrent

#endif  // TENON_COLLECTORS_CONCURRENT_UPDATER_H_
