// The passes that are one short walk each.

#include <bitset>
#include <cstdint>
#include <vector>

#include "jit/ir/bit_set.h"
#include "jit/ir/graph.h"
#include "jit/passes/scalar/scalar.h"

namespace tenon::jit {
namespace {

// The newest object, while there has been no safepoint since its allocation.
struct Fresh {
  static constexpr size_t kMaxSlots = 256;

  const Node* object;
  std::bitset<kMaxSlots> written = {};  // On any path.
};

// A large object may be allocated among the old ones.
bool IsSmallAllocation(const Node* node) {
  if (node->Is(Op::kNew)) return true;
  return node->Is(Op::kNewArray) && node->inputs[1]->IsConstant() &&
         node->inputs[1]->As<size_t>() < Fresh::kMaxSlots;
}

// Returns false if it is no longer known which slots are still null.
bool Follow(const Graph& graph, Fresh& fresh, Node* node) {
  if (node->Has(kUnsafe) || node->Has(kCalls)) return false;
  if (!node->Is(Op::kStore) || node->cell != Cell::kRef ||
      node->inputs[0] != fresh.object) {
    return true;
  }
  if (!node->Index()->IsConstant()) return false;
  const size_t slot = (node->As<size_t>() >> graph.SizeShift(Cell::kRef)) +
                      node->Index()->As<size_t>();
  if (slot < Fresh::kMaxSlots && !fresh.written[slot]) {
    fresh.written[slot] = true;
    node->flags |= kInitializing;
  }
  return true;
}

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
  // These matter only if something else needs their object.
  ZoneVector<Node*> stores_to_new(&graph.zone());
  ForEachNode(graph, [&](Node* node) {
    if ((node->Is(Op::kStore) || node->Is(Op::kFence)) &&
        !node->inputs.empty() && node->inputs[0]->Is(Op::kNew)) {
      stores_to_new.push_back(node);
    } else if (!node->Has(kRemovable) || Acquires(node->ordering)) {
      mark(node);
    }
  });
  const uint32_t stamp = graph.NewVisit();
  while (!work.empty()) {
    while (!work.empty()) {
      const Node* node = work.back();
      work.pop_back();
      ForEachUse(node, stamp, mark);
    }
    for (Node* store : stores_to_new) {
      if (live.Contains(store->inputs[0]->id)) mark(store);
    }
  }
  const auto is_dead = [&](Node* node) { return !live.Contains(node->id); };
  for (Block* block : graph.blocks()) {
    std::erase_if(block->phis, is_dead);
    std::erase_if(block->nodes, is_dead);
  }
}

void MarkInitializingStores(Graph& graph) {
  const auto at_end = graph.zone().NewArray<Fresh*>(graph.blocks().size());
  for (const Block* block : graph.blocks()) {
    Fresh* fresh =
        block == graph.entry() ? nullptr : at_end[block->predecessors[0]->id];
    for (const Block* from : block->predecessors) {
      if (at_end[from->id] != fresh) fresh = nullptr;
    }
    for (Node* node : block->nodes) {
      if (node->MayResume()) {
        fresh = IsSmallAllocation(node) ? graph.zone().New<Fresh>(Fresh{node})
                                        : nullptr;
      } else if (fresh != nullptr && !Follow(graph, *fresh, node)) {
        fresh = nullptr;
      }
    }
    at_end[block->id] = fresh;
  }
}

}  // namespace tenon::jit
