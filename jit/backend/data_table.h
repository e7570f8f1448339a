// The words that a method's instructions find beside them.

#ifndef TENON_JIT_BACKEND_DATA_TABLE_H_
#define TENON_JIT_BACKEND_DATA_TABLE_H_

#include <cstdint>
#include <vector>

#include "jit/code/compiled_method.h"
#include "jit/ir/graph.h"

namespace tenon::jit {

Datum DatumOf(const Node* constant);

// Whether the constant is to be part of an instruction, and not a word.
inline bool IsLinkedOperand(const Node* value) {
  return value->Is(Op::kClassIndex) || value->Is(Op::kHeader);
}

// Each returns the number of a word, which it adds to the table if need be.
uint32_t WordOf(std::vector<Datum>& table, Datum datum);
uint32_t WordOf(std::vector<Datum>& table, const Node* constant);

}  // namespace tenon::jit

#endif  // TENON_JIT_BACKEND_DATA_TABLE_H_
