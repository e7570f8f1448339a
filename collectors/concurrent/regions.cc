#include "collectors/concurrent/regions.h"

#include <algorithm>
#include <cstring>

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
      allocator_(heap, options.stress_interval != 0
                           ? MutatorAllocator::Inline::kNever
                           : MutatorAllocator::Inline::kAllowed) {}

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
  Stamp(object);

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

void Regions::SetLimit(RegionIndex region, Offset limit) const {
  std::atomic_ref(heap_.snapshot().LimitAt(heap_.BeginOf(region)))
      .store(limit, std::memory_order_relaxed);
}

void Regions::Cover(RegionIndex region) const {
  SetLimit(region, heap_.BeginOf(region + 1));
}

void Regions::Stamp(Offset place) {
  const Era era = era_;
  if (era == Era::kCovered) Cover(heap_.IndexOf(place));
  if (era == Era::kParsed) StampParsed(place);
}

// Whoever claims a region from now until the pause covers it too.
void Regions::CoverAll() {
  if (is_parsed_.empty()) {
    is_parsed_ = std::vector<std::atomic<bool>>(heap_.region_count());
  }
  heap_.ForEachRun([this](RegionIndex head) { Cover(head); });
}

void Regions::BeginEra(Era era) {
  era_ = era;
  allocator_.eden().Reset(heap::Space::kUnlimited);
}

void Regions::Forget() {
  for (const RegionIndex head : Covered()) {
    SetLimit(head, Offset());
  }
  for (std::atomic<bool>& is_parsed : is_parsed_) {
    is_parsed.store(false, std::memory_order_relaxed);
  }
  era_ = Era::kCovered;
}

std::vector<RegionIndex> Regions::Covered() const {
  std::vector<RegionIndex> found;
  for (RegionIndex i = heap_.first_region(); i < heap_.region_count(); ++i) {
    if (heap_.snapshot().Covers(heap_.BeginOf(i))) found.push_back(i);
  }
  return found;
}

std::vector<RegionIndex> Regions::Parsed() const {
  std::vector<RegionIndex> found;
  for (RegionIndex i = heap_.first_region(); i < is_parsed_.size(); ++i) {
    if (is_parsed_[i].load(std::memory_order_relaxed)) found.push_back(i);
  }
  return found;
}

void Regions::Release(RegionIndex head) {
  if (options_.verify) {
    constexpr int kPoison = 0xdb;
    const RegionIndex last = head + heap_.region(head).run_length - 1;
    std::memset(heap_.At(heap_.BeginOf(head)).address().As(), kPoison,
                (heap_.region(last).top - heap_.BeginOf(head)).count());
  }
  SetLimit(head, Offset());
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
