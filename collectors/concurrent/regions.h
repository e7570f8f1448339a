#ifndef TENON_COLLECTORS_CONCURRENT_REGIONS_H_
#define TENON_COLLECTORS_CONCURRENT_REGIONS_H_

#include <atomic>
#include <cstdint>
#include <vector>

#include "base/units.h"
#include "collectors/options.h"
#include "heap/heap.h"
#include "heap/mutator_allocator.h"
#include "heap/mutator_state.h"
#include "heap/space.h"

namespace tenon::collectors::concurrent {

// Hands memory to the mutators, and knows what each region is to the cycle.
//
// The two pauses that begin an era make every thread take a new buffer from a
// new region, so all of a region's objects are of one era:
//
//   before the marking   It is *covered*: its marks tell what lives.
//   until objects move   It is *parsed*: all counts as live, and may refer to
//                        from-space. Fillers make it walkable. Regions that
//                        take copies are parsed too.
//   after that           It needs nothing.
//
// A region is stamped with its era before any object in it exists, and a free
// one has no stamp. So the cycle never asks the heap about a region that a
// mutator may be claiming.
class Regions {
 public:
  enum class Era : uint8_t { kCovered, kParsed, kSettled };
  enum class Reserve : uint8_t { kSpare, kUse };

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

  // Comes before the first pause of a cycle.
  void CoverAll();
  // In a pause, after which each mutator is retired before it allocates.
  void BeginEra(Era era);
  // Removes all stamps, at the end of a cycle or in a full collection.
  void Forget();

  // These list the first regions of runs.
  std::vector<heap::RegionIndex> Covered() const;
  std::vector<heap::RegionIndex> Parsed() const;
  void StampParsed(heap::Offset place) {
    is_parsed_[heap_.IndexOf(place)].store(true, std::memory_order_relaxed);
  }

  // Frees a covered run, whose marks are clear.
  void Release(heap::RegionIndex head);
  // Gives back the free regions beyond the lowest `keep` bytes.
  void ReturnMemory(Bytes keep);

 private:
  void Fill(heap::Extent gap) const;
  void Stamp(heap::Offset place);
  void SetLimit(heap::RegionIndex region, heap::Offset limit) const;
  void Cover(heap::RegionIndex region) const;

  heap::Heap& heap_;
  const Options& options_;
  heap::MutatorAllocator allocator_;
  std::atomic<Era> era_ = Era::kCovered;
  std::atomic<uint32_t> reserve_ = 0;
  std::atomic<size_t> allocated_ = 0;
  // Empty until the first cycle.
  std::vector<std::atomic<bool>> is_parsed_;
};

}  // namespace tenon::collectors::concurrent

#endif  // TENON_COLLECTORS_CONCURRENT_REGIONS_H_
