// Paths often meet only to part again: an inlined method returns a flag, a null
// or the number of a case, and its caller tests that. A path that settles such
// a test gets its own copy of the block, with a jump in place of the test. What
// follows then has fewer paths into it, so more is known there: an object may
// be new on all of them.

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>

#include "jit/ir/control_flow.h"
#include "jit/ir/graph.h"
#include "jit/ir/simplify.h"
#include "jit/passes/scalar/duplicator.h"
#include "jit/passes/scalar/scalar.h"

namespace tenon::jit {
namespace {

constexpr int kMaxRounds = 5;
// What may be copied along with a test, for paths that are this frequent.
constexpr size_t kMaxCost = 14;
constexpr float kMinFrequency = 0.02F;
// How many blocks before the merge are searched for what they have tested.
constexpr int kLookBack = 6;
constexpr int kMaxTerms = 2;

constexpr size_t kUnknown = SIZE_MAX;

// What the end of a block is like for one of the edges into it.
class Arrival {
 public:
  Arrival(Graph& graph, const Block* block, size_t edge)
      : graph_(graph), block_(block), edge_(edge) {}

  // The index of the successor that it goes on to, or `kUnknown`.
  size_t Successor() const {
    const Node* last = block_->terminator();
    Node* left = ValueOf(last->inputs[0], kMaxTerms);
    if (left == nullptr) return kUnknown;
    if (last->Is(Op::kSwitch)) {
      return left->IsConstant() && left->As<size_t>() < block_->cases.size()
                 ? block_->cases[left->As<size_t>()]
                 : kUnknown;
    }
    Test test = {last->condition, left, ValueOf(last->inputs[1], kMaxTerms)};
    if (test.right == nullptr) return kUnknown;
    std::optional<bool> outcome = SimplifyTest(graph_, test);
    if (!outcome) outcome = Recall(test);
    if (!outcome) return kUnknown;
    return *outcome ? 0 : 1;
  }

 private:
  // Null if the block computes it, and it is no constant.
  Node* ValueOf(Node* value, int terms) const {
    if (value->block != block_) return value;
    if (value->Is(Op::kPhi)) return value->inputs[edge_];
    if (terms == 0 || !value->Has(kPure)) return nullptr;
    const auto is_constant = [&](Node* input) {
      const Node* known = ValueOf(input, terms - 1);
      return known != nullptr && known->IsConstant();
    };
    if (!std::ranges::all_of(value->inputs, is_constant)) return nullptr;
    Node* folded = Simplify(graph_, CloneWith(graph_, value, [&](Node* input) {
                              return ValueOf(input, terms - 1);
                            }));
    return folded->IsConstant() ? folded : nullptr;
  }

  std::optional<bool> Given(const Test& fact, const Test& test) const {
    const bool has_instance = fact.condition == Condition::kHasClass ||
                              fact.condition == Condition::kInstanceOf;
    return DecideGiven(graph_,
                       has_instance && test.right->IsNull()
                           ? Test{Condition::kNotEqual, fact.left, test.right}
                           : fact,
                       test);
  }

  // From the guards and branches on the one path that leads to the edge.
  std::optional<bool> Recall(const Test& test) const {
    const Block* next = block_;
    const Block* block = block_->predecessors[edge_];
    for (int step = 0; step < kLookBack; ++step) {
      for (const Node* node : block->nodes) {
        if (!node->Is(Op::kGuard) && !node->Is(Op::kIf)) continue;
        const bool holds = node->Is(Op::kGuard) || block->successors[0] == next;
        const Test fact = Test::Of(node);
        if (const auto outcome = Given(holds ? fact : fact.Negated(), test)) {
          return outcome;
        }
      }
      if (block->predecessors.size() != 1) break;
      next = std::exchange(block, block->predecessors[0]);
    }
    return std::nullopt;
  }

  Graph& graph_;
  const Block* const block_;
  const size_t edge_;
};

bool IsCandidate(const Block* block) {
  const Node* last = block->terminator();
  return block->predecessors.size() > 1 &&
         (last->Is(Op::kIf) || last->Is(Op::kSwitch)) &&
         CostOf(block) <= kMaxCost &&
         std::ranges::all_of(
             block->predecessors,
             [&](const Block* from) { return from->id < block->id; }) &&
         std::ranges::none_of(
             block->nodes,
             [](const Node* node) { return node->Has(kCalls); }) &&
         CanDuplicate(block);
}

// A merge, and where each edge into it goes on to.
struct Fork {
  Block* block;
  ZoneVector<size_t> successors;
};

// Takes the edges that go on to `target` past the test.
void Thread(Graph& graph, Duplicator& duplicator, Fork& fork, size_t target) {
  Block* block = fork.block;
  float frequency = 0;
  for (size_t i = 0; i < fork.successors.size(); ++i) {
    if (fork.successors[i] == target) {
      frequency += block->predecessors[i]->frequency;
    }
  }
  if (CostOf(block) > 1 && frequency < kMinFrequency) return;
  Block* copy = duplicator.Copy(block, frequency);
  copy->cases = {};
  copy->nodes.pop_back();
  copy->Append(graph.NewNode(Op::kGoto, Type::kVoid));
  for (size_t i = fork.successors.size(); i-- > 0;) {
    if (fork.successors[i] != target) continue;
    Block* from = block->predecessors[i];
    from->successors.clear();
    duplicator.Link(from, copy, from->frequency, block, i);
    block->RemovePredecessor(i);
    fork.successors.erase(fork.successors.begin() + static_cast<ptrdiff_t>(i));
  }
  Block* next = block->successors[target];
  duplicator.Link(copy, next, frequency, next, 0);
  // Some is left, so that later passes can divide by it.
  const auto lessen = [&](Block* each) {
    each->frequency =
        std::max(each->frequency - frequency, each->frequency / 100);
  };
  lessen(block);
  lessen(block->successors[target]);
  next->frequency = std::max(next->frequency, frequency);
}

bool ThreadOnce(Graph& graph) {
  // All is decided before anything is changed.
  ZoneVector<Fork> forks(&graph.zone());
  for (Block* block : graph.blocks()) {
    if (!IsCandidate(block)) continue;
    Fork& fork = forks.emplace_back(block, ZoneVector<size_t>(&graph.zone()));
    for (size_t edge = 0; edge < block->predecessors.size(); ++edge) {
      fork.successors.push_back(Arrival(graph, block, edge).Successor());
    }
  }
  Duplicator duplicator(graph);
  for (Fork& fork : forks) {
    for (size_t target = 0; target < fork.block->successors.size(); ++target) {
      if (std::ranges::count(fork.successors, target) != 0) {
        Thread(graph, duplicator, fork, target);
      }
    }
  }
  return duplicator.Finish();
}

}  // namespace

void ThreadJumps(Graph& graph) {
  int rounds = 0;
  for (; rounds < kMaxRounds && ThreadOnce(graph); ++rounds) {
    SimplifyBranches(graph);
  }
  if (rounds != 0) NumberValues(graph);
}

}  // namespace tenon::jit
