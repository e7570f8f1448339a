// The copy loop.

#ifndef TENON_EVACUATION_COPY_WORKER_H_
#define TENON_EVACUATION_COPY_WORKER_H_

#include <array>
#include <atomic>
#include <cstdint>
#include <cstring>
#include <span>

#include "base/mutex.h"
#include "base/units.h"
#include "evacuation/card_slots.h"
#include "evacuation/collection_set.h"
#include "evacuation/copy_buffer.h"
#include "evacuation/leases.h"
#include "evacuation/plan.h"
#include "evacuation/tracer.h"
#include "heap/client.h"
#include "heap/heap.h"
#include "heap/root_rounds.h"
#include "heap/space.h"

namespace tenon::evacuation {

template <heap::Client Client, Techniques kUses = Techniques{}>
class CopyWorker : public Tracer<CopyWorker<Client, kUses>, Client, kUses> {
  using Base = Tracer<CopyWorker, Client, kUses>;
  using Header = heap::Header;
  using Object = heap::Object;
  using Offset = heap::Offset;

 public:
  using typename Base::Shape;
  using typename Base::Slot;

  CopyWorker(heap::Heap& heap, Client& client, CollectionSet& set)
      : Base(heap, client),
        fates_(set.fates()),
        starts_(heap.object_starts()),
        tenant_(set.leases()),
        survivors_(heap),
        promoted_(heap),
        heap_(heap),
        set_(set) {}

  void Open(const Plan& plan) {
    tenuring_age_ = plan.tenuring_age;
    failure_interval_ = plan.failure_interval;
    remembered_ = plan.remembered;
    leaves_ = plan.leaves;
    cards_ = heap_.cards();
    const Bytes limit =
        kUses.large_buffers ? heap_.region_size() : Bytes(heap::kCardSize);
    survivors_.Open(*plan.survivor_space, limit);
    promoted_.Open(*plan.old_space, limit);
    tenant_.ForgetDebts();
    outcome_ = {};
  }
  void NoteArrival() { outcome_.began = MonotonicNanoseconds(); }
  void Close() {
    survivors_.Close();
    promoted_.Close();
  }
  const Outcome& outcome() const { return outcome_; }

  bool Concerns(Offset target) const {
    return FateOf(target) >= Fate::kRemember;
  }
  bool MayDie(Offset target) const { return FateOf(target) >= Fate::kStay; }
  void Prefetch(Offset target) const {
    if (remembered_ != nullptr && FateOf(target) == Fate::kRemember) return;
    // Most objects are small, and many of those straddle two lines.
    __builtin_prefetch(At(target).template FieldAt<char>(0), 1);
    __builtin_prefetch(At(target).template FieldAt<char>(24), 1);
  }
  [[gnu::always_inline]] void Visit(Slot* slot) {
    const Offset target = slot->Load(base_);
    if (FateOf(target) != Fate::kEvacuate) [[unlikely]] {
      return VisitUnmoving(slot, target);
    }
    Update(slot, Evacuate(target));
  }

  void BeforeRecord(Object record) {
    if constexpr (heap::SharesLeaves<Client>) {
      if (leaves_ != nullptr) [[unlikely]] {
        Deduplicate(record);
      }
    }
  }

  void AfterVisits() { tenant_.StepOut(); }

  heap::Verdict VisitRoot(Slot* root) {
    Offset target = root->Load(base_);
    const Fate fate = FateOf(target);
    if (fate == Fate::kEvacuate) {
      target = Evacuate(target);
      root->Store(base_, target);
    }
    if (fate == Fate::kStay) Stay(target, At(target).header(), Bytes(0));
    AfterVisits();
    return VerdictOn(target);
  }
  // For the place of a survivor. A watched object counts as young.
  heap::Verdict VerdictOn(Offset place) const {
    const Fate fate = FateOf(place);
    return fate == Fate::kOld || fate == Fate::kRemember
               ? heap::Verdict::kOld
               : heap::Verdict::kYoung;
  }

  // A line of cards covers 32 KB, which is often the work of several workers.
  // Were they all to keep writing it, each claim would wait for the line to
  // come back, and two workers would be no faster than one.
  void Update(Slot* slot, Offset target) const {
    slot->Store(base_, target);
    const Offset place((Address(slot) - base_).count());
    if (kUses.sparing_cards && FateOf(place) == Fate::kSurvivor) return;
    if (FateOf(target) == Fate::kOld) return;
    kUses.sparing_cards ? cards_.MarkYoung(place) : cards_.Mark(slot);
  }

  // Where the object is now, or null if the trace has not reached it.
  Offset SurvivorOf(Offset object) const {
    if (!MayDie(object)) return object;
    const Header header = At(object).header();
    if (header.is_claimed()) return PlaceOf(object, header);
    return FateOf(object) == Fate::kStay && set_.IsWatchedAndKept(object)
               ? object
               : Offset();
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
        PrefetchCard(heap_, runs[count].begin);
      }
      for (const heap::Extent run : std::span(runs).first(count)) {
        cards_.Clean(run);
        outcome_.dirty_cards += run.size();
        ForEverySlotOnCards(
            heap_, client_, run, [this](Slot* slot) { this->Push(slot); },
            [this](std::span<Slot> slots) { this->PushElements(slots); });
      }
    }
  }

 private:
  using Base::At;
  using Base::base_;
  using Base::client_;

  static constexpr size_t kCopyAhead = 8 * kCacheLineSize;
  static constexpr size_t kLargestSmallBody = 64;

  Fate FateOf(Offset place) const {
    return kUses.cached_state ? fates_[place] : set_.fates()[place];
  }

  static Offset PlaceOf(Offset object, Header claimed) {
    return claimed.is_forwarded() ? Offset(claimed.forwardee_offset()) : object;
  }

  [[gnu::noinline]] void VisitUnmoving(Slot* slot, Offset target) {
    if (FateOf(target) == Fate::kRemember) {
      return remembered_->Note(slot, target);
    }
    if (heap::Region& region = heap_.RegionOf(target);
        region.is_watched && FateOf(heap_.OffsetOf(slot)) != Fate::kSurvivor) {
      region.CountReferrer();
    }
    Update(slot, Stay(target, At(target).header(), Bytes(0)));
  }

  // The header is read once and the class decoded once. Unless the object is
  // large, the common case makes no call.
  [[gnu::always_inline]] Offset Evacuate(Offset from) {
    const Header header = At(from).header();
    if (header.is_claimed()) return PlaceOf(from, header);
    return header.age() >= tenuring_age_
               ? MoveTo(promoted_, true, from, header)
               : MoveTo(survivors_, false, from, header);
  }

  [[gnu::always_inline]] Offset MoveTo(CopyBuffer& buffer, bool promote,
                                       Offset from, Header header) {
    const Shape shape = client_.ShapeOf(header.class_index());
    const Bytes size = shape.SizeOf(At(from));
    if (!buffer.Fits(size)) [[unlikely]] {
      return EvacuateSlowly(from, header, size);
    }
    const Offset to = buffer.top();
    if (!TryClaim(from, header, header.ForwardedTo(to.value()))) {
      return PlaceOf(from, header);
    }
    buffer.Advance(size);
    // The next claim will wait for this copy's stores.
    if (kUses.prefetching) {
      __builtin_prefetch(At(to).template FieldAt<char>(kCopyAhead), 1);
    }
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
    return TryMove(from, header, to, size, promote) ? to
                                                    : PlaceOf(from, header);
  }

  // To a place that has just been allocated.
  bool TryMove(Offset from, Header& header, Offset to, Bytes size,
               bool promote) {
    if (!TryClaim(from, header, header.ForwardedTo(to.value()))) {
      (promote ? promoted_ : survivors_).Undo(to, size);
      return false;
    }
    Copy(client_.ShapeOf(header.class_index()), header, from, to, size,
         promote);
    return true;
  }

  Offset Stay(Offset object, Header header, Bytes failed) {
    // Its slots are found by their cards, as any old object's are.
    if (heap_.RegionOf(object).is_watched) {
      set_.Keep(heap_.IndexOf(object));
      return object;
    }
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
  [[gnu::always_inline]] bool TryClaim(Offset object, Header& header,
                                       Header claimed) {
    if (this->is_alone() || (kUses.leasing && tenant_.Holds(object))) {
      std::atomic_thread_fence(std::memory_order_release);
      At(object).set_header(claimed);
      return true;
    }
    if (kUses.leasing && !tenant_.Shares(object)) [[unlikely]] {
      AcquireLease(object);
    }
    return At(object).TryReplaceHeader(header, claimed);
  }
  [[gnu::noinline, clang::preserve_most]] void AcquireLease(Offset object) {
    tenant_.Acquire(object, outcome_.total_copied());
  }

  [[gnu::always_inline]] void Copy(Shape shape, Header header, Offset from,
                                   Offset to, Bytes size, bool promote) {
    const Object copy = At(to);
    outcome_.copied[header.age()] += size;
    if (promote) starts_.Record(to, size);
    copy.set_header(promote ? header.Oldest() : header.Aged());
    const size_t body = size.count() - heap::kWordSize;
    if (body > kLargestSmallBody) return CopyLarge(shape, At(from), copy, size);
    CopyWords(copy.FieldAt<char>(heap::kWordSize),
              At(from).template FieldAt<char>(heap::kWordSize), body);
    this->Scan(shape, copy);
  }

  // The elements of a long array are copied by whoever scans them, just before.
  [[gnu::noinline]] void CopyLarge(Shape shape, Object original, Object copy,
                                   Bytes size) {
    const auto twin_of = [&](Address place) {
      return original.address() + (place - copy.address());
    };
    const auto fill = [&](Address begin, Address end) {
      std::memcpy(begin.As(), twin_of(begin).As(), (end - begin).count());
    };
    const Address body = copy.address() + Bytes(heap::kWordSize);
    const Address end = copy.address() + size;
    if (shape.kind() != heap::ObjectKind::kArray ||
        !Base::ShouldSplit(shape.Elements(original))) {
      fill(body, end);
      return this->Scan(shape, copy);
    }
    const std::span<Slot> source = shape.Elements(original);
    const Address first =
        copy.address() + (Address(source.data()) - original.address());
    fill(body, first);
    fill(first + Bytes(source.size_bytes()), end);
    this->Split({first.As<Slot>(), source.size()}, source.data());
  }

  // Runs before the record's slots are pushed, so a duplicate is never copied.
  // The first of its kind is promoted along with the record.
  [[gnu::noinline]] void Deduplicate(Object record) {
    Slot* const slot = client_.SharedSlotOf(record);
    if (slot == nullptr || record.header().age() != Header::kMaxAge) return;
    const Offset leaf = slot->Load(base_);
    if (FateOf(leaf) != Fate::kEvacuate) return;
    // The holder of the table's lock may be waiting for a lease.
    tenant_.StepOut();
    const Offset twin = leaves_->FindOrAdd(
        leaf, [this](Offset o) { return ShapeOf(o).SizeOf(At(o)); },
        [&] { return TryPromote(leaf); });
    if (twin.is_null()) return;
    slot->Store(base_, twin);
    // The table holds it weakly.
    if (heap_.snapshot().state() == heap::Snapshot::State::kMarking) {
      heap_.snapshot().Keep(twin);
    }
  }

  // Null unless this worker makes the copy, since another's may be unfinished.
  Offset TryPromote(Offset leaf) {
    Header header = At(leaf).header();
    if (header.is_claimed()) return {};
    const Bytes size = ShapeOf(leaf).SizeOf(At(leaf));
    const Offset to = promoted_.Allocate(size);
    if (to.is_null()) return {};
    return TryMove(leaf, header, to, size, true) ? to : Offset();
  }

  Shape ShapeOf(Offset object) const {
    return client_.ShapeOf(At(object).header().class_index());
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
    } else {
      copy_ends.template operator()<kLargestSmallBody / 2>();
    }
  }

  // What the loop needs of the heap and the plan is copied here.
  const CollectionSet::Fates fates_;
  heap::CardTable cards_;
  const heap::ObjectStarts starts_;
  Leases::Tenant tenant_;
  uint32_t tenuring_age_ = 0;
  LeafTable* leaves_ = nullptr;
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
