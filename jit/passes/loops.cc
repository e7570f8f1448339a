// Moves what a loop does not change in front of it, and checks an index against
// its array once for all iterations.
//
// A guard that moves takes the state of the loop's entry. That is a bet, since
// the loop might have ended before it came to the guard. If the bet is lost,
// the next compilation has no `kLoopEntry` there, and the guards stay where
// they are.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <ranges>
#include <vector>

#include "jit/ir/bit_set.h"
#include "jit/ir/graph.h"
#include "jit/ir/simplify.h"
#include "jit/passes/known_memory.h"
#include "jit/passes/passes.h"

namespace tenon::jit {
namespace {

// Fewer iterations do not repay the registers that hoisted values take up.
constexpr float kMinIterations = 2;

// An int that starts at `first` and moves by a constant step while it has not
// passed `limit + bias`. In `body` it lies between the two.
struct Counter {
  const Node* phi;
  Node* first;
  int64_t step;
  Node* limit;
  int64_t bias;
  const Block* body;
};

class LoopOptimizer {
 public:
  LoopOptimizer(Graph& graph, const Block* header)
      : graph_(graph),
        header_(header),
        before_(header->dominator),
        blocks_(&graph.zone()),
        tested_(graph.zone(), graph.node_count()) {
    if (before_->nodes.size() > 1 &&
        before_->nodes.end()[-2]->Is(Op::kLoopEntry)) {
      entry_state_ = before_->nodes.end()[-2]->state;
    }
    for (Block* block : graph.blocks() | std::views::drop(header->id)) {
      if (!block->IsInLoop(header)) continue;
      blocks_.push_back(block);
      for (const Node* node : block->nodes) effects_ |= InvalidatedBy(node);
    }
  }

  void Run() {
    for (Block* block : blocks_) {
      const bool always_runs =
          block->loop == header_ && RunsInEachIteration(block);
      std::erase_if(block->nodes, [&](Node* node) {
        if (always_runs && (Hoist(node) || CheckInAdvance(node))) return true;
        if (node->Has(kTests)) MarkTested(node);
        return false;
      });
      if (always_runs && !counter_) counter_ = CounterTestedBy(block);
    }
  }

 private:
  bool RunsInEachIteration(const Block* block) const {
    return std::ranges::all_of(header_->predecessors, [&](const Block* from) {
      return from == before_ || block->Dominates(from);
    });
  }

  bool IsInvariant(const Node* value) const {
    return value->Has(kFloating) || !value->block->IsInLoop(header_);
  }

  // An access may be safe only because of a test of its object or its index.
  void MarkTested(const Node* test) {
    for (const Node* operand : test->inputs.first(2)) tested_.Add(operand->id);
  }
  bool WasTested(const Node* value) const {
    return tested_.Contains(value->id);
  }

  bool CanHoist(const Node* node) const {
    if (node->inputs.empty() ||
        !std::ranges::all_of(node->inputs,
                             [&](Node* input) { return IsInvariant(input); })) {
      return false;
    }
    const Node* first = node->inputs[0];
    if (first->type == Type::kRef && WasTested(first)) return false;
    switch (node->op) {
      case Op::kGuard:
        return entry_state_ != nullptr && node->As<Trap>() != Trap::kStress;
      case Op::kLoad:

        return IsOrdinaryAccess(node) && (AliasClassOf(node) & effects_) == 0 &&
               !(node->Has(kElement) && WasTested(node->Index()));
      case Op::kDiv:
      case Op::kRem:
        return IsFloating(node->type);
      default:
        return node->Has(kPure);
    }
  }

  void Place(Node* node) {
    if (node->Is(Op::kGuard)) {
      node->imm = static_cast<int64_t>(Trap::kLoop);
      node->state = entry_state_;
    }
    node->block = before_;
    before_->nodes.insert(before_->nodes.end() - 1, node);
  }

  bool Hoist(Node* node) {
    if (!CanHoist(node)) return false;
    Place(node);
    return true;
  }

  // What `value` adds to `phi`, if it is `phi` plus a constant.
  static std::optional<int64_t> OffsetFrom(const Node* phi, const Node* value) {
    if (value == phi) return 0;
    if (!value->Is(Op::kAdd) || value->inputs[0] != phi ||
        !value->inputs[1]->IsConstant()) {
      return std::nullopt;
    }
    return value->inputs[1]->imm;
  }

  // The step that every back edge takes, or 0.
  int64_t StepOf(const Node* phi) const {
    std::optional<int64_t> step;
    for (size_t i = 0; i < phi->inputs.size(); ++i) {
      if (header_->predecessors[i] == before_) continue;
      const int64_t offset = OffsetFrom(phi, phi->inputs[i]).value_or(0);
      if (step.value_or(offset) != offset) return 0;
      step = offset;
    }
    return step.value_or(0);
  }

  std::optional<Counter> CounterTestedBy(const Block* block) const {
    if (!block->terminator()->Is(Op::kIf)) return std::nullopt;
    const bool stays_if_true = block->successors[0]->IsInLoop(header_);
    if (stays_if_true == block->successors[1]->IsInLoop(header_)) {
      return std::nullopt;
    }
    Test test = Test::Of(block->terminator());
    if (!stays_if_true) test = test.Negated();
    if (test.left->type != Type::kInt) return std::nullopt;
    if (IsInvariant(test.left)) {
      test = {Swap(test.condition), test.right, test.left};
    }
    const Node* phi = test.left;
    if (!phi->Is(Op::kPhi) || phi->block != header_ ||
        !IsInvariant(test.right)) {
      return std::nullopt;
    }
    const int64_t step = StepOf(phi);
    const Condition upwards = step > 0 ? test.condition : Swap(test.condition);
    if (step == 0 ||
        (upwards != Condition::kLess && upwards != Condition::kLessOrEqual)) {
      return std::nullopt;
    }
    return Counter{
        .phi = phi,
        .first = phi->inputs[header_->PredecessorIndex(before_)],
        .step = step,
        .limit = test.right,
        .bias = upwards == Condition::kLessOrEqual ? 0 : (step > 0 ? -1 : 1),
        .body = block->successors[stays_if_true ? 0 : 1]};
  }

  Node* Compute(Op op, std::initializer_list<Node*> inputs) {
    Node* node = graph_.NewNode(op, Type::kLong, inputs);
    Node* simpler = Simplify(graph_, node);
    if (simpler == node) Place(node);
    return simpler;
  }

  // As a long, which cannot overflow.
  Node* Sum(Node* value, int64_t addend) {
    return Compute(Op::kAdd,
                   {Compute(Op::kConvert, {value}), graph_.Long(addend)});
  }

  void Require(Test test) {
    if (SimplifyTest(graph_, test) == true) return;
    Node* guard =
        graph_.NewNode(Op::kGuard, Type::kVoid, {test.left, test.right});
    guard->condition = test.condition;
    Place(guard);
  }

  bool CheckInAdvance(const Node* node) {
    if (!node->Is(Op::kGuard) || node->condition != Condition::kBelow ||
        !counter_ || entry_state_ == nullptr) {
      return false;
    }
    const auto& [phi, first, step, limit, bias, body] = *counter_;
    const std::optional<int64_t> offset = OffsetFrom(phi, node->inputs[0]);
    Node* length = node->inputs[1];
    if (!offset || !IsInvariant(length) || !body->Dominates(node->block)) {
      return false;
    }
    Node* start = Sum(first, *offset);
    Node* end = Sum(limit, bias + *offset);
    Require(
        {Condition::kGreaterOrEqual, step > 0 ? start : end, graph_.Long(0)});
    Require({Condition::kLess, step > 0 ? end : start, Sum(length, 0)});
    // The last step must not wrap around.
    if (const int64_t overshoot = bias + step; overshoot != 0) {
      Require({step > 0 ? Condition::kLessOrEqual : Condition::kGreaterOrEqual,
               limit,
               graph_.Constant(Type::kInt, (step > 0 ? INT32_MAX : INT32_MIN) -
                                               overshoot)});
    }
    return true;
  }

  Graph& graph_;
  const Block* header_;
  Block* before_;  // The header's one predecessor outside the loop.
  FrameState* entry_state_ = nullptr;
  ZoneVector<Block*> blocks_;
  AliasSet effects_ = 0;
  BitSet tested_;
  std::optional<Counter> counter_;
};

}  // namespace

// Inner loops come first, so that what leaves one may leave the next as well.
void OptimizeLoops(Graph& graph) {
  for (const Block* block : graph.blocks() | std::views::reverse) {
    if (!block->IsLoopHeader()) continue;
    const auto entries = std::ranges::count_if(
        block->predecessors,
        [&](const Block* from) { return !from->IsInLoop(block); });
    if (entries == 1 &&
        block->frequency >= kMinIterations * block->dominator->frequency) {
      LoopOptimizer(graph, block).Run();
    }
  }
}

}  // namespace tenon::jit
