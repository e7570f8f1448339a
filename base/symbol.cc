#include "base/symbol.h"

#include <algorithm>
#include <array>
#include <cstring>

namespace tenon {
namespace {

using Bucket = std::atomic<const Symbol*>;

constexpr size_t kFirstCapacity = size_t{16} * 1024;
constexpr size_t kFirstCountedCapacity = 256;

// It sticks there, and the symbol is then never freed.
constexpr uint32_t kMostHolds = UINT32_MAX;

uint32_t& HoldsOf(const Symbol* counted) {
  return Address(counted).As<uint32_t>()[-1];
}

Bytes SizeFor(std::string_view text) {
  return Bytes(sizeof(Symbol) + text.size() + 1);
}

Bytes CountedSizeFor(std::string_view text) {
  return Bytes(sizeof(uint32_t)) + SizeFor(text);
}

void FreeCounted(const Symbol* symbol) {
  LastingMemory::Free(&HoldsOf(symbol), CountedSizeFor(symbol->view()));
}

const Symbol* Search(std::span<const Bucket> buckets, std::string_view text,
                     uint32_t hash) {
  if (buckets.empty()) return nullptr;
  const size_t mask = buckets.size() - 1;
  for (size_t i = hash & mask;; i = (i + 1) & mask) {
    const Symbol* symbol = buckets[i].load(std::memory_order_acquire);
    if (symbol == nullptr) return nullptr;
    if (symbol->hash() == hash && symbol->view() == text) return symbol;
  }
}

void Place(std::span<Bucket> buckets, const Symbol* symbol) {
  const size_t mask = buckets.size() - 1;
  size_t i = symbol->hash() & mask;
  while (buckets[i].load(std::memory_order_relaxed) != nullptr) {
    i = (i + 1) & mask;
  }
  buckets[i].store(symbol, std::memory_order_release);
}

void PlaceAll(std::span<Bucket> buckets, std::span<const Bucket> old) {
  constexpr size_t kAhead = 32;
  for (size_t i = 0; i < old.size(); ++i) {
    __builtin_prefetch(old[(i + kAhead) & (old.size() - 1)].load());
    if (const Symbol* symbol = old[i]) Place(buckets, symbol);
  }
}

// Fetches what Search will read first for each of the hashes.
void Prefetch(std::span<const Bucket> buckets,
              std::span<const uint32_t> hashes) {
  if (buckets.empty()) return;
  const size_t mask = buckets.size() - 1;
  for (const uint32_t hash : hashes) __builtin_prefetch(&buckets[hash & mask]);
  for (const uint32_t hash : hashes) {
    __builtin_prefetch(buckets[hash & mask].load());
    __builtin_prefetch(buckets[(hash + 1) & mask].load());
  }
}

}  // namespace

uint32_t HashText(std::string_view text) {
  constexpr uint64_t kMultiplier = 0x9e3779b97f4a7c15;
  uint64_t hash = text.size();
  const auto mix = [&hash](uint64_t word) {
    hash = (hash ^ word) * kMultiplier;
    hash ^= hash >> 29;
  };
  uint64_t word = 0;
  for (; text.size() >= sizeof(word); text.remove_prefix(sizeof(word))) {
    std::memcpy(&word, text.data(), sizeof(word));
    mix(word);
  }
  word = 0;
  for (const char c : text) word = word << 8 | static_cast<uint8_t>(c);
  mix(word);
  return static_cast<uint32_t>(hash * kMultiplier >> 32);
}

Symbol::Symbol(std::string_view text, uint32_t hash, bool is_counted)
    : hash_(hash),
      length_(static_cast<uint32_t>(text.size())),
      is_counted_(is_counted) {
  text.copy(reinterpret_cast<char*>(this + 1), text.size());
}

SymbolTable::~SymbolTable() {
  for (const Symbol* symbol : counted_) {
    if (symbol != nullptr) FreeCounted(symbol);
  }
  if (counted_.empty()) return;
  LastingMemory::Free(counted_.data(), Bytes(counted_.size_bytes()));
}

const Symbol* SymbolTable::FindPermanent(std::string_view text,
                                         uint32_t hash) const {
  const Buckets* buckets = buckets_.load(std::memory_order_acquire);
  return buckets != nullptr ? Search(*buckets, text, hash) : nullptr;
}

void SymbolTable::AddPermanent(const Symbol* symbol) {
  const Buckets* current = buckets_.load();
  const Buckets old = current == nullptr ? Buckets() : *current;
  if (size_++ >= old.size() / 2) {
    current = arena_.New<Buckets>(
        arena_.NewArray<Bucket>(std::max(kFirstCapacity, old.size() * 2)));
    PlaceAll(*current, old);
    buckets_.store(current, std::memory_order_release);
  }
  Place(*current, symbol);
}

const Symbol* SymbolTable::Share(std::string_view text, uint32_t hash) {
  const Symbol* symbol = Search(counted_, text, hash);
  if (symbol == nullptr) return FindPermanent(text, hash);
  if (HoldsOf(symbol) != kMostHolds) ++HoldsOf(symbol);
  return symbol;
}

const Symbol* SymbolTable::Intern(std::string_view text) {
  const uint32_t hash = HashText(text);
  if (const Symbol* symbol = FindPermanent(text, hash)) return symbol;

  MutexLock lock(mutex_);
  if (const Symbol* symbol = FindPermanent(text, hash)) return symbol;
  const Symbol* symbol = Search(counted_, text, hash);
  if (symbol != nullptr) {
    HoldsOf(symbol) = kMostHolds;
  } else {
    symbol = new (arena_.Allocate(SizeFor(text), alignof(Symbol)))
        Symbol(text, hash, /*is_counted=*/false);
    permanent_size_ += SizeFor(text).count();
  }
  AddPermanent(symbol);
  return symbol;
}

HeldSymbol SymbolTable::Hold(std::string_view text) {
  if (!counts_holds_) return {*this, Intern(text)};
  const uint32_t hash = HashText(text);
  if (const Symbol* symbol = FindPermanent(text, hash)) return {*this, symbol};

  MutexLock lock(mutex_);
  const Symbol* symbol = Share(text, hash);
  return {*this, symbol != nullptr ? symbol : AddCounted(text, hash)};
}

void SymbolTable::HoldAll(std::span<const std::string_view> texts,
                          std::span<const Symbol*> symbols) {
  if (!counts_holds_) {
    std::ranges::transform(
        texts, symbols.begin(),
        [this](std::string_view text) { return Intern(text); });
    return;
  }
  std::array<uint32_t, kMostAtOnce> room;
  const std::span<uint32_t> hashes = std::span(room).first(texts.size());
  std::ranges::transform(texts, hashes.begin(), HashText);
  MutexLock lock(mutex_);
  if (const Buckets* permanent = buckets_) Prefetch(*permanent, hashes);
  Prefetch(counted_, hashes);
  for (size_t i = 0; i < texts.size(); ++i) {
    const Symbol* symbol = Share(texts[i], hashes[i]);
    symbols[i] = symbol != nullptr ? symbol : AddCounted(texts[i], hashes[i]);
  }
}

const Symbol* SymbolTable::AddCounted(std::string_view text, uint32_t hash) {
  if (counted_count_++ >= counted_.size() / 2) {
    ResizeCounted(std::max(kFirstCountedCapacity, counted_.size() * 2));
  }
  auto* holds = new (LastingMemory::Allocate(CountedSizeFor(text))) uint32_t(1);
  const auto* symbol = new (holds + 1) Symbol(text, hash, /*is_counted=*/true);
  counted_size_ += CountedSizeFor(text).count();
  Place(counted_, symbol);
  return symbol;
}

HeldSymbol SymbolTable::Find(std::string_view text) {
  const uint32_t hash = HashText(text);
  if (const Symbol* symbol = FindPermanent(text, hash)) return {*this, symbol};
  MutexLock lock(mutex_);
  return {*this, Share(text, hash)};
}

void SymbolTable::Release(const Symbol* symbol) {
  if (!symbol->is_counted_) return;
  MutexLock lock(mutex_);
  if (HoldsOf(symbol) == kMostHolds) return;
  if (--HoldsOf(symbol) > 0) return;
  RemoveCounted(symbol);
  counted_size_ -= CountedSizeFor(symbol->view()).count();
  FreeCounted(symbol);
  if (--counted_count_ < counted_.size() / 16 &&
      counted_.size() > kFirstCountedCapacity) {
    ResizeCounted(counted_.size() / 2);
  }
}

// Each symbol after the gap whose search would cross it moves into it.
void SymbolTable::RemoveCounted(const Symbol* symbol) {
  const size_t mask = counted_.size() - 1;
  size_t gap = symbol->hash() & mask;
  while (counted_[gap] != symbol) gap = (gap + 1) & mask;
  for (size_t i = (gap + 1) & mask; const Symbol* next = counted_[i];
       i = (i + 1) & mask) {
    if (((i - next->hash()) & mask) < ((i - gap) & mask)) continue;
    counted_[std::exchange(gap, i)].store(next, std::memory_order_relaxed);
  }
  counted_[gap].store(nullptr, std::memory_order_relaxed);
}

void SymbolTable::ResizeCounted(size_t capacity) {
  void* memory = LastingMemory::Allocate(Bytes(sizeof(Bucket)) * capacity);
  const Buckets old =
      std::exchange(counted_, {static_cast<Bucket*>(memory), capacity});
  if (old.empty()) return;
  PlaceAll(counted_, old);
  LastingMemory::Free(old.data(), Bytes(old.size_bytes()));
}

}  // namespace tenon
