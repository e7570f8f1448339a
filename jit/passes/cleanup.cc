// The passes that are one short walk each.

#include <cstdint>
#include <vector>

#include "jit/ir/bit_set.h"
#include "jit/ir/graph.h"
#include "jit/passes/passes.h"

namespace tenon::jit {
namespace {

// The one value other than itself that `phi` can have, or null.
Node* OnlyValue(const Node* phi) {
  Node* only = nullptr;
  for (Node* input : phi->inputs) {
    input = Resolve(input);
    if (input == phi || input == only) continue;
    if (only != nullptr) return nullptr;
    only = input;
  }
  return only;
}

}  // namespace

void RemoveCopies(Graph& graph) {
  ForEachNode(graph, [](Node* node) {
    if (node->Is(Op::kRefine)) node->replacement = node->inputs[0];
  });
  for (bool changed = true; changed;) {
    changed = false;
    for (const Block* block : graph.blocks()) {
      for (Node* phi : block->phis) {
        if (phi->replacement != nullptr) continue;
        phi->replacement = OnlyValue(phi);
        changed |= phi->replacement != nullptr;
      }
    }
  }
  ApplyReplacements(graph);
}

void RemoveDeadCode(Graph& graph) {
  BitSet live(graph.zone(), graph.node_count());
  ZoneVector<Node*> work(&graph.zone());
  const auto mark = [&](Node* node) {
    if (live.Contains(node->id)) return;
    live.Add(node->id);
    work.push_back(node);
  };
  ForEachNode(graph, [&](Node* node) {
    if (!node->Has(kRemovable) || node->Has(kVolatile)) mark(node);
  });
  const uint32_t stamp = graph.NewVisit();
  while (!work.empty()) {
    const Node* node = work.back();
    work.pop_back();
    ForEachUse(node, stamp, mark);
  }
  const auto is_dead = [&](Node* node) { return !live.Contains(node->id); };
  for (Block* block : graph.blocks()) {
    std::erase_if(block->phis, is_dead);
    std::erase_if(block->nodes, is_dead);
  }
}

void MarkInitializingStores(Graph& graph) {
  for (const Block* block : graph.blocks()) {
    const Node* fresh = nullptr;
    BitSet written(graph.zone(), 0);
    for (Node* node : block->nodes) {
      if (node->Is(Op::kNew)) {
        fresh = node;
        written = BitSet(graph.zone(), node->As<size_t>());
      } else if (node->Is(Op::kGuard)) {
        continue;  // A guard that stops never comes back.
      } else if (node->state != nullptr || node->Has(kUnsafe)) {
        fresh = nullptr;
      } else if (node->Is(Op::kStore) && node->cell == Cell::kRef &&
                 node->inputs[0] == fresh &&
                 !written.Contains(node->As<size_t>())) {
        written.Add(node->As<size_t>());
        node->flags |= kInitializing;
      }
    }
  }
}

}  // namespace tenon::jit
