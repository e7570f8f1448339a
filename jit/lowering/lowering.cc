#include "jit/lowering/lowering.h"

#include <algorithm>
#include <cstddef>
#include <span>
#include <utility>

#include "base/check.h"
#include "jit/ir/control_flow.h"
#include "jit/ir/graph.h"
#include "jit/lowering/rewriter.h"
#include "jit/runtime.h"

namespace tenon::jit {
namespace {

using lowering::LoadedClasses;
using lowering::Rewriter;

bool IsTestOfClass(const Node* node) {
  return node->Has(kTests) && IsClassTest(node->condition);
}

// Empties each block and fills it again. Where a node turns into branches, the
// rest goes into the block where they meet, which takes over the successors.
class Lowering {
 public:
  Lowering(Runtime& runtime, Graph& graph)
      : graph_(graph),
        rewriter_(runtime, graph),
        nodes_(&graph.zone()),
        successors_(&graph.zone()),
        arriving_(graph.zone().NewArray<Arrivals>(graph.blocks().size())) {}

  void Run() {
    for (size_t i = 0; i < arriving_.size(); ++i) Rewrite(graph_.blocks()[i]);
    graph_.set_origin(nullptr);
    if (graph_.blocks().size() != arriving_.size()) AnalyzeControlFlow(graph_);
    ApplyReplacements(graph_);
  }

 private:
  struct Arrivals {
    LoadedClasses classes;
    size_t count = 0;
  };

  void Rewrite(Block* block) {
    const Arrivals& arrivals = arriving_[block->id];
    // What comes by a back edge is not known yet.
    rewriter_.loaded_classes = arrivals.count == block->predecessors.size()
                                   ? arrivals.classes
                                   : LoadedClasses();
    nodes_.assign(block->nodes.begin(), block->nodes.end());
    successors_.assign(block->successors.begin(), block->successors.end());
    block->nodes.clear();
    block->successors.clear();
    rewriter_.Enter(block);
    for (Node* node : nodes_) Rewrite(node);
    if (Block* last = rewriter_.Leave()) HandOverEdges(block, last);
    for (const Block* successor : successors_) {
      Arrivals& there = arriving_[successor->id];
      if (there.count++ == 0) there.classes = rewriter_.loaded_classes;
      there.classes.IntersectWith(rewriter_.loaded_classes);
    }
  }

  void HandOverEdges(Block* first, Block* last) {
    last->successors.assign(successors_.begin(), successors_.end());
    last->cases = std::exchange(first->cases, {});
    for (Block* successor : successors_) {
      std::ranges::replace(successor->predecessors, first, last);
    }
  }

  void Rewrite(Node* node) {
    graph_.set_origin(node->origin);
    for (Node*& input : node->inputs) input = Resolve(input);
    if (IsTestOfClass(node)) {
      lowering::LowerClassTest(rewriter_, node, successors_);
    } else if (IsAbstract(node->op)) {
      node->replacement = RewriteAbstract(node);
    } else {
      rewriter_.Append(node);
    }
    // Loading a class again costs less than saving it, and it might be
    // unloaded.
    if (node->Has(kCalls) || node->MayResume()) rewriter_.loaded_classes = {};
  }

  // Returns the value that stands for the node, if another does.
  Node* RewriteAbstract(Node* node) {
    switch (node->op) {
      case Op::kClassOf:
        return rewriter_.LoadClassOf(node->inputs[0]);
      case Op::kNew:
      case Op::kNewArray:
        return lowering::LowerAllocation(rewriter_, node);
      case Op::kVectorBox:
        return lowering::LowerVectorBox(rewriter_, node);
      case Op::kUnbox:
        return lowering::LowerUnbox(rewriter_, node);
      case Op::kNewestLock:
        return lowering::LoadNewestLock(rewriter_);
      case Op::kMonitorEnter:
        lowering::LowerMonitorEnter(rewriter_, node);
        return nullptr;
      case Op::kMonitorExit:
        lowering::LowerMonitorExit(rewriter_, node);
        return nullptr;
      case Op::kSelectMethod:
        return lowering::LowerSelection(rewriter_, node);
      default:
        TENON_UNREACHABLE();
    }
  }

  Graph& graph_;
  Rewriter rewriter_;
  ZoneVector<Node*> nodes_;
  ZoneVector<Block*> successors_;
  std::span<Arrivals> arriving_;  // By block, for those that it began with.
};

}  // namespace

void Lower(Runtime& runtime, Graph& graph) { Lowering(runtime, graph).Run(); }

}  // namespace tenon::jit
