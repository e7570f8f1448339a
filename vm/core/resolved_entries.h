// What the entries of a class's constant pool resolved to.

#ifndef TENON_VM_CORE_RESOLVED_ENTRIES_H_
#define TENON_VM_CORE_RESOLVED_ENTRIES_H_

#include <atomic>
#include <bit>
#include <cstdint>

#include "base/arena.h"
#include "classfile/constant_pool.h"

namespace tenon::vm {

// Two entries in three are text or a NameAndType, and have no slot. The others'
// slots are in the pool's order, so a slot's number is at most its index.
// Quickened code has the numbers; the rest of the VM counts bits:
//
//   ... | block 1 | block 0 | slot 0 | slot 1 | ...
//                           ^ slots()
class ResolvedEntries {
 public:
  ResolvedEntries() = default;
  ResolvedEntries(const classfile::ConstantPool& pool, Arena& arena);

  // A copy in which each index from `old_size` up to `size` has a slot too.
  ResolvedEntries Grown(uint32_t old_size, uint32_t size, Arena& arena) const;

  // The index is of an entry that has a slot.
  std::atomic<void*>& operator[](uint32_t index) const {
    return slots_[SlotOf(index)];
  }
  uint32_t SlotOf(uint32_t index) const {
    const Block& block = BlockOf(index);
    return block.slots_before +
           std::popcount(block.has_slot & (Bit(index) - 1));
  }
  std::atomic<void*>* slots() const { return slots_; }

 private:
  static constexpr uint32_t kBlockSize = 32;
  struct Block {
    uint32_t slots_before;
    uint32_t has_slot;
  };

  template <typename Predicate>
  void Build(uint32_t size, const Predicate& has_slot, Arena& arena);

  static uint32_t Bit(uint32_t index) { return 1U << index % kBlockSize; }
  Block& BlockOf(uint32_t index) const {
    return *(reinterpret_cast<Block*>(slots_) - 1 - index / kBlockSize);
  }
  bool HasSlot(uint32_t index) const {
    return (BlockOf(index).has_slot & Bit(index)) != 0;
  }

  std::atomic<void*>* slots_ = nullptr;
};

}  // namespace tenon::vm

#endif  // TENON_VM_CORE_RESOLVED_ENTRIES_H_
