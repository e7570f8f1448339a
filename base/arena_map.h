#ifndef TENON_BASE_ARENA_MAP_H_
#define TENON_BASE_ARENA_MAP_H_

#include <atomic>
#include <cstdint>
#include <new>

#include "base/arena.h"

namespace tenon {

// An insert-only hash map from `const Key*` to `Value*`, as plain data in an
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

  // Replaces the value if the key is present.
  void Insert(Arena& arena, const Key* key, Value* value) {
    Table* table = table_.load(std::memory_order_relaxed);
    if (table == nullptr || table->size * 2 > table->mask) table = Grow(arena);
    table->Put(key, value);
  }

  uint32_t size() const {
    const Table* table = table_.load(std::memory_order_acquire);
    return table == nullptr ? 0 : table->size;
  }

  // Calls `visit(key, value)` for each entry, in no particular order.
  template <typename Visitor>
  void ForEach(const Visitor& visit) const {
    const Table* table = table_.load(std::memory_order_acquire);
    for (uint32_t i = 0; table != nullptr && i <= table->mask; ++i) {
      if (const Key* key = table->at(i).key.load(std::memory_order_acquire)) {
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
    uint32_t size;

    Entry& at(uint32_t i) {
      return reinterpret_cast<Entry*>(this + 1)[i & mask];
    }
    const Entry& at(uint32_t i) const {
      return reinterpret_cast<const Entry*>(this + 1)[i & mask];
    }
    void Put(const Key* key, Value* value) {
      uint32_t i = key->hash();
      while (at(i).key != nullptr && at(i).key != key) ++i;
      if (at(i).key == nullptr) ++size;
      at(i).value.store(value, std::memory_order_release);
      at(i).key.store(key, std::memory_order_release);
    }
  };

 private:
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
