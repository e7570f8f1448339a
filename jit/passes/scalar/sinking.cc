// A loop often computes a value only so that the interpreter would have it if a
// guard failed: a counter that has been unrolled or narrowed, say. Such a guard
// becomes a branch, and the value is computed on the side that deoptimises.

#include <algorithm>
#include <span>
#include <unordered_map>
#include <utility>

#include "jit/ir/bit_set.h"
#include "jit/ir/control_flow.h"
#include "jit/ir/graph.h"
#include "jit/passes/scalar/scalar.h"

namespace tenon::jit {
namespace {

constexpr float kMinFrequency = 8;
constexpr float kFailingShare = 1e-6F;

// With one input, it keeps no more values alive than before.
bool IsSinkable(const Node* node) {
  return !node->Has(kFloating) && node->block->loop != nullptr &&
         node->block->frequency >= kMinFrequency && !node->IsVector() &&
         !node->Is(Op::kFirstLane) && !node->Is(Op::kSignBits) &&
         (node->Has(kPure) || (node->Is(Op::kLoad) && node->Has(kImmutable))) &&
         std::ranges::count_if(node->inputs, [](const Node* input) {
           return !input->Has(kFloating);
         }) == 1;
}

// Those that must be computed where they are, by id.
BitSet FindNeeded(Graph& graph) {
  BitSet needed(graph.zone(), graph.node_count());
  const auto need = [&](const Node* value) {
    while (!needed.Contains(value->id)) {
      needed.Add(value->id);
      if (!IsSinkable(value)) return;
      value = *std::ranges::find_if(value->inputs, [](const Node* input) {
        return !input->Has(kFloating);
      });
    }
  };
  const uint32_t stamp = graph.NewVisit();
  ForEachNode(graph, [&](const Node* node) {
    if (IsSinkable(node)) return;
    std::ranges::for_each(node->inputs, need);
    if (!node->Is(Op::kGuard) && !node->Is(Op::kDeoptimize))
      ForEachStateValue(node, stamp, need);
  });
  return needed;
}

// Moves what follows the guard at `place` to a new block, and returns the other
// side, which has the guard's state.
Block* TurnIntoBranch(Graph& graph, Block* block, size_t place) {
  Node* guard = block->nodes[place];
  Block* rest = graph.NewBlock(block->frequency);
  for (Node* node : std::span(block->nodes).subspan(place + 1))
    rest->Append(node);
  block->nodes.resize(place + 1);
  rest->successors.swap(block->successors);
  rest->cases = std::exchange(block->cases, {});
  for (Block* successor : rest->successors)
    std::ranges::replace(successor->predecessors, block, rest);

  Block* failure = graph.NewBlock(block->frequency * kFailingShare);
  failure->Append(graph.NewNode(Op::kDeoptimize, Type::kVoid));
  failure->terminator()->imm = std::exchange(guard->imm, 0);
  failure->terminator()->state = std::exchange(guard->state, nullptr);
  guard->op = Op::kIf;
  block->LinkTo(rest);
  block->LinkTo(failure);
  return failure;
}

class Sinker {
 public:
  explicit Sinker(Graph& graph)
      : graph_(graph),
        is_sunk_(graph.zone(), graph.node_count()),
        copies_(&graph.zone()) {}

  void Run() {
    const BitSet needed = FindNeeded(graph_);
    bool has_any = false;
    for (Block* block : graph_.blocks()) {
      has_any |= std::erase_if(block->nodes, [&](const Node* node) {
                   if (IsSinkable(node) && !needed.Contains(node->id))
                     is_sunk_.Add(node->id);
                   return is_sunk_.Contains(node->id);
                 }) != 0;
    }
    if (!has_any) return;
    for (size_t i = 0, count = graph_.blocks().size(); i < count; ++i) {
      Block* block = graph_.blocks()[i];
      if (NeedsSunkValue(block->terminator())) Compute(block);
      for (size_t place = block->nodes.size() - 1; place-- > 0;) {
        if (NeedsSunkValue(block->nodes[place]))
          Compute(TurnIntoBranch(graph_, block, place));
      }
    }
    AnalyzeControlFlow(graph_);
  }

 private:
  bool NeedsSunkValue(const Node* node) {
    bool needs = false;
    ForEachStateValue(node, graph_.NewVisit(), [&](const Node* value) {
      needs |= is_sunk_.Contains(value->id);
    });
    return needs;
  }

  // What the block's terminator needs.
  void Compute(Block* block) {
    copies_.clear();
    FrameState* state =
        CloneWith(graph_, block->terminator(), [&](Node* value) {
          return CopyInto(block, value);
        })->state;
    block->terminator()->state = state;
  }

  Node* CopyInto(Block* block, Node* value) {
    if (!is_sunk_.Contains(value->id)) return value;
    if (const auto known = copies_.find(value); known != copies_.end())
      return known->second;
    Node* copy = CloneWith(graph_, value,
                           [&](Node* input) { return CopyInto(block, input); });
    block->InsertBeforeTerminator(copy);
    return copies_[value] = copy;
  }

  Graph& graph_;
  BitSet is_sunk_;
  std::pmr::unordered_map<const Node*, Node*> copies_;
};

}  // namespace

void SinkIntoTraps(Graph& graph) { Sinker(graph).Run(); }

}  // namespace tenon::jit
