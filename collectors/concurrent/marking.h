#ifndef TENON_COLLECTORS_CONCURRENT_MARKING_H_
#define TENON_COLLECTORS_CONCURRENT_MARKING_H_

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "base/function_ref.h"
#include "collectors/concurrent/baton.h"
#include "collectors/concurrent/client.h"
#include "evacuation/leaf_table.h"
#include "evacuation/tracer.h"
#include "heap/dependents.h"
#include "heap/heap.h"
#include "heap/snapshot.h"

namespace tenon::collectors::concurrent {

// Any worker calls it now and then, with the size of what it has scanned.
using Progress = FunctionRef<void(Bytes)>;

// One worker's part in marking a snapshot while the mutators run. A slot may
// change between being pushed and being visited; the barrier has then kept the
// old value.
//
// To break off, it goes on marking but stops scanning. Its queue soon runs dry,
// and the objects that it has put off are the start of the next trace.
template <Client C>
class Marker : public evacuation::Tracer<Marker<C>, C> {
  using Base = evacuation::Tracer<Marker, C>;
  using Offset = heap::Offset;

 public:
  using typename Base::Slot;

  Marker(heap::Heap& heap, C& client, Progress progress)
      : Base(heap, client),
        snapshot_(heap.snapshot()),
        marks_(heap.marks()),
        region_shift_(heap.region_shift()),
        progress_(progress),
        live_(heap.region_count()) {}

  // Without a baton it does not break off.
  void Heed(const Baton* baton) {
    baton_ = baton;
    is_yielding_ = false;
  }
  void set_leaves(evacuation::LeafTable* leaves) { leaves_ = leaves; }
  std::vector<Offset>& put_off() { return put_off_; }
  // What it has scanned since the last call, of objects that begin there.
  Bytes TakeLive(heap::RegionIndex region) {
    return std::exchange(live_[region], Bytes(0));
  }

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
    if (is_yielding_) [[unlikely]] {
      return put_off_.push_back(offset);
    }
    const heap::Object object = At(offset);
    const auto shape = this->client_.ShapeOf(object.header().class_index());
    const Bytes size = shape.SizeOf(object);
    live_[offset.value() >> region_shift_] += size;
    this->Scan(shape, object);
    heap::ForEachDependentRoot<C>(shape, object,
                                  [this](Slot* root) { this->Push(root); });
    unreported_ += size;
    if (unreported_ > kReportingStep) [[unlikely]] {
      progress_(std::exchange(unreported_, Bytes(0)));
      is_yielding_ = baton_ != nullptr && baton_->ShouldYield();
    }
  }

  void BeforeRecord(heap::Object record) {
    if constexpr (heap::SharesLeaves<C>) {
      if (leaves_ != nullptr) [[unlikely]] {
        Deduplicate(this->client_.SharedSlotOf(record));
      }
    }
  }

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

  // A mutator may have loaded the duplicate, so that lives for one more cycle.
  [[gnu::noinline]] void Deduplicate(Slot* slot) {
    if (slot == nullptr) return;
    Slot old = {std::atomic_ref(slot->bits).load()};
    const Offset leaf = old.Load(base_);
    if (!Concerns(leaf)) return;
    const Offset twin = leaves_->FindOrAdd(
        leaf,
        [this](Offset o) {
          return this->client_.ShapeOf(At(o).header().class_index())
              .SizeOf(At(o));
        },
        [leaf] { return leaf; });
    if (twin.is_null() || twin == leaf) return;
    Visit(&old);
    Slot shared;
    shared.Store(base_, twin);
    std::atomic_ref(slot->bits).compare_exchange_strong(old.bits, shared.bits);
  }

  const heap::Snapshot& snapshot_;
  const heap::MarkBitmap marks_;
  const int region_shift_;
  const Progress progress_;
  const Baton* baton_ = nullptr;
  evacuation::LeafTable* leaves_ = nullptr;
  bool is_yielding_ = false;
  Bytes unreported_;
  std::vector<Bytes> live_;
  std::vector<Offset> put_off_;
};

// The markers of a cycle. They trace from what the heap's snapshot has kept.
template <Client C>
class Marking {
  using Offset = heap::Offset;

 public:
  Marking(heap::Heap& heap, C& client, Progress progress,
          evacuation::WorkerPool& pool)
      : heap_(heap), client_(client), progress_(progress), crew_(pool) {}

  evacuation::Crew<Marker<C>>& crew() { return crew_; }

  void Begin(bool deduplicates) {
    workers_ = 1;
    if (deduplicates) leaves_ = std::make_unique<evacuation::LeafTable>(heap_);
  }
  void End() {
    crew_.End();
    leaves_.reset();
  }

  // Traces until nothing is kept, or returns false if it has had to yield.
  bool Trace(int workers, const Baton& baton) {
    // No worker may drop out, for it holds its findings.
    workers_ = std::max(workers_, workers);
    crew_.Begin(workers_, evacuation::SoftReferences::kKeep, heap_, client_,
                progress_);
    for (const auto& marker : crew_.workers()) {
      marker->set_leaves(leaves_.get());
    }
    while (Gather()) {
      if (baton.ShouldYield()) return false;
      TraceSeeds(baton);
    }
    return true;
  }

  // For a pause after Trace: whether the barriers have kept nothing since.
  bool IsComplete() { return !Gather(); }

  // After Trace: whether an object may turn out to need finalization.
  bool MayRevive() const {
    const auto may_revive = [&](heap::Object reference) {
      const auto shape = client_.ShapeOf(reference.header().class_index());
      return shape.ReferenceKindOf(reference) == heap::ReferenceKind::kFinal &&
             heap_.snapshot().IsUnreached(
                 shape.Referent(reference)->Load(heap_.base()));
    };
    return std::ranges::any_of(crew_.workers(), [&](const auto& marker) {
      return std::ranges::any_of(marker->discovered(), may_revive);
    });
  }

  Bytes TakeLive(heap::RegionIndex region) {
    Bytes live;
    for (const auto& marker : crew_.workers()) live += marker->TakeLive(region);
    return live;
  }

 private:
  bool Gather() {
    const std::vector<Offset> kept = heap_.snapshot().TakeKept();
    seeds_.insert(seeds_.end(), kept.begin(), kept.end());
    return !seeds_.empty();
  }

  void TraceSeeds(const Baton& baton) {
    constexpr size_t kBatch = 64;
    const std::vector<Offset> seeds = std::exchange(seeds_, {});
    evacuation::Claimer batches;
    batches.Reset((seeds.size() + kBatch - 1) / kBatch);
    for (const auto& marker : crew_.workers()) marker->Heed(&baton);
    crew_.Trace([&](Marker<C>& marker) {
      batches.ForEachClaimed([&](size_t batch) {
        const auto rest = std::span(seeds).subspan(batch * kBatch);
        const auto objects = rest.first(std::min(kBatch, rest.size()));
        for (const Offset object : objects) marker.Prefetch(object);
        for (const Offset object : objects) marker.VisitMarked(object);
        marker.Drain();
      });
    });
    for (const auto& marker : crew_.workers()) {
      marker->Heed(nullptr);
      const std::vector<Offset> put_off = std::exchange(marker->put_off(), {});
      seeds_.insert(seeds_.end(), put_off.begin(), put_off.end());
    }
  }

  heap::Heap& heap_;
  C& client_;
  const Progress progress_;
  evacuation::Crew<Marker<C>> crew_;
  int workers_ = 1;
  // Each marking sees every live leaf, so the table need not outlast it.
  std::unique_ptr<evacuation::LeafTable> leaves_;
  // Marked, and yet to be scanned.
  std::vector<Offset> seeds_;
};

}  // namespace tenon::collectors::concurrent

#endif  // TENON_COLLECTORS_CONCURRENT_MARKING_H_
