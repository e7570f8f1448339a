#include "collectors/generational/old_regions.h"

#include <algorithm>
#include <utility>

namespace tenon::collectors {

using evacuation::RememberedSet;
using heap::RegionIndex;

OldRegions::OldRegions(heap::Heap& heap, FunctionRef<Bytes(RegionIndex)> marked,
                       const Limits& limits)
    : heap_(heap), remembered_(heap), mutexes_(heap) {
  std::vector<Candidate> candidates;
  for (RegionIndex i = heap.first_region(); i < heap.used_limit(); ++i) {
    const heap::Region& region = heap.region(i);
    if (!region.is_old()) continue;
    const heap::Extent head = heap.UsedPartOf(region.head);
    const Bytes uncovered =
        head.end - std::max(head.begin, heap.snapshot().LimitAt(head.begin));
    const Bytes live = marked(region.head) + uncovered;
    if (live == Bytes(0)) {
      if (region.head == i) garbage_.push_back(i);
      continue;
    }
    inhabited_.push_back(heap.UsedPartOf(i));
    if (!region.is_humongous() && live < limits.live_in_region) {
      candidates.push_back({live, i});
      kept_size_ += marked(i);
    } else if (uncovered < head.size()) {
      kept_size_ += heap.region_size() - Bytes(region.reclaimed);
    }
  }
  FormGroups(std::move(candidates), limits);
}

// The emptiest regions go first. What does not fit waits for the next marking.
void OldRegions::FormGroups(std::vector<Candidate> candidates,
                            const Limits& limits) {
  std::ranges::sort(candidates, {}, &Candidate::live);
  Bytes total;
  for (const Candidate& candidate : candidates) total += candidate.live;
  const Bytes even_share =
      total / RememberedSet::kMaxGroups + heap_.region_size();
  const Bytes share = std::min(std::max(even_share, limits.least_per_group),
                               limits.most_per_group);

  for (const auto& [live, region] : candidates) {
    if (group_sizes_.empty() || group_sizes_.back() + live > share) {
      if (group_sizes_.size() == RememberedSet::kMaxGroups) return;
      group_sizes_.emplace_back();
    }
    group_sizes_.back() += live;
    remembered_.Assign(region,
                       static_cast<Groups>(1 << (group_sizes_.size() - 1)));
  }
}

OldRegions::Groups OldRegions::TakeGroups(Bytes budget) {
  Groups groups = 0;
  Bytes size;
  do {
    size += next_group_size();
    groups |= 1 << next_group_++;
  } while (has_groups() && size + next_group_size() <= budget);
  return groups;
}

void OldRegions::ReleaseGarbage() {
  for (const RegionIndex head : std::exchange(garbage_, {})) {
    heap_.snapshot().LimitAt(heap_.BeginOf(head)) = {};
    heap_.Release(head);
  }
}

}  // namespace tenon::collectors
