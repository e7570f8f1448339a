// Every operation on vectors, for every shape, made of those that the IR has.
//
// A vector is only bits: each node says in `cell` and `lanes` how it reads its
// inputs, so a reinterpretation is no node at all. What lies beyond a shape's
// size is undefined. A *mask* has all bits set in its true lanes, and none in
// the others.
//
// A back end with vectors has these, for shapes of 2 to 32 bytes:
//
//   add, sub, and, or, xor: all
//   mul: all but bytes
//   div, sqrt, fma, min: floating point
//   min, max: integers of up to four bytes; imm: 1 if unsigned
//   shl, ushr: all but bytes, by an int; ints and longs, by a vector
//   shr: shorts and ints, by an int; ints, by a vector
//   compare_lanes: eq; gt of integers; flt and fle
//   convert, zero_extend: to a wider integer; imm: the `Cell` that it is from
//   convert: between int, float and double; what no int can hold becomes the
//       least int
//   load and store with a mask: all, but bytes and shorts go one by one
//   gather: four and eight bytes a lane

#ifndef TENON_JIT_IR_LANES_H_
#define TENON_JIT_IR_LANES_H_

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <span>

#include "base/function_ref.h"
#include "jit/ir/graph.h"
#include "jit/ir/simplify.h"

namespace tenon::jit {

// Few instructions move bytes from one half of a vector to the other.
inline constexpr int kHalfVectorSize = kVectorSize / 2;

struct Shape {
  friend bool operator==(const Shape&, const Shape&) = default;

  int size() const { return lanes * SizeOf(cell); }
  int bits() const { return 8 * SizeOf(cell); }  // Of a lane.
  bool is_floating() const { return IsFloating(TypeOf(cell)); }
  // As many lanes of another kind.
  Shape Of(Cell other) const { return {other, lanes}; }
  // The same bits, or at least one lane's worth, in lanes of another kind.
  Shape As(Cell other) const {
    return {other, std::max(2, size() / SizeOf(other))};
  }
  Shape AsIntegers() const;

  Cell cell;  // Not a boolean, a char or a reference.
  int lanes;
};

// The shape's kind of lane that holds such a cell.
Cell LaneOf(Cell cell);

class Lanes {
 public:
  // `add` puts a new node in its place.
  using Add = FunctionRef<Node*(Node*)>;
  Lanes(Graph& graph, Add add, Shape shape)
      : graph_(graph), add_(add), shape_(shape) {}

  Lanes In(Shape other) const { return {graph_, add_, other}; }
  Shape shape() const { return shape_; }

  // A node that the IR has, in this shape.
  Node* Make(Op op, std::initializer_list<Node*> inputs, int64_t imm = 0) const;

  // Each lane has the bits that `of_lane` gives for its number.
  Node* Constant(FunctionRef<int64_t(int)> of_lane) const;
  Node* Constant(int64_t bits) const;
  Node* LaneNumbers() const;
  // A scalar of the lanes' type, or an integer with its bits.
  Node* Broadcast(Node* value) const;
  // The same with a value for each lane, of four or eight bytes.
  Node* Assemble(FunctionRef<Node*(int)> of_lane) const;

  // kNeg, kAbs, kSqrt, or kPopCount to kReverseBits.
  Node* Unary(Op op, Node* x) const;
  Node* Not(Node* x) const;
  // kAdd to kXor, kMin or kMax; but no division of longs.
  Node* Binary(Op op, Node* a, Node* b) const;
  Node* UnsignedExtremum(Op op, Node* a, Node* b) const;
  // kAdd or kSub.
  Node* Saturate(Op op, bool is_signed, Node* a, Node* b) const;
  // kShl to kRotateLeft, by an int or by a vector. Each count is less than the
  // bits of a lane.
  Node* Shift(Op op, Node* x, Node* count) const;
  Node* Shift(Op op, Node* x, int count) const {
    return Shift(op, x, graph_.Int(count));
  }

  Node* Compare(Condition condition, Node* a, Node* b) const;
  Node* Blend(Node* mask, Node* if_true, Node* if_false) const {
    return Make(Op::kBlend, {mask, if_true, if_false});
  }
  // An int with a bit for each true lane, and the reverse.
  Node* BitsOf(Node* mask) const;
  Node* MaskOf(Node* bits) const;

  // Java's cast to this shape from as many lanes of `from`.
  Node* Convert(Node* x, Cell from, bool is_signed = true) const;
  // With zeros for all beyond this shape.
  Node* ClearRest(Node* x) const;
  // A mask with which nothing beyond this shape is loaded or stored.
  Node* ForMemory(Node* mask) const {
    return shape_.size() < kHalfVectorSize ? ClearRest(mask) : mask;
  }

  // Lane n is the one that lane n of `indices` names, modulo their number.
  Node* Rearrange(Node* x, Node* indices) const;
  // For each lane: how many of those below it have their bit in `bits`.
  Node* CountBelow(Node* bits) const;
  // The numbers of the lanes that have theirs, in order, and then anything.
  Node* PlacesOf(Node* bits) const;
  // The bits of a lane, as an int or a long. Those of a narrow one are
  // extended.
  Node* Lane(Node* x, Node* index) const;
  // The same for all lanes put together by `combine`, in any order.
  Node* Reduce(Node* x, FunctionRef<Node*(Node*, Node*)> combine) const;

 private:
  Node* SignBit() const;
  Node* Scalar(Op op, Type type, std::initializer_list<Node*> inputs) const;
  Node* Extremum(Op op, Node* a, Node* b) const;
  Node* MultiplyBytes(Node* a, Node* b) const;
  Node* DivideInts(Node* a, Node* b) const;
  Node* DivideNarrow(Node* a, Node* b) const;
  Node* PopCount(Node* x) const;
  Node* ReverseBits(Node* x) const;
  Node* ShiftBytes(Op op, Node* x, Node* count) const;
  Node* ShiftInSteps(Op op, Node* x, Node* counts) const;
  Node* Truncate(Node* x, Cell from) const;
  Node* ToInts(Node* x, Cell from) const;
  Node* DoublesToLongs(Node* x) const;
  Node* LongsToDoubles(Node* x) const;
  Node* LongsToFloats(Node* x) const;

  Graph& graph_;
  Add add_;
  Shape shape_;
};

}  // namespace tenon::jit

#endif  // TENON_JIT_IR_LANES_H_
