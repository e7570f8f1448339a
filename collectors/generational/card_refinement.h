#ifndef TENON_COLLECTORS_GENERATIONAL_CARD_REFINEMENT_H_
#define TENON_COLLECTORS_GENERATIONAL_CARD_REFINEMENT_H_

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "base/function_ref.h"
#include "base/mutex.h"
#include "base/virtual_memory.h"
#include "collectors/generational/old_regions.h"
#include "collectors/options.h"
#include "evacuation/card_slots.h"
#include "evacuation/worker_pool.h"
#include "heap/client.h"
#include "heap/heap.h"
#include "heap/region_table.h"

namespace tenon::collectors {

// Takes dirty cards off the next pause, while the mutators run.
//
// The barrier marks a card whatever it stores, and most of those that a program
// dirties in a large old generation refer to nothing young. To clean a card
// that a mutator may be marking would need a fence in the barrier. So there are
// two tables. A short stop gives the mutators the clean one, and orders all
// their stores before a sweep of the other. The sweep carries over only the
// cards that refer to a young object. Whatever a mutator stores meanwhile, seen
// by the sweep or not, it marks in its own table.
//
// A collection first merges what has not been swept, and so sees one table.
class CardRefinement {
 public:
  CardRefinement(heap::Heap& heap, const Options& options, int pause_workers,
                 int sweepers);

  // These two bracket each collection.
  void Settle();
  void Survey();

  // Whether the old generation is large enough for its cards to matter.
  bool MayBecomeDue();
  // Whether a sample of the cards threatens the pause goal, and this is a good
  // moment for a collection that is expected in `nanoseconds_left`.
  bool IsDue(double nanoseconds_left);

  // In a pause, after which the mutators need attaching anew. `regions` is the
  // old cycle's, if it has got that far.
  void Swap(OldRegions* regions);

  // Returns early if a collection begins.
  template <heap::Client Client>
  void Sweep(Client& client) {
    SweepWith([&](heap::Extent card) {
      bool has_young = false;
      const auto check = [&](Client::Slot* slot) {
        const heap::Offset target = slot->Load(heap_.base());
        has_young |= ages_[heap_.IndexOf(target)] != Age::kOld;
        if (regions_ != nullptr) regions_->remembered().Note(slot, target);
      };
      evacuation::ForEverySlotOnCards(heap_, client, card, check,
                                      [&](auto elements) {
                                        for (auto& slot : elements) {
                                          check(&slot);
                                        }
                                      });
      return has_young;
    });
  }

 private:
  // A watched region is swept as an old one, and referred to as a young one.
  enum class Age : uint8_t { kMaybeYoung, kOld, kWatched };

  using HasYoung = FunctionRef<bool(heap::Extent card)>;

  double TolerableCards() const TENON_REQUIRES(mutex_);
  double CardsOfOldRegions() const TENON_REQUIRES(mutex_);
  double EstimateDirtyCards() TENON_REQUIRES(mutex_);
  void SweepWith(HasYoung has_young);
  // Returns the number of cards that it has read.
  size_t Refine(heap::Extent used, HasYoung has_young) const;
  void MergeUnswept() TENON_REQUIRES(mutex_);
  void CleanRetired(heap::RegionIndex region) const;

  heap::Heap& heap_;
  const Options& options_;
  const int pause_workers_;
  evacuation::WorkerPool pool_;

  // A sweep holds the lock throughout, for its helpers too.
  Mutex mutex_;
  std::atomic<bool> collecting_ = false;
  // Empty during a collection.
  std::vector<heap::RegionIndex> old_ TENON_GUARDED_BY(mutex_);
  // Any free region may become eden.
  heap::RegionTable<Age> ages_{heap_};
  OldRegions* regions_ = nullptr;

  // Made at the first swap. The retired table is clean but for these regions.
  VirtualMemory second_table_;
  heap::CardTable retired_;
  std::atomic<heap::RegionIndex> next_unswept_ = 0;
  heap::RegionIndex unswept_end_ = 0;

  double nanoseconds_per_card_ TENON_GUARDED_BY(mutex_) = 400;
  int64_t rest_until_ TENON_GUARDED_BY(mutex_) = 0;
  uint64_t random_ TENON_GUARDED_BY(mutex_) = 1;
};

}  // namespace tenon::collectors

#endif  // TENON_COLLECTORS_GENERATIONAL_CARD_REFINEMENT_H_
