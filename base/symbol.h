#ifndef TENON_BASE_SYMBOL_H_
#define TENON_BASE_SYMBOL_H_

#include <atomic>
#include <cstdint>
#include <span>
#include <string_view>
#include <utility>

#include "base/arena.h"
#include "base/arena_map.h"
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
  friend class HeldSymbol;
  Symbol(std::string_view text, uint32_t hash, bool is_counted);

  uint32_t hash_;
  uint32_t length_ : 31;
  uint32_t is_counted_ : 1;  // The number of its holders lies before it.
};

class SymbolTable;

// One hold on a symbol, or nothing.
class HeldSymbol {
 public:
  HeldSymbol(SymbolTable& table, const Symbol* symbol)
      : table_(&table), symbol_(symbol) {}
  HeldSymbol(HeldSymbol&& other) noexcept
      : table_(other.table_), symbol_(other.Detach()) {}
  HeldSymbol& operator=(HeldSymbol&&) = delete;
  ~HeldSymbol();

  // NOLINTNEXTLINE(google-explicit-constructor): it stands for the pointer.
  operator const Symbol*() const [[clang::lifetimebound]] { return symbol_; }
  const Symbol* operator->() const { return symbol_; }
  // The hold passes to the caller, who ends it by SymbolTable::Release.
  const Symbol* Detach() { return std::exchange(symbol_, nullptr); }

 private:
  SymbolTable* table_;
  const Symbol* symbol_;
};

// A symbol is either permanent, or is counted and lives while someone holds it.
// Thread-safe. Finding a permanent symbol takes no lock and writes nothing.
class SymbolTable {
 public:
  // With a source, every symbol is permanent.
  constexpr explicit SymbolTable(ChunkSource source = nullptr)
      : arena_(Arena::Sharing::kOneThread, source),
        counts_holds_(source == nullptr) {}
  SymbolTable(const SymbolTable&) = delete;
  SymbolTable& operator=(const SymbolTable&) = delete;
  ~SymbolTable();

  // For ever, so only for texts of which there is a fixed number.
  const Symbol* Intern(std::string_view text);
  HeldSymbol Hold(std::string_view text);
  // As Hold and Detach for each text. The table is far larger than the caches,
  // and this way the misses overlap.
  static constexpr size_t kMostAtOnce = 64;
  void HoldAll(std::span<const std::string_view> texts,
               std::span<const Symbol*> symbols);
  // As Hold, but null if there is no such symbol.
  HeldSymbol Find(std::string_view text);
  void Release(const Symbol* symbol);

  // What the symbols of each kind take, without their places in the table.
  Bytes permanent_size() const { return Bytes(permanent_size_); }
  Bytes counted_size() const { return Bytes(counted_size_); }

  // Visits the permanent ones.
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
    counts_holds_ = true;
  }

 private:
  using Buckets = std::span<std::atomic<const Symbol*>>;

  const Symbol* FindPermanent(std::string_view text, uint32_t hash) const;
  void AddPermanent(const Symbol* symbol) TENON_REQUIRES(mutex_);
  // Adds a hold, if it is counted.
  const Symbol* Share(std::string_view text, uint32_t hash)
      TENON_REQUIRES(mutex_);
  const Symbol* AddCounted(std::string_view text, uint32_t hash)
      TENON_REQUIRES(mutex_);
  void RemoveCounted(const Symbol* symbol) TENON_REQUIRES(mutex_);
  void ResizeCounted(size_t capacity) TENON_REQUIRES(mutex_);

  Mutex mutex_;
  Arena arena_ TENON_GUARDED_BY(mutex_);
  uint32_t size_ TENON_GUARDED_BY(mutex_) = 0;
  std::atomic<const Buckets*> buckets_ = nullptr;
  std::atomic<size_t> permanent_size_ = 0;

  bool counts_holds_;
  Buckets counted_ TENON_GUARDED_BY(mutex_);
  uint32_t counted_count_ TENON_GUARDED_BY(mutex_) = 0;
  std::atomic<size_t> counted_size_ = 0;
};

inline HeldSymbol::~HeldSymbol() {
  if (symbol_ != nullptr && symbol_->is_counted_) table_->Release(symbol_);
}

// The entry whose key has this text. It needs no symbol table.
template <typename Value>
Value* FindByText(const ArenaMap<Symbol, Value>& map, std::string_view text) {
  return map.Find(HashText(text),
                  [text](const Symbol* key) { return key->view() == text; });
}

}  // namespace tenon

#endif  // TENON_BASE_SYMBOL_H_
