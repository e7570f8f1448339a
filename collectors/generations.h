#ifndef TENON_COLLECTORS_GENERATIONS_H_
#define TENON_COLLECTORS_GENERATIONS_H_

#include <atomic>
#include <cstdint>
#include <optional>

#include "base/units.h"
#include "collectors/generation_policy.h"
#include "collectors/old_regions.h"
#include "collectors/options.h"
#include "collectors/pause_log.h"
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
  uint64_t collections() const {
    return collections_.load(std::memory_order_acquire);
  }
  Usage usage() const;

  // The rest needs the world stopped.
  evacuation::WorkerPool& pool();
  // As many as a collection of `size` bytes can keep busy.
  int WorkersFor(Bytes size);
  int ConcurrentWorkers();
  bool WantsMarking() const { return policy_.WantsMarking(); }
  void AtMarkingStart() { policy_.AtMarkingStart(); }
  bool WantsFull() const { return policy_.WantsFull(Census::Of(heap_)); }
  bool IsMemoryShort() const { return policy_.IsMemoryShort(); }

  evacuation::Plan BeginYoung();
  OldRegions::Limits MixedLimits() const;
  // Keeps promotion out of the regions that a marking has judged.
  void CloseOldRegions() { old_space_.Reset(heap::Space::kUnlimited); }
  // The old generation has been collected, one way or the other.
  void EndOld();
  // `reserve` is what the next pause will copy from old regions.
  void EndYoung(const PauseLog& log, Bytes collected,
                const evacuation::Outcome& outcome, Bytes reserve);
  void EndFull(const PauseLog& log,
               std::optional<heap::RegionIndex> open_region);

  // Whether full collections keep following each other and freeing next to
  // nothing. Running out of memory is then kinder than going on.
  bool GiveUpIfFutile();

  // Overwrites what the last collection freed, so that a stale reference fails.
  void PoisonFreed();

 private:
  using Census = GenerationPolicy::Census;

  void OpenEden(Bytes reserve = Bytes(0));
  void EndPause(const PauseLog& log, bool evacuation_failed);

  heap::Heap& heap_;
  const Options& options_;
  GenerationPolicy policy_;
  heap::MutatorAllocator allocator_;
  heap::Space survivor_space_;
  heap::Space old_space_;
  std::optional<evacuation::WorkerPool> pool_;

  int64_t last_pause_end_;
  int futile_collections_ = 0;
  std::atomic<uint64_t> collections_ = 0;
  std::atomic<int64_t> pause_nanoseconds_ = 0;
  std::atomic<Bytes> committed_;
};

}  // namespace tenon::collectors

#endif  // TENON_COLLECTORS_GENERATIONS_H_
