#include "heap/space.h"

#include <algorithm>

namespace tenon::heap {

Grant Space::Take(Bytes least, Bytes wanted) {
  const Grant grant =
      Carve(least, std::max(least, wanted).AlignUp(Bytes(kCardSize)));
  // Memory that was never used has no pages yet. One call for all of them is
  // cheaper than a fault for each.
  if (grant.is_zeroed && grant.extent.size() > kPageSize * 2) {
    const Extent pages{grant.extent.begin.AlignUp(kPageSize),
                       grant.extent.end.AlignUp(kPageSize)};
    VirtualMemory::Pretouch(heap_.At(pages.begin).address(), pages.size());
  }
  return grant;
}

Grant Space::Carve(Bytes least, Bytes wanted) {
  MutexLock lock(mutex_);
  if (least <= leftover_.extent.size()) return TakeFrom(leftover_, wanted);
  if (least <= current_.extent.size()) return TakeFrom(current_, wanted);

  if (claimed_ >= budget_) return {};
  const Grant fresh = heap_.Claim(kind_, heap_.region_size());
  if (fresh.extent.empty()) return {};
  ++claimed_;
  if (current_.extent.size() > leftover_.extent.size()) leftover_ = current_;
  current_ = fresh;
  return TakeFrom(current_, wanted);
}

Grant Space::TakeFrom(Grant& rest, Bytes size) {
  const Offset begin = rest.extent.begin;
  rest.extent.begin += std::min(size, rest.extent.size());
  heap_.RegionOf(begin).top = rest.extent.begin;
  return {{begin, rest.extent.begin}, rest.is_zeroed};
}

Grant Space::TakeHumongous(Bytes size) {
  if (size > heap_.capacity()) return {};
  const uint32_t regions = heap_.RegionsFor(size);
  MutexLock lock(mutex_);
  if (claimed_ >= budget_) return {};
  const Grant grant = heap_.Claim(RegionKind::kYoungHumongous, size);
  if (!grant.extent.empty()) claimed_ += regions;
  return grant;
}

Grant Space::TakeSpare(Bytes size) {
  MutexLock lock(mutex_);
  if (size > spare_.extent.size()) spare_ = heap_.ClaimSpare(kind_);
  if (spare_.extent.empty()) return {};
  return TakeFrom(spare_, size.AlignUp(Bytes(kCardSize)));
}

void Space::Reset(uint32_t budget) {
  MutexLock lock(mutex_);
  current_ = leftover_ = spare_ = {};
  budget_ = budget;
  claimed_ = 0;
}

void Space::Resume(RegionIndex region) {
  MutexLock lock(mutex_);
  current_ = {{heap_.region(region).top, heap_.BeginOf(region + 1)}};
}

uint32_t Space::budget() {
  MutexLock lock(mutex_);
  return budget_;
}

uint32_t Space::claimed_regions() {
  MutexLock lock(mutex_);
  return claimed_;
}

}  // namespace tenon::heap
