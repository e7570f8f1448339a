// Whether the iterations of a loop can run side by side, one in each lane.
//
// The loop must have no guards left, and no way out but its counter's. Its
// accesses go through memory one cell after another, all in one direction. Its
// phis are the counter, and values that accumulate something in a way that does
// not depend on the order. Both sides of each branch are computed for all
// lanes, and masks say which lanes have taken which.

#ifndef TENON_JIT_PASSES_LOOPS_VECTOR_PLAN_H_
#define TENON_JIT_PASSES_LOOPS_VECTOR_PLAN_H_

#include <optional>
#include <span>
#include <unordered_set>

#include "jit/ir/graph.h"
#include "jit/ir/lanes.h"
#include "jit/ir/simplify.h"
#include "jit/passes/loops/loop.h"

namespace tenon::jit {

// A select, or a phi where the two sides of one branch meet at once.
struct Choice {
  static std::optional<Choice> Of(const Node* value);

  // kMin or kMax, if it is one of the two integers that it compares.
  std::optional<Op> AsExtremum() const;

  Test test;
  Node* if_true;
  Node* if_false;
};

class VectorPlan {
 public:
  struct Accumulator {
    Node* phi;
    Op op;  // Which puts two partial results together.
  };

  static std::optional<VectorPlan> For(Graph& graph, const Loop& loop);

  const Counter& counter() const { return counter_; }
  std::span<Node* const> accesses() const { return accesses_; }
  std::span<const Accumulator> accumulators() const { return accumulators_; }
  // One iteration, less its branches and its poll.
  std::span<Node* const> nodes() const { return nodes_; }
  // Through memory, whichever way the counter goes.
  bool goes_down() const { return goes_down_; }
  const Node* poll() const { return poll_; }
  Node* NextValueOf(const Node* phi) const {
    return phi->inputs[loop_.header()->PredecessorIndex(poll_->block)];
  }

  // Whether every iteration comes to it.
  bool AlwaysRuns(const Block* block) const {
    return block->Dominates(poll_->block);
  }
  // In a branch, only an array's bounds can show that a load is harmless.
  bool NeedsMask(const Node* access) const {
    return !AlwaysRuns(access->block) &&
           (access->Is(Op::kStore) || !access->Has(kElement));
  }
  bool needs_counter_in_lanes() const { return needs_counter_in_lanes_; }

  int lanes() const;
  // Ints need no more bits than their cells have if nothing looks at the rest.
  Shape ShapeOf(Type type) const;

  // Whether `b`, which comes later, might touch in an earlier iteration what
  // `a` touches, and one of them writes it.
  static bool MayConflict(const Node* a, const Node* b);

 private:
  VectorPlan(Graph& graph, const Loop& loop, const Counter& counter)
      : graph_(graph),
        loop_(loop),
        counter_(counter),
        nodes_(&graph.zone()),
        accesses_(&graph.zone()),
        accumulators_(&graph.zone()),
        accepted_(&graph.zone()) {}

  bool Make();
  bool ListNodes();
  bool AcceptAccess(Node* access);
  bool Accept(const Node* value);
  bool AcceptTest(const Test& test);
  bool AcceptWaysTo(const Block* block);
  bool AcceptWaysInto(const Node* phi);
  bool KeepsToLowBits(const Node* value) const;
  bool AcceptAccumulator(Node* phi);
  bool AcceptLink(const Node* link, Accumulator& accumulator,
                  const std::pmr::unordered_set<const Node*>& chain);
  bool CanDescribePoll() const;
  bool HasCertainOverlap() const;

  Graph& graph_;
  const Loop& loop_;
  Counter counter_;
  ZoneVector<Node*> nodes_;
  const Node* poll_ = nullptr;
  ZoneVector<Node*> accesses_;
  ZoneVector<Accumulator> accumulators_;
  std::pmr::unordered_set<const Node*> accepted_;
  bool goes_down_ = false;
  bool needs_counter_in_lanes_ = false;
  bool has_wide_values_ = false;
  bool needs_whole_ints_ = false;
};

}  // namespace tenon::jit

#endif  // TENON_JIT_PASSES_LOOPS_VECTOR_PLAN_H_
