// The copy loop.

#ifndef TENON_EVACUATION_COPY_WORKER_H_
#define TENON_EVACUATION_COPY_WORKER_H_

#include <array>
#include <cstdint>
#include <cstring>
#include <span>

#include "base/units.h"
#include "evacuation/collection_set.h"
#include "evacuation/copy_buffer.h"
#include "evacuation/plan.h"
#include "evacuation/tracer.h"
#include "heap/client.h"
#include "heap/heap.h"
#include "heap/space.h"

namespace tenon::evacuation {

template <heap::Client Client>
class CopyWorker : public Tracer<CopyWorker<Client>, Client> {
  using Base = Tracer<CopyWorker, Client>;
  using Header = heap::Header;
  using Object = heap::Object;
  using Offset = heap::Offset;

 public:
  using typename Base::Shape;
  using typename Base::Slot;

  CopyWorker(heap::Heap& heap, Client& client, CollectionSet& set)
      : Base(heap, client),
        fates_(set.fates()),
        cards_(heap.cards()),
        starts_(heap.object_starts()),
        survivors_(heap, CopyBuffer::Generation::kSurvivor),
        promoted_(heap, CopyBuffer::Generation::kOld),
        heap_(heap),
        set_(set) {}

  void Open(const Plan& plan) {
    tenuring_age_ = plan.tenuring_age;
    failure_interval_ = plan.failure_interval;
    remembered_ = plan.remembered;
    survivors_.Open(*plan.survivor_space);
    promoted_.Open(*plan.old_space);
    outcome_ = {};
  }
  void Close() {
    survivors_.Close();
    promoted_.Close();
  }
  const Outcome& outcome() const { return outcome_; }

  bool Concerns(Offset target) const { return fates_[target] >= Fate::kKeep; }
  bool MayDie(Offset target) const { return fates_[target] >= Fate::kStay; }
  void Prefetch(Offset target) const {
    // Most objects are small, and many of those straddle two lines.
    __builtin_prefetch(At(target).template FieldAt<char>(0), 1);
    __builtin_prefetch(At(target).template FieldAt<char>(24), 1);
  }
  [[gnu::always_inline]] void Visit(Slot* slot) {
    const Offset target = slot->Load(base_);
    if (fates_[target] != Fate::kEvacuate) [[unlikely]] {
      return VisitUnmoving(slot, target);
    }
    Update(slot, Evacuate(target));
  }

  void VisitRoot(Slot* root) {
    const Offset target = root->Load(base_);
    const Fate fate = fates_[target];
    if (fate == Fate::kEvacuate) root->Store(base_, Evacuate(target));
    if (fate == Fate::kStay) Stay(target, At(target).header(), Bytes(0));
    if (fate == Fate::kKeep) heap_.snapshot().Keep(target);
  }

  // Whether the slot is old is not worth finding out: a young card is ignored.
  void Update(Slot* slot, Offset target) const {
    slot->Store(base_, target);
    if (fates_[target] != Fate::kOld) cards_.Mark(slot);
  }

  // Where the object is now, or null if the trace has not reached it.
  Offset SurvivorOf(Offset object) const {
    if (!MayDie(object)) return object;
    const Header header = At(object).header();
    return header.is_claimed() ? PlaceOf(object, header) : Offset();
  }

  // Treats the slots on the dirty cards of an old region as roots. Those cards
  // are far apart and seldom in the cache, so several are fetched before the
  // first is scanned.
  void ScanCards(heap::Extent extent) {
    std::array<heap::Extent, 8> runs;
    for (size_t count = runs.size(); count == runs.size();) {
      for (count = 0; count < runs.size(); ++count) {
        runs[count] = cards_.FindDirty(extent);
        if (runs[count].empty()) break;
        extent.begin = runs[count].end;
        PrefetchCard(runs[count].begin);
      }
      for (const heap::Extent run : std::span(runs).first(count)) {
        cards_.Clean(run);
        outcome_.dirty_cards += run.size();
        ScanDirtyRun(run);
      }
    }
  }

 private:
  using Base::At;
  using Base::base_;
  using Base::client_;

  static Offset PlaceOf(Offset object, Header claimed) {
    return claimed.is_forwarded() ? Offset(claimed.forwardee_offset()) : object;
  }

  [[gnu::noinline]] void VisitUnmoving(Slot* slot, Offset target) {
    const Fate fate = fates_[target];
    if (fate == Fate::kKeep) {
      // The marker will come by the slots of covered objects, if they are live.
      const Offset place = heap_.OffsetOf(slot);
      if (heap_.snapshot().Covers(place) ||
          heap_.RegionOf(place).kind == heap::RegionKind::kOldHumongous) {
        return;
      }
      return heap_.snapshot().Keep(target);
    }
    if (fate == Fate::kRemember) return remembered_->Note(slot, target);
    Update(slot, Stay(target, At(target).header(), Bytes(0)));
  }

  // The header is read once and the class decoded once. Unless the object is
  // large, the common case makes no call.
  [[gnu::always_inline]] Offset Evacuate(Offset from) {
    Header header = At(from).header();
    if (header.is_claimed()) return PlaceOf(from, header);

    const Shape shape = client_.ShapeOf(header.class_index());
    const Bytes size = shape.SizeOf(At(from));
    const bool promote = header.age() >= tenuring_age_;
    CopyBuffer& buffer = promote ? promoted_ : survivors_;
    if (!buffer.Fits(size)) [[unlikely]] {
      return EvacuateSlowly(from, header, size);
    }
    const Offset to = buffer.top();
    if (!TryClaim(from, header, header.ForwardedTo(to.value()))) {
      return PlaceOf(from, header);
    }
    buffer.Advance(size);
    Copy(shape, header, from, to, size, promote);
    return to;
  }

  [[gnu::noinline]] Offset EvacuateSlowly(Offset from, Header header,
                                          Bytes size) {
    if (failure_interval_ != 0 && ++slow_copies_ % failure_interval_ == 0) {
      return Stay(from, header, size);
    }
    Offset to =
        header.age() < tenuring_age_ ? survivors_.Allocate(size) : Offset();
    const bool promote = to.is_null();
    if (promote) to = promoted_.Allocate(size);
    if (to.is_null()) return Stay(from, header, size);

    // Before the claim, which is what tells other workers about the place.
    if (!promote) set_.NoteSurvivorSpace(to);
    if (!TryClaim(from, header, header.ForwardedTo(to.value()))) {
      (promote ? promoted_ : survivors_).Undo(to, size);
      return PlaceOf(from, header);
    }
    Copy(client_.ShapeOf(header.class_index()), header, from, to, size,
         promote);
    return to;
  }

  Offset Stay(Offset object, Header header, Bytes failed) {
    if (header.is_claimed() ||
        !TryClaim(object, header, header.SelfForwarded())) {
      return PlaceOf(object, header);
    }
    outcome_.failed += failed;
    set_.NoteStayed(object);
    const Shape shape = client_.ShapeOf(header.class_index());
    if (const heap::Region& region = heap_.RegionOf(object);
        region.is_humongous() && shape.kind() != heap::ObjectKind::kLeaf) {
      // It may be promoted, and then only the cards that this trace marks
      // count.
      cards_.Clean({object, heap_.BeginOf(region.head + region.run_length)});
    }
    this->Scan(shape, At(object));
    return object;
  }

  // The claim comes before the copy, so a loser has copied nothing. That is
  // safe because a loser needs only the address: only the winner reads the
  // copy.
  bool TryClaim(Offset object, Header& header, Header claimed) const {
    if (!this->is_alone()) return At(object).TryReplaceHeader(header, claimed);
    At(object).set_header(claimed);
    return true;
  }

  [[gnu::always_inline]] void Copy(Shape shape, Header header, Offset from,
                                   Offset to, Bytes size, bool promote) {
    const Object copy = At(to);
    outcome_.copied[header.age()] += size;
    if (promote) starts_.Record(to, size);
    copy.set_header(promote ? header.Oldest() : header.Aged());
    CopyWords(copy.FieldAt<char>(heap::kWordSize),
              At(from).template FieldAt<char>(heap::kWordSize),
              size.count() - heap::kWordSize);
    this->Scan(shape, copy);
  }

  // Two moves that may overlap cover a range of sizes with one branch.
  [[gnu::always_inline]] static void CopyWords(char* to, const char* from,
                                               size_t size) {
    const auto copy_ends = [&]<size_t kEach>() {
      std::memcpy(to, from, kEach);
      std::memcpy(to + size - kEach, from + size - kEach, kEach);
    };
    if (size <= 16) {
      if (size != 0) copy_ends.template operator()<8>();
    } else if (size <= 32) {
      copy_ends.template operator()<16>();
    } else if (size <= 64) {
      copy_ends.template operator()<32>();
    } else {
      std::memcpy(to, from, size);
    }
  }

  void PrefetchCard(Offset card) const {
    for (size_t line = 0; line < heap::kCardSize; line += kCacheLineSize) {
      __builtin_prefetch(At(card).template FieldAt<char>(line));
    }
  }

  void ScanDirtyRun(heap::Extent run) {
    const heap::Region& region = heap_.RegionOf(run.begin);
    if (region.is_humongous()) {
      ScanWithin(run, heap_.BeginOf(region.head));
      return;
    }
    for (Offset object = starts_.ObjectCovering(run.begin); object < run.end;) {
      object += ScanWithin(run, object);
    }
  }

  // Returns the size of the object or filler. An old reference object holds a
  // young referent strongly, since it may itself be dead.
  Bytes ScanWithin(heap::Extent run, Offset offset) {
    const Object object = At(offset);
    const Header header = object.header();
    if (header.is_filler()) return Bytes(header.filler_size());

    const Shape shape = client_.ShapeOf(header.class_index());
    heap::ForEverySlotWithin(
        shape, object, At(run.begin).address(), At(run.end).address(),
        [this](Slot* slot) { this->Push(slot); },
        [this](std::span<Slot> slots) { this->PushElements(slots); });
    return shape.SizeOf(object);
  }

  // What the loop needs of the heap and the plan is copied here.
  const CollectionSet::Fates fates_;
  const heap::CardTable cards_;
  const heap::ObjectStarts starts_;
  uint32_t tenuring_age_ = 0;
  CopyBuffer survivors_;
  CopyBuffer promoted_;
  Outcome outcome_;

  heap::Heap& heap_;
  const RememberedSet* remembered_ = nullptr;
  CollectionSet& set_;
  uint32_t failure_interval_ = 0;
  uint32_t slow_copies_ = 0;
};

}  // namespace tenon::evacuation

#endif  // TENON_EVACUATION_COPY_WORKER_H_
