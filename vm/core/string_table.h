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
// freed by whoever adds an entry after the next stop of the world, which no
// search outlasts.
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
    Table* older = nullptr;  // Once it has been replaced.
  };

  template <typename Matches>
  Ref FindOrAdd(uint32_t hash, const Matches& matches, Ref addition);
  void Replace(const Table* full);
  void Rebuild() TENON_REQUIRES(mutex_);
  bool IsFreeingDue() const;
  void FreeReplaced() TENON_REQUIRES(mutex_);
  static void Free(const Table* newest);

  std::atomic<Table*> table_ = nullptr;
  Table archived_;
  Mutex mutex_;
  // Newest first. All were replaced between the same two stops, since Rebuild
  // frees the earlier ones. Both are written under the lock.
  std::atomic<Table*> replaced_ = nullptr;
  std::atomic<uint32_t> replaced_at_ = 0;
  size_t rebuilds_ TENON_GUARDED_BY(mutex_) = 0;
  // At least the entries that have been claimed. It is counted up beforehand.
  std::atomic<size_t> used_ = 0;
};

StringTable& InternedStrings();

}  // namespace tenon::vm

#endif  // TENON_VM_CORE_STRING_TABLE_H_
