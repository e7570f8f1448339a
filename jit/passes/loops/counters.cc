// Brings counters into the one form that the other passes know: an int,
// compared by order with an invariant, of which every other counter is a
// function.
//
// Each rewriting is right unless a number is near the end of its range. A guard
// in front of the loop says that it is not.

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <unordered_map>

#include "base/function_ref.h"
#include "jit/ir/graph.h"
#include "jit/ir/simplify.h"
#include "jit/passes/loops/loop.h"
#include "jit/passes/loops/loops.h"

namespace tenon::jit {
namespace {

constexpr float kMinIterations = 4;

class CounterRewriter {
 public:
  CounterRewriter(Graph& graph, const Loop& loop)
      : graph_(graph),
        loop_(loop),
        header_(loop.header()),
        before_{graph, loop.before()},
        entry_(loop.Entry()) {}

  // Returns whether it has replaced any node.
  bool Run() {
    if (entry_ != nullptr && entry_->As<Daring>() == Daring::kBold &&
        !loop_.IsSlow()) {
      OrderTest();
      MoveConstantToLimit();
      NarrowCounter();
    }
    const std::optional<Counter> counter = loop_.CounterTestedBy(header_);
    if (counter && counter->phi->type == Type::kInt) {
      for (Node* phi : header_->phis) Unify(phi, *counter);
    }
    return has_replaced_;
  }

 private:
  void Require(const Test& test) {
    GuardEntry(before_, entry_, test, Trap::kBoldLoop);
  }

  // Far enough inside the range of its type for any step, or any other such
  // number, to be added.
  void RequireModerate(Node* value) {
    const int64_t most = int64_t{1} << (IsWide(value->type) ? 61 : 29);
    Require(
        {Condition::kBelow,
         before_.Compute(Op::kAdd, value, graph_.Constant(value->type, most)),
         graph_.Constant(value->type, 2 * most)});
  }

  void StayIf(const Test& test) {
    (header_->successors[0]->IsInLoop(header_) ? test : test.Negated())
        .StoreIn(header_->terminator());
  }

  int64_t StepOf(const Node* value) const {
    return value->Is(Op::kPhi) && value->block == header_ ? loop_.StepOf(value)
                                                          : 0;
  }

  // From `i != n`.
  void OrderTest() {
    const std::optional<Test> test = loop_.TestToStay(header_);
    if (!test || test->condition != Condition::kNotEqual ||
        !loop_.IsInvariant(test->right)) {
      return;
    }
    const int64_t step = StepOf(test->left);
    if (std::abs(step) != 1) return;
    const Condition order = step > 0 ? Condition::kLess : Condition::kGreater;
    Require({Negate(order), test->right, loop_.FirstValueOf(test->left)});
    StayIf({order, test->left, test->right});
  }

  // From `i + c < n`. The counter goes towards the limit, so it stays moderate.
  void MoveConstantToLimit() {
    constexpr int64_t kMostAdded = 1 << 20;
    const std::optional<Test> test = loop_.TestToStay(header_);
    if (!test || !test->left->Is(Op::kAdd) || !loop_.IsInvariant(test->right)) {
      return;
    }
    Node* phi = test->left->inputs[0];
    Node* added = test->left->inputs[1];
    const int64_t step = StepOf(phi);
    if (step == 0 || !added->IsConstant() ||
        std::abs(added->imm / 2) > kMostAdded) {
      return;
    }
    const Condition upwards =
        step > 0 ? test->condition : Swap(test->condition);
    if (upwards != Condition::kLess && upwards != Condition::kLessOrEqual) {
      return;
    }
    RequireModerate(loop_.FirstValueOf(phi));
    RequireModerate(test->right);
    StayIf(
        {test->condition, phi, before_.Compute(Op::kSub, test->right, added)});
  }

  // A long becomes its first value plus an int that starts at zero.
  void NarrowCounter() {
    constexpr int64_t kMostSpan = INT32_MAX - (1 << 21);
    const std::optional<Counter> counter = loop_.CounterTestedBy(header_);
    const std::optional<Test> test = loop_.TestToStay(header_);
    if (!counter || !test || counter->phi->type != Type::kLong ||
        !loop_.IsInnermost()) {
      return;
    }
    RequireModerate(counter->first);
    RequireModerate(counter->limit);
    Node* span = before_.Compute(Op::kSub, counter->limit, counter->first);
    Require({Condition::kBelow, before_.Sum(span, kMostSpan),
             graph_.Long(2 * kMostSpan)});

    Node* narrow = graph_.Clone(counter->phi);
    narrow->type = Type::kInt;
    header_->Append(narrow);
    std::pmr::unordered_map<Node*, Node*> steps(&graph_.zone());
    for (size_t i = 0; Node*& input : narrow->inputs) {
      if (header_->predecessors[i++] == loop_.before()) {
        input = graph_.Int(0);
        continue;
      }
      Node*& next = steps[input];
      if (next == nullptr) {
        Replace(input, [&](Cursor at) {
          next = at.Compute(Op::kAdd, narrow,
                            graph_.Constant(Type::kInt, counter->step));
          return at.Compute(Op::kAdd, at.Convert(Type::kLong, next),
                            counter->first);
        });
      }
      input = next;
    }
    Replace(counter->phi, [&](Cursor at) {
      return at.Compute(Op::kAdd, at.Convert(Type::kLong, narrow),
                        counter->first);
    });
    StayIf({test->condition, narrow, before_.Convert(Type::kInt, span)});
    cannot_wrap_ = true;
  }

  // Makes a phi that keeps step with the counter a function of it, so that its
  // range is known as well.
  void Unify(Node* phi, const Counter& counter) {
    const int64_t step = loop_.StepOf(phi);
    const int64_t scale = step / counter.step;
    if (phi == counter.phi || phi->replacement != nullptr ||
        step % counter.step != 0 ||
        !std::has_single_bit(static_cast<uint64_t>(std::abs(scale)))) {
      return;
    }
    const bool is_cheap = phi->type == Type::kInt && scale == 1;
    if (!is_cheap && (loop_.IsSlow() || !loop_.IsInnermost())) return;
    if (phi->type == Type::kLong && !cannot_wrap_ && !counter.StopsAtLimit()) {
      return;
    }
    const auto scaled = [&](Cursor at, Node* count) {
      return at.Compute(Op::kMul, at.Convert(phi->type, count),
                        graph_.Constant(phi->type, std::abs(scale)));
    };
    Node* lead = before_.Compute(scale > 0 ? Op::kSub : Op::kAdd,
                                 loop_.FirstValueOf(phi),
                                 scaled(before_, counter.first));
    Replace(phi, [&](Cursor at) {
      return scale > 0 ? at.Compute(Op::kAdd, scaled(at, counter.phi), lead)
                       : at.Compute(Op::kSub, lead, scaled(at, counter.phi));
    });
  }

  // By what `compute` adds where the value is.
  void Replace(Node* value, FunctionRef<Node*(Cursor)> compute) {
    Block added(&graph_.zone());
    value->replacement = compute({graph_, &added});
    ZoneVector<Node*>& nodes = value->block->nodes;
    for (Node* node : added.nodes) node->block = value->block;
    nodes.insert(
        value->Is(Op::kPhi) ? nodes.begin() : std::ranges::find(nodes, value),
        added.nodes.begin(), added.nodes.end());
    has_replaced_ = true;
  }

  Graph& graph_;
  const Loop& loop_;
  Block* const header_;
  const Cursor before_;
  const Node* const entry_;
  bool cannot_wrap_ = false;
  bool has_replaced_ = false;
};

}  // namespace

void SimplifyCounters(Graph& graph) {
  bool has_replaced = false;
  for (const Loop& loop : Loop::AllOf(graph)) {
    if (loop.iterations() >= kMinIterations) {
      has_replaced |= CounterRewriter(graph, loop).Run();
    }
  }
  if (has_replaced) ApplyReplacements(graph);
}

}  // namespace tenon::jit
