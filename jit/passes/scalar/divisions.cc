// Division by a constant, after Granlund and Montgomery. For N-bit operands and
// a divisor d with 2^(l-1) < d < 2^l, let m = floor(2^(N+l-1) / d) + 1. Then
// x / d = (x * m >> (N+l-1)) + (1 if x is negative).

#include <bit>
#include <cstdint>
#include <utility>

#include "jit/ir/graph.h"
#include "jit/passes/scalar/scalar.h"

namespace tenon::jit {
namespace {

class DivisionExpander {
 public:
  DivisionExpander(Graph& graph, Block* block, Node* dividend)
      : graph_(graph),
        block_(block),
        x_(dividend),
        bits_(IsWide(dividend->type) ? 64 : 32) {}

  Node* Quotient(int64_t divisor) {
    if (divisor == -1) return Emit(Op::kSub, Constant(0), x_);
    Node* quotient = PositiveQuotient(Magnitude(divisor));
    return divisor > 0 ? quotient : Emit(Op::kSub, Constant(0), quotient);
  }

  Node* Remainder(int64_t divisor) {
    const uint64_t d = Magnitude(divisor);
    return Emit(Op::kSub, x_,
                std::has_single_bit(d)
                    ? Emit(Op::kAnd, BiasedTowardsZero(d), Constant(-d))
                    : Emit(Op::kMul, PositiveQuotient(d), Constant(d)));
  }

 private:
  static uint64_t Magnitude(int64_t value) {
    const auto bits = static_cast<uint64_t>(value);
    return value < 0 ? -bits : bits;
  }

  Node* Constant(uint64_t bits) {
    return graph_.Constant(x_->type, static_cast<int64_t>(bits));
  }

  Node* Emit(Op op, Node* left, Node* right) {
    Node* node = graph_.NewNode(op, left->type, {left, right});
    block_->Append(node);
    return node;
  }

  Node* Convert(Type type, Node* value) {
    Node* node = graph_.NewNode(Op::kConvert, type, {value});
    block_->Append(node);
    return node;
  }

  Node* Shift(Op op, Node* value, int count) {
    return Emit(op, value, graph_.Int(count));
  }

  // x, plus d - 1 if it is negative. `d` is a power of two.
  Node* BiasedTowardsZero(uint64_t d) {
    Node* sign = Shift(Op::kShr, x_, bits_ - 1);
    return Emit(Op::kAdd, x_,
                Shift(Op::kUnsignedShr, sign, bits_ - std::countr_zero(d)));
  }

  Node* PositiveQuotient(uint64_t d) {
    const int log = std::bit_width(d) - 1;
    if (std::has_single_bit(d)) {
      return Shift(Op::kShr, BiasedTowardsZero(d), log);
    }
    const auto m =
        static_cast<int64_t>((__uint128_t{1} << (bits_ + log)) / d + 1);
    Node* floor = nullptr;
    if (bits_ == 32) {
      Node* product = Emit(Op::kMul, Convert(Type::kLong, x_), graph_.Long(m));
      floor = Convert(Type::kInt, Shift(Op::kShr, product, bits_ + log));
    } else {
      // As a signed number m is 2^64 too small, which adding x makes up for.
      Node* high = Emit(Op::kMulHigh, x_, graph_.Long(m));
      floor = Shift(Op::kShr, Emit(Op::kAdd, high, x_), log);
    }
    return Emit(Op::kSub, floor, Shift(Op::kShr, x_, bits_ - 1));
  }

  Graph& graph_;
  Block* block_;
  Node* x_;
  int bits_;
};

bool DividesByConstant(const Node* node) {
  if (!node->Is(Op::kDiv) && !node->Is(Op::kRem)) return false;
  const Node* divisor = node->inputs[1];
  if (IsFloating(node->type) || !divisor->IsConstant()) return false;
  return divisor->imm < -1 || divisor->imm > 1 ||
         (divisor->imm == -1 && node->Is(Op::kDiv));
}

}  // namespace

void ReduceDivisions(Graph& graph) {
  bool changed = false;
  for (Block* block : graph.blocks()) {
    if (std::ranges::none_of(block->nodes, DividesByConstant)) continue;
    changed = true;
    for (Node* node :
         std::exchange(block->nodes, ZoneVector<Node*>(&graph.zone()))) {
      if (!DividesByConstant(node)) {
        block->Append(node);
        continue;
      }
      DivisionExpander expander(graph, block, node->inputs[0]);
      const int64_t divisor = node->inputs[1]->imm;
      node->replacement = node->Is(Op::kDiv) ? expander.Quotient(divisor)
                                             : expander.Remainder(divisor);
    }
  }
  if (changed) ApplyReplacements(graph);
}

}  // namespace tenon::jit
