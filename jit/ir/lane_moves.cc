// The operations of `Lanes` that change the kind of a lane, or its place.

#include <cstdint>

#include "jit/ir/graph.h"
#include "jit/ir/lanes.h"

namespace tenon::jit {
namespace {

constexpr int kHalf = kHalfVectorSize;
// In a shuffle of bytes.
constexpr int kZeroByte = -1;

// The bits of a long that a double has no room for.
constexpr int kSpareBits = 11;

}  // namespace

Node* Lanes::Convert(Node* x, Cell from, bool is_signed) const {
  const Cell to = shape_.cell;
  const bool is_from_floating = IsFloating(TypeOf(from));
  const auto direct = [&](Op op) {
    return Make(op, {x}, static_cast<int64_t>(from));
  };
  if (from == to) return x;
  if (!is_from_floating && !shape_.is_floating()) {
    if (SizeOf(to) < SizeOf(from)) return Truncate(x, from);
    return direct(is_signed ? Op::kConvert : Op::kZeroExtend);
  }
  if (to == Cell::kLong) {
    return DoublesToLongs(In(shape_.Of(Cell::kDouble)).Convert(x, from));
  }
  if (from == Cell::kLong) {
    return to == Cell::kDouble ? LongsToDoubles(x) : LongsToFloats(x);
  }
  const Lanes ints = In(shape_.Of(Cell::kInt));
  if (from < Cell::kInt) return Convert(ints.Convert(x, from), Cell::kInt);
  return shape_.is_floating() ? direct(Op::kConvert)
                              : Convert(ints.ToInts(x, from), Cell::kInt);
}

// The least int is right for what is too small. Inverted, it is right for what
// is too large, and a NaN is made zero first.
Node* Lanes::ToInts(Node* x, Cell from) const {
  const Lanes source = In(shape_.Of(from));
  constexpr double kTooLarge = 0x1p31;
  Node* limit =
      source.Broadcast(from == Cell::kFloat ? graph_.Float(kTooLarge)
                                            : graph_.Double(kTooLarge));
  Node* too_large =
      Convert(source.Compare(Condition::kFloatLessOrEqual, limit, x),
              source.shape_.AsIntegers().cell);
  Node* numbers =
      source.Make(Op::kAnd, {x, source.Compare(Condition::kEqual, x, x)});
  return Make(
      Op::kXor,
      {Make(Op::kConvert, {numbers}, static_cast<int64_t>(from)), too_large});
}

// The mantissa starts at the top, and goes down as far as its exponent says.
Node* Lanes::DoublesToLongs(Node* x) const {
  constexpr int64_t kExponentOfTop = 1023 + 63;
  const Lanes doubles = In(shape_.Of(Cell::kDouble));
  Node* size = doubles.Unary(Op::kAbs, x);
  const auto reaches = [&](double least) {
    return doubles.Compare(Condition::kFloatLessOrEqual,
                           doubles.Broadcast(graph_.Double(least)), size);
  };
  Node* counts =
      Make(Op::kAnd,
           {Make(Op::kSub, {Constant(kExponentOfTop),
                            Shift(Op::kUnsignedShr, size, 63 - kSpareBits)}),
            Constant(63)});
  Node* whole =
      Shift(Op::kUnsignedShr,
            Make(Op::kOr, {Shift(Op::kShl, x, kSpareBits), SignBit()}), counts);
  Node* sign = Compare(Condition::kLess, x, Constant(0));
  Node* value = Make(Op::kSub, {Make(Op::kXor, {whole, sign}), sign});
  Node* end = Make(Op::kXor, {sign, Constant(INT64_MAX)});
  return Make(Op::kAnd, {Blend(reaches(0x1p63), end, value), reaches(1)});
}

// Rounding twice would be wrong. So where a double would lose bits, the next
// bit up says instead whether any of them is set.
Node* Lanes::LongsToFloats(Node* x) const {
  constexpr int64_t kSpare = (1 << kSpareBits) - 1;
  const Lanes longs = In(shape_.Of(Cell::kLong));
  const auto with = [&](Op op, Node* vector, int64_t bits) {
    return longs.Make(op, {vector, longs.Constant(bits)});
  };
  Node* carried = with(Op::kAdd, with(Op::kAnd, x, kSpare), kSpare);
  Node* exact = with(Op::kAnd, longs.Make(Op::kOr, {x, carried}), ~kSpare);
  Node* excess =
      longs.Shift(Op::kUnsignedShr, with(Op::kAdd, x, int64_t{1} << 53), 54);
  x = longs.Blend(longs.Compare(Condition::kEqual, excess, longs.Constant(0)),
                  x, exact);
  return Convert(In(shape_.Of(Cell::kDouble)).LongsToDoubles(x), Cell::kDouble);
}

// Each half is exact as a double, so only their sum is rounded. The lower is
// made one by being the end of 2^52's mantissa.
Node* Lanes::LongsToDoubles(Node* x) const {
  const Lanes longs = In(shape_.Of(Cell::kLong));
  Node* high =
      Convert(In(shape_.Of(Cell::kInt))
                  .Convert(longs.Shift(Op::kUnsignedShr, x, 32), Cell::kLong),
              Cell::kInt);
  Node* big = Broadcast(graph_.Double(0x1p52));
  Node* low = Make(
      Op::kSub,
      {Make(Op::kOr, {Make(Op::kAnd, {x, longs.Constant(UINT32_MAX)}), big}),
       big});
  return Make(Op::kAdd,
              {Make(Op::kMul, {high, Broadcast(graph_.Double(0x1p32))}), low});
}

// Each half of the source moves its own bytes to where they belong, and leaves
// zeros for the other's.
Node* Lanes::Truncate(Node* x, Cell from) const {
  const Lanes source = In(shape_.Of(from).As(Cell::kByte));
  const int size = SizeOf(shape_.cell);
  Node* placed = source.Make(
      Op::kShuffleBytes,
      {x, source.Constant([&](int byte) {
         const int place = byte % kHalf;
         const int wanted = place / size * SizeOf(from) + place % size;
         return int64_t{wanted / kHalf == byte / kHalf ? wanted % kHalf
                                                       : kZeroByte};
       })});
  if (source.shape_.size() <= kHalf) return placed;
  return Make(Op::kOr, {placed, source.Make(Op::kSwapLanes, {placed}, kHalf)});
}

Node* Lanes::ClearRest(Node* x) const {
  if (shape_.size() == kVectorSize) return x;
  Node* kept =
      Constant([&](int lane) { return int64_t{lane < shape_.lanes ? -1 : 0}; });
  return In({Cell::kByte, kVectorSize}).Make(Op::kAnd, {x, kept});
}

Node* Lanes::Rearrange(Node* x, Node* indices) const {
  const Lanes integers = In(shape_.AsIntegers());
  const int size = SizeOf(shape_.cell);
  const bool is_whole = shape_.size() == kVectorSize;
  if (is_whole && size == 4) return Make(Op::kShuffleInts, {x, indices});
  indices =
      integers.Make(Op::kAnd, {indices, integers.Constant(shape_.lanes - 1)});

  // From the number of a lane to those of its bytes.
  const Lanes bytes = In(shape_.As(Cell::kByte));
  if (size > 1) {
    Node* starts = integers.Shift(Op::kShl, indices, SizeShift(shape_.cell));
    starts =
        bytes.Make(Op::kShuffleBytes, {starts, bytes.Constant([size](int byte) {
                                         return int64_t{byte % kHalf & -size};
                                       })});
    indices = bytes.Make(Op::kAdd, {starts, bytes.Constant([size](int byte) {
                                      return int64_t{byte % size};
                                    })});
  }
  Node* near = Make(Op::kShuffleBytes, {x, indices});
  if (!is_whole) return near;
  Node* far =
      Make(Op::kShuffleBytes, {Make(Op::kSwapLanes, {x}, kHalf), indices});
  Node* distance = bytes.Make(Op::kXor, {indices, bytes.LaneNumbers()});
  return Blend(
      bytes.Compare(Condition::kGreater, distance, bytes.Constant(kHalf - 1)),
      far, near);
}

// Within its own eight, and then those before.
Node* Lanes::CountBelow(Node* bits) const {
  const Lanes bytes = In(shape_.Of(Cell::kByte));
  const auto spread = [&](Node* word) {
    return bytes.Make(Op::kShuffleBytes,
                      {In(bytes.shape_.As(Cell::kInt)).Broadcast(word),
                       bytes.Constant([](int n) { return int64_t{n / 8}; })});
  };
  Node* counts = bytes.PopCount(
      bytes.Make(Op::kAnd, {spread(bits), bytes.Constant([](int n) {
                              return (int64_t{1} << n % 8) - 1;
                            })}));
  Node* before = graph_.Int(0);
  for (int lane = 8; lane < shape_.lanes; lane += 8) {
    Node* count = Scalar(
        Op::kPopCount, Type::kInt,
        {Scalar(Op::kAnd, Type::kInt, {bits, graph_.Int((1 << lane) - 1)})});
    before = Scalar(
        Op::kOr, Type::kInt,
        {before, Scalar(Op::kShl, Type::kInt, {count, graph_.Int(lane)})});
  }
  if (shape_.lanes > 8) counts = bytes.Make(Op::kAdd, {counts, spread(before)});
  return Convert(counts, Cell::kByte);
}

// Lane n searches, by halves, for the last lane with no more than n below it.
Node* Lanes::PlacesOf(Node* bits) const {
  const Lanes bytes = In(shape_.Of(Cell::kByte));
  Node* counts = bytes.CountBelow(bits);
  Node* places = bytes.Constant(0);
  for (int step = shape_.lanes / 2; step > 0; step /= 2) {
    Node* further = bytes.Make(Op::kOr, {places, bytes.Constant(step)});
    Node* below = bytes.Rearrange(counts, further);
    places = bytes.Blend(
        bytes.Compare(Condition::kGreater, below, bytes.LaneNumbers()), places,
        further);
  }
  return Convert(places, Cell::kByte);
}

Node* Lanes::Lane(Node* x, Node* index) const {
  const Shape integers = shape_.AsIntegers();
  int byte = 0;
  if (index->IsConstant()) {
    byte = (index->As<int>() & (shape_.lanes - 1)) * SizeOf(shape_.cell);
    for (int distance = kHalf; distance >= 4; distance /= 2) {
      if ((byte & distance) != 0) x = Make(Op::kSwapLanes, {x}, distance);
    }
  } else {
    if (integers.cell == Cell::kLong) {
      index = Scalar(Op::kConvert, Type::kLong, {index});
    }
    x = Rearrange(x, In(integers).Broadcast(index));
  }
  Node* bits = add_(graph_.NewNode(Op::kFirstLane, TypeOf(integers.cell), {x}));
  if (integers.cell >= Cell::kInt) return bits;
  Node* narrow = graph_.NewNode(
      Op::kNarrow, Type::kInt,
      {Scalar(Op::kShr, Type::kInt, {bits, graph_.Int(byte % 4 * 8)})});
  narrow->cell = integers.cell;
  return add_(narrow);
}

// Only the first lane of each step has to be right.
Node* Lanes::Reduce(Node* x, FunctionRef<Node*(Node*, Node*)> combine) const {
  for (int distance = shape_.size() / 2; distance >= SizeOf(shape_.cell);
       distance /= 2) {
    x = combine(x, distance >= 4
                       ? Make(Op::kSwapLanes, {x}, distance)
                       : In(shape_.As(Cell::kInt))
                             .Shift(Op::kUnsignedShr, x, 8 * distance));
  }
  return Lane(x, graph_.Int(0));
}

}  // namespace tenon::jit
