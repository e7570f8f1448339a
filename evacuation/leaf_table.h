#ifndef TENON_EVACUATION_LEAF_TABLE_H_
#define TENON_EVACUATION_LEAF_TABLE_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "base/function_ref.h"
#include "base/mutex.h"
#include "base/units.h"
#include "evacuation/worker_pool.h"
#include "heap/heap.h"

namespace tenon::evacuation {

// Deduplication's weak set of leaves with different contents; see
// heap::SharesLeaves. Between pauses all of them are old, so a collection of
// young objects alone need not update it.
class LeafTable {
 public:
  using SizeOf = FunctionRef<Bytes(heap::Offset)>;

  struct Totals {
    size_t entries = 0;
    // The duplicates that were found, ever.
    size_t duplicates = 0;
    Bytes duplicate_size;
  };

  explicit LeafTable(const heap::Heap& heap) : heap_(heap) {}

  // Returns the entry that equals `leaf`. If there is none, it returns null and
  // adds what `keep` returns, which equals `leaf` or is null. Thread-safe.
  heap::Offset FindOrAdd(heap::Offset leaf, SizeOf size_of,
                         FunctionRef<heap::Offset()> keep);

  // Replaces each entry by its new place, or drops it if that is null.
  void Update(WorkerPool& pool, int workers,
              FunctionRef<heap::Offset(heap::Offset)> place_of);

  Totals Sum();

 private:
  // All zero is vacant.
  struct Entry {
    uint64_t word : heap::Header::kForwardeeBits;
    uint64_t hash : 64 - heap::Header::kForwardeeBits;

    heap::Offset leaf() const {
      return heap::Offset(uint64_t{word} << heap::kWordShift);
    }
    void set_leaf(heap::Offset leaf) {
      word = leaf.value() >> heap::kWordShift;
    }
  };
  // Open addressing, with a power of two of places.
  struct alignas(kCacheLineSize) Shard {
    Mutex mutex;
    std::vector<Entry> entries TENON_GUARDED_BY(mutex);
    Totals totals TENON_GUARDED_BY(mutex);

    void Rebuild() TENON_REQUIRES(mutex);
  };

  bool AreEqual(heap::Offset a, heap::Offset b, Bytes size) const;

  const heap::Heap& heap_;
  std::array<Shard, 64> shards_;
};

}  // namespace tenon::evacuation

#endif  // TENON_EVACUATION_LEAF_TABLE_H_
