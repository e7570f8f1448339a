#include "vm/core/resolved_entries.h"

#include <algorithm>
#include <vector>

namespace tenon::vm {

template <typename Predicate>
void ResolvedEntries::Build(uint32_t size, const Predicate& has_slot,
                            Arena& arena) {
  std::vector<Block> blocks((size + kBlockSize - 1) / kBlockSize);
  uint32_t slot_count = 0;
  for (uint32_t first = 0; first < size; first += kBlockSize) {
    uint32_t bits = 0;
    for (uint32_t i = first; i < std::min(size, first + kBlockSize); ++i) {
      bits |= has_slot(i) ? Bit(i) : 0;
    }
    blocks[first / kBlockSize] = {slot_count, bits};
    slot_count += std::popcount(bits);
  }
  auto* memory = static_cast<Block*>(arena.Allocate(
      Bytes(sizeof(Block) * blocks.size() + sizeof(*slots_) * slot_count)));
  slots_ = reinterpret_cast<std::atomic<void*>*>(
      std::reverse_copy(blocks.begin(), blocks.end(), memory));
}

ResolvedEntries::ResolvedEntries(const classfile::ConstantPool& pool,
                                 Arena& arena) {
  using classfile::Tag;
  const auto has_slot = [&pool](uint32_t index) {
    const Tag tag = pool.TagAt(index);
    return tag > Tag::kUtf8 && tag != Tag::kNameAndType;
  };
  Build(pool.size(), has_slot, arena);
}

ResolvedEntries ResolvedEntries::Grown(uint32_t old_size, uint32_t size,
                                       Arena& arena) const {
  ResolvedEntries grown;
  grown.Build(
      size, [&](uint32_t index) { return index >= old_size || HasSlot(index); },
      arena);
  for (uint32_t slot = 0; slot < grown.SlotOf(old_size); ++slot) {
    grown.slots_[slot] = slots_[slot].load();
  }
  return grown;
}

}  // namespace tenon::vm
