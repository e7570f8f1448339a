#include "jit/frontend/intrinsics/intrinsics.h"

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "classfile/descriptor.h"
#include "jit/builder/builder.h"
#include "jit/frontend/intrinsics/call.h"
#include "jit/frontend/intrinsics/names.h"
#include "jit/frontend/intrinsics/tables.h"
#include "jit/ir/graph.h"
#include "jit/runtime.h"

namespace tenon::jit::intrinsics {
namespace {

auto AllTables() {
  return std::array{ExactTable(),      VectorArithmeticTable(),
                    VectorMoveTable(), VectorMemoryTable(),
                    ObjectTable(),     ClassTable(),
                    ArrayTable(),      NumberTable(),
                    ThreadTable(),     RoutineTable(),
                    TextTable(),       CryptoTable()};
}

const Row* Find(const MethodFacts& method) {
  if (!method.is_in_boot_loader) return nullptr;
  for (const Table table : AllTables()) {
    for (const Holder& holder : table) {
      if (holder.name != method.holder_name) continue;
      for (const Row& row : holder.rows) {
        if (row.name == method.name && row.descriptor == method.descriptor) {
          return &row;
        }
      }
    }
  }
  return FindUnsafeAccessor(method);
}

}  // namespace

bool Exists(const MethodFacts& method) { return Find(method) != nullptr; }

Result Expand(Call& call) {
  const Row* row = Find(call.callee);
  if (row == nullptr) return std::nullopt;
  if (row->field != nullptr) {
    const std::optional<int32_t> offset = call.runtime.FieldOffset(
        call.callee.holder, row->field->name, row->field->descriptor);
    if (!offset) return std::nullopt;
    call.field_offset = *offset;
  }
  return row->expand(call);
}

std::vector<Name> AllNames() {
  std::vector<Name> names;
  for (const Table table : AllTables()) {
    for (const Holder& holder : table) {
      for (const Row& row : holder.rows) {
        const Field field = row.field != nullptr ? *row.field : Field{};
        names.push_back({std::string(holder.name), std::string(row.name),
                         std::string(row.descriptor), std::string(field.name),
                         std::string(field.descriptor)});
      }
    }
  }
  ListUnsafeAccessors(names);
  return names;
}

Node* Call::OrRealMethod(const Test& done, Node* value) {
  if (!MayGuard()) return OrElseRealMethod(done, value);
  Guard(done);
  return value;
}

Node* Call::OrElseRealMethod(const Test& done, Node* value) {
  const Fork fork = builder.Branch(done, 0.97F);
  builder.Enter(fork.if_false);
  Node* real = CallRealMethod();
  return builder.Join(
      std::array{Path{fork.if_true, value}, Path{builder.Leave(), real}});
}

Type Call::ResultType() const {
  return TypeOf(classfile::ResultType(callee.descriptor));
}

}  // namespace tenon::jit::intrinsics
