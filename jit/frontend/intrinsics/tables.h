// Each family of intrinsics is one file, which ends with its table.

#ifndef TENON_JIT_FRONTEND_INTRINSICS_TABLES_H_
#define TENON_JIT_FRONTEND_INTRINSICS_TABLES_H_

#include <span>
#include <string_view>
#include <vector>

#include "jit/frontend/intrinsics/call.h"
#include "jit/frontend/intrinsics/names.h"
#include "jit/runtime.h"

namespace tenon::jit::intrinsics {

struct Field {
  std::string_view name;
  std::string_view descriptor;
};

struct Row {
  std::string_view name;
  std::string_view descriptor;
  Result (*expand)(Call& call);
  const Field* field = nullptr;  // See `Call::field_offset`.
};

// The intrinsics of one class.
struct Holder {
  std::string_view name;
  std::span<const Row> rows;
};

using Table = std::span<const Holder>;

Table ArrayTable();
Table ClassTable();
Table CryptoTable();
Table ExactTable();
Table NumberTable();
Table ObjectTable();
Table RoutineTable();
Table TextTable();
Table ThreadTable();
Table VectorArithmeticTable();
Table VectorMemoryTable();
Table VectorMoveTable();

// Unsafe's accessors are too many for a table, and their names say what they
// do.
const Row* FindUnsafeAccessor(const MethodFacts& method);
void ListUnsafeAccessors(std::vector<Name>& names);

// The place that Unsafe would take an object, which may be null, and an offset
// for. If it may be in a mapped file, its access needs a state.
struct RawPlace {
  Access access;
  bool may_fault;
};
RawPlace RawPlaceOf(Call& call, Cell cell, Node* object, Node* offset);

// The class that a constant mirror stands for, or `kNone`.
ClassHandle ConstantClass(Call& call, const Node* mirror);

// The class that any mirror stands for. It is not null.
Node* ClassMirroredBy(Call& call, Node* mirror);

}  // namespace tenon::jit::intrinsics

#endif  // TENON_JIT_FRONTEND_INTRINSICS_TABLES_H_
