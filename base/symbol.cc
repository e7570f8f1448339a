#include "base/symbol.h"

#include <cstring>

namespace tenon {
namespace {

constexpr size_t kFirstCapacity = size_t{16} * 1024;

void Place(std::span<std::atomic<const Symbol*>> buckets,
           const Symbol* symbol) {
  const size_t mask = buckets.size() - 1;
  size_t i = symbol->hash() & mask;
  while (buckets[i].load(std::memory_order_relaxed) != nullptr) {
    i = (i + 1) & mask;
  }
  buckets[i].store(symbol, std::memory_order_release);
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

const Symbol* SymbolTable::Find(std::string_view text) const {
  return Find(text, HashText(text));
}

const Symbol* SymbolTable::Find(std::string_view text, uint32_t hash) const {
  const Buckets* buckets = buckets_.load(std::memory_order_acquire);
  if (buckets == nullptr) return nullptr;
  const size_t mask = buckets->size() - 1;
  for (size_t i = hash & mask;; i = (i + 1) & mask) {
    const Symbol* symbol = (*buckets)[i].load(std::memory_order_acquire);
    if (symbol == nullptr) return nullptr;
    if (symbol->hash() == hash && symbol->view() == text) return symbol;
  }
}

const Symbol* SymbolTable::Intern(std::string_view text) {
  const uint32_t hash = HashText(text);
  if (const Symbol* symbol = Find(text, hash)) return symbol;

  MutexLock lock(mutex_);
  if (const Symbol* symbol = Find(text, hash)) return symbol;
  if (size_ == 0 || size_ > buckets_.load()->size() / 2) Grow();
  void* memory =
      arena_.Allocate(Bytes(sizeof(Symbol) + text.size() + 1), alignof(Symbol));
  auto* symbol = new (memory) Symbol(hash, static_cast<uint32_t>(text.size()));
  text.copy(reinterpret_cast<char*>(symbol + 1), text.size());
  Place(*buckets_.load(), symbol);
  ++size_;
  return symbol;
}

void SymbolTable::Grow() {
  const Buckets* current = buckets_.load();
  const Buckets old = current == nullptr ? Buckets() : *current;
  const Buckets* grown =
      arena_.New<Buckets>(arena_.NewArray<std::atomic<const Symbol*>>(
          old.empty() ? kFirstCapacity : old.size() * 2));
  for (const Symbol* symbol : old) {
    if (symbol != nullptr) Place(*grown, symbol);
  }
  buckets_.store(grown, std::memory_order_release);
}

}  // namespace tenon
