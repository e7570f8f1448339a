#ifndef TENON_COLLECTORS_GENERATIONAL_COLLECTOR_H_
#define TENON_COLLECTORS_GENERATIONAL_COLLECTOR_H_

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <utility>

#include "base/function_ref.h"
#include "base/units.h"
#include "collectors/common/collector_log.h"
#include "collectors/common/reference_processor.h"
#include "collectors/compaction/compactor.h"
#include "collectors/compaction/last_resorts.h"
#include "collectors/generational/card_refinement.h"
#include "collectors/generational/chores.h"
#include "collectors/generational/generations.h"
#include "collectors/generational/invariants.h"
#include "collectors/generational/old_cycle.h"
#include "collectors/options.h"
#include "evacuation/evacuator.h"
#include "heap/client.h"
#include "heap/heap.h"
#include "heap/mutator_state.h"
#include "heap/root_rounds.h"

namespace tenon::collectors {

// Evacuates the young generation when eden is full. The old generation is
// marked concurrently and evacuated a part at a time; if that is too slow, the
// whole heap is compacted. Pauses run in parallel. It needs the card barrier
// set. collectors/no_collector.h describes the members.
template <heap::Client Client>
class GenerationalCollector {
 public:
  static constexpr const char* kName = "Generational";
  // Monitoring libraries know only HotSpot's names, and G1 is the nearest kin.
  static constexpr Pool kPools[] = {
      Pool::Of("G1 Eden Space", heap::RegionKind::kEden,
               heap::RegionKind::kYoungHumongous),
      Pool::Of("G1 Survivor Space", heap::RegionKind::kSurvivor),
      Pool::Rest("G1 Old Gen")};
  static constexpr Activity kActivities[] = {
      {"Young", "G1 Young Generation", "end of minor GC"},
      {"Full", "G1 Old Generation", "end of major GC"}};
  static constexpr Description kDescription = {kPools, kActivities};

  GenerationalCollector(heap::Heap& heap, Client& client,
                        const Options& options)
      : heap_(heap),
        client_(client),
        options_(options),
        generations_(heap, options) {}

  // While all that its thread uses is still there.
  ~GenerationalCollector() {
    if (machinery_) machinery_->chores.Stop();
  }

  void Attach(heap::MutatorState& mutator) {
    generations_.allocator().Attach(mutator);
  }
  void Detach(heap::MutatorState& mutator) {
    generations_.allocator().Retire(mutator);
  }

  heap::Offset Allocate(heap::MutatorState& mutator, Bytes size) {
    if (options_.stress_interval != 0) [[unlikely]] {
      Stress();
    }
    for (bool has_room = true; has_room;) {
      const uint64_t collections = generations_.collections();
      const heap::Offset object =
          generations_.allocator().TryAllocate(mutator, size);
      if (!object.is_null()) [[likely]] {
        return object;
      }
      heap::WithWorldStopped(client_, "CollectForAllocation", [&] {
        // Another thread may have run out at the same time, and collected.
        if (generations_.collections() == collections) {
          has_room = MakeRoom(size);
        }
      });
    }
    return {};
  }

  void Collect(const char* cause) {
    heap::WithWorldStopped(client_, "CollectFull",
                           [&] { CollectFull(cause, Thoroughness::kQuick); });
  }
  // The caller takes a cycle from pause to pause, and is safe between them. One
  // that is under way may have found alive what has since died, so it does not
  // count.
  void CollectConcurrently(const char* cause, Surplus surplus)
    requires requires(Client client, FunctionRef<void()> action) {
      client.WhileSafe(action);
    }
  {
    std::optional<uint64_t> earlier;
    for (;;) {
      bool is_over = false;
      heap::WithWorldStopped(client_, "CollectConcurrently", [&] {
        if (!earlier) earlier = markings_begun_;
        is_marking_wanted_ |= markings_begun_ == *earlier;
        if (!options_.concurrent_marking ||
            !CollectYoung(cause, Timing::kEarly)) {
          is_marking_wanted_ = false;
          CollectFull(cause, Thoroughness::kQuick);
        }
        is_over = markings_ended_ > *earlier &&
                  (surplus == Surplus::kKeep || old_phase() != Phase::kMixed);
        if (is_over && surplus == Surplus::kReturn) generations_.Shrink();
      });
      if (is_over) return;
      client_.WhileSafe([&] { machinery_->cycle.AwaitWork(); });
    }
  }
  void HastenMarking(const char* cause) {
    if (!options_.concurrent_marking) return Collect(cause);
    heap::WithWorldStopped(client_, "CollectForMetadata", [&] {
      is_marking_wanted_ =
          old_phase() == Phase::kIdle || old_phase() == Phase::kMixed;
      CollectYoung(cause, Timing::kEarly);
    });
  }

  Usage usage() const { return generations_.usage(); }

  // The rest is for Chores.
  void SwapCards() {
    heap::WithWorldStopped(client_, "SwapCards", [&] {
      const int64_t start = MonotonicNanoseconds();
      machinery().refinement.Swap(machinery().cycle.regions());
      client_.ForEachMutator(
          [&](heap::MutatorState& mutator) { Attach(mutator); });
      generations_.EndCardSwap(start);
    });
  }
  void SweepCards() { machinery_->refinement.Sweep(client_); }

  // Takes one step through a whole cycle, and after the last gives memory back.
  // Returns whether more are to come.
  bool StepWhileIdle(bool is_first) {
    bool has_more = false;
    heap::WithWorldStopped(client_, "CollectWhileIdle", [&] {
      if (is_first) is_marking_wanted_ |= options_.concurrent_marking;
      CollectYoung("Idle", Timing::kEarly);
      has_more = is_marking_wanted_ || old_phase() != Phase::kIdle;
      if (!has_more) generations_.Shrink();
    });
    return has_more;
  }
  bool is_marking_or_scrubbing() const { return machinery_->cycle.is_busy(); }

 private:
  friend struct GenerationalTestPeer;

  using Phase = OldCycle<Client>::Phase;

  enum class Kind : uint8_t {
    kNormal,
    kConcurrentStart,
    kPrepareMixed,
    kMixed
  };
  // Whether eden has had the time to fill.
  enum class Timing : uint8_t { kOnTime, kEarly };

  static const char* NameOf(Kind kind) {
    constexpr const char* kNames[] = {"Young (Normal)",
                                      "Young (Concurrent Start)",
                                      "Young (Prepare Mixed)", "Young (Mixed)"};
    return kNames[static_cast<int>(kind)];
  }

  // Made at the first collection, as the workers are.
  struct Machinery {
    Machinery(GenerationalCollector& collector, heap::Heap& heap,
              Client& client, const Options& options, Generations& generations)
        : evacuator(heap, client, generations.pool()),
          cycle(heap, client, generations.ConcurrentWorkers()),
          refinement(heap, options, generations.pool().size(),
                     generations.ConcurrentWorkers()),
          chores(collector, options, generations, refinement) {}

    evacuation::Evacuator<Client> evacuator;
    OldCycle<Client> cycle;
    CardRefinement refinement;
    Chores<GenerationalCollector> chores;
  };

  Machinery& machinery() {
    if (!machinery_) {
      machinery_ = std::make_unique<Machinery>(*this, heap_, client_, options_,
                                               generations_);
    }
    return *machinery_;
  }

  Phase old_phase() const {
    return machinery_ ? machinery_->cycle.phase() : Phase::kIdle;
  }

  bool MakeRoom(Bytes size) {
    const auto collect_young = [&] {
      return !generations_.WantsFull(machinery().cycle.regions() != nullptr) &&
             CollectYoung(LastResorts::kCause);
    };
    return generations_.last_resorts().MakeRoom(
        size, collect_young, [&](const char* cause, Thoroughness thoroughness) {
          CollectFull(cause, thoroughness);
        });
  }

  // Returns false if the heap ran out of room for the survivors.
  bool CollectYoung(const char* cause, Timing timing = Timing::kOnTime) {
    evacuation::Evacuator<Client>& evacuator = machinery().evacuator;
    OldCycle<Client>& cycle = machinery().cycle;
    const int64_t start = Prepare("before a young collection");
    if (generations_.IsCycleLate()) {
      cycle.Hurry(generations_.pool(),
                  static_cast<int64_t>(options_.pause_goal_nanoseconds() / 2));
    }
    const int64_t hurried = MonotonicNanoseconds() - start;
    const Kind kind = ChooseKind();
    if (kind == Kind::kMixed) {
      generations_.EndConcurrentWork();
      markings_ended_ = markings_begun_;
    }
    LogEntry log = generations_.BeginPause(NameOf(kind), cause, start);

    const evacuation::Plan plan = PlanYoung(kind);
    log.Workers(plan.workers);
    log.EndPhase("Prepare");
    evacuator.Evacuate(plan);
    log.EndPhase("Evacuate");
    ReferenceProcessor(heap_, client_, evacuator.crew()).Run(plan.roots);
    if (plan.old_groups != 0) FollowMovedLeaves();
    log.EndPhase("Process references");
    const bool ran_out = heap_.free_regions() == 0;
    const evacuation::Outcome outcome = evacuator.Finish();
    heap_.ReclaimTails([this](heap::RegionIndex head) {
      return heap_.region(head).is_humongous();
    });
    log.EndPhase("Free regions");

    if (kind == Kind::kConcurrentStart) {
      cycle.Begin(generations_.pool(), plan.workers);
      ++markings_begun_;
      log.EndPhase("Begin marking");
    } else if (kind == Kind::kPrepareMixed) {
      cycle.Remark(generations_.MixedLimits());
      generations_.CloseOldRegions();
      generations_.UpdateLeaves([&](heap::Offset leaf) {
        return heap_.snapshot().IsGarbage(leaf) ? heap::Offset() : leaf;
      });
      log.EndPhase("Remark");
    }
    if (const std::optional<Bytes> kept = cycle.TryEnd()) {
      generations_.EndOld(kept);
    }

    for (int i = 0; const auto& worker : evacuator.crew().workers()) {
      log.Worker(i++, worker->outcome());
    }
    generations_.EndYoung(log, evacuator.collection_set().movable_size(),
                          outcome, cycle.next_group_size(), hurried,
                          timing == Timing::kEarly);
    Conclude("after a young collection", kind == Kind::kPrepareMixed);
    if (options_.logs_serial_work) {
      log.SerialWork(generations_.pool().TakeSharedNanoseconds());
    }
    return !ran_out || outcome.failed == Bytes(0);
  }

  Kind ChooseKind() {
    const OldCycle<Client>& cycle = machinery().cycle;
    if (cycle.IsRemarkDue()) return Kind::kPrepareMixed;
    if (cycle.IsMixedDue()) return Kind::kMixed;
    return cycle.phase() == Phase::kIdle &&
                   (is_marking_wanted_ || generations_.WantsMarking())
               ? Kind::kConcurrentStart
               : Kind::kNormal;
  }

  void FollowMovedLeaves() {
    const auto& worker = machinery().evacuator.crew().leader();
    generations_.UpdateLeaves([&](heap::Offset leaf) {
      // One that could not move is about to become young.
      const heap::Offset place = worker.SurvivorOf(leaf);
      return worker.MayDie(place) ? heap::Offset() : place;
    });
  }

  evacuation::Plan PlanYoung(Kind kind) {
    evacuation::Plan plan = generations_.BeginYoung();
    if (kind == Kind::kConcurrentStart) {
      // Only what is old can be found dead, and with it what depends on it.
      if (std::exchange(is_marking_wanted_, false)) plan.tenuring_age = 0;
      generations_.AtMarkingStart();
    } else {
      machinery().cycle.Contribute(plan, generations_.MixedBudget());
    }
    plan.frees_watched =
        old_phase() == Phase::kIdle || old_phase() == Phase::kMixed;
    if (std::exchange(are_roots_listed_, true) && plan.old_groups == 0) {
      plan.roots = heap::RootScope::kYoung;
    }
    return plan;
  }

  void CollectFull(const char* cause, Thoroughness thoroughness) {
    const int64_t start = Prepare("before a full collection");
    generations_.EndConcurrentWork();
    LogEntry log = generations_.BeginPause("Full", cause, start);
    machinery().cycle.Abandon();
    markings_ended_ = ++markings_begun_;
    are_roots_listed_ = false;
    const std::optional<heap::RegionIndex> open_region =
        Compact(thoroughness, log);
    generations_.EndFull(log, open_region);
    Conclude("after a full collection", /*was_whole_heap=*/true);
  }

  std::optional<heap::RegionIndex> Compact(Thoroughness thoroughness,
                                           LogEntry& log) {
    Compactor compactor(heap_, client_, generations_.pool(),
                        generations_.WorkersFor(heap_.used()),
                        generations_.leaves());
    // The table of leaves would not learn of a watched one's death.
    if (generations_.leaves() == nullptr) compactor.WatchLargeObjects();
    return compactor.Run(thoroughness, log);
  }

  // Returns when the pause is taken to have begun. Verifying does not count.
  int64_t Prepare(const char* when) {
    const int64_t start = MonotonicNanoseconds();
    generations_.pool().TakeSharedNanoseconds();
    machinery().refinement.Settle();
    machinery().cycle.Suspend();
    client_.ForEachMutator([](heap::MutatorState& mutator) {
      heap::MutatorAllocator::Retire(mutator);
    });
    if (!options_.verify) return start;
    GenerationInvariants(heap_, client_, when).Check();
    return MonotonicNanoseconds();
  }

  void Conclude(const char* when, bool was_whole_heap) {
    heap::AfterCollection(client_, {.free = heap_.capacity() - heap_.used(),
                                    .was_whole_heap = was_whole_heap});
    if (options_.verify) {
      generations_.PoisonFreed();
      GenerationInvariants(heap_, client_, when).Check();
    }
    machinery().cycle.Resume();
    machinery().refinement.Survey();
    if constexpr (heap::StopsFromAnyThread<Client>) {
      machinery().chores.AfterCollection();
    }
  }

  // Mostly young collections, with a full one now and then to move old objects.
  // Halfway between them the card tables are swapped, and every other time
  // swept.
  void Stress() {
    constexpr uint64_t kYoungPerFull = 32;
    const auto interval = static_cast<uint64_t>(options_.stress_interval);
    const uint64_t position = ++stressed_allocations_ % interval;
    if (position == interval / 2) {
      SwapCards();
      if (generations_.collections() % 2 == 0) SweepCards();
    }
    if (position != 0) return;
    heap::WithWorldStopped(client_, "CollectForStress", [&] {
      if (generations_.collections() % kYoungPerFull == kYoungPerFull - 1) {
        CollectFull("Stress", Thoroughness::kQuick);
      } else {
        CollectYoung("Stress");
      }
    });
  }

  heap::Heap& heap_;
  Client& client_;
  const Options& options_;
  Generations generations_;
  // Before the policy would ask for one.
  bool is_marking_wanted_ = false;
  // Whether the latest collection was a young one.
  bool are_roots_listed_ = false;
  // They count full collections too. A marking has ended once the regions that
  // it found dead are free.
  uint64_t markings_begun_ = 0;
  uint64_t markings_ended_ = 0;
  std::atomic<uint64_t> stressed_allocations_ = 0;
  std::unique_ptr<Machinery> machinery_;
};

}  // namespace tenon::collectors

#endif  // TENON_COLLECTORS_GENERATIONAL_COLLECTOR_H_
