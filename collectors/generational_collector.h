#ifndef TENON_COLLECTORS_GENERATIONAL_COLLECTOR_H_
#define TENON_COLLECTORS_GENERATIONAL_COLLECTOR_H_

#include <atomic>
#include <cstdint>
#include <optional>

#include "base/function_ref.h"
#include "base/units.h"
#include "collectors/compactor.h"
#include "collectors/generations.h"
#include "collectors/options.h"
#include "collectors/pause_log.h"
#include "collectors/reference_processor.h"
#include "collectors/verifier.h"
#include "evacuation/evacuator.h"
#include "heap/client.h"
#include "heap/heap.h"
#include "heap/mutator_state.h"

namespace tenon::collectors {

// Evacuates the young generation when eden is full, and compacts the whole heap
// when the old generation is. Both stop the world and run in parallel. It needs
// the card barrier. collectors/no_collector.h describes the members.
template <heap::Client Client>
class GenerationalCollector {
 public:
  static constexpr const char* kName = "Generational";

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

  Usage usage() const { return generations_.usage(); }

 private:
  using SoftReferences = evacuation::SoftReferences;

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
    Prepare("before a young collection");
    PauseLog log(options_, heap_, generations_.collections(), "Young", cause);
    auto& evacuator =
        evacuator_ ? *evacuator_
                   : evacuator_.emplace(heap_, client_, generations_.pool());

    evacuator.Evacuate(generations_.BeginYoung());
    log.EndPhase("Evacuate");
    ReferenceProcessor(heap_, client_, evacuator.crew()).Run();
    log.EndPhase("Process references");
    const bool ran_out = heap_.free_regions() == 0;
    const evacuation::Outcome outcome = evacuator.Finish();
    log.EndPhase("Free regions");

    for (int i = 0; const auto& worker : evacuator.crew().workers()) {
      log.Worker(i++, worker->outcome());
    }
    generations_.EndYoung(log, evacuator.collection_set().movable_size(),
                          outcome);
    Conclude("after a young collection");
    return !ran_out || outcome.failed == Bytes(0);
  }

  void CollectFull(const char* cause, Thoroughness thoroughness) {
    Prepare("before a full collection");
    PauseLog log(options_, heap_, generations_.collections(), "Full", cause);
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
    constexpr uint64_t kYoungPerFull = 16;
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
  // Made at the first collection, as the workers are.
  std::optional<evacuation::Evacuator<Client>> evacuator_;
  std::atomic<uint64_t> stressed_allocations_ = 0;
};

}  // namespace tenon::collectors

#endif  // TENON_COLLECTORS_GENERATIONAL_COLLECTOR_H_
