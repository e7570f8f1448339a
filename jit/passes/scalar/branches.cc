#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "jit/ir/control_flow.h"
#include "jit/ir/graph.h"
#include "jit/ir/simplify.h"
#include "jit/passes/scalar/scalar.h"

namespace tenon::jit {
namespace {

// A branch that goes each way at least this often is likely to be mispredicted.
constexpr float kUnpredictableShare = 0.2F;

// Selects compute both sides, so these must be little work.
constexpr size_t kMaxNodesOnSide = 3;
constexpr size_t kMaxSelects = 2;

// And safe wherever its inputs are known.
bool IsCheap(const Node* node) {
  if (IsFloating(node->type) || node->IsVector()) return false;
  return node->Is(Op::kAdd) || node->Is(Op::kSub) ||
         (node->op >= Op::kNeg && node->op <= Op::kNarrow &&
          !IsFloating(node->inputs[0]->type));
}

std::span<Node* const> WorkOf(const Block* side) {
  return std::span(side->nodes).first(side->nodes.size() - 1);
}

bool IsShortJump(const Block* side) {
  return side->phis.empty() && side->terminator()->Is(Op::kGoto) &&
         WorkOf(side).size() <= kMaxNodesOnSide &&
         std::ranges::all_of(WorkOf(side), IsCheap);
}

// A select would make it escape.
bool MayBeNew(const Node* value) {
  const auto is_new = [](const Node* node) {
    return node->Is(Op::kNew) || node->Is(Op::kNewArray) ||
           node->Is(Op::kVectorBox);
  };
  return is_new(value) ||
         (value->Is(Op::kPhi) && std::ranges::any_of(value->inputs, is_new));
}

bool ConvertDiamond(Graph& graph, Block* top) {
  const Node* branch = top->terminator();
  if (!branch->Is(Op::kIf)) return false;
  const Block* yes = top->successors[0];
  const Block* no = top->successors[1];
  if (!IsShortJump(yes) || !IsShortJump(no)) return false;
  const Block* merge = yes->successors[0];
  if (merge != no->successors[0] || merge->IsLoopHeader()) return false;
  const size_t if_true = merge->PredecessorIndex(yes);
  const size_t if_false = merge->PredecessorIndex(no);
  const bool unpredictable = std::min(yes->frequency, no->frequency) >=
                             kUnpredictableShare * top->frequency;
  size_t selects = 0;
  for (const Node* phi : merge->phis) {
    const Node* a = phi->inputs[if_true];
    const Node* b = phi->inputs[if_false];
    if (a == b) continue;
    const bool constants = a->IsConstant() && b->IsConstant();
    if (IsFloating(phi->type) || phi->IsVector() || MayBeNew(a) ||
        MayBeNew(b) || !(constants || unpredictable) ||
        ++selects > kMaxSelects) {
      return false;
    }
  }

  for (const Block* side : {yes, no}) {
    for (Node* node : WorkOf(side)) top->InsertBeforeTerminator(node);
  }
  for (Node* phi : merge->phis) {
    Node*& input = phi->inputs[if_true];
    if (input == phi->inputs[if_false]) continue;
    input = graph.NewNode(
        Op::kSelect, phi->type,
        {branch->inputs[0], branch->inputs[1], input, phi->inputs[if_false]});
    input->condition = branch->condition;
    top->InsertBeforeTerminator(input);
  }
  ZoneVector<Node*>& moved = top->successors[0]->nodes;
  moved.erase(moved.begin(), moved.end() - 1);
  KeepOnlySuccessor(graph, top, 0);
  return true;
}

// The phis of a block that does not dominate its successor can be used only by
// that one's. So if it does nothing else, the two merges can be one.
bool FlattenMerge(Graph& graph, Block* block) {
  if (block->nodes.size() != 1 || block->predecessors.size() < 2 ||
      block->successors.size() != 1) {
    return false;
  }
  Block* next = block->successors[0];
  if (next->predecessors.size() < 2 || next->id <= block->id ||
      next->IsLoopHeader() || block->IsLoopHeader()) {
    return false;
  }
  const size_t edge = next->PredecessorIndex(block);
  for (size_t i = 0; Block* from : block->predecessors) {
    for (Node* phi : next->phis) {
      Node* value = Resolve(phi->inputs[edge]);
      graph.AddInput(phi, value->block == block ? value->inputs[i] : value);
    }
    from->successors.clear();
    from->LinkTo(next);
    ++i;
  }
  next->RemovePredecessor(edge);
  block->successors.clear();
  return true;
}

// Absorbs the blocks that follow `block` unconditionally and exclusively.
bool JoinSuccessors(Block* block) {
  bool joined = false;
  while (block->successors.size() == 1 && block->terminator()->Is(Op::kGoto) &&
         block->successors[0]->predecessors.size() == 1) {
    Block* next = block->successors[0];
    for (Node* phi : next->phis) phi->replacement = phi->inputs[0];
    block->nodes.pop_back();
    for (Node* node : next->nodes) block->Append(node);
    block->successors.assign(next->successors.begin(), next->successors.end());
    block->cases = next->cases;
    for (Block* successor : block->successors) {
      std::ranges::replace(successor->predecessors, next, block);
    }
    next->successors.clear();
    joined = true;
  }
  return joined;
}

// Applies `change` to each block that exists now, and tidies up after it.
template <typename Change>
void ChangeBlocks(Graph& graph, Change change) {
  bool changed = false;
  for (size_t i = 0, count = graph.blocks().size(); i < count; ++i) {
    changed |= change(graph.blocks()[i]);
  }
  if (changed) AnalyzeControlFlow(graph);
}

}  // namespace

void SimplifyBranches(Graph& graph) {
  ChangeBlocks(graph, JoinSuccessors);
  ChangeBlocks(graph,
               [&](Block* block) { return ConvertDiamond(graph, block); });
  ChangeBlocks(graph, [&](Block* block) { return FlattenMerge(graph, block); });
  ChangeBlocks(graph, JoinSuccessors);
  ApplyReplacements(graph);
}

}  // namespace tenon::jit
