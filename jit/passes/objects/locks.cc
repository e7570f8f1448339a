#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>

#include "jit/ir/graph.h"
#include "jit/passes/objects/objects.h"
#include "jit/passes/scalar/scalar.h"

namespace tenon::jit {
namespace {

// A lock that is held at some point. Those of a replaced frame are not listed.
struct Held {
  Node* enter;
  const Held* older;
  bool is_recursive;

  Node* object() const { return enter->inputs[0]; }
};

// For each node by id, the newest lock before it. Nothing if there is no lock,
// or if two paths to one block took theirs at different places.
std::optional<std::span<const Held*>> FindHeldLocks(Graph& graph) {
  bool has_locks = false;
  ForEachNode(graph, [&](const Node* node) {
    has_locks |= node->Is(Op::kMonitorEnter);
  });
  if (!has_locks) return std::nullopt;
  const auto held = graph.zone().NewArray<const Held*>(graph.node_count());
  const auto at_end = [&](const Block* block) {
    return held[block->terminator()->id];
  };
  for (const Block* block : graph.blocks()) {
    const Held* newest = nullptr;
    for (const Block* from : block->predecessors) {
      if (from->id < block->id) newest = at_end(from);
    }
    for (Node* node : block->nodes) {
      held[node->id] = newest;
      if (node->Is(Op::kMonitorExit) && newest != nullptr) {
        newest = newest->older;
      }
      if (!node->Is(Op::kMonitorEnter)) continue;
      const Held* same = newest;
      while (same != nullptr && same->object() != node->inputs[0]) {
        same = same->older;
      }
      newest = graph.zone().New<Held>(Held{node, newest, same != nullptr});
    }
  }
  for (const Block* block : graph.blocks()) {
    for (const Block* from : block->predecessors) {
      if (at_end(from) != held[block->nodes.front()->id]) return std::nullopt;
    }
  }
  return held;
}

// Moves a release down the paths after it, to where each takes the same lock
// again, or can wait no longer. Nothing on the way blocks or loops, so no
// thread is kept out for long. A guard that fails there makes the release
// itself.
class ReleaseSinker {
 public:
  ReleaseSinker(Graph& graph, const Node* object)
      : graph_(graph),
        object_(object),
        ends_(&graph.zone()),
        guards_(&graph.zone()) {}

  // Returns whether the release at `place` of the block is gone from there.
  bool Sink(Block* block, size_t place) {
    Follow(block, place + 1, kMostBranches);
    float saved = 0;
    for (const Node* end : ends_) {
      saved += TakesItAgain(end) ? end->block->frequency : 0;
    }
    if (saved == 0 || saved < kWorthwhileShare * block->frequency) return false;
    for (Node* guard : guards_) {
      guard->state = graph_.zone().New<FrameState>(*guard->state);
      guard->state->has_extra_lock = true;
    }
    Node* release = block->nodes[place];
    for (Node* end : ends_) {
      ZoneVector<Node*>& nodes = end->block->nodes;
      const auto at = std::ranges::find(nodes, end);
      if (TakesItAgain(end)) {
        nodes.erase(at);
      } else {
        (*nodes.insert(at, graph_.Clone(release)))->block = end->block;
      }
    }
    std::erase(block->nodes, release);
    return true;
  }

 private:
  static constexpr int kMostBranches = 3;
  static constexpr float kWorthwhileShare = 0.2F;

  bool TakesItAgain(const Node* node) const {
    return node->Is(Op::kMonitorEnter) && node->inputs[0] == object_;
  }

  void Follow(const Block* block, size_t place, int branches) {
    for (Node* node : std::span(block->nodes).subspan(place)) {
      if (node->Is(Op::kIf) && branches > 0) {
        for (const Block* successor : block->successors) {
          Follow(successor, 0, branches - 1);
        }
      } else if (node->Is(Op::kGuard) && !node->state->has_extra_lock) {
        guards_.push_back(node);
      } else if (node->state != nullptr || node->Has(kClobbers) ||
                 node->Has(kTerminates) || node->Is(Op::kNewestLock) ||
                 node->Is(Op::kFence)) {
        return ends_.push_back(node);
      }
    }
  }

  Graph& graph_;
  const Node* object_;
  ZoneVector<Node*> ends_;
  ZoneVector<Node*> guards_;
};

}  // namespace

void FindRecursiveLocks(Graph& graph) {
  const auto held = FindHeldLocks(graph);
  if (!held) return;
  ForEachNode(graph, [&](Node* node) {
    const Held* newest = (*held)[node->id];
    if (newest == nullptr) return;
    if (node->Is(Op::kNewestLock)) node->replacement = newest->object();
    if (node->Is(Op::kMonitorExit) && newest->is_recursive) {
      node->flags |= kRecursive;
      newest->enter->flags |= kRecursive;
    }
  });
  ApplyReplacements(graph);
  NumberValues(graph);
}

void MergeLocks(Graph& graph) {
  const auto held = FindHeldLocks(graph);
  if (!held) return;
  for (Block* block : graph.blocks()) {
    for (size_t i = 0; i < block->nodes.size();) {
      const Node* node = block->nodes[i];
      const Held* newest = node->Is(Op::kMonitorExit) && node->id < held->size()
                               ? (*held)[node->id]
                               : nullptr;
      if (newest == nullptr ||
          !ReleaseSinker(graph, newest->object()).Sink(block, i)) {
        ++i;
      }
    }
  }
}

}  // namespace tenon::jit
