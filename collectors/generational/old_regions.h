#ifndef TENON_COLLECTORS_GENERATIONAL_OLD_REGIONS_H_
#define TENON_COLLECTORS_GENERATIONAL_OLD_REGIONS_H_

#include <cstdint>
#include <span>
#include <vector>

#include "base/function_ref.h"
#include "base/mutex.h"
#include "evacuation/remembered_set.h"
#include "heap/heap.h"
#include "heap/region_table.h"

namespace tenon::collectors {

// What a finished marking means for each old region: it is garbage, or worth
// evacuating, or stays.
class OldRegions {
 public:
  using Groups = evacuation::RememberedSet::Groups;

  struct Limits {
    // A region is worth evacuating if less than this is live.
    Bytes live_in_region;
    // What one pause may copy, and what it copies gladly.
    Bytes most_per_group;
    Bytes least_per_group;
  };

  // `marked` gives the size of the marked objects that begin in a region.
  OldRegions(heap::Heap& heap, FunctionRef<Bytes(heap::RegionIndex)> marked,
             const Limits& limits);

  evacuation::RememberedSet& remembered() { return remembered_; }
  // The used parts of the regions that hold anything live.
  std::span<const heap::Extent> inhabited() const { return inhabited_; }

  // What the objects that the marking kept will take up when all that is worth
  // evacuating has gone. It leaves out what was promoted meanwhile.
  Bytes kept_size() const { return kept_size_; }

  // Only once no dead object is left that might refer to them.
  void ReleaseGarbage();

  bool has_groups() const { return next_group_ < group_sizes_.size(); }
  Bytes next_group_size() const {
    return has_groups() ? group_sizes_[next_group_] : Bytes(0);
  }
  // The next group, and more while all that is live in them fits `budget`.
  Groups TakeGroups(Bytes budget);

  // Keeps card refinement from reading a region that is being scrubbed.
  Mutex& MutexOf(heap::Offset place) { return mutexes_[heap_.IndexOf(place)]; }

 private:
  struct Candidate {
    Bytes live;
    heap::RegionIndex region;
  };

  void FormGroups(std::vector<Candidate> candidates, const Limits& limits);

  heap::Heap& heap_;
  evacuation::RememberedSet remembered_;
  std::vector<heap::Extent> inhabited_;
  std::vector<heap::RegionIndex> garbage_;
  std::vector<Bytes> group_sizes_;
  size_t next_group_ = 0;
  Bytes kept_size_;
  heap::RegionTable<Mutex> mutexes_;
};

}  // namespace tenon::collectors

#endif  // TENON_COLLECTORS_GENERATIONAL_OLD_REGIONS_H_
