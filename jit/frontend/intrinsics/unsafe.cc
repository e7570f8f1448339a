// Unsafe's accessors. A name spells out an action, a type and an ordering, as
// in get-Int-Acquire, and the arguments are the Unsafe, an object and an
// offset.

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "classfile/class_file.h"
#include "jit/builder/builder.h"
#include "jit/frontend/intrinsics/call.h"
#include "jit/frontend/intrinsics/names.h"
#include "jit/frontend/intrinsics/tables.h"
#include "jit/ir/graph.h"
#include "jit/runtime.h"

namespace tenon::jit::intrinsics {
namespace {

constexpr std::string_view kHolder = "jdk/internal/misc/Unsafe";
constexpr std::string_view kObjectAndOffset = "(Ljava/lang/Object;J";

template <typename T>
struct Word {
  std::string_view text;
  T meaning;
};

constexpr Word<Cell> kCells[] = {
    {"Boolean", Cell::kBoolean}, {"Byte", Cell::kByte},
    {"Char", Cell::kChar},       {"Short", Cell::kShort},
    {"Int", Cell::kInt},         {"Long", Cell::kLong},
    {"Float", Cell::kFloat},     {"Double", Cell::kDouble},
    {"Reference", Cell::kRef},
};

using Suffix = Word<Ordering>;
constexpr Suffix kOfLoads[] = {{"", Ordering::kPlain},
                               {"Unaligned", Ordering::kPlain},
                               {"Opaque", Ordering::kOpaque},
                               {"Acquire", Ordering::kAcquire},
                               {"Volatile", Ordering::kVolatile}};
constexpr Suffix kOfStores[] = {{"", Ordering::kPlain},
                                {"Unaligned", Ordering::kPlain},
                                {"Opaque", Ordering::kOpaque},
                                {"Release", Ordering::kRelease},
                                {"Volatile", Ordering::kVolatile}};
// Each kind of update has the first so many.
constexpr Suffix kOfUpdates[] = {{"", Ordering::kVolatile},
                                 {"Acquire", Ordering::kAcquire},
                                 {"Release", Ordering::kRelease},
                                 {"Plain", Ordering::kOpaque}};

struct Action {
  std::string_view text;
  Op op;
  std::span<const Suffix> suffixes;
  // The rest of the descriptor, with T for the cell's type.
  std::string_view shape;
};

constexpr Action kActions[] = {
    {"get", Op::kLoad, kOfLoads, ")T"},
    {"put", Op::kStore, kOfStores, "T)V"},
    {"getAndAdd", Op::kFetchAdd, {kOfUpdates, 1}, "T)T"},
    {"getAndSet", Op::kExchange, {kOfUpdates, 1}, "T)T"},
    {"compareAndSet", Op::kCompareAndSet, {kOfUpdates, 1}, "TT)Z"},
    {"compareAndExchange", Op::kCompareAndExchange, {kOfUpdates, 3}, "TT)T"},
    {"weakCompareAndSet", Op::kCompareAndSet, kOfUpdates, "TT)Z"},
};

struct Accessor {
  const Action& action;
  const Word<Cell>& cell;
  const Suffix& suffix;
};

// The library builds its other methods from these.
bool IsIntrinsic(const Accessor& accessor) {
  const Op op = accessor.action.op;
  const Cell cell = accessor.cell.meaning;
  if (accessor.suffix.text == "Unaligned") {
    return cell >= Cell::kChar && cell <= Cell::kLong;
  }
  return op == Op::kLoad || op == Op::kStore || cell == Cell::kInt ||
         cell == Cell::kLong || (cell == Cell::kRef && op != Op::kFetchAdd);
}

std::optional<Accessor> Parse(std::string_view name) {
  for (const Action& action : kActions) {
    if (!name.starts_with(action.text)) continue;
    const std::string_view rest = name.substr(action.text.size());
    for (const Word<Cell>& cell : kCells) {
      if (!rest.starts_with(cell.text)) continue;
      for (const Suffix& suffix : action.suffixes) {
        const Accessor accessor = {action, cell, suffix};
        if (rest.substr(cell.text.size()) == suffix.text &&
            IsIntrinsic(accessor)) {
          return accessor;
        }
      }
    }
  }
  return std::nullopt;
}

Name NameOf(const Accessor& accessor) {
  const auto& [action, cell, suffix] = accessor;
  Name name = {std::string(kHolder), std::string(action.text),
               std::string(kObjectAndOffset)};
  (name.method += cell.text) += suffix.text;
  for (const char letter : action.shape) {
    if (letter != 'T') {
      name.descriptor += letter;
    } else if (cell.meaning == Cell::kRef) {
      name.descriptor += "Ljava/lang/Object;";
    } else {
      name.descriptor += "ZBCSIJFD"[static_cast<size_t>(cell.meaning)];
    }
  }
  return name;
}

// A weak load of an ordinary field is right too, if slower while marking.
bool MayBeReferent(Call& call, const Access& access) {
  Runtime& runtime = call.runtime;
  if (access.cell != Cell::kRef || access.base->type != Type::kRef ||
      (access.index->IsConstant() &&
       access.index->imm != runtime.layout().referent)) {
    return false;
  }
  const ClassHandle known = access.base->known_class;
  const ClassHandle reference =
      runtime.DeclaredClass(call.callee.holder, "Ljava/lang/ref/Reference;");
  return known == ClassHandle::kNone || reference == ClassHandle::kNone ||
         runtime.Describe(known).is_interface ||
         runtime.IsSubtype(known, reference) ||
         runtime.IsSubtype(reference, known);
}

// Buffers and segments reach their memory through this class.
bool IsOfSegment(Call& call) {
  int depth = 0;
  while (call.CallerAt(depth) != nullptr &&
         call.CallerAt(depth)->holder_name == kHolder) {
    ++depth;
  }
  const MethodFacts* caller = call.CallerAt(depth);
  return caller != nullptr &&
         caller->holder_name == "jdk/internal/misc/ScopedMemoryAccess";
}

bool IsPrimitiveArray(Call& call, const Node* object) {
  return object->known_class != ClassHandle::kNone &&
         call.runtime.Describe(object->known_class).element != Cell::kRef;
}

bool IsBulkData(Call& call, const Access& access) {
  return access.cell != Cell::kRef && access.ordering == Ordering::kPlain &&
         (access.base->type != Type::kRef ||
          IsPrimitiveArray(call, access.base) || IsOfSegment(call));
}

// As a field's VarHandle or updater makes it. The passes can then tell it from
// other fields, and the object need not escape.
std::optional<Access> AsField(Call& call, Cell cell, Node* object,
                              const Node* offset) {
  if (!offset->IsConstant() || !object->Has(kNonNull) ||
      object->known_class == ClassHandle::kNone || cell == Cell::kBoolean) {
    return std::nullopt;
  }
  for (const InstanceFacts::Field& field :
       call.runtime.DescribeInstance(object->known_class).fields) {
    if (field.offset == offset->imm && field.cell == cell) {
      return Access{.cell = cell,
                    .base = object,
                    .offset = field.offset,
                    .field_tag = field.tag};
    }
  }
  return std::nullopt;
}

Result AccessUnsafely(Call& call) {
  const std::optional<Accessor> accessor = Parse(call.callee.name);
  if (!accessor) return std::nullopt;
  const Op op = accessor->action.op;
  const Cell cell = accessor->cell.meaning;
  Builder& builder = call.builder;
  const std::optional<Access> field =
      AsField(call, cell, call.arguments[1], call.arguments[2]);
  auto [access, may_fault] =
      field ? RawPlace{*field, false}
            : RawPlaceOf(call, cell, call.arguments[1], call.arguments[2]);
  access.ordering = accessor->suffix.meaning;
  if (!field && !IsAtomicUpdate(op) && IsBulkData(call, access)) {
    access.flags |= kBulkData;
  }
  const auto finish = [&](Node* node) {
    if (may_fault) node->state = call.StateForHandlers();
    return node;
  };
  const std::span<Node*> operands = call.arguments.subspan(3);
  if (op == Op::kStore) {
    // Buffers and segments take floating point through an integer.
    Node* value = operands[0];
    if ((access.flags & kBulkData) != 0 && cell >= Cell::kInt &&
        value->Is(Op::kBitcast)) {
      value = value->inputs[0];
      access.cell = WholeCellOf(value->type);
    }
    finish(builder.Update(op, Type::kVoid, access, {&value, 1}));
    return nullptr;
  }
  if (op != Op::kLoad) {
    return finish(builder.Update(op, call.ResultType(), access, operands));
  }
  if (!field && MayBeReferent(call, access)) access.flags |= kWeak;
  if (cell != Cell::kBoolean) return finish(builder.Load(access));
  access.cell = Cell::kByte;
  return builder.BitOf(
      {Condition::kNotEqual, finish(builder.Load(access)), call.graph.Int(0)});
}

constexpr Row kAnyAccessor = {{}, {}, AccessUnsafely};

}  // namespace

RawPlace RawPlaceOf(Call& call, Cell cell, Node* object, Node* offset) {
  if (object->IsNull()) {
    return {{cell, offset, 0, kUnsafe, call.graph.Long(0)}, cell != Cell::kRef};
  }
  bool may_be_null = !object->Has(kNonNull) && cell != Cell::kRef;
  // Code that is written for arrays seldom passes null.
  if (may_be_null && IsPrimitiveArray(call, object) && call.MayGuard()) {
    call.Guard(call.builder.NotNull(object));
    may_be_null = false;
  }
  return {{cell, object, 0, may_be_null ? kUnsafe | kNullableBase : kUnsafe,
           offset},
          may_be_null};
}

const Row* FindUnsafeAccessor(const MethodFacts& method) {
  const bool is_accessor =
      method.holder_name == kHolder &&
      method.annotations.Has(classfile::VmAnnotation::kIntrinsicCandidate) &&
      method.descriptor.starts_with(kObjectAndOffset);
  return is_accessor ? &kAnyAccessor : nullptr;
}

void ListUnsafeAccessors(std::vector<Name>& names) {
  for (const Action& action : kActions) {
    for (const Word<Cell>& cell : kCells) {
      for (const Suffix& suffix : action.suffixes) {
        const Accessor accessor = {action, cell, suffix};
        if (IsIntrinsic(accessor)) names.push_back(NameOf(accessor));
      }
    }
  }
}

}  // namespace tenon::jit::intrinsics
