// Strings. A leaf destroys the registers, so the shortest cases are done in
// line.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "jit/builder/builder.h"
#include "jit/frontend/intrinsics/call.h"
#include "jit/frontend/intrinsics/routines.h"
#include "jit/frontend/intrinsics/tables.h"
#include "jit/handles.h"
#include "jit/ir/graph.h"
#include "jit/runtime.h"

namespace tenon::jit::intrinsics {
namespace {

constexpr int32_t kFirstByte = FirstElementOffset(Cell::kByte);

// An array's length and its first four bytes are one word, and what pads its
// last word is zero. So short arrays are equal if three of their words are.
template <Cell kCell, Entry kEntry>
Result Equal(Call& call) {
  constexpr int32_t kLongestShort = 20 >> SizeShift(kCell);
  Builder& builder = call.builder;
  Graph& graph = call.graph;
  if (call.request.budget.is_quick || !call.MayGuard()) {
    return CallRoutine(call, kEntry);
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
  Node* size =
      with(Op::kShl, builder.Compute(Op::kZeroExtend, Type::kLong, {length}),
           graph.Int(SizeShift(kCell)));
  Node* last =
      with(Op::kAnd, with(Op::kAdd, size, graph.Long(3)), graph.Long(-8));
  Node* middle =
      with(Op::kAnd, with(Op::kUnsignedShr, last, graph.Int(1)), graph.Long(8));
  Node* same = builder.BitOf(
      {Condition::kEqual, with(Op::kOr, difference(middle), difference(last)),
       graph.Long(0)});
  const Path compared = {builder.Leave(), same};

  builder.Enter(is_short.if_false);
  Node* answer = CallRoutine(call, kEntry);
  return builder.Join(std::array{compared, Path{builder.Leave(), answer},
                                 Path{starts.if_false, graph.Int(0)}});
}

// Most texts differ in their first four bytes, which even an empty array has
// room for, and most others in the word after those.
template <Cell kCharacter, Entry kEntry>
Result Compare(Call& call) {
  constexpr int32_t kFirstPiece = 4;
  constexpr int32_t kBothPieces = 12;
  Builder& builder = call.builder;
  Graph& graph = call.graph;
  if (call.request.budget.is_quick || !call.MayGuard()) {
    return CallRoutine(call, kEntry);
  }
  Node* a = call.arguments[0];
  Node* b = call.arguments[1];
  for (Node* array : {a, b}) call.Guard(builder.NotNull(array));
  const auto with = [&](Op op, Node* left, Node* right) {
    return builder.Compute(op, left->type, {left, right});
  };
  Node* a_length = builder.LengthOf(a);
  Node* b_length = builder.LengthOf(b);
  Node* shorter = builder.Select({Condition::kLess, a_length, b_length},
                                 a_length, b_length);
  Node* by_length = with(Op::kShr, with(Op::kSub, a_length, b_length),
                         graph.Int(SizeShift(kCharacter)));

  // The place of the first bit that differs, if any does, and else it goes on.
  const auto first_difference = [&](Cell cell, int32_t offset) {
    const auto piece = [&](Node* array) {
      return builder.Load(
          {cell, array, kFirstByte + offset, kUnsafe, graph.Long(0)});
    };
    Node* of_a = piece(a);
    Node* bits = with(Op::kXor, of_a, piece(b));
    const Fork fork = builder.Branch(
        {Condition::kNotEqual, bits, graph.Constant(bits->type, 0)}, 0.7F);
    builder.Enter(fork.if_true);
    Node* place =
        with(Op::kAdd, builder.Compute(Op::kTrailingZeros, Type::kInt, {bits}),
             graph.Int(8 * offset));
    const Path found = {builder.Leave(), place};
    builder.Enter(fork.if_false);
    return found;
  };
  const auto unless_longer = [&](int32_t length) {
    const Fork fork =
        builder.Branch({Condition::kGreater, shorter, graph.Int(length)}, 0.6F);
    builder.Enter(fork.if_true);
    return Path{fork.if_false, by_length};
  };
  const Path in_first = first_difference(Cell::kInt, 0);
  const Path ends_in_first = unless_longer(kFirstPiece);
  const Path in_second = first_difference(Cell::kLong, kFirstPiece);
  const Path ends_in_second = unless_longer(kBothPieces);
  Node* answer = CallRoutine(call, kEntry);
  const Path by_leaf = {builder.Leave(), answer};

  Node* order = builder.Join(std::array{in_first, in_second});
  if (builder.is_reachable()) {
    Node* place = with(Op::kAnd, with(Op::kUnsignedShr, order, graph.Int(3)),
                       graph.Int(-(1 << SizeShift(kCharacter))));
    Node* index = builder.Compute(Op::kZeroExtend, Type::kLong, {place});
    const auto character = [&](Node* array) {
      Node* value =
          builder.Load({kCharacter, array, kFirstByte, kUnsafe, index});
      return kCharacter == Cell::kByte ? with(Op::kAnd, value, graph.Int(0xff))
                                       : value;
    };
    Node* of_a = character(a);
    order = builder.Select({Condition::kLess, place, shorter},
                           with(Op::kSub, of_a, character(b)), by_length);
  }
  return builder.Join(std::array{Path{builder.Leave(), order}, ends_in_first,
                                 ends_in_second, by_leaf});
}

// A constant of up to sixteen bytes is searched in one word or two, of which
// the last ends where it does. Subtracting ones borrows first from a byte of
// zero.
Result FindByte(Call& call) {
  constexpr int64_t kOnes = 0x0101010101010101;
  constexpr int32_t kWord = 8;
  Builder& builder = call.builder;
  Graph& graph = call.graph;
  const std::span arguments = call.arguments;
  if (!arguments[2]->IsConstant(0) || !arguments[3]->IsConstant() ||
      arguments[3]->imm <= 0 || arguments[3]->imm > int64_t{2} * kWord) {
    return CallRoutine(call, Entry::kFindByte);
  }
  const auto with = [&](Op op, Node* left, Node* right) {
    return builder.Compute(op, left->type, {left, right});
  };
  Node* pattern =
      with(Op::kMul,
           builder.Compute(Op::kZeroExtend, Type::kLong,
                           {with(Op::kAnd, arguments[1], graph.Int(0xff))}),
           graph.Long(kOnes));
  Node* found = graph.Int(-1);
  const auto search_up_to = [&](int32_t end) {
    const int32_t start = std::max(end - kWord, 0);
    const int32_t unused_bits = 8 * (kWord - (end - start));
    Node* word =
        builder.Load({Cell::kLong, arguments[0], kFirstByte + end - kWord,
                      kUnsafe, graph.Long(0)});
    word = with(Op::kXor, with(Op::kUnsignedShr, word, graph.Int(unused_bits)),
                pattern);
    Node* borrowed = with(Op::kSub, word, graph.Long(kOnes));
    Node* hits = with(
        Op::kAnd,
        with(Op::kAnd, borrowed, with(Op::kXor, word, graph.Long(-1))),
        graph.Long(static_cast<int64_t>(uint64_t{kOnes} << 7 >> unused_bits)));
    Node* place = with(Op::kUnsignedShr,
                       builder.Compute(Op::kTrailingZeros, Type::kInt, {hits}),
                       graph.Int(3));
    found = builder.Select({Condition::kNotEqual, hits, graph.Long(0)},
                           with(Op::kAdd, place, graph.Int(start)), found);
  };
  const auto length = arguments[3]->As<int32_t>();
  search_up_to(length);
  if (length > kWord) search_up_to(kWord);
  return found;
}

// The characters of an array from an index on.
struct Run {
  Node* array;
  Node* index;
  CharsIn kind = CharsIn::kChars;  // Which is right for Latin-1 too.
};

// Most texts are short, and a leaf's checks would cost more than its work. Here
// most of them fold, or have been made already.
Node* Transfer(Call& call, Entry entry, Run from, Run to, Node* count) {
  const auto with = [&](Op op, Node* left, Node* right) {
    return call.builder.Compute(op, Type::kInt, {left, right});
  };
  // Negative unless the array has them all.
  const auto room_in = [&](const Run& run) {
    Node* rest = with(Op::kSub,
                      with(Op::kShr, call.builder.LengthOf(run.array),
                           call.graph.Int(static_cast<int32_t>(run.kind))),
                      run.index);
    Node* room = with(Op::kSub, rest, count);
    return run.index->IsConstant(0)
               ? room
               : with(Op::kOr, with(Op::kOr, run.index, rest), room);
  };
  return ExpandIf(call, call.builder.NotNull(from.array), [&] {
    return ExpandIf(call, call.builder.NotNull(to.array), [&] {
      Node* signs = with(Op::kOr, count, room_in(from));
      signs = with(Op::kOr, signs, room_in(to));
      return ExpandIf(
          call, {Condition::kGreaterOrEqual, signs, call.graph.Int(0)}, [&] {
            return CallRoutine(
                call, entry,
                std::array{from.array, from.index, to.array, to.index, count});
          });
    });
  });
}

template <CharsIn kKind>
Result Widen(Call& call) {
  const auto [bytes, from, chars, to, count] = First<5>(call);
  return Transfer(call, Entry::kWidenBytes, {bytes, from}, {chars, to, kKind},
                  count);
}

template <CharsIn kKind, Entry kEntry = Entry::kNarrowLatin1>
Result Narrow(Call& call) {
  const auto [chars, from, bytes, to, count] = First<5>(call);
  return Transfer(call, kEntry, {chars, from, kKind}, {bytes, to}, count);
}

Result GetChars(Call& call) {
  const auto [text, from, end, chars, to] = First<5>(call);
  return Transfer(call, Entry::kCopyChars, {text, from, CharsIn::kBytes},
                  {chars, to},
                  call.builder.Compute(Op::kSub, Type::kInt, {end, from}));
}

Node* NewBytes(Call& call, Node* length) {
  return call.NewArray(call.runtime.PrimitiveArrayClass(Cell::kByte), length);
}

Result ToBytes(Call& call) {
  // The leaf would decline more, once their array had been made.
  constexpr int32_t kMostChars = 1 << 19;
  const auto [chars, from, count] = First<3>(call);
  return ExpandIf(
      call, {Condition::kBelowOrEqual, count, call.graph.Int(kMostChars)}, [&] {
        Node* bytes = NewBytes(
            call, call.builder.Compute(Op::kAdd, Type::kInt, {count, count}));
        return Transfer(call, Entry::kCopyChars, {chars, from},
                        {bytes, call.graph.Int(0), CharsIn::kBytes}, count);
      });
}

// The library's own code fills an array of the greatest size, and copies that.
Result EncodeUtf8(Call& call) {
  Node* size = Ask(call, Entry::kMeasureUtf8, call.arguments.first(1));
  return ExpandIf(call, IsAccepted(call, size), [&] {
    Node* bytes =
        NewBytes(call, call.builder.Compute(Op::kConvert, Type::kInt, {size}));
    Ask(call, Entry::kEncodeUtf8, std::array{call.arguments[0], bytes});
    return bytes;
  });
}

Result DecodeUtf8(Call& call) {
  return CallRoutine(call, Entry::kDecodeUtf8, call.arguments.first(5));
}

constexpr Row kString[] = {
    {"encodeUTF8_UTF16", "([BZ)[B", EncodeUtf8},
    {"decodeUTF8_UTF16", "([BII[BIZ)I", DecodeUtf8},
};
constexpr Row kLatin1[] = {
    {"equals", "([B[B)Z", Equal<Cell::kByte, Entry::kEqualBytes>},
    {"compareTo", "([B[B)I", Compare<Cell::kByte, Entry::kCompareBytes>},
    {"compareToUTF16", "([B[B)I", Routine<Entry::kCompareBytesToChars>},
    {"indexOfChar", "([BIII)I", FindByte},
    {"indexOf", "([BI[BII)I", Routine<Entry::kFindBytes>},
    {"inflate", "([BI[CII)V", Widen<CharsIn::kChars>},
    {"inflate", "([BI[BII)V", Widen<CharsIn::kBytes>},
};
constexpr Row kUtf16[] = {
    {"compareTo", "([B[B)I", Compare<Cell::kChar, Entry::kCompareChars>},
    {"indexOfChar", "([BIII)I", Routine<Entry::kFindChar>},
    {"indexOfUnsafe", "([BI[BII)I", Routine<Entry::kFindChars>},
    {"indexOfLatin1Unsafe", "([BI[BII)I", Routine<Entry::kFindBytesInChars>},
    {"compress", "([CI[BII)I", Narrow<CharsIn::kChars>},
    {"compress", "([BI[BII)I", Narrow<CharsIn::kBytes>},
    {"getChars", "([BII[CI)V", GetChars},
    {"toBytes", "([CII)[B", ToBytes},
};
constexpr Row kCoding[] = {
    {"countPositives", "([BII)I", Routine<Entry::kCountAscii>},
    {"implEncodeISOArray", "([BI[BII)I", Narrow<CharsIn::kBytes>},
    {"implEncodeAsciiArray", "([CI[BII)I",
     Narrow<CharsIn::kChars, Entry::kNarrowAscii>},
};
constexpr Row kEncoder[] = {
    {"implEncodeISOArray", "([CI[BII)I", Narrow<CharsIn::kChars>},
};
constexpr Row kArrays[] = {
    {"equals", "([B[B)Z", Equal<Cell::kByte, Entry::kEqualBytes>},
    {"equals", "([C[C)Z", Equal<Cell::kChar, Entry::kEqualChars>},
};

constexpr Holder kTable[] = {
    {"java/lang/String", kString},
    {"java/lang/StringLatin1", kLatin1},
    {"java/lang/StringUTF16", kUtf16},
    {"java/lang/StringCoding", kCoding},
    {"sun/nio/cs/ISO_8859_1$Encoder", kEncoder},
    {"java/util/Arrays", kArrays},
};

}  // namespace

Table TextTable() { return kTable; }

}  // namespace tenon::jit::intrinsics
