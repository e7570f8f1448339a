#ifndef TENON_COLLECTORS_GENERATIONAL_COLLECTOR_H_
#define TENON_COLLECTORS_GENERATIONAL_COLLECTOR_H_

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>

#include "base/function_ref.h"
#include "base/units.h"
#include "collectors/compactor.h"
#include "collectors/generations.h"
#include "collectors/old_cycle.h"
#include "collectors/options.h"
#include "collectors/pause_log.h"
#include "collectors/reference_processor.h"
#include "collectors/verifier.h"
#include "evacuation/evacuator.h"
#include "heap/client.h"
#include "heap/heap.h"
#include "heap/mutator_state.h"

namespace tenon::collectors {

// Evacuates the young generation when eden is full. The old generation is
// marked concurrently and evacuated a part at a time; if that is too slow, the
// whole heap is compacted. Pauses run in parallel. It needs the card barrier
// set. collectors/no_collector.h describes the members.
template <heap::Client Client>
class GenerationalCollector {
 public:
  static constexpr const char* kName = "Generational";
  static constexpr Pool kPools[] = {
      Pool::Of("Eden Space", heap::RegionKind::kEden,
               heap::RegionKind::kYoungHumongous),
      Pool::Of("Survivor Space", heap::RegionKind::kSurvivor),
      Pool::Rest("Old Gen")};
  static constexpr Activity kActivities[] = {
      {"Young", "Young Generation", "end of minor GC"},
      {"Full", "Old Generation", "end of major GC"}};
  static constexpr Description kDescription = {kPools, kActivities};

  GenerationalCollector(heap::Heap& heap, Client& client,
                        const Options& options)
      : heap_(heap),
        client_(client),
        options_(options),
        generations_(heap, options) {}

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
      client_.WithWorldStopped([&] {
        // Another thread may have run out at the same time, and collected.
        if (generations_.collections() == collections) {
          has_room = MakeRoom(size);
        }
      });
    }
    return {};
  }

  void Collect(const char* cause) {
    client_.WithWorldStopped([&] { CollectFull(cause, Thoroughness::kQuick); });
  }
  void CollectYoungOnly(const char* cause) {
    client_.WithWorldStopped([&] { CollectYoung(cause); });
  }

  // For tests, which may ask when no pause is under way.
  OldCycle<Client>::Phase old_phase() const {
    return machinery_ ? machinery_->cycle.phase() : Phase::kIdle;
  }

  Usage usage() const { return generations_.usage(); }

 private:
  using Phase = OldCycle<Client>::Phase;
  using SoftReferences = evacuation::SoftReferences;

  // Made at the first collection, as the workers are.
  struct Machinery {
    Machinery(heap::Heap& heap, Client& client, Generations& generations)
        : evacuator(heap, client, generations.pool()),
          cycle(heap, client, generations.ConcurrentWorkers()) {}

    evacuation::Evacuator<Client> evacuator;
    OldCycle<Client> cycle;
  };

  Machinery& machinery() {
    if (!machinery_) {
      machinery_ = std::make_unique<Machinery>(heap_, client_, generations_);
    }
    return *machinery_;
  }

  // Tries ever more costly collections. Returns false if memory has run out.
  bool MakeRoom(Bytes size) {
    constexpr const char* kCause = "Allocation Failure";
    if (!generations_.WantsFull() && CollectYoung(kCause) &&
        heap_.CanClaim(size)) {
      return true;
    }
    CollectFull(kCause, Thoroughness::kQuick);
    const bool futile = generations_.GiveUpIfFutile();
    if (!futile && heap_.CanClaim(size)) return true;

    const Bytes used = heap_.used();
    CollectFull("Last Resort", Thoroughness::kLastResort);
    return heap_.CanClaim(size) &&
           (!futile || used - heap_.used() > heap_.capacity() / 50);
  }

  // Returns false if the heap ran out of room for the survivors.
  bool CollectYoung(const char* cause) {
    auto& [evacuator, cycle] = machinery();
    cycle.Suspend();
    Prepare("before a young collection");
    PauseLog log(options_, heap_, generations_.collections(), "Young", cause);

    const evacuation::Plan plan = PlanYoung(cycle, log);
    evacuator.Evacuate(plan);
    log.EndPhase("Evacuate");
    ReferenceProcessor(heap_, client_, evacuator.crew()).Run();
    log.EndPhase("Process references");
    const bool ran_out = heap_.free_regions() == 0;
    const evacuation::Outcome outcome = evacuator.Finish();
    log.EndPhase("Free regions");

    if (!plan.begins_marking && cycle.TryRemark(generations_.MixedLimits())) {
      generations_.CloseOldRegions();
      log.set_kind("Young (Prepare Mixed)");
      log.EndPhase("Remark");
    }
    if (cycle.TryEnd()) generations_.EndOld();

    for (int i = 0; const auto& worker : evacuator.crew().workers()) {
      log.Worker(i++, worker->outcome());
    }
    generations_.EndYoung(log, evacuator.collection_set().movable_size(),
                          outcome, cycle.next_group_size());
    Conclude("after a young collection");
    cycle.Resume();
    return !ran_out || outcome.failed == Bytes(0);
  }

  evacuation::Plan PlanYoung(OldCycle<Client>& cycle, PauseLog& log) {
    evacuation::Plan plan = generations_.BeginYoung();
    if (cycle.phase() == Phase::kIdle && generations_.WantsMarking()) {
      cycle.Begin(plan, generations_.IsMemoryShort() ? SoftReferences::kClear
                                                     : SoftReferences::kKeep);
      generations_.AtMarkingStart();
      log.set_kind("Young (Concurrent Start)");
    } else {
      cycle.Contribute(plan);
      log.set_kind(cycle.phase() == Phase::kMixed ? "Young (Mixed)"
                                                  : "Young (Normal)");
    }
    return plan;
  }

  void CollectFull(const char* cause, Thoroughness thoroughness) {
    machinery().cycle.Suspend();
    Prepare("before a full collection");
    PauseLog log(options_, heap_, generations_.collections(), "Full", cause);
    machinery().cycle.Abandon();
    const bool clear_soft = thoroughness == Thoroughness::kLastResort ||
                            generations_.IsMemoryShort();
    const std::optional<heap::RegionIndex> open_region =
        Compactor(heap_, client_, generations_.pool(),
                  generations_.WorkersFor(heap_.used()))
            .Run(thoroughness,
                 clear_soft ? SoftReferences::kClear : SoftReferences::kKeep,
                 log);
    generations_.EndFull(log, open_region);
    Conclude("after a full collection");
  }

  void Prepare(const char* when) {
    client_.ForEachMutator([](heap::MutatorState& mutator) {
      heap::MutatorAllocator::Retire(mutator);
    });
    if (options_.verify) Verifier(heap_, client_, when).Run();
  }

  void Conclude(const char* when) {
    if (!options_.verify) return;
    generations_.PoisonFreed();
    Verifier(heap_, client_, when).Run();
  }

  // Mostly young collections, with a full one now and then to move old objects.
  void Stress() {
    constexpr uint64_t kYoungPerFull = 32;
    if (++stressed_allocations_ % options_.stress_interval != 0) return;
    client_.WithWorldStopped([&] {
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
  std::unique_ptr<Machinery> machinery_;
  std::atomic<uint64_t> stressed_allocations_ = 0;
};

}  // namespace tenon::collectors

#endif  // TENON_COLLECTORS_GENERATIONAL_COLLECTOR_H_
