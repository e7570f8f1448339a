#include "evacuation/leaf_table.h"

#include <algorithm>
#include <bit>
#include <string_view>
#include <utility>

namespace tenon::evacuation {

namespace {

using heap::Offset;

// Contents that were made to collide cost no more than this, and stay apart.
constexpr size_t kMostProbes = 64;

std::string_view BodyOf(heap::Object leaf, Bytes size) {
  return {leaf.FieldAt<char>(heap::kWordSize), size.count() - heap::kWordSize};
}

}  // namespace

Offset LeafTable::FindOrAdd(Offset leaf, SizeOf size_of,
                            FunctionRef<Offset()> keep) {
  const Bytes size = size_of(leaf);
  const size_t hash =
      std::hash<std::string_view>()(BodyOf(heap_.At(leaf), size));
  const Entry sought{.word = 0, .hash = hash / shards_.size()};
  Shard& shard = shards_[hash % shards_.size()];

  MutexLock lock(shard.mutex);
  if (shard.totals.entries >= shard.entries.size() / 4 * 3) shard.Rebuild();
  for (size_t probe = 0; probe < kMostProbes; ++probe) {
    Entry& entry =
        shard.entries[(sought.hash + probe) & (shard.entries.size() - 1)];
    if (entry.leaf().is_null()) {
      entry = sought;
      entry.set_leaf(keep());
      if (!entry.leaf().is_null()) ++shard.totals.entries;
      break;
    }
    if (entry.leaf() == leaf) return leaf;
    if (entry.hash == sought.hash && size_of(entry.leaf()) == size &&
        AreEqual(entry.leaf(), leaf, size)) {
      ++shard.totals.duplicates;
      shard.totals.duplicate_size += size;
      return entry.leaf();
    }
  }
  return {};
}

bool LeafTable::AreEqual(Offset a, Offset b, Bytes size) const {
  return heap_.At(a).header().class_index() ==
             heap_.At(b).header().class_index() &&
         BodyOf(heap_.At(a), size) == BodyOf(heap_.At(b), size);
}

void LeafTable::Update(WorkerPool& pool, int workers,
                       FunctionRef<Offset(Offset)> place_of) {
  pool.ForEach(workers, shards_.size(), [&](size_t i) {
    Shard& shard = shards_[i];
    MutexLock lock(shard.mutex);
    const size_t before = shard.totals.entries;
    for (Entry& entry : shard.entries) {
      if (entry.leaf().is_null()) continue;
      entry.set_leaf(place_of(entry.leaf()));
      if (entry.leaf().is_null()) --shard.totals.entries;
    }
    if (shard.totals.entries != before) shard.Rebuild();
  });
}

void LeafTable::Shard::Rebuild() {
  const size_t size = std::bit_ceil(std::max<size_t>(totals.entries * 2, 16));
  for (const Entry entry : std::exchange(entries, std::vector<Entry>(size))) {
    if (entry.leaf().is_null()) continue;
    size_t place = entry.hash;
    while (!entries[place & (size - 1)].leaf().is_null()) ++place;
    entries[place & (size - 1)] = entry;
  }
}

LeafTable::Totals LeafTable::Sum() {
  Totals sum;
  for (Shard& shard : shards_) {
    MutexLock lock(shard.mutex);
    sum.entries += shard.totals.entries;
    sum.duplicates += shard.totals.duplicates;
    sum.duplicate_size += shard.totals.duplicate_size;
  }
  return sum;
}

}  // namespace tenon::evacuation
