#include "heap/taken_regions.h"

#include <algorithm>
#include <bit>

namespace tenon::heap {

namespace {

constexpr uint32_t kWordBits = 64;

// The part of a run that lies in the word of its first region.
struct Part {
  Part(RegionIndex first, RegionIndex end)
      : word(first / kWordBits),
        length(std::min(end - first, kWordBits - first % kWordBits)),
        mask(~uint64_t{0} >> (kWordBits - length) << first % kWordBits) {}

  uint32_t word;
  uint32_t length;
  uint64_t mask;
};

}  // namespace

void TakenRegions::Initialize(RegionIndex first, RegionIndex end) {
  words_ = std::vector<std::atomic<uint64_t>>(end / kWordBits + 1);
  hint_ = first_ = first;
}

RegionIndex TakenRegions::Next(RegionIndex from, RegionIndex limit,
                               uint64_t invert) const {
  for (; from < limit; from += kWordBits - from % kWordBits) {
    const uint64_t bits =
        (words_[from / kWordBits] ^ invert) >> from % kWordBits;
    if (bits != 0) return std::min(from + std::countr_zero(bits), limit);
  }
  return limit;
}

std::optional<RegionIndex> TakenRegions::FindFrom(RegionIndex from,
                                                  uint32_t length,
                                                  RegionIndex limit) const {
  for (;;) {
    const RegionIndex first = NextFree(from, limit);
    if (length > limit - first) return std::nullopt;
    from = NextTaken(first, first + length);
    if (from == first + length) return first;
  }
}

std::optional<RegionIndex> TakenRegions::Find(uint32_t length,
                                              RegionIndex limit) {
  RegionIndex hint = hint_;
  const RegionIndex lowest = NextFree(hint, limit);
  if (lowest > hint) hint_.compare_exchange_strong(hint, lowest);
  const std::optional<RegionIndex> found = FindFrom(lowest, length, limit);
  if (found) return found;
  hint_ = first_;
  return FindFrom(first_, length, limit);
}

std::optional<RegionIndex> TakenRegions::Take(uint32_t length,
                                              RegionIndex limit) {
  for (;;) {
    const std::optional<RegionIndex> first = Find(length, limit);
    if (!first || TryTake(*first, length)) return first;
  }
}

bool TakenRegions::TryTake(RegionIndex first, uint32_t length) {
  for (RegionIndex next = first; next < first + length;) {
    const Part part(next, first + length);
    std::atomic<uint64_t>& word = words_[part.word];
    uint64_t bits = word;
    do {
      if ((bits & part.mask) != 0) {
        if (next != first) GiveBack(first, next - first);
        return false;
      }
    } while (!word.compare_exchange_weak(bits, bits | part.mask));
    next += part.length;
  }
  return true;
}

void TakenRegions::GiveBack(RegionIndex first, uint32_t length) {
  for (RegionIndex next = first; next < first + length;) {
    const Part part(next, first + length);
    words_[part.word] &= ~part.mask;
    next += part.length;
  }
  for (RegionIndex hint = hint_;
       first < hint && !hint_.compare_exchange_weak(hint, first);) {
  }
}

}  // namespace tenon::heap
