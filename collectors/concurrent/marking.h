#ifndef TENON_COLLECTORS_CONCURRENT_MARKING_H_
#define TENON_COLLECTORS_CONCURRENT_MARKING_H_

#include <cstdint>
#include <utility>
#include <vector>

#include "barriers/load_reference_rules.h"
#include "base/function_ref.h"
#include "collectors/common/reference_processor.h"
#include "collectors/common/snapshot_marking.h"
#include "collectors/concurrent/client.h"
#include "collectors/concurrent/common.h"
#include "collectors/concurrent/heuristics.h"
#include "collectors/concurrent/regions.h"
#include "evacuation/worker_pool.h"
#include "heap/dependents.h"
#include "heap/errands.h"
#include "heap/heap.h"
#include "heap/snapshot.h"

namespace tenon::collectors::concurrent {

// One marking after another of one of the two snapshots. The young one takes
// all roots for strong. The other may cover the young regions too, and frees
// the owners of dependent roots (heap/dependents.h).
//
// The snapshot is the heap in the pause that begins it. A thread's roots are
// marked before it can change them, and from then on it keeps whatever it
// overwrites.
template <Client C>
class Marking {
  using RegionIndex = heap::RegionIndex;
  using Slot = C::Slot;

 public:
  Marking(Common<C>& common, evacuation::WorkerPool& pool,
          heap::Snapshot& snapshot)
      : common_(common),
        snapshot_(snapshot),
        is_young_(&snapshot != &heap_.snapshot()),
        tracing_(heap_, client_, Supervisor<C>{common}, pool, snapshot) {}

  heap::Snapshot& snapshot() const { return snapshot_; }
  bool is_under_way() const { return is_under_way_; }

  // Before that pause.
  void Prepare(Regions::Generations generations) {
    if (!is_young_) common_.relocation.to_space().LeaveOldRegion();
    if (common_.options.deduplicate) tracing_.Deduplicate();
    regions_.Cover(generations, snapshot_);
    is_under_way_ = true;
    are_shared_roots_done_ = false;
    rounds_ = 0;
  }
  // In it.
  void Begin() { common_.SwitchBarriers(0, marking_flag()); }

  // Returns false if it has had to break off.
  bool Trace(int workers) {
    if (!std::exchange(are_shared_roots_done_, true)) KeepSharedRoots();
    return tracing_.Trace(workers);
  }

  // The same, with the roots that are given up unless their owners are marked.
  // TryEnd follows at once.
  bool TraceLast(int workers) {
    do {
      if (!Trace(workers)) return false;
    } while (!is_young_ && heap::VisitCachedRoots(
                               client_, heap::Marking::kConcurrent, rounds_++,
                               [&](const Slot* root) { return IsMarked(root); },
                               [&](Slot* root) { Keep(root); }));
    may_revive_ = tracing_.MayRevive();
    return true;
  }

  // In a pause, when no thread is inside a barrier. So if nothing has been kept
  // by then, all that a thread can reach strongly is marked, and weak loads can
  // begin to deny it the rest. Otherwise it must trace again; that can happen
  // only as often as there are weak referents.
  bool TryEnd() {
    if (!tracing_.IsComplete()) return false;
    common_.relocation.set_reviving(may_revive_);
    common_.SwitchBarriers(marking_flag(), clearing_flag());
    return true;
  }

  // After the handshake no thread holds a dead object or class, so those can be
  // freed, and weak loads are plain again, as a finalizer needs them to be.
  void Clear() {
    ReferenceProcessor references(heap_, client_, tracing_.crew());
    references.ProcessReferences();
    common_.relocation.set_reviving(false);
    references.UpdateWeakRoots();
    if (!is_young_) {
      heap::DropDependents(client_,
                           [&](const Slot* root) { return IsMarked(root); });
    }
    common_.TurnBarriersOff(clearing_flag());
    references.Enqueue();
    if (!is_young_) heap::ReleaseDependents(client_);
  }

  // After Clear. Frees the runs in which nothing lives, and returns the others,
  // whose live objects are then those that Regions::objects lists.
  std::vector<Candidate> Sweep() {
    const std::vector<RegionIndex> covered = regions_.CoveredBy(snapshot_);
    std::vector<Candidate> alive;
    for (const RegionIndex head : covered) {
      const Bytes live = tracing_.LiveIn(head);
      regions_.Uncover(head, snapshot_);
      if (!is_young_ &&
          (live != Bytes(0) || regions_.AgeOf(head) == Age::kOld)) {
        regions_.objects().TakeOver(snapshot_.marks(), regions_.ExtentOf(head));
      }
      if (live == Bytes(0)) {
        regions_.Release(head);
      } else {
        alive.push_back({head, live});
      }
    }
    End(covered);
    return alive;
  }

  // At any time before TryEnd has succeeded.
  void Abandon() {
    if (!is_under_way_) return;
    common_.TurnBarriersOff(marking_flag());
    const std::vector<RegionIndex> covered = regions_.CoveredBy(snapshot_);
    for (const RegionIndex head : covered) {
      regions_.Uncover(head, snapshot_);
      snapshot_.marks().Clear(regions_.ExtentOf(head));
    }
    End(covered);
  }

 private:
  uint8_t marking_flag() const {
    return is_young_ ? barriers::load_reference::kMarkingYoung
                     : barriers::load_reference::kMarkingOld;
  }
  uint8_t clearing_flag() const {
    return is_young_ ? barriers::load_reference::kClearingYoung
                     : barriers::load_reference::kClearingOld;
  }

  void Keep(const Slot* root) { snapshot_.Keep(root->Load(heap_.base())); }
  bool IsMarked(const Slot* root) const {
    return !snapshot_.IsUnreached(root->Load(heap_.base()));
  }

  void KeepSharedRoots() {
    const auto keep = [&](Slot* root) { Keep(root); };
    common_.VisitSharedRoots(is_young_ ? RootUse::kUpdate : RootUse::kMark,
                             keep);
    if (is_young_) heap::VisitConstants(client_, 0, keep);
  }

  void End(const std::vector<RegionIndex>& covered) {
    tracing_.End(covered);
    is_under_way_ = false;
  }

  Common<C>& common_;
  heap::Heap& heap_ = common_.heap;
  C& client_ = common_.client;
  Regions& regions_ = common_.regions;
  heap::Snapshot& snapshot_;
  const bool is_young_;
  SnapshotMarking<C, Supervisor<C>> tracing_;

  bool is_under_way_ = false;
  bool are_shared_roots_done_ = false;
  bool may_revive_ = false;
  int rounds_ = 0;
};

}  // namespace tenon::collectors::concurrent

#endif  // TENON_COLLECTORS_CONCURRENT_MARKING_H_
