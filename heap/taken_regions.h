#ifndef TENON_HEAP_TAKEN_REGIONS_H_
#define TENON_HEAP_TAKEN_REGIONS_H_

#include <atomic>
#include <cstdint>
#include <optional>
#include <vector>

namespace tenon::heap {

using RegionIndex = uint32_t;

// A bit for each region, which threads set and clear without a lock. Whoever
// sets a bit owns the region, and sees all that its last owner wrote.
//
// A run is taken a word at a time, and given back if a later word fails. So for
// a moment a search may pass over regions that end up free.
class TakenRegions {
 public:
  // All from `first` to `end` are free.
  void Initialize(RegionIndex first, RegionIndex end);

  // The lowest free run that ends at or below `limit`. After a race with
  // GiveBack it may be a higher one.
  std::optional<RegionIndex> Find(uint32_t length, RegionIndex limit);
  // Takes that run.
  std::optional<RegionIndex> Take(uint32_t length, RegionIndex limit);
  bool TryTake(RegionIndex first, uint32_t length);
  void GiveBack(RegionIndex first, uint32_t length);

  // The first such region from `from` on, or `limit`.
  RegionIndex NextFree(RegionIndex from, RegionIndex limit) const {
    return Next(from, limit, ~uint64_t{0});
  }
  RegionIndex NextTaken(RegionIndex from, RegionIndex limit) const {
    return Next(from, limit, 0);
  }

 private:
  RegionIndex Next(RegionIndex from, RegionIndex limit, uint64_t invert) const;
  std::optional<RegionIndex> FindFrom(RegionIndex from, uint32_t length,
                                      RegionIndex limit) const;

  std::vector<std::atomic<uint64_t>> words_;
  RegionIndex first_ = 0;
  // Where a search begins. One that fails goes back to `first_`.
  std::atomic<RegionIndex> hint_ = 0;
};

}  // namespace tenon::heap

#endif  // TENON_HEAP_TAKEN_REGIONS_H_
