// Making, copying and indexing arrays.

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "jit/builder/builder.h"
#include "jit/frontend/intrinsics/call.h"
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

Result CloneArray(Call& call) {
  Node* array = call.arguments[0];
  if (!array->Has(kExactClass) ||
      !call.runtime.Describe(array->known_class).is_array || !call.MayGuard()) {
    return std::nullopt;
  }
  Node* length = call.builder.LengthOf(array);
  Node* copy = call.NewArray(array->known_class, length);
  Node* start = call.graph.Int(0);
  Node* done =
      call.builder.CallLeaf(Entry::kCopyArray, Type::kInt,
                            std::array{array, start, copy, start, length});
  call.Guard({Condition::kNotEqual, done, call.graph.Int(0)});
  return copy;
}

Result NewArray(Call& call) {
  const ClassHandle component = ConstantClass(call, call.arguments[0]);
  if (component == ClassHandle::kNone || !call.MayGuard()) return std::nullopt;
  const ClassHandle klass = call.runtime.ArrayClassOf(component);
  if (klass == ClassHandle::kNone) return std::nullopt;
  call.Guard(
      {Condition::kGreaterOrEqual, call.arguments[1], call.graph.Int(0)});
  return call.NewArray(klass, call.arguments[1]);
}

// If the arrays' class is known, the checks can be made here, where many fold.
bool CopyPrimitives(Call& call) {
  constexpr int32_t kMaxBytes = 256 << 10;  // Between two polls.
  const ClassHandle klass = call.arguments[0]->known_class;
  if (klass == ClassHandle::kNone || klass != call.arguments[2]->known_class ||
      !call.MayGuard()) {
    return false;
  }
  const Cell cell = call.runtime.Describe(klass).element;
  if (cell == Cell::kRef) return false;
  Node* count = call.arguments[4];
  Node* shift = call.graph.Int(SizeShift(cell));
  const auto in_bytes = [&](Node* elements) {
    return call.builder.Compute(
        Op::kShl, Type::kLong,
        {call.builder.Compute(Op::kConvert, Type::kLong, {elements}), shift});
  };
  call.Guard({Condition::kBelowOrEqual, count,
              call.graph.Int(kMaxBytes >> SizeShift(cell))});
  std::array<Node*, 5> inputs = {};
  for (const size_t side : {0, 2}) {
    Node* array = inputs[side] = call.arguments[side];
    Node* index = call.arguments[side + 1];
    call.Guard(call.builder.NotNull(array));
    call.Guard({Condition::kGreaterOrEqual, index, call.graph.Int(0)});
    // The sum of two ints that are not negative fits in an unsigned one.
    call.Guard({Condition::kBelowOrEqual,
                call.builder.Compute(Op::kAdd, Type::kInt, {index, count}),
                call.builder.LengthOf(array)});
    inputs[side + 1] = call.builder.Compute(
        Op::kAdd, Type::kLong,
        {in_bytes(index), call.graph.Long(FirstElementOffset(cell))});
  }
  inputs[4] = in_bytes(count);
  call.builder.CallLeaf(Entry::kCopyBytes, Type::kVoid, inputs);
  return true;
}

// The leaf leaves what is huge, or may throw, to the real method.
Result CopyArray(Call& call) {
  if (CopyPrimitives(call)) return nullptr;
  Node* done =
      call.builder.CallLeaf(Entry::kCopyArray, Type::kInt, call.arguments);
  return call.OrRealMethod({Condition::kNotEqual, done, call.graph.Int(0)},
                           nullptr);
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
    {"clone", "()Ljava/lang/Object;", CloneArray},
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
