// Making, copying and indexing arrays.

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "jit/builder/builder.h"
#include "jit/frontend/intrinsics/call.h"
#include "jit/frontend/intrinsics/copies.h"
#include "jit/frontend/intrinsics/tables.h"
#include "jit/ir/graph.h"
#include "jit/runtime.h"

namespace tenon::jit::intrinsics {
namespace {

Result CheckIndex(Call& call) {
  if (!call.MayGuard()) return std::nullopt;
  Node* index = call.arguments[0];
  Node* length = call.arguments[1];
  call.Guard({Condition::kGreaterOrEqual, length,
              call.graph.Constant(length->type, 0)});
  call.Guard({Condition::kBelow, index, length});
  return index;
}

Result LengthOfArray(Call& call) {
  Node* array = call.arguments[0];
  if (array->known_class == ClassHandle::kNone ||
      !call.runtime.Describe(array->known_class).is_array || !call.MayGuard()) {
    return std::nullopt;
  }
  call.Guard(call.builder.NotNull(array));
  return call.builder.LengthOf(array);
}

Node* NewObjectOrElse(Call& call, Entry entry, std::span<Node* const> inputs) {
  Node* made = call.builder.CallLeaf(entry, Type::kRef, inputs);
  made->flags |= kReadsOnly;
  Node* result = call.OrElseRealMethod(call.builder.NotNull(made), made);
  if (result != nullptr) result->flags |= kNonNull;
  return result;
}

// A copy has no poll in it.
Test IsShortEnough(Call& call, Cell cell, Node* count) {
  constexpr int32_t kMostBytes = 256 << 10;
  constexpr int32_t kMostReferences = 8 << 10;
  return {Condition::kBelowOrEqual, count,
          call.graph.Int(cell == Cell::kRef ? kMostReferences
                                            : kMostBytes >> SizeShift(cell))};
}

Result CloneArray(Call& call, Node* original, Cell element) {
  if (!call.MayGuard()) return std::nullopt;
  Node* length = call.builder.LengthOf(original);
  call.Guard(IsShortEnough(call, element, length));
  Node* copy = call.NewArray(original->known_class, length);
  CopyUnchecked(call, element, {original, call.graph.Int(0)},
                {copy, call.graph.Int(0)}, length);
  return copy;
}

// Field by field, so that the passes may do without the copy.
Result CloneInstance(Call& call, Node* original) {
  constexpr size_t kMostFields = 24;
  const InstanceFacts facts =
      call.runtime.DescribeInstance(original->known_class);
  if (!facts.is_cloneable || facts.fields.size() > kMostFields ||
      call.runtime.Describe(original->known_class).state !=
          ClassFacts::State::kInitialized) {
    return std::nullopt;
  }
  Node* copy = call.NewInstance(original->known_class);
  for (const auto& [offset, cell, tag] : facts.fields) {
    Access field = {
        .cell = cell, .base = original, .offset = offset, .field_tag = tag};
    Node* value = call.builder.Load(field);
    field.base = copy;
    call.builder.Store(field, value);
  }
  call.builder.Fence(FenceKind::kStoreStore, copy);
  return copy;
}

Result Clone(Call& call) {
  Node* original = call.BetOnExactClass(call.arguments[0]);
  if (original->Has(kExactClass)) {
    const ClassFacts facts = call.runtime.Describe(original->known_class);
    const Result copy = facts.is_array
                            ? CloneArray(call, original, facts.element)
                            : CloneInstance(call, original);
    if (copy) return copy;
  }
  Node* copy = NewObjectOrElse(call, Entry::kTryClone,
                               std::array{call.graph.Thread(), original});
  if (copy == nullptr) return copy;
  copy->known_class = original->known_class;
  copy->flags |= original->flags & kExactClass;
  return copy;
}

Result NewArray(Call& call) {
  const ClassHandle component = ConstantClass(call, call.arguments[0]);
  if (!call.MayGuard()) return std::nullopt;
  if (component == ClassHandle::kNone) {
    call.Guard(call.builder.NotNull(call.arguments[0]));
    return NewObjectOrElse(call, Entry::kTryNewArray,
                           std::array{call.graph.Thread(),
                                      ClassMirroredBy(call, call.arguments[0]),
                                      call.arguments[1]});
  }
  const ClassHandle klass = call.runtime.ArrayClassOf(component);
  if (klass == ClassHandle::kNone) return std::nullopt;
  call.Guard(
      {Condition::kGreaterOrEqual, call.arguments[1], call.graph.Int(0)});
  return call.NewArray(klass, call.arguments[1]);
}

// Returns the cell of the elements, if both arrays are known to have it.
std::optional<Cell> CommonElement(Call& call, const Node* from,
                                  const Node* to) {
  if (from->known_class == ClassHandle::kNone ||
      to->known_class == ClassHandle::kNone) {
    return std::nullopt;
  }
  const ClassFacts source = call.runtime.Describe(from->known_class);
  const ClassFacts target = call.runtime.Describe(to->known_class);
  if (!source.is_array || !target.is_array ||
      source.element != target.element) {
    return std::nullopt;
  }
  return source.element;
}

// The leaf leaves what is huge, or may throw, to the real method.
void CopyAnyArray(Call& call) {
  Node* done =
      call.builder.CallLeaf(Entry::kCopyArray, Type::kInt, call.arguments);
  call.OrRealMethod({Condition::kNotEqual, done, call.graph.Int(0)}, nullptr);
}

// If the arrays' kind is known, the checks can be made here, where many fold.
Result CopyArray(Call& call) {
  Builder& builder = call.builder;
  const Run from = {call.arguments[0], call.arguments[1]};
  const Run to = {call.arguments[2], call.arguments[3]};
  Node* count = call.arguments[4];
  const std::optional<Cell> cell = CommonElement(call, from.array, to.array);
  if (!cell || !call.MayGuard()) {
    CopyAnyArray(call);
    return nullptr;
  }
  call.Guard(IsShortEnough(call, *cell, count));
  for (const auto& [array, index] : {from, to}) {
    call.Guard(builder.NotNull(array));
    call.Guard({Condition::kGreaterOrEqual, index, call.graph.Int(0)});
    // The sum of two ints that are not negative fits in an unsigned one.
    call.Guard({Condition::kBelowOrEqual,
                builder.Compute(Op::kAdd, Type::kInt, {index, count}),
                builder.LengthOf(array)});
  }
  if (*cell != Cell::kRef || (to.array->Has(kExactClass) &&
                              call.runtime.IsSubtype(from.array->known_class,
                                                     to.array->known_class))) {
    CopyUnchecked(call, *cell, from, to, count);
    return nullptr;
  }
  const Fork alike =
      builder.Branch({Condition::kEqual, builder.ClassOf(from.array),
                      builder.ClassOf(to.array)},
                     0.9F);
  builder.Enter(alike.if_true);
  CopyUnchecked(call, *cell, from, to, count);
  const Path copied = {builder.Leave()};
  builder.Enter(alike.if_false);
  CopyAnyArray(call);
  return builder.Join(std::array{copied, Path{builder.Leave()}});
}

// A char in a byte array, whose bounds the caller has checked.
Result AccessChar(Call& call) {
  Node* index =
      call.builder.Compute(Op::kConvert, Type::kLong, {call.arguments[1]});
  const Access access = {
      Cell::kChar, call.arguments[0], FirstElementOffset(Cell::kByte),
      kUnsafe | kBulkData,
      call.builder.Compute(Op::kAdd, Type::kLong, {index, index})};
  if (call.arguments.size() == 2) return call.builder.Load(access);
  call.builder.Store(access, call.arguments[2]);
  return nullptr;
}

constexpr Row kObject[] = {
    {"clone", "()Ljava/lang/Object;", Clone},
};
constexpr Row kSystem[] = {
    {"arraycopy", "(Ljava/lang/Object;ILjava/lang/Object;II)V", CopyArray},
};
constexpr Row kArray[] = {
    {"getLength", "(Ljava/lang/Object;)I", LengthOfArray},
    {"newArray", "(Ljava/lang/Class;I)Ljava/lang/Object;", NewArray},
};
constexpr Row kUtf16[] = {
    {"getChar", "([BI)C", AccessChar},
    {"putChar", "([BII)V", AccessChar},
};
constexpr Row kPreconditions[] = {
    {"checkIndex", "(IILjava/util/function/BiFunction;)I", CheckIndex},
    {"checkIndex", "(JJLjava/util/function/BiFunction;)J", CheckIndex},
};

constexpr Holder kTable[] = {
    {"java/lang/Object", kObject},
    {"java/lang/System", kSystem},
    {"java/lang/reflect/Array", kArray},
    {"java/lang/StringUTF16", kUtf16},
    {"jdk/internal/util/Preconditions", kPreconditions},
};

}  // namespace

Table ArrayTable() { return kTable; }

}  // namespace tenon::jit::intrinsics
