#include "jit/backend/data_table.h"

#include <algorithm>
#include <cstdint>
#include <vector>

#include "jit/code/compiled_method.h"
#include "jit/ir/graph.h"

namespace tenon::jit {
namespace {

Datum::Kind KindOf(const Node* constant) {
  switch (constant->op) {
    case Op::kObject:
      return Datum::Kind::kObject;
    case Op::kClass:
      return Datum::Kind::kClass;
    case Op::kClassIndex:
      return Datum::Kind::kClassIndex;
    case Op::kHeader:
      return Datum::Kind::kHeader;
    case Op::kMethod:
      return Datum::Kind::kMethod;
    case Op::kSelector:
      return Datum::Kind::kSelector;
    default:
      return Datum::Kind::kBits;
  }
}

}  // namespace

Datum DatumOf(const Node* constant) {
  return {KindOf(constant), constant->As<uint64_t>()};
}

uint32_t WordOf(std::vector<Datum>& table, Datum datum) {
  const auto word =
      static_cast<uint32_t>(std::ranges::find(table, datum) - table.begin());
  if (word == table.size()) table.push_back(datum);
  return word;
}

uint32_t WordOf(std::vector<Datum>& table, const Node* constant) {
  return WordOf(table, DatumOf(constant));
}

}  // namespace tenon::jit
