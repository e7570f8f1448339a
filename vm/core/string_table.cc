#include "vm/core/string_table.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "base/os_thread.h"
#include "base/symbol.h"
#include "vm/core/era.h"
#include "vm/core/string_chars.h"
#include "vm/core/universe.h"
#include "vm/memory/young_roots.h"

namespace tenon::vm {

namespace {

constexpr size_t kSmallestTable = 4096;

// In place of an entry's hash.
constexpr uint32_t kUnused = 0;
constexpr uint32_t kClaimed = 1;
constexpr uint32_t kClosed = 2;

uint32_t EntryHash(std::string_view bytes) {
  return std::max(HashText(bytes), kClosed + 1);
}

// Never kClaimed. Whoever has claimed an entry is two stores from done.
uint32_t AwaitHash(uint32_t& hash) {
  constexpr int kSpinsBeforeYielding = 64;
  for (int spins = 0;; ++spins) {
    const uint32_t seen = std::atomic_ref(hash).load(std::memory_order_acquire);
    if (seen != kClaimed) return seen;
    spins < kSpinsBeforeYielding ? SpinPause() : OsThread::Yield();
  }
}

bool TryReplaceUnused(uint32_t& hash, uint32_t state) {
  uint32_t unused = kUnused;
  return std::atomic_ref(hash).compare_exchange_strong(unused, state);
}

}  // namespace

StringTable& InternedStrings() { return universe->strings; }

// A null `addition` is not added.
template <typename Matches>
Ref StringTable::FindOrAdd(uint32_t hash, const Matches& matches,
                           Ref addition) {
  for (;;) {
    const Table* const table = table_.load(std::memory_order_acquire);
    if (table == nullptr && !addition) return nullptr;
    for (size_t i = hash; table != nullptr;) {
      Entry& entry = table->entries[i & (table->entries.size() - 1)];
      const uint32_t seen = AwaitHash(entry.hash);
      if (seen == kClosed) break;
      if (seen != kUnused) {
        const Ref string = seen == hash ? entry.string.GetWeak() : nullptr;
        if (string && matches(string)) return string;
        ++i;
        continue;
      }
      if (!addition) return nullptr;
      if (used_++ * 3 >= table->entries.size() * 2) break;
      if (!TryReplaceUnused(entry.hash, kClaimed)) continue;
      entry.string.SetWeak(addition);
      std::atomic_ref(entry.hash).store(hash, std::memory_order_release);
      young_weak_roots.Note(entry.string.place());
      if (IsFreeingDue()) {
        const MutexLock lock(mutex_);
        FreeReplaced();
      }
      return addition;
    }
    Replace(table);
  }
}

Ref StringTable::Find(std::string_view ascii) {
  const auto matches = [ascii](Ref other) {
    const StringChars chars(other);
    return chars.is_latin1() && chars.bytes() == ascii;
  };
  return FindOrAdd(EntryHash(ascii), matches, nullptr);
}

Ref StringTable::Intern(Ref string) {
  const StringChars wanted(string);
  const auto matches = [wanted](Ref other) {
    const StringChars chars(other);
    return chars.is_latin1() == wanted.is_latin1() &&
           chars.bytes() == wanted.bytes();
  };
  return FindOrAdd(EntryHash(wanted.bytes()), matches, string);
}

void StringTable::Replace(const Table* full) {
  const MutexLock lock(mutex_);
  if (table_ == full) Rebuild();
}

void StringTable::Rebuild() {
  FreeReplaced();
  ++rebuilds_;
  Table* const old = table_;
  const std::span<Entry> from =
      old != nullptr ? old->entries : std::span<Entry>();
  size_t live = 0;
  for (Entry& entry : from) {
    while (AwaitHash(entry.hash) == kUnused) {
      TryReplaceUnused(entry.hash, kClosed);
    }
    if (entry.string.PeekWeak()) ++live;
  }
  const size_t size = std::max(std::bit_ceil(live * 2), kSmallestTable);
  const std::span<Entry> to(new Entry[size](), size);
  for (Entry& entry : from) {
    if (!entry.string.PeekWeak()) continue;
    size_t i = AwaitHash(entry.hash);
    while (to[i & (size - 1)].hash != kUnused) ++i;
    to[i & (size - 1)] = {AwaitHash(entry.hash), entry.string};
  }
  young_weak_roots.Forget();
  used_ = live;
  table_ = new Table{.entries = to};
  if (old == nullptr || old == &archived_) return;
  replaced_at_ = Era::CountStops();
  old->older = replaced_.exchange(old);
}

bool StringTable::IsFreeingDue() const {
  return replaced_ != nullptr && replaced_at_ != Era::CountStops();
}

void StringTable::FreeReplaced() {
  if (IsFreeingDue()) Free(replaced_.exchange(nullptr));
}

void StringTable::Free(const Table* newest) {
  for (const Table* table = newest; table != nullptr;) {
    delete[] table->entries.data();
    delete std::exchange(table, table->older);
  }
}

// No other thread is running.
void StringTable::MoveTo(Arena& arena) {
  const MutexLock lock(mutex_);
  Rebuild();
  archived_.entries = arena.Copy(table_.load()->entries);
  Free(table_.exchange(&archived_));
  Free(replaced_.exchange(nullptr));
}

// If a thread moves the entries, it starts again. One that is added behind it
// is of a string that its thread holds.
void StringTable::VisitWeakly(RootVisitor visit) {
  constexpr size_t kEntriesAtOnce = 512;
  static_assert(kSmallestTable % kEntriesAtOnce == 0);
  for (size_t first = 0, seen = 0;; first += kEntriesAtOnce) {
    const MutexLock lock(mutex_);
    FreeReplaced();
    if (std::exchange(seen, rebuilds_) != rebuilds_) first = 0;
    const Table* const table = table_;
    if (table == nullptr || first == table->entries.size()) return;
    for (Entry& entry : table->entries.subspan(first, kEntriesAtOnce)) {
      if (AwaitHash(entry.hash) != kUnused) entry.string.Visit(visit);
    }
  }
}

void StringTable::VisitInPause(RootVisitor visit, Share share) {
  const Table* const table = table_;
  if (table == nullptr) return;
  for (Entry& entry : share.Of(table->entries)) {
    if (entry.hash != kUnused) entry.string.Visit(visit);
  }
}

}  // namespace tenon::vm
