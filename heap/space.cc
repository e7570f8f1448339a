#include "heap/space.h"

#include <algorithm>

#include "base/os_thread.h"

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

// All threads run out at the same moment, and one new region will serve them.
// So they give an opener a little time, and wait for it only in place of
// failing.
Grant Space::Carve(Bytes least, Bytes wanted) {
  constexpr int kPatience = 100;
  bool is_spent = false;
  for (int spins = 0;;) {
    uint32_t openers = openers_;
    const Grant cut = CutFromOpen(least, wanted);
    if (!cut.extent.empty() || (is_spent && openers == 0)) return cut;
    if (is_spent) {
      OsThread::Yield();
    } else if (openers != 0 && spins++ < kPatience) {
      SpinPause();
    } else if (openers_.compare_exchange_strong(openers, openers + 1)) {
      const Grant fresh = CutFromNew(wanted);
      --openers_;
      if (!fresh.extent.empty()) return fresh;
      is_spent = true;
    }
  }
}

Grant Space::CutFromOpen(Bytes least, Bytes wanted) {
  for (std::atomic<Open>& place : open_) {
    Open open = place;
    if (open.index == 0) continue;
    const Grant grant = Cut(open, least, wanted);
    if (grant.extent.empty()) continue;
    if (grant.extent.end == heap_.BeginOf(open.index + 1)) {
      place.compare_exchange_strong(open, Open{});
    }
    return grant;
  }
  return {};
}

Grant Space::Cut(Open open, Bytes least, Bytes wanted) const {
  const std::atomic_ref top(heap_.region(open.index).top);
  const Offset limit = heap_.BeginOf(open.index + 1);
  for (Offset begin = top; limit - begin >= least;) {
    const Offset end = std::min(begin + wanted, limit);
    if (top.compare_exchange_weak(begin, end)) {
      return {{begin, end}, open.is_zeroed != 0};
    }
  }
  return {};
}

Grant Space::CutFromNew(Bytes wanted) {
  uint32_t claimed = claimed_;
  do {
    if (claimed >= budget_) return {};
  } while (!claimed_.compare_exchange_weak(claimed, claimed + 1));
  const Grant grant = heap_.Claim(kind_, std::min(wanted, heap_.region_size()));
  if (grant.extent.empty()) {
    --claimed_;
  } else {
    Add({heap_.IndexOf(grant.extent.begin), grant.is_zeroed ? 1U : 0U});
  }
  return grant;
}

Bytes Space::RoomIn(Open open) const {
  if (open.index == 0) return Bytes(0);
  return heap_.BeginOf(open.index + 1) -
         std::atomic_ref(heap_.region(open.index).top).load();
}

// In place of the one with the least room.
void Space::Add(Open open) {
  for (;;) {
    std::atomic<Open>* place = open_.data();
    Open fullest = *place;
    for (std::atomic<Open>& other : open_) {
      if (const Open seen = other; RoomIn(seen) < RoomIn(fullest)) {
        place = &other;
        fullest = seen;
      }
    }
    if (place->compare_exchange_strong(fullest, open)) return;
  }
}

Grant Space::TakeHumongous(Bytes size) {
  if (claimed_ >= budget_) return {};
  const Grant grant = heap_.Claim(RegionKind::kYoungHumongous, size);
  if (!grant.extent.empty()) claimed_ += heap_.RegionsFor(size);
  return grant;
}

Grant Space::TakeSpare(Bytes size) {
  const MutexLock lock(spare_mutex_);
  if (size > spare_.extent.size()) spare_ = heap_.ClaimSpare(kind_);
  if (spare_.extent.empty()) return {};
  const Offset begin = spare_.extent.begin;
  spare_.extent.begin += size.AlignUp(Bytes(kCardSize));
  heap_.RegionOf(begin).top = spare_.extent.begin;
  return {{begin, spare_.extent.begin}, spare_.is_zeroed};
}

void Space::Reset(uint32_t budget) {
  for (std::atomic<Open>& place : open_) place = Open{};
  budget_ = budget;
  claimed_ = 0;
  const MutexLock lock(spare_mutex_);
  spare_ = {};
}

void Space::Resume(RegionIndex region) { Add({region, 0}); }

}  // namespace tenon::heap
