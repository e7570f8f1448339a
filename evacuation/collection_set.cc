#include "evacuation/collection_set.h"

#include "base/check.h"

namespace tenon::evacuation {

using heap::Header;
using heap::Object;
using heap::Offset;
using heap::Region;
using heap::RegionIndex;
using heap::RegionKind;

CollectionSet::CollectionSet(heap::Heap& heap)
    : heap_(heap),
      leases_(heap),
      fates_(VirtualMemory::Allocate(Bytes(heap.limit().value()) /
                                     heap::Heap::kMinRegionSize.count())),
      retained_(heap) {
  if (!fates_) ExitForLackOfMemory("the collection set");
}

void CollectionSet::Fates::Set(heap::Extent regions, Fate fate) const {
  for (Offset piece = regions.begin; piece < regions.end;
       piece += heap::Heap::kMinRegionSize) {
    // Every worker keeps reading this line, so it is seldom written.
    if ((*this)[piece] != fate) {
      EntryOf(piece).store(fate, std::memory_order_relaxed);
    }
  }
}

void CollectionSet::Select(const Plan& plan) {
  selected_.clear();
  old_extents_.clear();
  movable_size_ = Bytes(0);
  for (RegionIndex i = heap_.first_region(); i < heap_.used_limit(); ++i) {
    Region& region = heap_.region(i);
    Fate fate = Fate::kOld;
    if (region.is_old()) {
      fate = region.is_watched ? Fate::kStay : FateOfOld(i, plan);
      if (fate != Fate::kEvacuate) old_extents_.push_back(heap_.UsedPartOf(i));
    } else if (region.is_young() && region.head == i) {
      fate = region.is_pinned() || region.is_humongous() ? Fate::kStay
                                                         : Fate::kEvacuate;
    }
    if (fates()[heap_.BeginOf(i)] != fate) SetFate(i, fate);
    if (fate < Fate::kStay) continue;
    selected_.push_back(i);
    retained_[i].store(
        region.is_pinned() || (region.is_watched && !plan.frees_watched),
        std::memory_order_relaxed);
    if (region.is_watched) {
      region.referrers.store(0, std::memory_order_relaxed);
      continue;
    }
    if (plan.workers > 1) leases_.Vacate(heap_.UsedPartOf(i));
    if (!region.is_humongous()) movable_size_ += heap_.UsedPartOf(i).size();
  }
}

Fate CollectionSet::FateOfOld(RegionIndex index, const Plan& plan) const {
  if (plan.remembered == nullptr || plan.remembered->GroupOf(index) == 0) {
    return Fate::kOld;
  }
  if ((plan.remembered->GroupOf(index) & plan.old_groups) == 0) {
    return Fate::kRemember;
  }
  plan.remembered->Assign(index, 0);
  return heap_.region(index).is_pinned() ? Fate::kOld : Fate::kEvacuate;
}

void CollectionSet::Finish(FunctionRef<Bytes(Object)> size_of,
                           FunctionRef<bool(Object)> promotes) {
  std::vector<RegionIndex> emptied;
  emptied.reserve(selected_.size());
  for (const RegionIndex i : selected_) {
    if (!IsKept(i)) {
      emptied.push_back(i);
      continue;
    }
    if (Region& region = heap_.region(i); region.is_watched) {
      region.is_watched = region.has_few_referrers();
      continue;
    }
    const bool is_humongous = heap_.region(i).is_humongous();
    heap::Extent dead = heap_.UsedPartOf(i);
    heap_.marks().Drain(heap_.UsedPartOf(i), [&](Offset offset) {
      const Object object = heap_.At(offset);
      object.set_header(object.header().WithoutSelfForwarding());
      if (is_humongous) return RetainHumongous(i, promotes);
      heap_.Fill({dead.begin, offset});
      dead.begin = offset + size_of(object);
    });
    if (is_humongous) continue;
    heap_.Fill(dead);
    heap_.Relabel(i, RegionKind::kSurvivor);
  }
  heap_.Release(emptied);
}

void CollectionSet::RetainHumongous(RegionIndex head,
                                    FunctionRef<bool(Object)> promotes) {
  const Object object = heap_.At(heap_.BeginOf(head));
  if (object.header().age() == Header::kMaxAge || promotes(object)) {
    heap_.Relabel(head, RegionKind::kOldHumongous);
    heap_.region(head).is_watched = true;
  } else {
    object.set_header(object.header().Aged());
  }
}

}  // namespace tenon::evacuation
