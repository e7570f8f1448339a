#ifndef TENON_VM_CORE_STRING_TABLE_H_
#define TENON_VM_CORE_STRING_TABLE_H_

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "base/arena.h"
#include "base/mutex.h"
#include "vm/memory/root.h"

namespace tenon::vm {

// The table of interned strings, which holds them weakly. Its users are running
// threads, and neither finding nor adding takes a lock.
//
// An entry is written once: a thread claims the unused one that ends its
// search, by compare-and-swap on the hash, and then fills it in. So threads
// with equal strings meet at one entry. A table that has filled is replaced,
// under the lock, after its unused entries have been closed. A thread that
// comes to one of those waits for the lock and starts again. The old table is
// freed after a stop of the world, which no search outlasts.
class StringTable {
 public:
  Ref Find(std::string_view ascii);
  Ref Intern(Ref string);
  // Threads may intern meanwhile.
  void VisitWeakly(RootVisitor visit);
  void VisitInPause(RootVisitor visit, Share share);
  // For an archive. It stays there until it has to grow.
  void MoveTo(Arena& arena);

 private:
  // The string of a dead one is null.
  struct Entry {
    uint32_t hash;  // Or one of the states in the source file.
    Root string;
  };
  struct Table {
    std::span<Entry> entries;
    // Once it has been replaced.
    Table* older = nullptr;
    uint32_t stops = 0;
  };

  template <typename Matches>
  Ref FindOrAdd(uint32_t hash, const Matches& matches, Ref addition);
  void Replace(const Table* full);
  void Rebuild() TENON_REQUIRES(mutex_);
  void FreeReplaced(bool is_in_pause) TENON_REQUIRES(mutex_);

  std::atomic<Table*> table_ = nullptr;
  Table archived_;
  Mutex mutex_;
  Table* replaced_ TENON_GUARDED_BY(mutex_) = nullptr;  // Newest first.
  size_t rebuilds_ TENON_GUARDED_BY(mutex_) = 0;
  // At least the entries that have been claimed. It is counted up beforehand.
  std::atomic<size_t> used_ = 0;
};

StringTable& InternedStrings();

}  // namespace tenon::vm

#endif  // TENON_VM_CORE_STRING_TABLE_H_
