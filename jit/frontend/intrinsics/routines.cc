// The methods of the class library whose loops are done by the runtime's
// leaves, with vector or special instructions.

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
#include "jit/request.h"
#include "jit/runtime.h"

namespace tenon::jit::intrinsics {
namespace {

using Need = bool Capabilities::*;
constexpr Need kHasAes = &Capabilities::has_aes;
constexpr Need kHasSha = &Capabilities::has_sha;

// If the row names a field, the leaf takes that in place of the receiver.
Result CallRoutine(Call& call, Entry entry, Need need) {
  if ((need != nullptr && !(call.machine.*need)) ||
      !call.callee.annotations.Has(
          classfile::VmAnnotation::kIntrinsicCandidate)) {
    return std::nullopt;
  }
  const std::span<Node*> inputs = call.graph.zone().Copy<Node*>(call.arguments);
  if (call.field_offset != 0) {
    inputs[0] = call.builder.Load({Cell::kRef, inputs[0], call.field_offset});
  }
  Node* answer = call.builder.CallLeaf(entry, Type::kLong, inputs);
  answer->flags |= entry <= Entry::kCountAscii ? kReadsOnly : kBulkData;
  Node* value = nullptr;
  if (call.ResultType() == Type::kInt) {
    value = call.builder.Compute(Op::kConvert, Type::kInt, {answer});
  } else if (call.ResultType() == Type::kRef) {
    // Such a method returns the last array that it is given.
    for (Node* argument : call.arguments) {
      if (argument->type == Type::kRef) value = argument;
    }
  }
  return call.OrRealMethod(
      {Condition::kNotEqual, answer, call.graph.Long(kDeclined)}, value);
}

template <Entry kEntry, Need kNeed = nullptr>
Result Routine(Call& call) {
  return CallRoutine(call, kEntry, kNeed);
}

// An array's length and its first four bytes are one word, and what pads its
// last word is zero. So short arrays are equal if three of their words are.
Result EqualBytes(Call& call) {
  constexpr int32_t kLongestShort = 20;
  Builder& builder = call.builder;
  Graph& graph = call.graph;
  if (call.request.budget.is_quick || !call.MayGuard()) {
    return Routine<Entry::kEqualBytes>(call);
  }
  for (Node* array : call.arguments) call.Guard(builder.NotNull(array));
  const auto difference = [&](Node* place) {
    const auto word = [&](Node* array) {
      return builder.Load(
          {Cell::kLong, array, kArrayLengthOffset, kUnsafe, place});
    };
    return builder.Append(Op::kXor, Type::kLong,
                          {word(call.arguments[0]), word(call.arguments[1])});
  };
  const Fork starts = builder.Branch(
      {Condition::kEqual, difference(graph.Long(0)), graph.Long(0)}, 0.5F);
  builder.Enter(starts.if_true);
  Node* length = builder.LengthOf(
      call.arguments[call.arguments[1]->Has(kFloating) ? 1 : 0]);
  const Fork is_short = builder.Branch(
      {Condition::kLessOrEqual, length, graph.Int(kLongestShort)}, 0.95F);

  builder.Enter(is_short.if_true);
  const auto with = [&](Op op, Node* value, Node* constant) {
    return builder.Compute(op, Type::kLong, {value, constant});
  };
  Node* last = with(
      Op::kAnd,
      with(Op::kAdd, builder.Compute(Op::kZeroExtend, Type::kLong, {length}),
           graph.Long(3)),
      graph.Long(-8));
  Node* middle =
      with(Op::kAnd, with(Op::kUnsignedShr, last, graph.Int(1)), graph.Long(8));
  Node* same = builder.BitOf(
      {Condition::kEqual, with(Op::kOr, difference(middle), difference(last)),
       graph.Long(0)});
  const Path compared = {builder.Leave(), same};

  builder.Enter(is_short.if_false);
  const Result by_leaf = Routine<Entry::kEqualBytes>(call);
  Node* answer = by_leaf ? *by_leaf : call.CallRealMethod();
  return builder.Join(std::array{compared, Path{builder.Leave(), answer},
                                 Path{starts.if_false, graph.Int(0)}});
}

// Most texts differ in their first four bytes, which even an empty array has
// room for.
Result CompareBytes(Call& call) {
  Builder& builder = call.builder;
  Graph& graph = call.graph;
  if (call.request.budget.is_quick || !call.MayGuard()) {
    return Routine<Entry::kCompareBytes>(call);
  }
  const auto with = [&](Op op, Node* a, Node* b) {
    return builder.Compute(op, Type::kInt, {a, b});
  };
  std::array<Node*, 2> words = {};
  std::array<Node*, 2> lengths = {};
  for (const size_t side : {0, 1}) {
    Node* array = call.arguments[side];
    call.Guard(builder.NotNull(array));
    lengths[side] = builder.LengthOf(array);
    words[side] =
        builder.Load({Cell::kInt, array, FirstElementOffset(Cell::kByte),
                      kUnsafe, graph.Long(0)});
  }
  const Fork differ =
      builder.Branch({Condition::kNotEqual, words[0], words[1]}, 0.7F);
  builder.Enter(differ.if_true);
  Node* shift = with(Op::kAnd,
                     builder.Compute(Op::kTrailingZeros, Type::kInt,
                                     {with(Op::kXor, words[0], words[1])}),
                     graph.Int(-8));
  const auto byte_of = [&](Node* word) {
    return with(Op::kAnd, with(Op::kUnsignedShr, word, shift), graph.Int(0xff));
  };
  Node* shorter = builder.Select({Condition::kLess, lengths[0], lengths[1]},
                                 lengths[0], lengths[1]);
  Node* by_byte = with(Op::kSub, byte_of(words[0]), byte_of(words[1]));
  Node* by_length = with(Op::kSub, lengths[0], lengths[1]);
  Node* order = builder.Select(
      {Condition::kLess, with(Op::kUnsignedShr, shift, graph.Int(3)), shorter},
      by_byte, by_length);
  const Path compared = {builder.Leave(), order};

  builder.Enter(differ.if_false);
  const Result by_leaf = Routine<Entry::kCompareBytes>(call);
  Node* answer = by_leaf ? *by_leaf : call.CallRealMethod();
  return builder.Join(std::array{compared, Path{builder.Leave(), answer}});
}

constexpr Field kState = {"state", "[I"};
constexpr Field kKey = {"K", "[I"};

constexpr Row kLatin1[] = {
    {"equals", "([B[B)Z", EqualBytes},
    {"compareTo", "([B[B)I", CompareBytes},
    {"indexOfChar", "([BIII)I", Routine<Entry::kFindByte>},
    {"indexOf", "([BI[BII)I", Routine<Entry::kFindBytes>},
    {"inflate", "([BI[CII)V", Routine<Entry::kWidenBytes>},
    {"inflate", "([BI[BII)V", Routine<Entry::kWidenBytes>},
};
constexpr Row kUtf16[] = {
    {"indexOfChar", "([BIII)I", Routine<Entry::kFindChar>},
    {"compress", "([CI[BII)I", Routine<Entry::kNarrowLatin1>},
    {"compress", "([BI[BII)I", Routine<Entry::kNarrowLatin1>},
};
constexpr Row kCoding[] = {
    {"countPositives", "([BII)I", Routine<Entry::kCountAscii>},
    {"implEncodeISOArray", "([BI[BII)I", Routine<Entry::kNarrowLatin1>},
    {"implEncodeAsciiArray", "([CI[BII)I", Routine<Entry::kNarrowAscii>},
};
constexpr Row kEncoder[] = {
    {"implEncodeISOArray", "([CI[BII)I", Routine<Entry::kNarrowLatin1>},
};
constexpr Row kArrays[] = {
    {"vectorizedMismatch", "(Ljava/lang/Object;JLjava/lang/Object;JII)I",
     Routine<Entry::kMismatch>},
    {"vectorizedHashCode", "(Ljava/lang/Object;IIII)I",
     Routine<Entry::kHashElements>},
};
constexpr Row kBigInteger[] = {
    {"implMultiplyToLen", "([II[II[I)[I", Routine<Entry::kMultiplyNumbers>},
    {"implSquareToLen", "([II[II)[I", Routine<Entry::kSquareNumber>},
    {"implMontgomeryMultiply", "([I[I[IIJ[I)[I",
     Routine<Entry::kMultiplyModulo>},
    {"implMontgomerySquare", "([I[IIJ[I)[I", Routine<Entry::kSquareModulo>},
};
constexpr Row kCrc32[] = {
    {"updateBytes0", "(I[BII)I", Routine<Entry::kCrc32, kHasAes>},
};
constexpr Row kCrc32c[] = {
    {"updateBytes", "(I[BII)I", Routine<Entry::kCrc32c>},
};
constexpr Row kSha1[] = {
    {"implCompress0", "([BI)V", Routine<Entry::kSha1, kHasSha>, &kState},
};
constexpr Row kSha2[] = {
    {"implCompress0", "([BI)V", Routine<Entry::kSha256, kHasSha>, &kState},
};
constexpr Row kAes[] = {
    {"implEncryptBlock", "([BI[BI)V", Routine<Entry::kEncryptAes, kHasAes>,
     &kKey},
    {"implDecryptBlock", "([BI[BI)V", Routine<Entry::kDecryptAes, kHasAes>,
     &kKey},
};
constexpr Row kGhash[] = {
    {"processBlocks", "([BII[J[J)V", Routine<Entry::kGhash, kHasAes>},
};

constexpr Holder kTable[] = {
    {"java/lang/StringLatin1", kLatin1},
    {"java/lang/StringUTF16", kUtf16},
    {"java/lang/StringCoding", kCoding},
    {"sun/nio/cs/ISO_8859_1$Encoder", kEncoder},
    {"jdk/internal/util/ArraysSupport", kArrays},
    {"java/math/BigInteger", kBigInteger},
    {"java/util/zip/CRC32", kCrc32},
    {"java/util/zip/CRC32C", kCrc32c},
    {"sun/security/provider/SHA", kSha1},
    {"sun/security/provider/SHA2", kSha2},
    {"com/sun/crypto/provider/AESCrypt", kAes},
    {"com/sun/crypto/provider/GHASH", kGhash},
};

}  // namespace

Table RoutineTable() { return kTable; }

}  // namespace tenon::jit::intrinsics
