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
#include <optional>
#include <ranges>
#include <span>
#include <vector>

#include "jit/ir/graph.h"
#include "jit/ir/simplify.h"
#include "jit/passes/loops/counted_loop.h"
#include "jit/passes/loops/loops.h"
#include "jit/passes/scalar/known_memory.h"

namespace tenon::jit {
namespace {

// Fewer iterations do not repay the registers that hoisted values take up.
constexpr float kMinIterations = 2;

// Makes each int that keeps step with the counter a function of it, so that its
// range is known as well. Returns whether it has replaced any.
bool UnifyCounters(Graph& graph, const Loop& loop) {
  Block* header = loop.header();
  const std::optional<Counter> counter = loop.CounterTestedBy(header);
  if (!counter) return false;
  bool changed = false;
  for (Node* phi : header->phis) {
    if (phi == counter->phi || phi->type != Type::kInt ||
        loop.StepOf(phi) != counter->step) {
      continue;
    }
    Node* lead = Cursor{graph, loop.before()}.Compute(
        Op::kSub, loop.FirstValueOf(phi), counter->first);
    phi->replacement =
        graph.NewNode(Op::kAdd, Type::kInt, {counter->phi, lead});
    phi->replacement->block = header;
    header->nodes.insert(header->nodes.begin(), phi->replacement);
    changed = true;
  }
  return changed;
}

// The state in which the loop is entered, if nothing has happened since.
FrameState* EntryStateOf(const Loop& loop) {
  for (const Node* node :
       loop.before()->nodes | std::views::reverse | std::views::drop(1)) {
    if (node->Is(Op::kLoopEntry)) return node->state;
    if (!node->Has(kPure)) break;
  }
  return nullptr;
}

class LoopOptimizer {
 public:
  LoopOptimizer(Graph& graph, const Loop& loop, std::span<Block* const> blocks,
                ZoneVector<const Block*>& tested_in)
      : graph_(graph),
        loop_(loop),
        header_(loop.header()),
        before_{graph, loop.before()},
        entry_state_(EntryStateOf(loop)),
        blocks_(blocks),
        tested_in_(tested_in) {
    tested_in_.resize(graph.node_count());
    for (const Block* block : blocks_) {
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
      if (always_runs && !counter_) counter_ = loop_.CounterTestedBy(block);
    }
  }

 private:
  bool RunsInEachIteration(const Block* block) const {
    return std::ranges::all_of(header_->predecessors, [&](const Block* from) {
      return from == before_.block || block->Dominates(from);
    });
  }

  // An access may be safe only because of a test of its object or its index.
  void MarkTested(const Node* test) {
    for (const Node* operand : test->inputs.first(2)) {
      tested_in_[operand->id] = header_;
    }
  }
  bool WasTested(const Node* value) const {
    return tested_in_[value->id] == header_;
  }

  // A test of a choice between constants is simplified to the choice's own.
  bool WasIndexTested(const Node* index) const {
    return WasTested(index) ||
           (index->Is(Op::kSelect) && WasTested(index->inputs[0]));
  }
  // What is known of both sides is known of a choice, with no test of its own.
  bool ChoosesTestedObject(const Node* select) const {
    return select->type == Type::kRef &&
           (WasTested(select->inputs[2]) || WasTested(select->inputs[3]));
  }

  bool CanHoist(const Node* node) const {
    if (node->inputs.empty() ||
        !std::ranges::all_of(node->inputs, [&](Node* input) {
          return loop_.IsInvariant(input);
        })) {
      return false;
    }
    const Node* first = node->inputs[0];
    if (first->type == Type::kRef && WasTested(first)) return false;
    switch (node->op) {
      case Op::kGuard:
        return entry_state_ != nullptr && node->As<Trap>() != Trap::kStress;
      case Op::kLoad:
        return IsOrdinaryAccess(node) && (AliasClassOf(node) & effects_) == 0 &&
               !(node->Has(kElement) && WasIndexTested(node->Index()));
      case Op::kSelect:
        return !ChoosesTestedObject(node);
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
    before_.Add(node);
  }

  bool Hoist(Node* node) {
    if (!CanHoist(node)) return false;
    Place(node);
    return true;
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
    Node* index = node->inputs[0];
    Node* length = node->inputs[1];
    if (!loop_.Follows(index, phi) || !loop_.IsInvariant(length) ||
        !body->Dominates(node->block)) {
      return false;
    }
    Node* offset = before_.Convert(
        Type::kLong, loop_.ValueAt(before_, index, graph_.Int(0)));
    Node* start = before_.Compute(Op::kAdd, before_.Sum(first, 0), offset);
    Node* end = before_.Compute(Op::kAdd, before_.Sum(limit, bias), offset);
    Require(
        {Condition::kGreaterOrEqual, step > 0 ? start : end, graph_.Long(0)});
    Require({Condition::kLess, step > 0 ? end : start, before_.Sum(length, 0)});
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
  const Loop& loop_;
  const Block* header_;
  const Cursor before_;
  FrameState* const entry_state_;
  const std::span<Block* const> blocks_;
  AliasSet effects_ = 0;
  // By node: the header of the last loop that was seen to test it.
  ZoneVector<const Block*>& tested_in_;
  std::optional<Counter> counter_;
};

}  // namespace

// Inner loops come first, so that what leaves one may leave the next as well.
void OptimizeLoops(Graph& graph) {
  ZoneVector<ZoneVector<Block*>> bodies(graph.blocks().size(), &graph.zone());
  for (Block* block : graph.blocks()) {
    for (const Block* loop = block->loop; loop != nullptr;
         loop = loop->outer_loop) {
      bodies[loop->id].push_back(block);
    }
  }
  ZoneVector<Loop> loops(&graph.zone());
  bool has_replacements = false;
  for (Block* block : graph.blocks() | std::views::reverse) {
    const std::optional<Loop> loop = Loop::At(block);
    if (!loop || loop->iterations() < kMinIterations) continue;
    loops.push_back(*loop);
    has_replacements |= UnifyCounters(graph, *loop);
  }
  if (has_replacements) ApplyReplacements(graph);
  ZoneVector<const Block*> tested_in(&graph.zone());
  for (const Loop& loop : loops) {
    LoopOptimizer(graph, loop, bodies[loop.header()->id], tested_in).Run();
  }
}

}  // namespace tenon::jit
