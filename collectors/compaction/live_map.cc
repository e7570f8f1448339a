#include "collectors/compaction/live_map.h"

#include "base/check.h"

namespace tenon::collectors {

using heap::Extent;
using heap::Offset;

LiveMap::LiveMap(const heap::Heap& heap) {
  const size_t blocks =
      heap.BeginOf(heap.used_limit()).value() / kBlockSize.count();
  const Bytes size = (Bytes(sizeof(Block)) * blocks).AlignUp(kPageSize);
  memory_ = VirtualMemory::Allocate(size, kHugePageSize);
  if (!memory_) ExitForLackOfMemory("the table of a full collection");
  VirtualMemory::AdviseHugePages(memory_.start(), size);
  blocks_ = memory_.start().As<Block>();
}

Bytes LiveMap::Count(Extent region) const {
  uint32_t words = 0;
  for (Offset block = region.begin; block < region.end; block += kBlockSize) {
    const uint64_t bits = BitsOf(block);
    BlockOf(block).words_before = words;
    words += std::popcount(bits);
  }
  return Bytes(heap::kWordSize) * words;
}

Offset LiveMap::ObjectBefore(Extent region, Bytes rank) const {
  size_t low = 0;
  for (size_t high = region.size() / kBlockSize; high - low > 1;) {
    const size_t middle = (low + high) / 2;
    (RankOf(region.begin + kBlockSize * middle) <= rank ? low : high) = middle;
  }
  // Whatever begins in an earlier block has a smaller rank still.
  while (low > 0) {
    const Offset block = region.begin + kBlockSize * --low;
    if (const uint8_t word =
            BlockOf(block).some_object.load(std::memory_order_relaxed)) {
      return block + Bytes(heap::kWordSize) * (word - 1);
    }
  }
  return NextLive(region);
}

}  // namespace tenon::collectors
