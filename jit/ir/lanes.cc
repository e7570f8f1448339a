#include "jit/ir/lanes.h"

#include <array>
#include <bit>
#include <cstring>

namespace tenon::jit {
namespace {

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

Node* Lanes::Assemble(FunctionRef<Node*(int)> of_lane) const {
  Node* all = Broadcast(of_lane(0));
  for (int lane = 1; lane < shape_.lanes; ++lane) {
    Node* one = Broadcast(of_lane(lane));
    all = Blend(Constant([lane](int n) { return int64_t{n == lane ? -1 : 0}; }),
                one, all);
  }
  return all;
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
    case Op::kReverseBits:
      return ReverseBits(x);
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
        return int64_t{byte % kHalfVectorSize ^ (size - 1)};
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
    return int64_t{std::popcount(static_cast<unsigned>(n % kHalfVectorSize))};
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
  if (op == Op::kDiv && !shape_.is_floating()) {
    return shape_.cell == Cell::kInt ? DivideInts(a, b) : DivideNarrow(a, b);
  }
  return Make(op, {a, b});
}

// Rounded to a double, a quotient of ints does not reach the next integer. The
// one that is too large becomes the least int, as it should.
Node* Lanes::DivideInts(Node* a, Node* b) const {
  const Lanes ints = In({Cell::kInt, std::min(shape_.lanes, 4)});
  const Lanes doubles = In(ints.shape_.Of(Cell::kDouble));
  const auto of_lower = [&](Node* x, Node* y) {
    Node* exact = doubles.Make(Op::kDiv, {doubles.Convert(x, Cell::kInt),
                                          doubles.Convert(y, Cell::kInt)});
    return ints.Make(Op::kConvert, {exact},
                     static_cast<int64_t>(Cell::kDouble));
  };
  Node* lower = of_lower(a, b);
  if (shape_ == ints.shape_) return lower;
  const auto swapped = [&](Node* x) {
    return Make(Op::kSwapLanes, {x}, kHalfVectorSize);
  };
  Node* upper_of_a = swapped(a);
  Node* upper = swapped(of_lower(upper_of_a, swapped(b)));
  return Blend(Constant([](int lane) { return int64_t{lane < 4 ? -1 : 0}; }),
               lower, upper);
}

// Likewise with floats, for one part of each int at a time.
Node* Lanes::DivideNarrow(Node* a, Node* b) const {
  const Lanes ints = In(shape_.As(Cell::kInt));
  const Lanes floats = In(shape_.As(Cell::kFloat));
  const int rest = 32 - shape_.bits();
  Node* all = nullptr;
  for (int above = 0; above <= rest; above += shape_.bits()) {
    const auto part_of = [&](Node* x) {
      if (above != 0) x = ints.Shift(Op::kShl, x, above);
      return floats.Convert(ints.Shift(Op::kShr, x, rest), Cell::kInt);
    };
    Node* part =
        ints.Shift(Op::kShl,
                   ints.Make(Op::kConvert,
                             {floats.Make(Op::kDiv, {part_of(a), part_of(b)})},
                             static_cast<int64_t>(Cell::kFloat)),
                   rest);
    all = above == 0
              ? part
              : Make(Op::kOr, {all, ints.Shift(Op::kUnsignedShr, part, above)});
  }
  return all;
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

}  // namespace tenon::jit
