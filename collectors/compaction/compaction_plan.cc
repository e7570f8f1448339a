#include "collectors/compaction/compaction_plan.h"

#include <cstring>

#include "evacuation/worker_pool.h"

namespace tenon::collectors {

using heap::Extent;
using heap::Offset;
using heap::Region;
using heap::RegionIndex;
using heap::RegionKind;

CompactionPlan::CompactionPlan(heap::Heap& heap, const LiveMap& live)
    : heap_(heap),
      live_(live),
      region_shift_(heap.region_shift()),
      sources_(heap.used_limit()),
      next_destination_(heap.first_region()) {}

void CompactionPlan::Count(RegionIndex index) {
  const Region& region = heap_.region(index);
  if (!region.is_free() && region.head == index) {
    sources_[index].live = live_.Count(heap_.UsedPartOf(index));
  }
}

bool CompactionPlan::ShouldStay(RegionIndex index,
                                Thoroughness thoroughness) const {
  const Region& region = heap_.region(index);
  if (region.is_free() || !HasLive(region.head)) return false;
  if (heap_.region(region.head).is_pinned()) return true;
  if (thoroughness == Thoroughness::kLastResort) return false;
  constexpr size_t kToleratedWaste = 16;
  return region.is_humongous() || heap_.region_size() - sources_[index].live <
                                      heap_.region_size() / kToleratedWaste;
}

void CompactionPlan::Lay(Thoroughness thoroughness, SizeOf size_of) {
  for (RegionIndex i = heap_.first_region(); i < heap_.used_limit(); ++i) {
    const Region& region = heap_.region(i);
    sources_[i].moves = !ShouldStay(i, thoroughness);
    sources_[i].vacated = region.is_free() || !HasLive(region.head);
  }
  for (RegionIndex i = heap_.first_region(); i < heap_.used_limit(); ++i) {
    if (Stays(i) || !HasLive(i)) continue;
    if (heap_.region(i).is_humongous()) {
      LayHumongous(i, size_of(heap_.BeginOf(i)));
    } else {
      LayOrdinary(i, size_of);
    }
  }
}

void CompactionPlan::LayOrdinary(RegionIndex index, SizeOf size_of) {
  Source& source = sources_[index];
  const Extent used = heap_.UsedPartOf(index);
  source.split = used.begin;
  Bytes first_part;
  if (open_) {
    Extent& open = destinations_[*open_].extent;
    const Bytes room = heap_.region_size() - open.size();
    source.first = open.end;
    if (source.live <= room) {
      source.split = used.end;
      open.end += source.live;
      return;
    }
    source.split = live_.ObjectBefore(used, room);
    for (Bytes size;
         live_.RankOf(source.split) + (size = size_of(source.split)) <= room;) {
      source.split = live_.NextLive({source.split + size, used.end});
    }
    first_part = live_.RankOf(source.split);
    open.end += first_part;
  }
  const Offset next = NextDestination(1);
  source.second = next - first_part;
  open_ = destinations_.size();
  destinations_.push_back(
      {{next, source.second + source.live}, RegionKind::kOld});
}

void CompactionPlan::LayHumongous(RegionIndex head, Bytes size) {
  Source& source = sources_[head];
  source.split = heap_.BeginOf(head);
  source.second = NextDestination(heap_.region(head).run_length);
  source.live = size;
  destinations_.push_back(
      {{source.second, source.second + size}, RegionKind::kOldHumongous});
}

// The source's own regions qualify, so the search never passes them.
Offset CompactionPlan::NextDestination(uint32_t length) {
  RegionIndex first = next_destination_;
  for (; next_destination_ - first < length; ++next_destination_) {
    if (Stays(next_destination_)) first = next_destination_ + 1;
  }
  return heap_.BeginOf(first);
}

void CompactionPlan::Move(RegionIndex index) {
  Source& source = sources_[index];
  const Extent used = heap_.UsedPartOf(index);
  const Region& region = heap_.region(index);
  if (!region.is_humongous()) {
    MoveRuns({used.begin, source.split}, index);
    MoveRuns({source.split, used.end}, index);
  } else if (source.second != used.begin) {
    AwaitVacated({source.second, source.second + source.live}, index);
    std::memmove(heap_.At(source.second).address().As(),
                 heap_.At(used.begin).address().As(), source.live.count());
  }
  for (uint32_t i = 0; i < region.run_length; ++i) {
    sources_[index + i].vacated.store(true, std::memory_order_release);
  }
}

// Neighbours stay neighbours, so each run of live objects is one move.
void CompactionPlan::MoveRuns(Extent from, RegionIndex source) {
  from.begin = live_.NextLive(from);
  if (from.empty()) return;
  Offset to = NewPlaceOf(from.begin);
  AwaitVacated({to, to + Bytes(heap::kWordSize)}, source);
  while (!from.empty()) {
    const Extent run{from.begin, live_.NextDead(from)};
    if (to != run.begin) {
      std::memmove(heap_.At(to).address().As(),
                   heap_.At(run.begin).address().As(), run.size().count());
    }
    to += run.size();
    from.begin = live_.NextLive({run.end, from.end});
  }
}

void CompactionPlan::AwaitVacated(Extent extent, RegionIndex source) const {
  for (RegionIndex i = heap_.IndexOf(extent.begin);
       i < source && heap_.BeginOf(i) < extent.end; ++i) {
    for (evacuation::Backoff backoff;
         !sources_[i].vacated.load(std::memory_order_acquire);) {
      backoff.Wait();
    }
  }
}

std::optional<RegionIndex> CompactionPlan::Commit() {
  for (RegionIndex i = heap_.first_region(); i < heap_.used_limit(); ++i) {
    const Region& region = heap_.region(i);
    if (region.is_free()) continue;
    if (Stays(i)) {
      heap_.cards().Clean({heap_.BeginOf(i), heap_.BeginOf(i + 1)});
      if (region.head == i) {
        heap_.region(i).is_watched = false;
        heap_.Relabel(i, region.is_humongous() ? RegionKind::kOldHumongous
                                               : RegionKind::kOld);
      }
    } else {
      heap_.Release(i);
    }
  }
  for (const auto& [extent, kind] : destinations_) {
    heap_.Occupy(kind, extent.begin, extent.size());
    if (kind == RegionKind::kOld) {
      heap_.Fill({extent.end, heap_.RegionOf(extent.begin).top});
    }
  }
  if (!open_) return std::nullopt;
  return heap_.IndexOf(destinations_[*open_].extent.begin);
}

}  // namespace tenon::collectors
