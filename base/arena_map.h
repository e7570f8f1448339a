#ifndef TENON_BASE_ARENA_MAP_H_
#define TENON_BASE_ARENA_MAP_H_

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <new>
#include <utility>

#include "base/arena.h"

namespace tenon {

// A hash map from `const Key*` to `Value*`, as plain data in an
// arena. Keys are compared by identity and carry their own `hash()`, so a table
// stays valid wherever it is mapped.
//
// Readers need no lock. Writers must exclude each other. A table that has been
// outgrown stays in the arena, so a reader never sees freed memory.
template <typename Key, typename Value>
class ArenaMap {
 public:
  Value* Find(const Key* key) const {
    const Table* table = table_.load(std::memory_order_acquire);
    if (table == nullptr) return nullptr;
    for (uint32_t i = key->hash();; ++i) {
      const Entry& entry = table->at(i);
      const Key* found = entry.key.load(std::memory_order_acquire);
      if (found == key) return entry.value.load(std::memory_order_acquire);
      if (found == nullptr) return nullptr;
    }
  }

  // For one who does not have the key itself, but can tell it.
  template <typename Predicate>
  Value* Find(uint32_t hash, const Predicate& is_wanted) const {
    const Table* table = table_.load(std::memory_order_acquire);
    if (table == nullptr) return nullptr;
    for (uint32_t i = hash;; ++i) {
      const Entry& entry = table->at(i);
      const Key* found = entry.key.load(std::memory_order_acquire);
      if (found == nullptr) return nullptr;
      if (IsKey(found) && found->hash() == hash && is_wanted(found)) {
        return entry.value.load(std::memory_order_acquire);
      }
    }
  }

  // Replaces the value if the key is present.
  void Insert(Arena& arena, const Key* key, Value* value) {
    Table* table = table_.load(std::memory_order_relaxed);
    if (table == nullptr || table->taken * 2 > table->mask) table = Grow(arena);
    table->Put(key, value);
  }

  // Erases the entries for whose key `is_unwanted` is true. Readers may go on
  // looking for the others.
  template <typename Predicate>
  void EraseIf(const Predicate& is_unwanted) {
    Table* table = table_.load(std::memory_order_relaxed);
    if (table == nullptr) return;
    for (uint32_t i = 0; i <= table->mask; ++i) {
      const Key* key = table->at(i).key;
      if (IsKey(key) && is_unwanted(key)) table->at(i).key = Tombstone();
    }
    table->ClearNeedlessTombstones();
  }

  // The key is present, and nobody is reading. Each entry after the gap whose
  // probe would cross it moves into it, so no tombstone is left.
  void Erase(const Key* key) {
    Table& table = *table_.load(std::memory_order_relaxed);
    uint32_t gap = key->hash();
    while (table.at(gap).key != key) ++gap;
    for (uint32_t i = gap + 1; const Key* next = table.at(i).key; ++i) {
      if (!IsKey(next) || ((i - next->hash()) & table.mask) < i - gap) continue;
      table.at(gap).value = table.at(i).value.load();
      table.at(std::exchange(gap, i)).key = next;
    }
    table.at(gap).key = nullptr;
    --table.taken;
  }

  uint32_t size() const {
    uint32_t count = 0;
    ForEach([&count](const Key*, Value*) { ++count; });
    return count;
  }

  // Calls `visit(key, value)` for each entry, in no particular order.
  template <typename Visitor>
  void ForEach(const Visitor& visit) const {
    const Table* table = table_.load(std::memory_order_acquire);
    for (uint32_t i = 0; table != nullptr && i <= table->mask; ++i) {
      const Key* key = table->at(i).key.load(std::memory_order_acquire);
      if (IsKey(key)) {
        visit(key, table->at(i).value.load(std::memory_order_acquire));
      }
    }
  }

  // The layout is public because generated code probes these tables too.
  struct Entry {
    std::atomic<const Key*> key;
    std::atomic<Value*> value;
  };
  // Followed by `mask + 1` entries, which are probed linearly.
  struct alignas(Entry) Table {
    uint32_t mask;
    uint32_t taken;  // With the tombstones.

    Entry& at(uint32_t i) {
      return reinterpret_cast<Entry*>(this + 1)[i & mask];
    }
    const Entry& at(uint32_t i) const {
      return reinterpret_cast<const Entry*>(this + 1)[i & mask];
    }
    void Put(const Key* key, Value* value) {
      uint32_t i = key->hash();
      while (at(i).key != nullptr && at(i).key != key) ++i;
      if (at(i).key == nullptr) {
        for (i = key->hash(); IsKey(at(i).key);) ++i;
        if (at(i).key == nullptr) ++taken;
      }
      at(i).value.store(value, std::memory_order_release);
      at(i).key.store(key, std::memory_order_release);
    }
    // One is needed only where the probe for some key passes. This goes
    // backwards from an empty entry, which no probe passes.
    void ClearNeedlessTombstones() {
      uint32_t i = 0;
      while (at(i).key != nullptr) ++i;
      uint32_t passed = 0;  // Entries, from the one at `i` backwards.
      for (uint32_t left = mask; left > 0; --left) {
        const Key* key = at(--i).key;
        if (IsKey(key)) {
          passed = std::max(passed, ((i - key->hash()) & mask) + 1);
        } else if (key != nullptr && passed == 0) {
          at(i).key = nullptr;
          --taken;
        }
        if (passed > 0) --passed;
      }
    }
  };

 private:
  static const Key* Tombstone() { return reinterpret_cast<const Key*>(1); }
  static bool IsKey(const Key* key) {
    return key != nullptr && key != Tombstone();
  }

  Table* Grow(Arena& arena) {
    const Table* old = table_.load(std::memory_order_relaxed);
    const uint32_t capacity = old == nullptr ? 8 : (old->mask + 1) * 2;
    void* memory =
        arena.Allocate(Bytes(sizeof(Table) + sizeof(Entry) * capacity));
    Table* table = new (memory) Table{capacity - 1, 0};
    ForEach([table](const Key* key, Value* value) { table->Put(key, value); });
    table_.store(table, std::memory_order_release);
    return table;
  }

  std::atomic<Table*> table_ = nullptr;
};

}  // namespace tenon

#endif  // TENON_BASE_ARENA_MAP_H_
