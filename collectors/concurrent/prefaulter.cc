#include "collectors/concurrent/prefaulter.h"

#include <algorithm>
#include <cstdint>

#include "base/virtual_memory.h"

namespace tenon::collectors::concurrent {

Bytes Prefaulter::Lead() const {
  return std::clamp(heap_.used() / 8, kSlack * 2, MiB(32));
}

void Prefaulter::Reset() {
  const MutexLock lock(mutex_);
  // Until the first need it has no table, and is not due.
  if (is_prepared_.empty()) return;
  is_prepared_.assign(is_prepared_.size(), false);
  ready_ = 0;
}

void Prefaulter::AdvanceSparingly() {
  const int64_t start = MonotonicNanoseconds();
  if (start < resting_until_) return;
  Advance();
  resting_until_ = start + (MonotonicNanoseconds() - start) * 3;
}

// VirtualMemory::Pretouch would hold the lock of the address space throughout,
// and a mutator's next system call on memory would wait for that.
void Prefaulter::Step(Bytes ahead) {
  const std::optional<heap::Extent> pages = TakeNext(ahead);
  if (!pages) return;
  for (heap::Offset page = pages->begin; page < pages->end; page += kPageSize) {
    // A write whatever the word is, and one that disturbs no new owner.
    uint64_t zero = 0;
    heap_.At(page)
        .address()
        .As<std::atomic<uint64_t>>()
        ->compare_exchange_strong(zero, 0);
  }
}

// In large steps, so that the heap finds it done when its turn comes.
bool Prefaulter::CommitUpTo(heap::Offset end) {
  if (end <= committed_) return true;
  end = std::min(end.AlignUp(MiB(256)), heap_.limit());
  if (!VirtualMemory::Commit(heap_.At(committed_).address(),
                             end - committed_)) {
    return false;
  }
  committed_ = end;
  return true;
}

// The heap hands out its lowest free regions first. They may be claimed during
// the search, which makes the result no worse than a little early or late.
std::optional<heap::Extent> Prefaulter::TakeNext(Bytes ahead) {
  const MutexLock lock(mutex_);
  is_prepared_.resize(heap_.region_count());
  const Bytes used = heap_.used();
  Bytes ready;
  for (heap::RegionIndex i = heap_.first_region(); i < heap_.claim_limit();
       ++i) {
    const heap::Region& region = heap_.region(i);
    if (!region.is_free()) continue;
    if (region.written || is_prepared_[i]) {
      ready += heap_.region_size();
      continue;
    }
    ready_ = (used + ready).count();
    if (ready >= ahead) return std::nullopt;
    const heap::Extent pages = {
        heap_.BeginOf(i),
        std::min(heap_.BeginOf(i + 1).AlignUp(kHugePageSize), heap_.limit())};
    if (!CommitUpTo(pages.end)) break;
    std::fill(is_prepared_.begin() + i,
              is_prepared_.begin() + heap_.IndexOf(pages.end), true);
    ready_ += pages.size().count();
    return pages;
  }
  ready_ = SIZE_MAX;
  return std::nullopt;
}

}  // namespace tenon::collectors::concurrent
