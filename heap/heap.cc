#include "heap/heap.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "base/check.h"

namespace tenon::heap {

namespace {

// A heap of a few megabytes still needs enough regions for each generation.
Bytes RegionSizeFor(Bytes capacity) {
  constexpr size_t kFewestRegions = 128;
  return std::clamp(Bytes(std::bit_floor(capacity.count() / kFewestRegions)),
                    Heap::kMinRegionSize, Heap::kMaxRegionSize);
}

}  // namespace

std::unique_ptr<Heap> Heap::Create(const Config& config) {
  std::unique_ptr<Heap> heap(new Heap());
  const Bytes region_size = RegionSizeFor(config.capacity);
  const Bytes size = kBottom + config.capacity.AlignUp(region_size) +
                     region_size * config.spare_regions;
  heap->region_shift_ = std::countr_zero(region_size.count());
  heap->first_region_ = heap->RegionsFor(kBottom);
  heap->region_count_ = heap->RegionsFor(size);
  heap->used_limit_ = heap->lowest_free_ = heap->first_region_;
  heap->spare_regions_ = config.spare_regions;
  heap->free_regions_ = heap->region_count_ - heap->first_region_;
  heap->committed_ = Offset(kBottom.count());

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
      config.pretouched == Bytes(0) ? kBottom + MiB(8) : kBottom;
  if (config.huge_pages && size > small_paged) {
    VirtualMemory::AdviseHugePages(heap->base() + small_paged,
                                   size - small_paged);
  }
  if (config.pretouched != Bytes(0)) {
    const Bytes touched =
        std::min(config.pretouched.AlignUp(region_size) + kBottom, size);
    if (!heap->CommitUpTo(Offset(touched.count()))) return nullptr;
    VirtualMemory::Pretouch(heap->base() + kBottom, touched - kBottom);
    // Zeroing them again, piece by piece, brings them into the cache.
    for (RegionIndex i = heap->first_region_; i < heap->RegionsFor(touched);
         ++i) {
      heap->region(i).written = true;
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

bool Heap::CommitUpTo(Offset end) {
  if (end <= committed_) return true;
  // Committing takes no memory, so large steps only save system calls.
  end = std::min(end.AlignUp(MiB(64)), limit());
  if (!VirtualMemory::Commit(At(committed_).address(), end - committed_)) {
    return false;
  }
  committed_ = end;
  return true;
}

std::optional<RegionIndex> Heap::FindFreeRun(uint32_t length) {
  while (!region(lowest_free_).is_free()) ++lowest_free_;
  RegionIndex first = lowest_free_;
  for (RegionIndex i = first; i < used_limit_ && i - first < length; ++i) {
    if (!region(i).is_free()) first = i + 1;
  }
  if (length > region_count_ - first || !CommitUpTo(BeginOf(first + length))) {
    return std::nullopt;
  }
  return first;
}

bool Heap::CanClaim(Bytes size) {
  MutexLock lock(mutex_);
  return size <= capacity() && RegionsFor(size) <= free_regions() &&
         FindFreeRun(RegionsFor(size)).has_value();
}

void Heap::ForEachRun(FunctionRef<void(RegionIndex)> visit) {
  MutexLock lock(mutex_);
  for (RegionIndex i = first_region_; i < used_limit_; ++i) {
    if (!region(i).is_free() && region(i).head == i) visit(i);
  }
}

Grant Heap::Claim(RegionKind kind, Bytes size) {
  if (size > capacity()) return {};
  const uint32_t length = std::max(RegionsFor(size), uint32_t{1});
  MutexLock lock(mutex_);
  return length <= free_regions() ? ClaimRun(kind, size, length) : Grant();
}

Grant Heap::ClaimSpare(RegionKind kind) {
  MutexLock lock(mutex_);
  return free_regions_ != 0 ? ClaimRun(kind, region_size(), 1) : Grant();
}

Grant Heap::ClaimRun(RegionKind kind, Bytes size, uint32_t length) {
  const std::optional<RegionIndex> head = FindFreeRun(length);
  if (!head) return {};
  const bool is_zeroed =
      std::none_of(&region(*head), &region(*head) + length,
                   [](const Region& r) { return r.written; });
  const Offset begin = BeginOf(*head);
  Occupy(kind, begin, size);
  return {{begin, begin + size}, is_zeroed};
}

void Heap::Occupy(RegionKind kind, Offset begin, Bytes size) {
  const RegionIndex head = IndexOf(begin);
  const uint32_t length = std::max(RegionsFor(size), uint32_t{1});
  const Offset end = (begin + size).AlignUp(Bytes(kCardSize));
  for (RegionIndex i = head; i < head + length; ++i) {
    Region& member = region(i);
    TENON_DCHECK(member.is_free());
    member.top = std::min(end, BeginOf(i + 1));
    member.head = head;
    member.run_length = length;
    member.kind = kind;
    member.written = true;
  }
  if (region(head).is_old()) cards_.Clean({begin, BeginOf(head + length)});
  used_limit_ = std::max(used_limit_, head + length);
  free_regions_.fetch_sub(length, std::memory_order_relaxed);
}

void Heap::Release(RegionIndex head) {
  MutexLock lock(mutex_);
  Relabel(head, RegionKind::kFree);
  lowest_free_ = std::min(lowest_free_, head);
  free_regions_.fetch_add(region(head).run_length, std::memory_order_relaxed);
}

void Heap::Relabel(RegionIndex head, RegionKind kind) {
  for (uint32_t i = 0; i < region(head).run_length; ++i) {
    region(head + i).kind = kind;
  }
}

CardTable Heap::SwapCards(CardTable clean) {
  const Extent immortal = immortals_.extent();
  clean.TakeOver(cards_,
                 {immortal.begin, immortal.end.AlignUp(Bytes(kCardSize))});
  return std::exchange(cards_, clean);
}

Bytes Heap::CountWritten() {
  MutexLock lock(mutex_);
  return region_size() *
         std::count_if(regions_, regions_ + used_limit_,
                       [](const Region& r) { return r.written; });
}

void Heap::ReturnMemory(Bytes keep) {
  MutexLock lock(mutex_);
  RegionIndex i =
      IndexOf(Offset((kBottom + keep).AlignUp(kHugePageSize).count()));
  for (; i < used_limit_; ++i) {
    const RegionIndex first = i;
    for (; i < used_limit_ && region(i).is_free() && region(i).written; ++i) {
      region(i).written = false;
    }
    if (i > first) {
      VirtualMemory::Discard(At(BeginOf(first)).address(),
                             region_size() * (i - first));
    }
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
