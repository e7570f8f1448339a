#include "vm/objects/strings.h"

#include <algorithm>
#include <bit>

#include "classfile/modified_utf8.h"
#include "vm/core/pinned_fields.h"
#include "vm/core/universe.h"
#include "vm/objects/exceptions.h"
#include "vm/objects/known.h"
#include "vm/objects/objects.h"

namespace tenon::vm {
namespace {

constexpr uint8_t kLatin1 = 0;
constexpr uint8_t kUtf16 = 1;
constexpr size_t kSmallestTable = 4096;

// Of the one table, and under its lock.
constinit size_t rebuilds = 0;

Ref ValueOf(Ref string) {
  return memory::Load(&string.At<HeapSlot>(pinned::kStringValue));
}

// `fill` is given the new string's byte array.
template <typename Fill>
Ref MakeString(Thread& thread, size_t length, bool is_latin1,
               const Fill& fill) {
  const size_t size = is_latin1 ? length : length * 2;
  const Local value(
      thread,
      NewArray(thread, BasicType::kByte,
               static_cast<int32_t>(std::min<size_t>(size, INT32_MAX))));
  if (!value) return nullptr;
  fill(*value);
  const Ref string = NewInstance(thread, known::string.IfLoaded());
  if (!string) return nullptr;
  memory::Store(&string.At<HeapSlot>(pinned::kStringValue), *value);
  string.At<uint8_t>(pinned::kStringCoder) = is_latin1 ? kLatin1 : kUtf16;
  return string;
}

// Equal strings have equal bytes, as a string is Latin-1 whenever it can be.
std::string_view BytesOf(Ref string) {
  const std::span<char> bytes = ValueOf(string).Elements<char>();
  return {bytes.data(), bytes.size()};
}

uint8_t CoderOf(Ref string) { return string.At<uint8_t>(pinned::kStringCoder); }

uint32_t EntryHash(std::string_view bytes) {
  return std::max(HashText(bytes), 1U);
}

}  // namespace

Ref NewString(Thread& thread, std::string_view text) {
  const classfile::DecodedSize size = classfile::MeasureDecoded(text);
  return MakeString(thread, size.length, size.is_latin1, [&](Ref value) {
    if (size.is_latin1) {
      classfile::DecodeToLatin1(text, value.Elements<uint8_t>().data());
    } else {
      classfile::DecodeToUtf16(text, value.Elements<uint16_t>().data());
    }
  });
}

Ref NewString(Thread& thread, std::span<const uint16_t> utf16) {
  const bool is_latin1 =
      std::ranges::all_of(utf16, [](uint16_t unit) { return unit <= 0xff; });
  return MakeString(thread, utf16.size(), is_latin1, [&](Ref value) {
    if (is_latin1) {
      std::ranges::copy(utf16, value.Elements<uint8_t>().data());
    } else {
      std::ranges::copy(utf16, value.Elements<uint16_t>().data());
    }
  });
}

Ref InternString(Thread& thread, std::string_view text) {
  if (std::ranges::all_of(text, [](char c) { return c > 0; })) {
    if (const Ref found = universe->strings.Find(text)) return found;
  }
  const Ref string = NewString(thread, text);
  return string ? InternString(string) : nullptr;
}

Ref InternString(Ref string) { return universe->strings.Intern(string); }

StringChars::StringChars(Ref string)
    : value_(ValueOf(string)), is_latin1_(CoderOf(string) == kLatin1) {}

std::string ToUtf8(Ref string) {
  const StringChars chars(string);
  return chars.is_latin1() ? classfile::ToModifiedUtf8(chars.latin1())
                           : classfile::ToModifiedUtf8(chars.utf16());
}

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
    return CoderOf(other) == kLatin1 && BytesOf(other) == ascii;
  };
  return Probe(EntryHash(ascii), matches)->string.GetWeak();
}

Ref StringTable::Intern(Ref string) {
  const uint32_t hash = EntryHash(BytesOf(string));
  MutexLock lock(mutex_);
  if (used_ * 3 >= entries_.size() * 2) Rebuild();
  Entry* entry = Probe(hash, [string](Ref other) {
    return CoderOf(other) == CoderOf(string) &&
           BytesOf(other) == BytesOf(string);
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
