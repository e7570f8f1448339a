// Some work is done only so that the interpreter would find its result if a
// guard failed: a value that only states use, or a store that another soon
// overwrites. In a loop such a guard becomes a branch, and the work moves to
// the side that deoptimises. A store that is overwritten with no guard between
// just goes.

#include <algorithm>
#include <map>
#include <span>
#include <unordered_map>
#include <utility>

#include "jit/ir/bit_set.h"
#include "jit/ir/control_flow.h"
#include "jit/ir/graph.h"
#include "jit/passes/scalar/known_memory.h"
#include "jit/passes/scalar/scalar.h"

namespace tenon::jit {
namespace {

constexpr float kMinFrequency = 8;
constexpr float kFailingShare = 1e-6F;

// How many nodes are searched for a store that overwrites.
constexpr size_t kLookAhead = 40;

bool IsHot(const Block* block) {
  return block->loop != nullptr && block->frequency >= kMinFrequency;
}

bool Overwrites(const Node* later, const Node* store) {
  return later->Is(Op::kStore) && IsOrdinaryAccess(later) &&
         later->cell == store->cell && later->imm == store->imm &&
         std::ranges::equal(later->inputs.first(2), store->inputs.first(2));
}

// Whether a store can be put off until after the node.
bool CanPass(const Node* store, const Node* node) {
  if (node->Has(kPure) || node->Is(Op::kKeepAlive)) return true;
  if (node->Is(Op::kGuard)) {
    return IsHot(node->block) && store->cell != Cell::kRef;
  }
  return (node->Is(Op::kLoad) || node->Is(Op::kStore)) && !node->MayFault() &&
         (IsOrdinaryAccess(node) || IsRawAccess(node)) &&
         !AliasesOf(node).Overlaps(AliasesOf(store));
}

// With one input, it keeps no more values alive than before.
bool IsSinkable(const Node* node) {
  return !node->Has(kFloating) && IsHot(node->block) && !node->IsVector() &&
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
    if (!node->Is(Op::kGuard) && !node->Is(Op::kDeoptimize)) {
      ForEachStateValue(node, stamp, need);
    }
  });
  return needed;
}

// Moves what follows the guard at `place` to a new block, and returns the other
// side, which has the guard's state.
Block* TurnIntoBranch(Graph& graph, Block* block, size_t place) {
  Node* guard = block->nodes[place];
  Block* rest = graph.NewBlock(block->frequency);
  for (Node* node : std::span(block->nodes).subspan(place + 1)) {
    rest->Append(node);
  }
  block->nodes.resize(place + 1);
  rest->successors.swap(block->successors);
  rest->cases = std::exchange(block->cases, {});
  for (Block* successor : rest->successors) {
    std::ranges::replace(successor->predecessors, block, rest);
  }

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
        copies_(&graph.zone()),
        stores_(&graph.zone()) {}

  void Run() {
    const BitSet needed = FindNeeded(graph_);
    bool has_any = false;
    for (Block* block : graph_.blocks()) {
      RemoveDeadStores(block);
      has_any |= std::erase_if(block->nodes, [&](const Node* node) {
                   if (IsSinkable(node) && !needed.Contains(node->id)) {
                     is_sunk_.Add(node->id);
                   }
                   return is_sunk_.Contains(node->id);
                 }) != 0;
    }
    if (!has_any && stores_.empty()) return;
    for (size_t i = 0, count = graph_.blocks().size(); i < count; ++i) {
      Block* block = graph_.blocks()[i];
      if (NeedsSunkValue(block->terminator())) Compute(block);
      for (size_t place = block->nodes.size() - 1; place-- > 0;) {
        const Node* node = block->nodes[place];
        const auto [first, last] = stores_.equal_range(node);
        if (first == last && !NeedsSunkValue(node)) continue;
        Block* failure = TurnIntoBranch(graph_, block, place);
        for (auto each = first; each != last; ++each) {
          failure->InsertBeforeTerminator(graph_.Clone(each->second));
        }
        Compute(failure);
      }
    }
    AnalyzeControlFlow(graph_);
  }

 private:
  void RemoveDeadStores(Block* block) {
    ZoneVector<Node*>& nodes = block->nodes;
    size_t kept = 0;
    for (size_t i = 0; i < nodes.size(); ++i) {
      if (!PutOff(nodes[i], std::span(nodes).subspan(i + 1))) {
        nodes[kept++] = nodes[i];
      }
    }
    nodes.resize(kept);
  }

  // Returns whether the node is a store that one of those after it overwrites.
  bool PutOff(const Node* node, std::span<Node* const> after) {
    if (!node->Is(Op::kStore) || !IsOrdinaryAccess(node)) return false;
    after = after.first(std::min(after.size(), kLookAhead));
    const auto end = std::ranges::find_if_not(
        after, [&](const Node* other) { return CanPass(node, other); });
    if (end == after.end() || !Overwrites(*end, node)) return false;
    for (const Node* passed : std::span(after.begin(), end)) {
      if (passed->Is(Op::kGuard)) stores_.emplace(passed, node);
    }
    return true;
  }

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
    if (const auto known = copies_.find(value); known != copies_.end()) {
      return known->second;
    }
    Node* copy = CloneWith(graph_, value,
                           [&](Node* input) { return CopyInto(block, input); });
    block->InsertBeforeTerminator(copy);
    return copies_[value] = copy;
  }

  Graph& graph_;
  BitSet is_sunk_;
  std::pmr::unordered_map<const Node*, Node*> copies_;
  std::pmr::multimap<const Node*, const Node*>
      stores_;  // By the guard that has to make them.
};

}  // namespace

void SinkIntoTraps(Graph& graph) { Sinker(graph).Run(); }

}  // namespace tenon::jit
