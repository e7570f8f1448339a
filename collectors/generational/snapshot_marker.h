#ifndef TENON_COLLECTORS_GENERATIONAL_SNAPSHOT_MARKER_H_
#define TENON_COLLECTORS_GENERATIONAL_SNAPSHOT_MARKER_H_

#include <cstdint>
#include <vector>

#include "collectors/common/background_task.h"
#include "evacuation/tracer.h"
#include "heap/client.h"
#include "heap/dependents.h"
#include "heap/heap.h"
#include "heap/snapshot.h"

namespace tenon::collectors {

// One worker's part in marking a snapshot while the mutators run.
//
// A slot may change between being pushed and being visited. That is harmless:
// the barrier has kept the old value. Covered objects neither move nor die
// meanwhile, and nothing else is ever read, so a young collection need not stop
// this either.
template <heap::Client Client>
class SnapshotMarker
    : public evacuation::Tracer<SnapshotMarker<Client>, Client> {
  using Base = evacuation::Tracer<SnapshotMarker, Client>;
  using Offset = heap::Offset;

 public:
  using typename Base::Slot;

  SnapshotMarker(heap::Heap& heap, Client& client, const BackgroundTask& task)
      : Base(heap, client),
        heap_(heap),
        snapshot_(heap.snapshot()),
        marks_(heap.marks()),
        task_(task),
        live_(heap.region_count()) {}

  // What this worker has marked, by the region in which the objects begin.
  Bytes LiveIn(heap::RegionIndex region) const { return live_[region]; }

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
    if (!task_.ShouldGoOn()) return;
    const heap::Object object = At(offset);
    const auto shape = this->client_.ShapeOf(object.header().class_index());
    live_[heap_.IndexOf(offset)] += shape.SizeOf(object);
    this->Scan(shape, object);
    heap::ForEachDependentRoot<Client>(
        shape, object, [this](Slot* root) { this->Push(root); });
  }

  Offset SurvivorOf(Offset object) const {
    return snapshot_.IsUnreached(object) ? Offset() : object;
  }
  void Update(Slot* slot, Offset target) const { slot->Store(base_, target); }

 private:
  using Base::At;
  using Base::base_;

  const heap::Heap& heap_;
  const heap::Snapshot& snapshot_;
  const heap::MarkBitmap marks_;
  const BackgroundTask& task_;
  std::vector<Bytes> live_;
};

}  // namespace tenon::collectors

#endif  // TENON_COLLECTORS_GENERATIONAL_SNAPSHOT_MARKER_H_
