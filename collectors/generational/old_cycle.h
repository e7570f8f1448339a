#ifndef TENON_COLLECTORS_GENERATIONAL_OLD_CYCLE_H_
#define TENON_COLLECTORS_GENERATIONAL_OLD_CYCLE_H_

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <utility>

#include "base/function_ref.h"
#include "base/mutex.h"
#include "collectors/common/background_task.h"
#include "collectors/common/marking_end.h"
#include "collectors/common/snapshot_marking.h"
#include "collectors/generational/old_regions.h"
#include "collectors/generational/scrubber.h"
#include "evacuation/plan.h"
#include "evacuation/worker_pool.h"
#include "heap/client.h"
#include "heap/dependents.h"
#include "heap/heap.h"
#include "heap/roots.h"

namespace tenon::collectors {

// Collects the old generation without a long pause. It has no pauses of its
// own: each step that needs one rides on a young collection.
//
//   Begin      (pause) The snapshot covers the old objects, and keeps those
//              that roots and young objects refer to.
//   Marking    Concurrent, from there.
//   Remark     (pause) Marks what the barriers kept last, processes references,
//              and puts the emptiest regions in groups.
//   Scrubbing  Concurrent. Erases the dead, and builds the remembered set.
//   Mixed      (pauses) Frees the regions with nothing live. Then each young
//              collection evacuates a group or more as well.
//
// A cycle that falls behind the program borrows time from the young pauses. A
// full collection abandons it at any point.
template <heap::Client Client>
class OldCycle {
 public:
  enum class Phase : uint8_t { kIdle, kMarking, kScrubbing, kMixed };

  // With no workers, the concurrent phases run in the next pause instead.
  OldCycle(heap::Heap& heap, Client& client, int workers)
      : heap_(heap),
        client_(client),
        pool_(std::max(workers, 1)),
        task_(
            workers == 0 ? BackgroundTask::Mode::kDeferred
                         : BackgroundTask::Mode::kConcurrent,
            [](void* cycle) {
              static_cast<OldCycle*>(cycle)->RunConcurrently();
            },
            this) {}
  ~OldCycle() { task_.Interrupt(); }

  // Whether a concurrent phase is still at work. Any thread may ask.
  bool is_busy() const { return task_.is_busy(); }

  // Returns when none is. Any thread may wait.
  void AwaitWork() { task_.Await(Deadline::Never()); }

  // The rest is called in a pause.
  Phase phase() const { return phase_; }
  // Whether this pause is to remark, or to free old regions.
  bool IsRemarkDue() const { return phase_ == Phase::kMarking && !is_busy(); }
  bool IsMixedDue() const {
    return phase_ == Phase::kMixed ||
           (phase_ == Phase::kScrubbing && !is_busy() &&
            next_to_scrub_ >= regions_->inhabited().size());
  }
  // Null before the remark.
  OldRegions* regions() const { return regions_.get(); }
  // From the remark on, any pause may be the next mixed one.
  Bytes next_group_size() const {
    return regions_ ? regions_->next_group_size() : Bytes(0);
  }

  // These two bracket each young pause.
  void Suspend() {
    if (phase_ == Phase::kMarking) task_.Hold();
    // Scrubbing rewrites what card scanning reads, so it has to stop for real.
    if (phase_ == Phase::kScrubbing && !task_.Poll()) task_.Interrupt();
  }
  void Resume() {
    if (phase_ == Phase::kMarking || phase_ == Phase::kScrubbing) {
      task_.Resume();
    }
  }

  // After Suspend: gives the concurrent phase so much of this pause.
  void Hurry(evacuation::WorkerPool& pool, int64_t nanoseconds) {
    if (phase_ == Phase::kMarking) {
      task_.Resume();
      task_.Await(Deadline::After(nanoseconds));
      task_.Hold();
    } else if (phase_ == Phase::kScrubbing) {
      const int64_t end = MonotonicNanoseconds() + nanoseconds;
      Scrub(pool, [end] { return MonotonicNanoseconds() < end; });
    }
  }

  // After an evacuation, which leaves the young regions walkable. The pause's
  // own workers do it.
  void Begin(evacuation::WorkerPool& pool, int workers) {
    for (heap::RegionIndex i = heap_.first_region(); i < heap_.used_limit();
         ++i) {
      const heap::Region& region = heap_.region(i);
      if (region.is_old() && region.head == i) {
        heap_.snapshot().LimitAt(heap_.BeginOf(i)) = region.top;
      }
    }
    SetState(State::kMarking);
    marking_ =
        std::make_unique<Marking>(heap_, client_, Supervisor{task_}, pool_);
    phase_ = Phase::kMarking;

    const heap::Roots roots(heap_, client_);
    pool.ForEach(workers, roots.CountPartitions(), [&](size_t partition) {
      roots.VisitForMarking(partition, [&](Slot* root) { Keep(root); });
    });
    pool.ForEach(workers, heap_.used_limit() - heap_.first_region(),
                 [&](size_t i) {
                   KeepTargetsIfYoung(heap_.first_region() +
                                      static_cast<heap::RegionIndex>(i));
                 });
  }

  // Adds to an evacuation's plan what the later phases need of it.
  void Contribute(evacuation::Plan& plan, Bytes copy_budget) {
    if (phase_ == Phase::kScrubbing && IsMixedDue()) {
      regions_->ReleaseGarbage();
      heap::ReleaseDependents(client_);
      SetState(State::kNone);
      phase_ = Phase::kMixed;
    }
    if (regions_ == nullptr || !regions_->has_groups()) return;
    plan.remembered = &regions_->remembered();
    if (phase_ == Phase::kMixed) {
      plan.old_groups = regions_->TakeGroups(copy_budget);
    }
  }

  // The next two come after the evacuation.
  void Remark(const OldRegions::Limits& limits) {
    task_.Poll();
    Mark();
    EndMarking(heap_, client_, marking_->crew(), heap::Marking::kConcurrent);
    SetState(State::kComplete);
    const auto marked = [this](heap::RegionIndex region) {
      return marking_->LiveIn(region);
    };
    regions_ = std::make_unique<OldRegions>(heap_, marked, limits);
    marking_.reset();
    next_to_scrub_ = 0;
    phase_ = Phase::kScrubbing;
  }
  // If it was time, returns OldRegions::kept_size.
  std::optional<Bytes> TryEnd() {
    if (phase_ != Phase::kMixed || regions_->has_groups()) return std::nullopt;
    phase_ = Phase::kIdle;
    return std::exchange(regions_, nullptr)->kept_size();
  }

  void Abandon() {
    if (phase_ == Phase::kIdle) return;
    task_.Interrupt();
    heap_.snapshot().TakeKept();
    for (heap::RegionIndex i = heap_.first_region(); i < heap_.used_limit();
         ++i) {
      const heap::Offset limit =
          std::exchange(heap_.snapshot().LimitAt(heap_.BeginOf(i)), {});
      heap_.marks().Drain({heap_.BeginOf(i), limit}, [](heap::Offset) {});
    }
    SetState(State::kNone);
    marking_.reset();
    regions_.reset();
    phase_ = Phase::kIdle;
  }

 private:
  // The markers wait while a pause holds the task, and stop only for good.
  struct Supervisor {
    static constexpr bool kResumes = false;
    bool ShouldGoOn() const { return task.ShouldGoOn(); }
    static void Report(Bytes) {}

    const BackgroundTask& task;
  };

  using Marking = SnapshotMarking<Client, Supervisor>;
  using State = heap::Snapshot::State;
  using Slot = Client::Slot;

  void Keep(const Slot* slot) {
    heap_.snapshot().Keep(slot->Load(heap_.base()));
  }

  void KeepTargetsIfYoung(heap::RegionIndex index) {
    const heap::Region& region = heap_.region(index);
    if (!region.is_young() || region.head != index) return;
    const auto keep = [this](const Slot* slot) { Keep(slot); };
    for (heap::Extent rest = heap_.UsedPartOf(index); !rest.empty();) {
      const heap::Object object = heap_.At(rest.begin);
      if (object.header().is_filler()) {
        rest.begin += Bytes(object.header().filler_size());
        continue;
      }
      const auto shape = client_.ShapeOf(object.header().class_index());
      heap::ForEverySlot(shape, object, keep);
      heap::ForEachDependentRoot<Client>(shape, object, keep);
      if (region.is_humongous()) return;
      rest.begin += shape.SizeOf(object);
    }
  }

  void SetState(State state) {
    heap_.snapshot().set_state(state);
    client_.ForEachMutator([this](heap::MutatorState& mutator) {
      heap_.snapshot().Inform(mutator);
    });
  }

  void RunConcurrently() {
    if (phase_ == Phase::kMarking) return Mark();
    Scrub(pool_, [this] { return task_.ShouldGoOn(); });
  }

  void Mark() { marking_->Trace(pool_.size()); }

  // A region that has been claimed is finished, so this can stop and go on.
  void Scrub(evacuation::WorkerPool& pool, FunctionRef<bool()> should_go_on) {
    const Scrubber scrubber(heap_, client_, *regions_);
    const std::span<const heap::Extent> all = regions_->inhabited();
    pool.Run(pool.size(), [&](int) {
      for (size_t i; should_go_on() && (i = next_to_scrub_++) < all.size();) {
        scrubber.Scrub(all[i]);
      }
    });
  }

  heap::Heap& heap_;
  Client& client_;
  evacuation::WorkerPool pool_;
  BackgroundTask task_;
  Phase phase_ = Phase::kIdle;

  // While marking.
  std::unique_ptr<Marking> marking_;
  // From the remark on.
  std::unique_ptr<OldRegions> regions_;
  std::atomic<size_t> next_to_scrub_ = 0;
};

}  // namespace tenon::collectors

#endif  // TENON_COLLECTORS_GENERATIONAL_OLD_CYCLE_H_
