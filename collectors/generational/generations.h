#ifndef TENON_COLLECTORS_GENERATIONAL_GENERATIONS_H_
#define TENON_COLLECTORS_GENERATIONAL_GENERATIONS_H_

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>

#include "base/units.h"
#include "collectors/common/caretaker.h"
#include "collectors/common/collector_log.h"
#include "collectors/compaction/last_resorts.h"
#include "collectors/generational/generation_policy.h"
#include "collectors/generational/old_regions.h"
#include "collectors/options.h"
#include "evacuation/plan.h"
#include "evacuation/worker_pool.h"
#include "heap/heap.h"
#include "heap/mutator_allocator.h"
#include "heap/space.h"

namespace tenon::collectors {

// The part of the generational collector that does not depend on the client:
// its spaces and workers, and the bookkeeping before and after each collection.
class Generations {
 public:
  Generations(heap::Heap& heap, const Options& options);

  // These may be called at any time.
  heap::MutatorAllocator& allocator() { return allocator_; }
  uint64_t collections() const { return log_.collections(); }
  Usage usage() const { return log_.usage(committed_); }
  IdleWatch::Reading ReadActivity();
  // Until eden is full, at the pace at which it has been filling.
  double NanosecondsLeft();

  // The rest needs the world stopped.
  LastResorts& last_resorts() { return last_resorts_; }
  evacuation::WorkerPool& pool();
  // As many as a collection of `size` bytes can keep busy.
  int WorkersFor(Bytes size);
  int ConcurrentWorkers();
  bool WantsMarking() const { return policy_.WantsMarking(); }
  void AtMarkingStart();
  bool WantsFull(bool is_marked) const {
    return policy_.WantsFull(Census::Of(heap_), is_marked);
  }
  bool IsCycleLate() const { return policy_.IsCycleLate(); }

  // Null unless there is to be deduplication.
  evacuation::LeafTable* leaves();
  // Replaces each of those leaves by its new place, or drops it if that is
  // null.
  void UpdateLeaves(FunctionRef<heap::Offset(heap::Offset)> place_of);

  LogEntry BeginPause(const char* kind, const char* cause, int64_t start);
  // For the log: the concurrent phases of a cycle, if any, are over.
  void EndConcurrentWork();
  evacuation::Plan BeginYoung();
  Bytes MixedBudget() const { return policy_.MixedBudget(before_); }
  OldRegions::Limits MixedLimits() const;
  // Keeps promotion out of the regions that a marking has judged.
  void CloseOldRegions() { old_space_.Reset(heap::Space::kUnlimited); }
  // The old generation has been collected, one way or the other.
  void EndOld(std::optional<Bytes> kept_by_marking = {});
  // `reserve` is what the next pause will copy from old regions. The time
  // that this one `lent` to the old cycle says nothing about the young one.
  void EndYoung(const LogEntry& log, Bytes collected,
                const evacuation::Outcome& outcome, Bytes reserve, int64_t lent,
                bool is_early);
  void EndFull(const LogEntry& log,
               std::optional<heap::RegionIndex> open_region);

  // Counts and logs the pause that began at `start`, which collects nothing.
  void EndCardSwap(int64_t start);

  // Right after a collection, gives back all that an idle program can spare.
  void Shrink();

  // Overwrites what the last collection freed, so that a stale reference fails.
  void PoisonFreed();

 private:
  using Census = GenerationPolicy::Census;

  void OpenEden(Bytes reserve = Bytes(0));
  void EndPause(const LogEntry& log, bool evacuation_failed);

  heap::Heap& heap_;
  const Options& options_;
  CollectorLog log_;
  LastResorts last_resorts_;
  GenerationPolicy policy_;
  heap::MutatorAllocator allocator_;
  heap::Space survivor_space_;
  heap::Space old_space_;
  std::optional<evacuation::WorkerPool> pool_;

  std::unique_ptr<evacuation::LeafTable> leaves_;

  // The log numbers pauses and concurrent cycles together.
  struct Cycle {
    uint64_t id;
    int64_t start;
  };
  std::optional<Cycle> cycle_;
  // As the pause began.
  Census before_;

  std::atomic<int64_t> last_pause_end_;
  std::atomic<Bytes> committed_;
  // As the last pause ended.
  std::atomic<Bytes> written_;
};

}  // namespace tenon::collectors

#endif  // TENON_COLLECTORS_GENERATIONAL_GENERATIONS_H_
