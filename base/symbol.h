#ifndef TENON_BASE_SYMBOL_H_
#define TENON_BASE_SYMBOL_H_

#include <atomic>
#include <cstdint>
#include <span>
#include <string_view>

#include "base/arena.h"
#include "base/mutex.h"

namespace tenon {

// Unseeded, unlike absl::Hash, because tables that are keyed on it are stored.
uint32_t HashText(std::string_view text);

// Interned text: two symbols of one table are equal only if they are the same.
class Symbol {
 public:
  Symbol(const Symbol&) = delete;
  Symbol& operator=(const Symbol&) = delete;

  const char* c_str() const { return reinterpret_cast<const char*>(this + 1); }
  std::string_view view() const { return {c_str(), length_}; }
  // Depends on the text alone.
  uint32_t hash() const { return hash_; }

 private:
  friend class SymbolTable;
  Symbol(uint32_t hash, uint32_t length) : hash_(hash), length_(length) {}

  uint32_t hash_;
  uint32_t length_;
};

// Thread-safe. Finding a symbol that exists takes no lock.
class SymbolTable {
 public:
  constexpr explicit SymbolTable(ChunkSource source = nullptr)
      : arena_(Arena::Sharing::kOneThread, source) {}

  const Symbol* Intern(std::string_view text);
  // Null if the text was never interned.
  const Symbol* Find(std::string_view text) const;

  template <typename Visit>
  void ForEach(const Visit& visit) const {
    if (buckets_ == nullptr) return;
    for (const Symbol* symbol : *buckets_) {
      if (symbol != nullptr) visit(symbol);
    }
  }
  // As Arena::Seal.
  void Seal() {
    MutexLock lock(mutex_);
    arena_.Seal();
  }

 private:
  using Buckets = std::span<std::atomic<const Symbol*>>;

  const Symbol* Find(std::string_view text, uint32_t hash) const;
  void Grow() TENON_REQUIRES(mutex_);

  Mutex mutex_;
  Arena arena_ TENON_GUARDED_BY(mutex_);
  uint32_t size_ TENON_GUARDED_BY(mutex_) = 0;
  std::atomic<const Buckets*> buckets_ = nullptr;
};

}  // namespace tenon

#endif  // TENON_BASE_SYMBOL_H_
