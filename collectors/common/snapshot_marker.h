#ifndef TENON_COLLECTORS_COMMON_SNAPSHOT_MARKER_H_
#define TENON_COLLECTORS_COMMON_SNAPSHOT_MARKER_H_

#include <atomic>
#include <concepts>
#include <utility>
#include <vector>

#include "base/check.h"
#include "base/units.h"
#include "evacuation/leaf_table.h"
#include "evacuation/tracer.h"
#include "heap/client.h"
#include "heap/dependents.h"
#include "heap/heap.h"
#include "heap/region_table.h"
#include "heap/snapshot.h"

namespace tenon::collectors {

// How a collector steers its markers. Each worker has a copy.
template <typename S>
concept MarkerSupervisor = requires(const S supervisor, Bytes scanned) {
  // Asked before each object, so it is cheap. It may also wait.
  { supervisor.ShouldGoOn() } -> std::same_as<bool>;
  // Whether a marking that has broken off is taken up again, or abandoned.
  { S::kResumes } -> std::convertible_to<bool>;
  // Told now and then of the size of what has been scanned since.
  supervisor.Report(scanned);
};

// One worker's part in marking a snapshot while the mutators run.
//
// A slot may change between being pushed and being visited. That is harmless:
// the barrier has kept the old value. Covered objects neither move nor die
// meanwhile, and no other object is ever read, so a collection of those others
// need not stop this either.
//
// To break off, it goes on marking but stops scanning. Its queue soon runs dry,
// and the objects that it has put off are the start of the next trace.
template <heap::Client Client, MarkerSupervisor Supervisor>
class SnapshotMarker
    : public evacuation::Tracer<SnapshotMarker<Client, Supervisor>, Client> {
  using Base = evacuation::Tracer<SnapshotMarker, Client>;
  using Offset = heap::Offset;

 public:
  using typename Base::Slot;

  SnapshotMarker(heap::Heap& heap, Client& client, Supervisor supervisor,
                 const heap::Snapshot& snapshot)
      : Base(heap, client),
        heap_(heap),
        snapshot_(snapshot),
        marks_(snapshot.marks()),
        region_shift_(heap.region_shift()),
        supervisor_(supervisor),
        live_(heap) {}

  // Null for no deduplication.
  void set_leaves(evacuation::LeafTable* leaves) { leaves_ = leaves; }
  void set_may_break_off(bool may) { may_break_off_ = may; }
  std::vector<Offset> TakePutOff() { return std::exchange(put_off_, {}); }
  // What it has scanned, of the objects that begin in a region.
  Bytes LiveIn(heap::RegionIndex region) const { return live_[region]; }
  void ForgetLive(heap::RegionIndex region) { live_[region] = Bytes(0); }

  // For the tracer.
  bool Concerns(Offset target) const { return snapshot_.Covers(target); }
  bool MayDie(Offset target) const { return snapshot_.IsUnreached(target); }
  void Prefetch(Offset target) const {
    marks_.Prefetch(target);
    __builtin_prefetch(At(target).address().As());
  }
  [[gnu::always_inline]] void Visit(Slot* slot) {
    const Offset target = slot->Load(base_);
    if (snapshot_.IsUnreached(target) && marks_.TryMark(target)) {
      VisitMarked(target);
    }
  }
  [[gnu::always_inline]] void VisitMarked(Offset offset) {
    if (!supervisor_.ShouldGoOn() && may_break_off_) [[unlikely]] {
      if constexpr (Supervisor::kResumes) put_off_.push_back(offset);
      return;
    }
    const heap::Object object = At(offset);
    const auto shape = this->client_.ShapeOf(object.header().class_index());
    const Bytes size = shape.SizeOf(object);
    live_[offset.value() >> region_shift_] += size;
    this->Scan(shape, object);
    heap::ForEachDependentRoot<Client>(
        shape, object, [this](Slot* root) { this->Push(root); });
    unreported_ += size;
    if (unreported_ > kReportingStep) [[unlikely]] {
      Report();
    }
  }
  void BeforeRecord(heap::Object record) {
    if constexpr (heap::SharesLeaves<Client>) {
      if (leaves_ != nullptr) [[unlikely]] {
        Deduplicate(this->client_.SharedSlotOf(record));
      }
    }
  }

  // For the reference processor.
  Offset SurvivorOf(Offset object) const {
    return snapshot_.IsUnreached(object) ? Offset() : object;
  }
  // Nothing moves, and a mutator may have cleared the slot.
  void Update(Slot* slot, Offset target) const {
    if (target.is_null()) slot->Store(base_, target);
  }

 private:
  using Base::At;
  using Base::base_;

  static constexpr Bytes kReportingStep = KiB(64);

  [[gnu::noinline]] void Report() {
    supervisor_.Report(std::exchange(unreported_, Bytes(0)));
  }

  // A mutator may have loaded the duplicate, so that lives for one more cycle.
  [[gnu::noinline]] void Deduplicate(Slot* slot) {
    if (slot == nullptr) return;
    Slot old = {std::atomic_ref(slot->bits).load()};
    const Offset leaf = old.Load(base_);
    // A watched one may die with no word to the table, and sharing it would
    // make a referrer whose card is clean.
    if (!Concerns(leaf) || heap_.RegionOf(leaf).is_watched) return;
    const Offset twin = leaves_->FindOrAdd(
        leaf, [this](Offset o) { return this->SizeAt(o); },
        [leaf] { return leaf; });
    if (twin.is_null() || twin == leaf) return;
    Visit(&old);
    Slot shared;
    shared.Store(base_, twin);
    std::atomic_ref(slot->bits).compare_exchange_strong(old.bits, shared.bits);
  }

  const heap::Heap& heap_;
  const heap::Snapshot& snapshot_;
  const heap::MarkBitmap marks_;
  const int region_shift_;
  const Supervisor supervisor_;
  evacuation::LeafTable* leaves_ = nullptr;
  bool may_break_off_ = false;
  Bytes unreported_;
  heap::RegionTable<Bytes> live_;
  std::vector<Offset> put_off_;
};

}  // namespace tenon::collectors

#endif  // TENON_COLLECTORS_COMMON_SNAPSHOT_MARKER_H_
