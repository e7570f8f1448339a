#include "collectors/concurrent/regions.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/check.h"
#include "heap/card.h"

namespace tenon::collectors::concurrent {

using heap::Extent;
using heap::MutatorAllocator;
using heap::Offset;
using heap::RegionIndex;

namespace {

Extent RestOfBuffer(const heap::MutatorState& mutator) {
  return {Offset(mutator.top), Offset(mutator.limit)};
}

}  // namespace

Regions::Regions(heap::Heap& heap, const Options& options)
    : heap_(heap),
      options_(options),
      shift_(heap.region_shift()),
      first_place_(heap.BeginOf(heap.first_region())),
      allocator_(heap, options.stress_interval != 0
                           ? MutatorAllocator::Inline::kNever
                           : MutatorAllocator::Inline::kAllowed) {
  const Bytes entries =
      (Bytes(sizeof(Entry)) * heap.region_count()).AlignUp(kPageSize);
  const Bytes limits =
      (Bytes(sizeof(Offset)) * heap.region_count()).AlignUp(kPageSize);
  const Bytes marks =
      heap::MarkBitmap::SizeFor(heap.limit() - Offset()).AlignUp(kPageSize);
  tables_ = VirtualMemory::Allocate(entries + limits + marks);
  if (!tables_) ExitForLackOfMemory("the tables of the generations");
  entries_ = tables_.start().As<Entry>();
  young_snapshot_.Initialize(
      heap.base(), (tables_.start() + entries).As<Offset>(), shift_,
      heap::MarkBitmap(tables_.start() + entries + limits));
}

void Regions::Fill(Extent gap) const {
  if (gap.empty()) return;
  heap_.At(gap.begin).set_header(heap::Header::Filler(gap.size().count()));
}

void Regions::Retire(heap::MutatorState& mutator) {
  Fill(RestOfBuffer(mutator));
  MutatorAllocator::Retire(mutator);
}

Offset Regions::TryAllocate(heap::MutatorState& mutator, Bytes size,
                            Reserve reserve) {
  const Extent rest = RestOfBuffer(mutator);
  if (size <= rest.size()) return allocator_.TryAllocate(mutator, size);

  if (size > heap_.capacity()) return {};
  const bool is_humongous = heap_.IsHumongous(size);
  if (reserve == Reserve::kSpare && !mutator.is_urgent &&
      heap_.free_regions() <
          reserve_ + (is_humongous ? heap_.RegionsFor(size) : 0)) {
    return {};
  }
  const Offset object = allocator_.TryAllocate(mutator, size);
  if (object.is_null()) return {};
  Stamp(heap_.IndexOf(object));

  Offset end(mutator.limit);
  if (end != rest.end) {
    Fill(rest);
  } else {
    // The object has memory of its own, in whole cards.
    end = (object + size).AlignUp(Bytes(heap::kCardSize));
    if (!is_humongous) Fill({object + size, end});
  }
  allocated_.fetch_add((end - object).count(), std::memory_order_relaxed);
  return object;
}

Bytes Regions::available() const {
  const uint32_t free = heap_.free_regions();
  return heap_.region_size() * (free - std::min(free, reserve_.load()));
}

void Regions::Include(RegionIndex head) {
  for (RegionIndex limit = limit_;
       limit <= head && !limit_.compare_exchange_weak(limit, head + 1);) {
  }
}

void Regions::SetAge(RegionIndex head, Age age) {
  Include(head);
  for (uint32_t i = heap_.region(head).run_length; i-- > 0;) {
    const Age before = entries_[head + i].age.exchange(age);
    if (before != Age::kOld && age == Age::kOld) ++old_regions_;
    if (before == Age::kOld && age != Age::kOld) --old_regions_;
  }
}

void Regions::StampUnscanned(RegionIndex head) {
  Include(head);
  entries_[head].is_unscanned.store(true, std::memory_order_release);
}

void Regions::Stamp(RegionIndex head) {
  if (heap::Snapshot* snapshot = covering_) Cover(head, *snapshot);
  if (is_era_unscanned_) StampUnscanned(head);
}

void Regions::SetLimit(heap::Snapshot& snapshot, RegionIndex head,
                       Offset limit) const {
  std::atomic_ref(snapshot.LimitAt(heap_.BeginOf(head)))
      .store(limit, std::memory_order_relaxed);
}

void Regions::Cover(RegionIndex head, heap::Snapshot& snapshot) {
  Include(head);
  SetLimit(snapshot, head, heap_.BeginOf(head + 1));
}

// A mutator claims a region and then reads `covering_`. So it covers whatever
// the visit misses.
void Regions::Cover(Generations generations, heap::Snapshot& snapshot) {
  if (generations != Generations::kOld) covering_ = &snapshot;
  heap_.ForEachRun([&](RegionIndex head) {
    if (generations == Generations::kBoth ||
        (generations == Generations::kOld) == (AgeOf(head) == Age::kOld)) {
      Cover(head, snapshot);
    }
  });
}

void Regions::BeginEra(bool is_unscanned) {
  covering_ = nullptr;
  is_era_unscanned_ = is_unscanned;
  allocator_.eden().Reset(heap::Space::kUnlimited);
}

void Regions::EndCycle() {
  for (RegionIndex i = heap_.first_region(), end = limit_; i < end; ++i) {
    entries_[i].is_unscanned.store(false, std::memory_order_relaxed);
  }
}

void Regions::ForEachStamped(FunctionRef<void(RegionIndex)> visit) const {
  for (RegionIndex i = heap_.first_region(), end = limit_; i < end;) {
    if (AgeOf(i) == Age::kNew && !IsUnscanned(i)) {
      ++i;
    } else {
      visit(std::exchange(i, i + heap_.region(i).run_length));
    }
  }
}

std::vector<RegionIndex> Regions::CoveredBy(
    const heap::Snapshot& snapshot) const {
  std::vector<RegionIndex> found;
  for (RegionIndex i = heap_.first_region(), end = limit_; i < end; ++i) {
    if (snapshot.Covers(heap_.BeginOf(i))) found.push_back(i);
  }
  return found;
}

void Regions::ForgetAges() {
  BeginSettledEra();
  ForEachStamped([this](RegionIndex head) {
    objects().Clear(ExtentOf(head));
    SetAge(head, Age::kNew);
  });
}

std::vector<RegionIndex> Regions::MakeAllOld() {
  std::vector<RegionIndex> heads;
  heap_.ForEachRun([&](RegionIndex head) {
    SetAge(head, Age::kOld);
    heads.push_back(head);
  });
  return heads;
}

void Regions::Release(RegionIndex head) {
  if (options_.verify) {
    constexpr int kPoison = 0xdb;
    const RegionIndex last = head + heap_.region(head).run_length - 1;
    std::memset(heap_.At(heap_.BeginOf(head)).address().As(), kPoison,
                (heap_.region(last).top - heap_.BeginOf(head)).count());
  }
  SetAge(head, Age::kNew);
  heap_.Release(head);
}

// From the top down and in slices, as mutators cannot claim a region meanwhile.
void Regions::ReturnMemory(Bytes keep) {
  constexpr Bytes kSlice = MiB(16);
  if (heap_.CountWritten() <= keep) return;
  for (Bytes top = heap_.capacity(); top > keep;) {
    top -= std::min(kSlice, top - keep);
    heap_.ReturnMemory(top);
  }
}

}  // namespace tenon::collectors::concurrent
