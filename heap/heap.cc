#include "heap/heap.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "base/check.h"
#include "base/os_thread.h"

namespace tenon::heap {

namespace {

// A heap of a few megabytes still needs enough regions for each generation.
Bytes RegionSizeFor(Bytes capacity) {
  constexpr size_t kFewestRegions = 128;
  return std::clamp(Bytes(std::bit_floor(capacity.count() / kFewestRegions)),
                    Heap::kMinRegionSize, Heap::kMaxRegionSize);
}

template <typename T>
void RaiseTo(std::atomic<T>& highest, T value) {
  for (T seen = highest;
       seen < value && !highest.compare_exchange_weak(seen, value);) {
  }
}

}  // namespace

std::unique_ptr<Heap> Heap::Create(const Config& config) {
  std::unique_ptr<Heap> heap(new Heap());
  const Bytes region_size = RegionSizeFor(config.capacity);
  const Bytes size = config.start + config.capacity.AlignUp(region_size) +
                     region_size * config.spare_regions +
                     config.extra_addresses.AlignDown(region_size);
  heap->region_shift_ = std::countr_zero(region_size.count());
  heap->first_region_ = heap->RegionsFor(config.start);
  heap->region_count_ = heap->RegionsFor(size);
  heap->used_limit_ = heap->first_region_;
  heap->taken_.Initialize(heap->first_region_, heap->region_count_);
  heap->usable_regions_ = heap->RegionsFor(config.capacity);
  heap->spare_regions_ = config.spare_regions;
  heap->free_regions_ = heap->usable_regions_ + heap->spare_regions_;
  heap->committed_ = Offset(config.start.count());

  const Bytes regions =
      (Bytes(sizeof(Region)) * heap->region_count_).AlignUp(kPageSize);
  const Bytes cards = CardTable::SizeFor(size).AlignUp(kPageSize);
  const Bytes starts = ObjectStarts::SizeFor(size).AlignUp(kPageSize);
  const Bytes marks = MarkBitmap::SizeFor(size).AlignUp(kPageSize);
  const Bytes limits =
      (Bytes(sizeof(Offset)) * heap->region_count_).AlignUp(kPageSize);
  heap->memory_ = VirtualMemory::Reserve(size, kHugePageSize);
  if (!heap->memory_) return nullptr;
  heap->side_tables_ =
      VirtualMemory::Allocate(regions + cards + starts + marks + limits);
  if (!heap->side_tables_) return nullptr;

  const Address tables = heap->side_tables_.start();
  heap->regions_ = tables.As<Region>();
  heap->cards_ = CardTable(tables + regions, heap->base());
  heap->object_starts_ = ObjectStarts(tables + regions + cards);
  heap->marks_ = MarkBitmap(tables + regions + cards + starts);
  heap->snapshot_.Initialize(heap->base(),
                             (heap->side_tables_.end() - limits).As<Offset>(),
                             heap->region_shift_, heap->marks_);

  // A short program should pay only for the pages that it uses.
  const Bytes small_paged =
      config.start + (config.pretouched == Bytes(0) ? MiB(8) : Bytes(0));
  if (config.huge_pages && size > small_paged) {
    heap->huge_paged_ = {Offset(small_paged.count()), heap->limit()};
    VirtualMemory::AdviseHugePages(heap->base() + small_paged,
                                   size - small_paged);
  }
  if (config.pretouched != Bytes(0)) {
    const Bytes touched =
        std::min(config.pretouched.AlignUp(region_size), heap->capacity()) +
        config.start;
    if (!heap->CommitUpTo(Offset(touched.count()))) return nullptr;
    VirtualMemory::Pretouch(heap->base() + config.start,
                            touched - config.start);
    // Zeroing them again, piece by piece, brings them into the cache.
    for (RegionIndex i = heap->first_region_; i < heap->RegionsFor(touched);
         ++i) {
      heap->region(i).written = true;
      ++heap->written_regions_;
    }
    VirtualMemory::Pretouch(tables + regions,
                            CardTable::SizeFor(touched).AlignUp(kPageSize));
    VirtualMemory::Pretouch(tables + regions + cards,
                            ObjectStarts::SizeFor(touched).AlignUp(kPageSize));
  }
  return heap;
}

bool Heap::ReserveImmortal(Bytes size) {
  if (size > kBottom - Bytes(kImmortalBegin.value()) ||
      !VirtualMemory::Commit(At(kImmortalBegin).address(),
                             size.AlignUp(kPageSize))) {
    return false;
  }
  immortals_.set_extent({kImmortalBegin, kImmortalBegin + size});
  return true;
}

// Two threads may commit the same range, which does no harm.
bool Heap::CommitUpTo(Offset end) {
  const Offset committed = committed_;
  if (end <= committed) return true;
  // Committing takes no memory, so large steps only save system calls.
  end = std::min(end.AlignUp(MiB(64)), limit());
  if (!VirtualMemory::Commit(At(committed).address(), end - committed)) {
    return false;
  }
  RaiseTo(committed_, end);
  return true;
}

bool Heap::CanClaim(Bytes size) {
  if (size > capacity() || RunLengthFor(size) > free_regions()) return false;
  const MutexLock lock(returning_);
  const std::optional<RegionIndex> head =
      taken_.Find(RunLengthFor(size), claim_limit());
  return head && CommitUpTo(BeginOf(*head + RunLengthFor(size)));
}

void Heap::ForEachRun(FunctionRef<void(RegionIndex)> visit) {
  for (RegionIndex i = first_region_; i < used_limit_; ++i) {
    if (std::atomic_ref(region(i).kind).load() != RegionKind::kFree &&
        region(i).head == i) {
      visit(i);
    }
  }
}

Grant Heap::Claim(RegionKind kind, Bytes size) {
  return size <= capacity() ? ClaimRun(kind, size, spare_regions_) : Grant();
}

Grant Heap::ClaimSpare(RegionKind kind) {
  return ClaimRun(kind, region_size(), 0);
}

bool Heap::TryCountOff(uint32_t length, uint32_t spared) {
  for (int64_t free = free_regions_; free - length >= spared;) {
    if (free_regions_.compare_exchange_weak(free, free - length)) return true;
  }
  return false;
}

Grant Heap::ClaimRun(RegionKind kind, Bytes size, uint32_t spared) {
  const uint32_t length = RunLengthFor(size);
  for (;; OsThread::Yield()) {
    // Counting off a run that does not exist would make others see a full heap.
    if (length > 1 && !taken_.Find(length, claim_limit()) && !CanClaim(size)) {
      return {};
    }
    if (!TryCountOff(length, spared)) return {};
    const std::optional<RegionIndex> head = taken_.Take(length, claim_limit());
    if (head && CommitUpTo(BeginOf(*head + length))) {
      return {{BeginOf(*head), BeginOf(*head) + size},
              Label(kind, *head, size)};
    }
    if (head) taken_.GiveBack(*head, length);
    free_regions_ += length;
    if (head) return {};
  }
}

void Heap::Occupy(RegionKind kind, Offset begin, Bytes size) {
  TENON_CHECK(taken_.TryTake(IndexOf(begin), RunLengthFor(size)));
  free_regions_ -= RunLengthFor(size);
  Label(kind, IndexOf(begin), size);
}

bool Heap::Label(RegionKind kind, RegionIndex head, Bytes size) {
  const uint32_t length = RunLengthFor(size);
  const Offset end = (BeginOf(head) + size).AlignUp(Bytes(kCardSize));
  RaiseTo(used_limit_, head + length);
  uint32_t fresh = 0;
  for (RegionIndex i = head; i < head + length; ++i) {
    Region& member = region(i);
    member.top = std::min(end, BeginOf(i + 1));
    member.head = head;
    member.run_length = length;
    member.is_watched = false;
    if (!std::exchange(member.written, true)) ++fresh;
    // Last, for ForEachRun.
    std::atomic_ref(member.kind).store(kind);
  }
  if (region(head).is_old()) {
    cards_.Clean({BeginOf(head), BeginOf(head + length)});
  }
  CounterOf(kind) += (region_size() * length).count();
  if (fresh != 0) written_regions_ += fresh;
  return fresh == length;
}

void Heap::Release(std::span<const RegionIndex> heads) {
  uint32_t released = 0;
  size_t reclaimed = 0;
  for (size_t i = 0; i < heads.size();) {
    const RegionIndex first = heads[i];
    RegionIndex end = first;
    for (; i < heads.size() && heads[i] == end; ++i) {
      Relabel(end, RegionKind::kFree);
      end += region(end).run_length;
      reclaimed += std::exchange(region(end - 1).reclaimed, 0);
    }
    taken_.GiveBack(first, end - first);
    released += end - first;
  }
  if (reclaimed != 0) {
    const size_t before = reclaimed_.fetch_sub(reclaimed);
    released -=
        (before >> region_shift_) - ((before - reclaimed) >> region_shift_);
  }
  free_regions_ += released;
}

Extent Heap::TailOf(RegionIndex head) const {
  constexpr size_t kLeastShare = 16;
  const RegionIndex last = head + region(head).run_length - 1;
  const Extent tail = {region(last).top.AlignUp(kPageSize), BeginOf(last + 1)};
  return region(last).reclaimed == 0 &&
                 tail.size() >= region_size() / kLeastShare
             ? tail
             : Extent();
}

void Heap::ReclaimTails(FunctionRef<bool(RegionIndex)> is_closed) {
  constexpr size_t kToleratedShare = 32;
  if (used_limit_ > claim_limit()) {
    ReturnMemory(BeginOf(claim_limit()) - BeginOf(first_region_));
  }
  const auto for_each_tail = [&](const auto& visit) {
    ForEachRun([&](RegionIndex head) {
      if (is_closed(head) && !TailOf(head).empty()) visit(TailOf(head));
    });
  };
  Bytes waste;
  if (used() > capacity() / 2) {
    for_each_tail([&](Extent tail) { waste += tail.size(); });
  }
  const bool is_due =
      claim_limit() < region_count_ && waste != Bytes(0) &&
      (forgoes_huge_pages_ || waste > capacity() / kToleratedShare);

  // The kernel would fill the holes again, in order to make huge pages.
  if (is_due && !std::exchange(forgoes_huge_pages_, true)) {
    VirtualMemory::AdviseSmallPages(At(BeginOf(first_region_)).address(),
                                    limit() - BeginOf(first_region_));
  } else if (!is_due && reclaimed_ == 0 &&
             std::exchange(forgoes_huge_pages_, false)) {
    VirtualMemory::AdviseHugePages(At(huge_paged_.begin).address(),
                                   huge_paged_.size());
  }
  if (!is_due) return;
  for_each_tail([&](Extent tail) {
    const RegionIndex before = claim_limit();
    if (before == region_count_) return;
    VirtualMemory::Discard(At(tail.begin).address(), tail.size());
    RegionOf(tail.begin).reclaimed = static_cast<uint32_t>(tail.size().count());
    reclaimed_ += tail.size().count();
    CounterOf(RegionOf(tail.begin).kind) -= tail.size().count();
    free_regions_ += claim_limit() - before;
  });
}

void Heap::Relabel(RegionIndex head, RegionKind kind) {
  const uint32_t length = region(head).run_length;
  const size_t size =
      (region_size() * length).count() - region(head + length - 1).reclaimed;
  CounterOf(region(head).kind) -= size;
  if (kind != RegionKind::kFree) CounterOf(kind) += size;
  for (uint32_t i = 0; i < length; ++i) region(head + i).kind = kind;
}

CardTable Heap::SwapCards(CardTable clean) {
  const Extent immortal = immortals_.extent();
  clean.TakeOver(cards_,
                 {immortal.begin, immortal.end.AlignUp(Bytes(kCardSize))});
  return std::exchange(cards_, clean);
}

void Heap::ReturnMemory(Bytes keep) {
  // Whoever claims a region meanwhile is sent past so many.
  constexpr uint32_t kMostAtOnce = 64;
  const MutexLock lock(returning_);
  const RegionIndex limit = used_limit_;
  RegionIndex end =
      IndexOf((BeginOf(first_region_) + keep).AlignUp(kHugePageSize));
  for (RegionIndex first; (first = taken_.NextFree(end, limit)) < limit;) {
    end = taken_.NextTaken(first, std::min(first + kMostAtOnce, limit));
    if (end == first || !taken_.TryTake(first, end - first)) {
      end = first;
      continue;
    }
    DiscardWritten(first, end);
    taken_.GiveBack(first, end - first);
  }
}

void Heap::DiscardWritten(RegionIndex first, RegionIndex end) {
  for (RegionIndex i = first; i < end; ++i) {
    const RegionIndex begin = i;
    for (; i < end && region(i).written; ++i) region(i).written = false;
    if (i == begin) continue;
    VirtualMemory::Discard(At(BeginOf(begin)).address(),
                           region_size() * (i - begin));
    written_regions_ -= i - begin;
  }
}

void Heap::Fill(Extent gap) const {
  while (!gap.empty()) {
    const Bytes size = std::min(gap.size(), ObjectStarts::kLargestObject);
    At(gap.begin).set_header(Header::Filler(size.count()));
    object_starts_.Record(gap.begin, size);
    gap.begin += size;
  }
}

}  // namespace tenon::heap
