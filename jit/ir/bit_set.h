// A fixed-size set of small integers in a zone. Copies share their bits.

#ifndef TENON_JIT_IR_BIT_SET_H_
#define TENON_JIT_IR_BIT_SET_H_

#include <cstddef>
#include <cstdint>
#include <span>

#include "jit/ir/graph.h"

namespace tenon::jit {

class BitSet {
 public:
  BitSet() = default;
  BitSet(Zone& zone, size_t size)
      : words_(zone.NewArray<uint64_t>((size + 63) / 64)) {}

  bool Contains(size_t i) const { return (words_[i / 64] & Bit(i)) != 0; }
  void Add(size_t i) { words_[i / 64] |= Bit(i); }

 private:
  static uint64_t Bit(size_t i) { return uint64_t{1} << (i % 64); }

  std::span<uint64_t> words_;
};

}  // namespace tenon::jit

#endif  // TENON_JIT_IR_BIT_SET_H_
