#include "vm/core/string_table.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "base/symbol.h"
#include "vm/core/string_chars.h"
#include "vm/core/universe.h"

namespace tenon::vm {
namespace {

constexpr size_t kSmallestTable = 4096;

// Of the one table, and under its lock.
constinit size_t rebuilds = 0;

uint32_t EntryHash(std::string_view bytes) {
  return std::max(HashText(bytes), 1U);
}

}  // namespace

StringTable& InternedStrings() { return universe->strings; }

// Returns the matching entry, or else the unused one that ends the search.
template <typename Matches>
StringTable::Entry* StringTable::Probe(uint32_t hash, const Matches& matches) {
  for (size_t i = hash;; ++i) {
    Entry& entry = entries_[i & (entries_.size() - 1)];
    if (entry.hash == 0) return &entry;
    if (entry.hash != hash) continue;
    const Ref string = entry.string.GetWeak();
    if (string && matches(string)) return &entry;
  }
}

Ref StringTable::Find(std::string_view ascii) {
  MutexLock lock(mutex_);
  if (entries_.empty()) return nullptr;
  const auto matches = [ascii](Ref other) {
    const StringChars chars(other);
    return chars.is_latin1() && chars.bytes() == ascii;
  };
  return Probe(EntryHash(ascii), matches)->string.GetWeak();
}

Ref StringTable::Intern(Ref string) {
  const StringChars wanted(string);
  const uint32_t hash = EntryHash(wanted.bytes());
  MutexLock lock(mutex_);
  if (used_ * 3 >= entries_.size() * 2) Rebuild();
  Entry* entry = Probe(hash, [wanted](Ref other) {
    const StringChars chars(other);
    return chars.is_latin1() == wanted.is_latin1() &&
           chars.bytes() == wanted.bytes();
  });
  if (entry->hash != 0) return entry->string.GetWeak();
  entry->hash = hash;
  entry->string.SetWeak(string);
  ++used_;
  return string;
}

void StringTable::Rebuild() {
  ++rebuilds;
  const std::span<Entry> old = entries_;
  used_ = std::ranges::count_if(old, [](const Entry& entry) {
    return static_cast<bool>(entry.string.PeekWeak());
  });
  const size_t size = std::max(std::bit_ceil(used_ * 2), kSmallestTable);
  entries_ = {new Entry[size](), size};
  for (const Entry& entry : old) {
    if (!entry.string.PeekWeak()) continue;
    *Probe(entry.hash, [](Ref /*other*/) { return false; }) = entry;
  }
  if (std::exchange(owns_entries_, true)) delete[] old.data();
}

void StringTable::MoveTo(Arena& arena) {
  MutexLock lock(mutex_);
  Rebuild();
  const std::span<Entry> old = std::exchange(entries_, arena.Copy(entries_));
  owns_entries_ = false;
  delete[] old.data();
}

// Threads may intern meanwhile. If one moves the entries, it starts again.
void StringTable::VisitWeakly(RootVisitor visit) {
  constexpr size_t kEntriesAtOnce = 512;
  static_assert(kSmallestTable % kEntriesAtOnce == 0);
  for (size_t first = 0, seen = 0;; first += kEntriesAtOnce) {
    MutexLock lock(mutex_);
    if (std::exchange(seen, rebuilds) != rebuilds) first = 0;
    if (first == entries_.size()) return;
    for (Entry& entry : entries_.subspan(first, kEntriesAtOnce)) {
      if (entry.hash != 0) entry.string.Visit(visit);
    }
  }
}

}  // namespace tenon::vm
