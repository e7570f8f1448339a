// The methods whose loops over numbers and bytes are done by the runtime's
// leaves, with vector or special instructions.

#include "jit/frontend/intrinsics/routines.h"

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "classfile/class_file.h"
#include "jit/builder/builder.h"
#include "jit/frontend/intrinsics/call.h"
#include "jit/frontend/intrinsics/tables.h"
#include "jit/handles.h"
#include "jit/ir/graph.h"
#include "jit/runtime.h"

namespace tenon::jit::intrinsics {
namespace {

constexpr size_t kIntegerRegisters = 6;

// The cell of an array's elements as an int, or null if that is not known.
Node* ElementOf(Call& call, const Node* array) {
  if (array->known_class == ClassHandle::kNone) return nullptr;
  const ClassFacts facts = call.runtime.Describe(array->known_class);
  return facts.is_array ? call.graph.Int(static_cast<int>(facts.element))
                        : nullptr;
}

// The library goes on dividing a range until the leaf takes all of a part.
Result SortRange(Call& call) {
  const std::span arguments = call.arguments;
  Node* element = ElementOf(call, arguments[1]);
  if (!Has<kHasVectors>(call) || element == nullptr) return std::nullopt;
  Node* answer =
      Ask(call, Entry::kSortUnlessRuns,
          std::array{arguments[1], arguments[3], arguments[4], element});
  return call.OrElseRealMethod(IsAccepted(call, answer), nullptr);
}

Result SortFew(Call& call) {
  const std::span arguments = call.arguments;
  Node* element = ElementOf(call, arguments[1]);
  if (!Has<kHasVectors>(call) || element == nullptr) return std::nullopt;
  return CallRoutine(
      call, Entry::kSort,
      std::array{arguments[1], arguments[3], arguments[4], element});
}

Result Partition(Call& call) {
  const std::span arguments = call.arguments;
  Node* element = ElementOf(call, arguments[1]);
  if (!Has<kHasVectors>(call) || element == nullptr) return std::nullopt;
  Node* bounds = call.NewArray(call.runtime.PrimitiveArrayClass(Cell::kInt),
                               call.graph.Int(2));
  Node* answer = Ask(call, Entry::kPartition,
                     std::array{arguments[1], arguments[3], arguments[4],
                                arguments[5], arguments[6], bounds, element});
  return call.OrRealMethod(IsAccepted(call, answer), bounds);
}

// Whether the text is in lines makes no difference to a block.
Result DecodeBase64(Call& call) {
  if (!Has<kHasVectors>(call)) return std::nullopt;
  return CallRoutine(call, Entry::kDecodeBase64, call.arguments.subspan(1, 6));
}

constexpr Row kArrays[] = {
    {"vectorizedMismatch", "(Ljava/lang/Object;JLjava/lang/Object;JII)I",
     Routine<Entry::kMismatch>},
    {"vectorizedHashCode", "(Ljava/lang/Object;IIII)I",
     Routine<Entry::kHashElements>},
};
constexpr Row kMemory[] = {
    {"copyMemory0", "(Ljava/lang/Object;JLjava/lang/Object;JJ)V",
     Routine<Entry::kCopyMemory>},
    {"setMemory0", "(Ljava/lang/Object;JJB)V", Routine<Entry::kFillMemory>},
};
constexpr Row kBigInteger[] = {
    {"implMultiplyToLen", "([II[II[I)[I", Routine<Entry::kMultiplyNumbers>},
    {"implSquareToLen", "([II[II)[I", Routine<Entry::kSquareNumber>},
    {"implMontgomeryMultiply", "([I[I[IIJ[I)[I",
     Routine<Entry::kMultiplyModulo>},
    {"implMontgomerySquare", "([I[IIJ[I)[I", Routine<Entry::kSquareModulo>},
};
constexpr Row kQuicksort[] = {
    {"sort", "(Ljava/util/DualPivotQuicksort$Sorter;[IIII)V", SortRange},
    {"sort", "(Ljava/util/DualPivotQuicksort$Sorter;[JIII)V", SortRange},
    {"sort", "(Ljava/util/DualPivotQuicksort$Sorter;[FIII)V", SortRange},
    {"sort", "(Ljava/util/DualPivotQuicksort$Sorter;[DIII)V", SortRange},
    {"sort",
     "(Ljava/lang/Class;Ljava/lang/Object;JII"
     "Ljava/util/DualPivotQuicksort$SortOperation;)V",
     SortFew},
    {"partition",
     "(Ljava/lang/Class;Ljava/lang/Object;JIIII"
     "Ljava/util/DualPivotQuicksort$PartitionOperation;)[I",
     Partition},
};
constexpr Row kEncoder[] = {
    {"encodeBlock", "([BII[BIZ)V", Routine<Entry::kEncodeBase64, kHasVectors>},
};
constexpr Row kDecoder[] = {
    {"decodeBlock", "([BII[BIZZ)I", DecodeBase64},
};
constexpr Row kCrc32[] = {
    {"update", "(II)I", Routine<Entry::kCrc32OfByte>},
    {"updateBytes0", "(I[BII)I", Routine<Entry::kCrc32, kHasAes>},
    {"updateByteBuffer0", "(IJII)I", Routine<Entry::kCrc32OfMemory, kHasAes>},
};
constexpr Row kCrc32c[] = {
    {"updateBytes", "(I[BII)I", Routine<Entry::kCrc32c>},
    {"updateDirectByteBuffer", "(IJII)I", Routine<Entry::kCrc32cOfMemory>},
};
constexpr Row kAdler32[] = {
    {"updateBytes", "(I[BII)I", Routine<Entry::kAdler32, kHasVectors>},
    {"updateByteBuffer", "(IJII)I",
     Routine<Entry::kAdler32OfMemory, kHasVectors>},
};

constexpr Holder kTable[] = {
    {"jdk/internal/util/ArraysSupport", kArrays},
    {"jdk/internal/misc/Unsafe", kMemory},
    {"java/math/BigInteger", kBigInteger},
    {"java/util/DualPivotQuicksort", kQuicksort},
    {"java/util/Base64$Encoder", kEncoder},
    {"java/util/Base64$Decoder", kDecoder},
    {"java/util/zip/CRC32", kCrc32},
    {"java/util/zip/CRC32C", kCrc32c},
    {"java/util/zip/Adler32", kAdler32},
};

}  // namespace

Node* Ask(Call& call, Entry entry, std::span<Node* const> inputs) {
  const std::span<Node*> passed = call.graph.zone().Copy<Node*>(inputs);
  for (size_t i = kIntegerRegisters; i < passed.size(); ++i) {
    passed[i] = call.builder.Compute(Op::kBitcast, Type::kFloat, {passed[i]});
  }
  Node* answer = call.builder.CallLeaf(entry, Type::kLong, passed);
  answer->flags |= entry <= Entry::kCountAscii ? kReadsOnly : kBulkData;
  return answer;
}

Test IsAccepted(Call& call, Node* answer) {
  return {Condition::kNotEqual, answer, call.graph.Long(kDeclined)};
}

Node* CallRoutine(Call& call, Entry entry, std::span<Node* const> inputs) {
  Node* answer = Ask(call, entry, inputs);
  Node* value = nullptr;
  if (call.ResultType() == Type::kInt) {
    value = call.builder.Compute(Op::kConvert, Type::kInt, {answer});
  } else if (call.ResultType() == Type::kRef) {
    for (Node* input : inputs) {
      if (input->type == Type::kRef) value = input;
    }
  }
  return call.OrRealMethod(IsAccepted(call, answer), value);
}

Node* CallRoutine(Call& call, Entry entry) {
  std::span<Node*> inputs = call.graph.zone().Copy<Node*>(call.arguments);
  if (call.field_offset != 0) {
    inputs[0] = call.builder.Load({Cell::kRef, inputs[0], call.field_offset});
  } else if ((call.callee.flags & classfile::kAccStatic) == 0) {
    inputs = inputs.subspan(1);
  }
  return CallRoutine(call, entry, inputs);
}

Table RoutineTable() { return kTable; }

}  // namespace tenon::jit::intrinsics
