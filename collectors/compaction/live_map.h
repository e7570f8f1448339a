#ifndef TENON_COLLECTORS_COMPACTION_LIVE_MAP_H_
#define TENON_COLLECTORS_COMPACTION_LIVE_MAP_H_

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstdint>

#include "base/units.h"
#include "base/virtual_memory.h"
#include "heap/heap.h"
#include "heap/object.h"

namespace tenon::collectors {

// The side table of a full collection, which exists only during one.
//
// Marking sets a bit for every word of a live object. An object's rank, the
// live bytes before it in its region, is then a stored count for its block of
// 64 words plus a population count. Sliding keeps objects in order, so a rank
// gives the new address from one cache line, and no header is ever overwritten.
class LiveMap {
 public:
  explicit LiveMap(const heap::Heap& heap);

  void Prefetch(heap::Offset object) const {
    __builtin_prefetch(&BlockOf(object), 1);
  }

  bool IsLive(heap::Offset word) const {
    return (BitsOf(word) >> BitOf(word) & 1) != 0;
  }

  // Of several threads that mark one object, exactly one gets true.
  bool TryMark(heap::Offset object, Bytes size) const {
    const uint64_t first = BitOf(object);
    const uint64_t words = size.count() / heap::kWordSize;
    const bool spills = first + words > kBlockWords;
    const uint64_t mask = (spills ? kAll : kAll >> (kBlockWords - words))
                          << first;
    Block& block = BlockOf(object);
    if ((block.live.fetch_or(mask, std::memory_order_relaxed) & mask) != 0) {
      return false;
    }
    block.some_object.store(static_cast<uint8_t>(first + 1),
                            std::memory_order_relaxed);
    if (spills) MarkWords(&block + 1, first + words - kBlockWords);
    return true;
  }

  // Prepares RankOf for one region, and returns its live size.
  Bytes Count(heap::Extent region) const;

  Bytes RankOf(heap::Offset word) const {
    const uint64_t below = BitsOf(word) & ~(kAll << BitOf(word));
    return Bytes(heap::kWordSize) *
           (BlockOf(word).words_before + std::popcount(below));
  }

  // The first such word in `extent`, or its end.
  heap::Offset NextLive(heap::Extent extent) const { return Next(extent, 0); }
  heap::Offset NextDead(heap::Extent extent) const {
    return Next(extent, kAll);
  }

  // A live object of the region whose rank is at most `rank`, and near it.
  heap::Offset ObjectBefore(heap::Extent region, Bytes rank) const;

 private:
  static constexpr uint64_t kBlockWords = 64;
  static constexpr Bytes kBlockSize = Bytes(kBlockWords * heap::kWordSize);
  static constexpr uint64_t kAll = ~uint64_t{0};

  struct Block {
    std::atomic<uint64_t> live;
    uint32_t words_before;
    // The bits do not show where one object ends and the next begins. This is 1
    // more than the word at which any one of them does, or 0 if none does.
    std::atomic<uint8_t> some_object;
  };

  Block& BlockOf(heap::Offset word) const {
    return blocks_[word.value() / kBlockSize.count()];
  }
  uint64_t BitsOf(heap::Offset word) const {
    return BlockOf(word).live.load(std::memory_order_relaxed);
  }
  static uint64_t BitOf(heap::Offset word) {
    return word.value() / heap::kWordSize % kBlockWords;
  }

  static void MarkWords(Block* block, uint64_t words) {
    for (; words > kBlockWords; words -= kBlockWords) {
      (block++)->live.store(kAll, std::memory_order_relaxed);
    }
    block->live.fetch_or(kAll >> (kBlockWords - words),
                         std::memory_order_relaxed);
  }

  heap::Offset Next(heap::Extent extent, uint64_t invert) const {
    for (heap::Offset word = extent.begin; word < extent.end;) {
      const uint64_t bits = (BitsOf(word) ^ invert) >> BitOf(word);
      if (bits != 0) {
        return std::min(word + Bytes(heap::kWordSize) * std::countr_zero(bits),
                        extent.end);
      }
      word += Bytes(heap::kWordSize) * (kBlockWords - BitOf(word));
    }
    return extent.end;
  }

  VirtualMemory memory_;
  Block* blocks_;
};

}  // namespace tenon::collectors

#endif  // TENON_COLLECTORS_COMPACTION_LIVE_MAP_H_
