#include "jit/ir/lanes.h"

#include <array>
#include <bit>
#include <cstring>

namespace tenon::jit {
namespace {

constexpr int kHalf = kVectorSize / 2;
// In a shuffle of bytes.
constexpr int kZeroByte = -1;

Cell IntegerOfSize(int size) {
  constexpr Cell kCells[] = {Cell::kByte, Cell::kShort, Cell::kInt,
                             Cell::kLong};
  return kCells[std::countr_zero(static_cast<unsigned>(size))];
}

}  // namespace

Shape Shape::AsIntegers() const { return Of(IntegerOfSize(SizeOf(cell))); }

Cell LaneOf(Cell cell) {
  return cell < Cell::kInt ? IntegerOfSize(SizeOf(cell)) : cell;
}

Node* Lanes::Make(Op op, std::initializer_list<Node*> inputs,
                  int64_t imm) const {
  Node* node = graph_.NewNode(
      op, op == Op::kStore ? Type::kVoid : TypeOf(shape_.cell), inputs);
  node->cell = shape_.cell;
  node->lanes = static_cast<uint8_t>(shape_.lanes);
  node->imm = imm;
  return add_(node);
}

Node* Lanes::Scalar(Op op, Type type,
                    std::initializer_list<Node*> inputs) const {
  Node* node = graph_.NewNode(op, type, inputs);
  Node* simpler = Simplify(graph_, node);
  return simpler == node ? add_(node) : simpler;
}

// It fills a whole register, so that every shape can share it.
Node* Lanes::Constant(FunctionRef<int64_t(int)> of_lane) const {
  std::array<int64_t, kVectorSize / sizeof(int64_t)> words = {};
  const auto bytes = std::as_writable_bytes(std::span(words));
  const auto size = static_cast<size_t>(SizeOf(shape_.cell));
  for (size_t lane = 0; lane * size < bytes.size(); ++lane) {
    const int64_t bits = of_lane(static_cast<int>(lane));
    std::memcpy(&bytes[lane * size], &bits, size);
  }
  return In({Cell::kLong, words.size()})
      .Make(Op::kBits, {graph_.Long(words[0]), graph_.Long(words[1]),
                        graph_.Long(words[2]), graph_.Long(words[3])});
}

Node* Lanes::Constant(int64_t bits) const {
  return Constant([bits](int) { return bits; });
}

Node* Lanes::LaneNumbers() const {
  return Constant([](int lane) { return int64_t{lane}; });
}

Node* Lanes::SignBit() const {
  return Constant(static_cast<int64_t>(uint64_t{1} << (shape_.bits() - 1)));
}

Node* Lanes::Broadcast(Node* value) const {
  if (value->IsConstant()) return Constant(value->imm);
  // The Vector API takes floating point through an integer.
  if (value->Is(Op::kConvert) && value->type == Type::kLong &&
      value->inputs[0]->type == Type::kInt && shape_.bits() <= 32) {
    value = value->inputs[0];
  }
  if (value->Is(Op::kBitcast)) value = value->inputs[0];
  return Make(Op::kBroadcast, {value});
}

Node* Lanes::Not(Node* x) const { return Make(Op::kXor, {x, Constant(-1)}); }

Node* Lanes::Unary(Op op, Node* x) const {
  const int size = SizeOf(shape_.cell);
  switch (op) {
    case Op::kNeg:
      return shape_.is_floating() ? Make(Op::kXor, {x, SignBit()})
                                  : Make(Op::kSub, {Constant(0), x});
    case Op::kAbs:
      if (!shape_.is_floating()) {
        return Extremum(Op::kMax, x, Unary(Op::kNeg, x));
      }
      return Make(Op::kAnd, {x, Constant(INT64_MAX >> (64 - shape_.bits()))});
    case Op::kPopCount:
      return PopCount(x);
    case Op::kTrailingZeros:
      return PopCount(
          Make(Op::kAnd, {Not(x), Make(Op::kAdd, {x, Constant(-1)})}));
    case Op::kLeadingZeros:
      for (int count = 1; count < shape_.bits(); count *= 2) {
        x = Make(Op::kOr, {x, Shift(Op::kUnsignedShr, x, count)});
      }
      return PopCount(Not(x));
    case Op::kByteSwap: {
      const auto mirrored = [&](int byte) {
        return int64_t{byte % kHalf ^ (size - 1)};
      };
      return size == 1
                 ? x
                 : Make(Op::kShuffleBytes,
                        {x, In(shape_.As(Cell::kByte)).Constant(mirrored)});
    }
    default:
      return Make(op, {x});
  }
}

// Looks up each half of each byte, and then adds neighbours.
Node* Lanes::PopCount(Node* x) const {
  const Lanes bytes = In(shape_.As(Cell::kByte));
  Node* table = bytes.Constant([](int n) {
    return int64_t{std::popcount(static_cast<unsigned>(n % kHalf))};
  });
  Node* low = bytes.Make(Op::kAnd, {x, bytes.Constant(0xf)});
  Node* high = bytes.Shift(Op::kUnsignedShr, x, 4);
  x = bytes.Make(Op::kAdd, {bytes.Make(Op::kShuffleBytes, {table, low}),
                            bytes.Make(Op::kShuffleBytes, {table, high})});
  if (shape_.cell == Cell::kByte) return x;
  for (int count = 8; count < shape_.bits(); count *= 2) {
    x = bytes.Make(Op::kAdd, {x, Shift(Op::kUnsignedShr, x, count)});
  }
  return Make(Op::kAnd, {x, Constant(0xff)});
}

Node* Lanes::ReverseBits(Node* x) const {
  const Lanes bytes = In(shape_.As(Cell::kByte));
  const auto reversed = [&](Node* nibbles, int shift) {
    Node* table = bytes.Constant([shift](int n) {
      return int64_t{(n & 1) << 3 | (n & 2) << 1 | (n & 4) >> 1 | (n & 8) >> 3}
             << shift;
    });
    return bytes.Make(Op::kShuffleBytes, {table, nibbles});
  };
  Node* high = reversed(bytes.Make(Op::kAnd, {x, bytes.Constant(0xf)}), 4);
  Node* low = reversed(bytes.Shift(Op::kUnsignedShr, x, 4), 0);
  return Unary(Op::kByteSwap, Make(Op::kOr, {high, low}));
}

Node* Lanes::Binary(Op op, Node* a, Node* b) const {
  if (op == Op::kMin || op == Op::kMax) return Extremum(op, a, b);
  if (op == Op::kMul && shape_.cell == Cell::kByte) return MultiplyBytes(a, b);
  return Make(op, {a, b});
}

Node* Lanes::Extremum(Op op, Node* a, Node* b) const {
  if (shape_.is_floating() && op == Op::kMax) {
    Node* negated = Unary(Op::kNeg, a);
    return Unary(Op::kNeg, Make(Op::kMin, {negated, Unary(Op::kNeg, b)}));
  }
  if (shape_.cell != Cell::kLong) return Make(op, {a, b});
  return Blend(
      Compare(op == Op::kMin ? Condition::kLess : Condition::kGreater, a, b), a,
      b);
}

Node* Lanes::UnsignedExtremum(Op op, Node* a, Node* b) const {
  if (shape_.cell != Cell::kLong) return Make(op, {a, b}, 1);
  return Blend(
      Compare(op == Op::kMin ? Condition::kBelow : Condition::kAbove, a, b), a,
      b);
}

// The even bytes and the odd ones, each as shorts.
Node* Lanes::MultiplyBytes(Node* a, Node* b) const {
  const Lanes shorts = In(shape_.As(Cell::kShort));
  Node* even = shorts.Make(
      Op::kAnd, {shorts.Make(Op::kMul, {a, b}), shorts.Constant(0xff)});
  Node* odd_of_a = shorts.Shift(Op::kUnsignedShr, a, 8);
  Node* odd = shorts.Make(
      Op::kMul,
      {odd_of_a, shorts.Make(Op::kAnd, {b, shorts.Constant(0xff00)})});
  return Make(Op::kOr, {even, odd});
}

Node* Lanes::Saturate(Op op, bool is_signed, Node* a, Node* b) const {
  if (!is_signed) {
    return Make(
        op, {a, UnsignedExtremum(Op::kMin, b, op == Op::kAdd ? Not(a) : a)});
  }
  // A sum has overflowed if its sign is that of neither operand.
  Node* wrapped = Make(op, {a, b});
  Node* signs =
      Make(Op::kAnd, {Make(Op::kXor, {a, wrapped}),
                      Make(Op::kXor, {b, op == Op::kAdd ? wrapped : a})});
  Node* end =
      Make(Op::kXor,
           {Compare(Condition::kGreaterOrEqual, a, Constant(0)), SignBit()});
  return Blend(Compare(Condition::kLess, signs, Constant(0)), end, wrapped);
}

Node* Lanes::Shift(Op op, Node* x, Node* count) const {
  if (op == Op::kRotateLeft) {
    const int last = shape_.bits() - 1;
    Node* rest =
        count->IsVector()
            ? Make(Op::kAnd, {Unary(Op::kNeg, count), Constant(last)})
            : Scalar(Op::kAnd, Type::kInt,
                     {Scalar(Op::kNeg, Type::kInt, {count}), graph_.Int(last)});
    return Make(Op::kOr,
                {Shift(Op::kShl, x, count), Shift(Op::kUnsignedShr, x, rest)});
  }
  if (count->IsVector() && shape_.bits() < 32) {
    return ShiftInSteps(op, x, count);
  }
  if (op == Op::kShr &&
      (shape_.cell == Cell::kByte || shape_.cell == Cell::kLong)) {
    // Taking away the sign's bit borrows from all above it.
    Node* sign = Shift(Op::kUnsignedShr, SignBit(), count);
    return Make(
        Op::kSub,
        {Make(Op::kXor, {Shift(Op::kUnsignedShr, x, count), sign}), sign});
  }
  return shape_.cell == Cell::kByte ? ShiftBytes(op, x, count)
                                    : Make(op, {x, count});
}

// As shorts, less the bits that come from a neighbour.
Node* Lanes::ShiftBytes(Op op, Node* x, Node* count) const {
  Node* kept = Broadcast(Scalar(op, Type::kInt, {graph_.Int(0xff), count}));
  return Make(Op::kAnd,
              {In(shape_.As(Cell::kShort)).Make(op, {x, count}), kept});
}

Node* Lanes::ShiftInSteps(Op op, Node* x, Node* counts) const {
  for (int step = 1; step < shape_.bits(); step *= 2) {
    Node* bit = Constant(step);
    Node* takes_it =
        Compare(Condition::kEqual, Make(Op::kAnd, {counts, bit}), bit);
    x = Blend(takes_it, Shift(op, x, step), x);
  }
  return x;
}

Node* Lanes::Compare(Condition condition, Node* a, Node* b) const {
  if (IsNegation(condition)) return Not(Compare(Negate(condition), a, b));
  switch (condition) {
    case Condition::kLess:
    case Condition::kBelow:
      return Compare(Swap(condition), b, a);
    case Condition::kAbove: {
      Node* biased = Make(Op::kXor, {a, SignBit()});
      return Compare(Condition::kGreater, biased,
                     Make(Op::kXor, {b, SignBit()}));
    }
    default:
      return Make(Op::kCompareLanes, {a, b}, static_cast<int64_t>(condition));
  }
}

Node* Lanes::BitsOf(Node* mask) const {
  if (shape_.cell == Cell::kShort) {
    const Lanes bytes = In(shape_.Of(Cell::kByte));
    return bytes.BitsOf(bytes.Convert(mask, Cell::kShort));
  }
  Node* bits = graph_.NewNode(Op::kSignBits, Type::kInt, {mask});
  bits->imm = SizeOf(shape_.cell);
  return Scalar(
      Op::kAnd, Type::kInt,
      {add_(bits),
       graph_.Constant(Type::kInt, (int64_t{1} << shape_.lanes) - 1)});
}

// Each lane gets the byte that has its bit.
Node* Lanes::MaskOf(Node* bits) const {
  const Lanes bytes = In(shape_.As(Cell::kByte));
  const int size = SizeOf(shape_.cell);
  const auto lane_of = [size](int byte) { return byte / size; };
  Node* spread = bytes.Make(
      Op::kShuffleBytes,
      {In(shape_.As(Cell::kInt)).Broadcast(bits),
       bytes.Constant([&](int byte) { return int64_t{lane_of(byte) / 8}; })});
  Node* own =
      bytes.Constant([&](int byte) { return int64_t{1} << lane_of(byte) % 8; });
  return bytes.Compare(Condition::kEqual, bytes.Make(Op::kAnd, {spread, own}),
                       own);
}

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
  if (to == Cell::kLong) return nullptr;
  if (from == Cell::kLong) {
    return to == Cell::kDouble ? LongsToDoubles(x) : nullptr;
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

Node* Lanes::Lane(Node* x, Node* index) const {
  const Shape integers = shape_.AsIntegers();
  if (!index->IsConstant(0)) {
    if (integers.cell == Cell::kLong) {
      index = Scalar(Op::kConvert, Type::kLong, {index});
    }
    x = Rearrange(x, In(integers).Broadcast(index));
  }
  Node* bits = add_(graph_.NewNode(Op::kFirstLane, TypeOf(integers.cell), {x}));
  if (integers.cell >= Cell::kInt) return bits;
  Node* narrow = graph_.NewNode(Op::kNarrow, Type::kInt, {bits});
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
