// A fixed-size set of small integers in a zone. Copies share their bits.

#ifndef TENON_JIT_IR_BIT_SET_H_
#define TENON_JIT_IR_BIT_SET_H_

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>

#include "jit/ir/graph.h"

namespace tenon::jit {

class BitSet {
 public:
  BitSet() = default;
  BitSet(Zone& zone, size_t size)
      : words_(zone.NewArray<uint64_t>(WordsFor(size))) {}
  explicit BitSet(std::span<uint64_t> words) : words_(words) {}

  static size_t WordsFor(size_t size) { return (size + 63) / 64; }

  bool Contains(size_t i) const { return (words_[i / 64] & Bit(i)) != 0; }
  void Add(size_t i) { words_[i / 64] |= Bit(i); }
  void Remove(size_t i) { words_[i / 64] &= ~Bit(i); }
  void Clear() { std::ranges::fill(words_, 0); }

  // Returns whether the set grew.
  bool AddAll(BitSet other) {
    uint64_t added = 0;
    for (size_t i = 0; i < words_.size(); ++i) {
      added |= other.words_[i] & ~words_[i];
      words_[i] |= other.words_[i];
    }
    return added != 0;
  }

  template <typename Visit>
  void ForEach(Visit visit) const {
    for (size_t i = 0; i < words_.size(); ++i) {
      for (uint64_t word = words_[i]; word != 0; word &= word - 1) {
        visit(static_cast<uint32_t>(i * 64 + std::countr_zero(word)));
      }
    }
  }

 private:
  static uint64_t Bit(size_t i) { return uint64_t{1} << (i % 64); }

  std::span<uint64_t> words_;
};

}  // namespace tenon::jit

#endif  // TENON_JIT_IR_BIT_SET_H_
