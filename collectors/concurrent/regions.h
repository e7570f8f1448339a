#ifndef TENON_COLLECTORS_CONCURRENT_REGIONS_H_
#define TENON_COLLECTORS_CONCURRENT_REGIONS_H_

#include <atomic>
#include <cstdint>
#include <vector>

#include "base/function_ref.h"
#include "base/units.h"
#include "base/virtual_memory.h"
#include "collectors/options.h"
#include "heap/heap.h"
#include "heap/mark_bitmap.h"
#include "heap/mutator_allocator.h"
#include "heap/mutator_state.h"
#include "heap/snapshot.h"
#include "heap/space.h"

namespace tenon::collectors::concurrent {

// All the objects of a region are of one age. The first two are young.
enum class Age : uint8_t { kNew, kSurvivor, kOld };

// Hands memory to the mutators, and knows what each region is to the collector.
//
// Two pauses of a cycle make every thread take a new buffer from a new region,
// so all of a young region's objects are of one era:
//
//   before the marking   It is *covered*: its marks tell what lives.
//   until objects move   It is *unscanned*: all counts as live, and may refer
//                        to from-space. Fillers make it walkable.
//   after that           It needs nothing.
//
// An old region is never walked. A bitmap, `objects`, lists what it holds, and
// a marking of the old generation strikes out the dead. In young regions that
// same bitmap has the marks of a young marking, and is clear between cycles. So
// promoting a region in place changes only its age.
//
// A region is stamped before any object in it exists, and a free one has no
// stamp. So the cycle never asks the heap about a region that a mutator may be
// claiming.
class Regions {
 public:
  enum class Reserve : uint8_t { kSpare, kUse };
  enum class Generations : uint8_t { kYoung, kOld, kBoth };

  Regions(heap::Heap& heap, const Options& options);

  void Attach(heap::MutatorState& mutator) { allocator_.Attach(mutator); }
  void Retire(heap::MutatorState& mutator);
  // Null if there is no room.
  heap::Offset TryAllocate(heap::MutatorState& mutator, Bytes size,
                           Reserve reserve);
  // The total that has been handed to mutators.
  Bytes allocated() const {
    return Bytes(allocated_.load(std::memory_order_relaxed));
  }

  // Mutators leave this much free for copies.
  void set_reserve(Bytes size) { reserve_ = heap_.RegionsFor(size); }
  // What they may still take.
  Bytes available() const;

  heap::Snapshot& young_snapshot() { return young_snapshot_; }
  heap::MarkBitmap objects() const { return young_snapshot_.marks(); }
  heap::Extent ExtentOf(heap::RegionIndex region) const {
    return {heap_.BeginOf(region), heap_.BeginOf(region + 1)};
  }

  Age AgeOf(heap::RegionIndex region) const {
    return entries_[region].age.load(std::memory_order_acquire);
  }
  // Null and the immortal objects are not young.
  bool IsYoung(heap::Offset place) const {
    return place >= first_place_ &&
           AgeOf(static_cast<heap::RegionIndex>(place.value() >> shift_)) !=
               Age::kOld;
  }
  // Of a whole run. Thread-safe.
  void SetAge(heap::RegionIndex head, Age age);
  Bytes old_size() const { return heap_.region_size() * old_regions_.load(); }

  // An old region is unscanned when it has gained objects in this cycle, whose
  // cards say nothing yet.
  bool IsUnscanned(heap::RegionIndex head) const {
    return entries_[head].is_unscanned.load(std::memory_order_acquire);
  }
  void StampUnscanned(heap::RegionIndex head);

  // Visits the first region of each run that is not new, or is unscanned.
  void ForEachStamped(FunctionRef<void(heap::RegionIndex)> visit) const;
  // The first regions of the runs that a snapshot covers.
  std::vector<heap::RegionIndex> CoveredBy(
      const heap::Snapshot& snapshot) const;

  // Comes before the first pause of a cycle. Young regions that are claimed
  // until that pause are covered too.
  void Cover(Generations generations, heap::Snapshot& snapshot);
  void Uncover(heap::RegionIndex head, heap::Snapshot& snapshot) const {
    SetLimit(snapshot, head, heap::Offset());
  }
  // In a pause, after which each mutator is retired before it allocates.
  void BeginUnscannedEra() { BeginEra(true); }
  void BeginSettledEra() { BeginEra(false); }
  void EndCycle();

  // Frees a run that no snapshot covers, and in which nothing is marked.
  void Release(heap::RegionIndex head);
  // Gives back the free regions beyond the lowest `keep` bytes.
  void ReturnMemory(Bytes keep);

  // Around a full collection. Afterwards all is old, and the caller lists the
  // objects of the runs that this returns.
  void ForgetAges();
  std::vector<heap::RegionIndex> MakeAllOld();

 private:
  // All zero for a free region.
  struct Entry {
    std::atomic<Age> age;
    std::atomic<bool> is_unscanned;
  };

  void Fill(heap::Extent gap) const;
  void BeginEra(bool is_unscanned);
  void Stamp(heap::RegionIndex head);
  void Include(heap::RegionIndex head);
  void Cover(heap::RegionIndex head, heap::Snapshot& snapshot);
  void SetLimit(heap::Snapshot& snapshot, heap::RegionIndex head,
                heap::Offset limit) const;

  heap::Heap& heap_;
  const Options& options_;
  const int shift_;
  const heap::Offset first_place_;
  VirtualMemory tables_;
  Entry* entries_ = nullptr;
  heap::Snapshot young_snapshot_;
  heap::MutatorAllocator allocator_;

  // What a region that a mutator claims is stamped with.
  std::atomic<heap::Snapshot*> covering_ = nullptr;
  std::atomic<bool> is_era_unscanned_ = false;
  // No run that begins here or beyond has ever been stamped or covered.
  std::atomic<heap::RegionIndex> limit_ = 0;
  std::atomic<uint32_t> old_regions_ = 0;
  std::atomic<uint32_t> reserve_ = 0;
  alignas(kCacheLineSize) std::atomic<size_t> allocated_ = 0;
};

}  // namespace tenon::collectors::concurrent

#endif  // TENON_COLLECTORS_CONCURRENT_REGIONS_H_
