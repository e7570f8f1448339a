// Constant folding and algebra: what can be told from a node and its inputs.

#ifndef TENON_JIT_IR_SIMPLIFY_H_
#define TENON_JIT_IR_SIMPLIFY_H_

#include <cstdint>
#include <optional>

#include "jit/ir/graph.h"

namespace tenon::jit {

// A condition and its operands.
struct Test {
  static Test Of(const Node* node) {
    return {node->condition, node->inputs[0], node->inputs[1]};
  }
  void StoreIn(Node* node) const {
    node->condition = condition;
    node->inputs[0] = left;
    node->inputs[1] = right;
  }
  Test Negated() const { return {Negate(condition), left, right}; }

  Condition condition;
  Node* left;
  Node* right;
};

// Rewrites `test` in its simplest form, with any constant on the right, and
// returns its outcome if that is certain.
std::optional<bool> SimplifyTest(Graph& graph, Test& test);

// The outcome of `test`, if that follows from `fact` being true.
// `fact` then stands in for a check, so OptimizeLoops must see from its
// operands which accesses depend on it.
std::optional<bool> DecideGiven(Graph& graph, Test fact, const Test& test);

// Returns an existing node or a constant with the value of the pure `node`, or
// else `node` itself, which it may have changed into something cheaper.
Node* Simplify(Graph& graph, Node* node);

// The class that `object`, unless it is null, has exactly; or `kNone`.
ClassHandle ExactClassOf(const Node* object);

// Bounds on the value of an int.
struct Range {
  int64_t min;
  int64_t max;
};
Range RangeOf(const Node* node);

}  // namespace tenon::jit

#endif  // TENON_JIT_IR_SIMPLIFY_H_
