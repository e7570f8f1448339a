#include "jit/ir/control_flow.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <ranges>
#include <utility>

#include "jit/ir/bit_set.h"
#include "jit/ir/graph.h"

namespace tenon::jit {
namespace {

void OrderBlocks(Graph& graph) {
  ZoneVector<Block*>& blocks = graph.blocks();
  BitSet reached(graph.zone(), blocks.size());
  ZoneVector<Block*> postorder(&graph.zone());
  postorder.reserve(blocks.size());
  // Each block on the path, and how many of its successors are left to visit.
  ZoneVector<std::pair<Block*, size_t>> path(&graph.zone());
  const auto enter = [&](Block* block) {
    reached.Add(block->id);
    path.emplace_back(block, block->successors.size());
  };
  for (enter(graph.entry()); !path.empty();) {
    auto& [block, left] = path.back();
    if (left == 0) {
      postorder.push_back(block);
      path.pop_back();
    } else if (Block* next = block->successors[--left];
               !reached.Contains(next->id)) {
      enter(next);
    }
  }
  for (Block* block : postorder) {
    for (size_t i = block->predecessors.size(); i-- > 0;) {
      if (!reached.Contains(block->predecessors[i]->id)) {
        block->RemovePredecessor(i);
      }
    }
  }
  blocks.assign(postorder.rbegin(), postorder.rend());
  for (uint32_t id = 0; Block* block : blocks) {
    block->id = id++;
    block->dominator = block->loop = block->outer_loop = nullptr;
  }
}

Block* CommonDominator(Block* a, Block* b) {
  while (a != b) {
    Block*& later = a->id > b->id ? a : b;
    later = later->dominator;
  }
  return a;
}

// Cooper, Harvey and Kennedy's iteration.
void FindDominators(Graph& graph) {
  for (bool changed = true; changed;) {
    changed = false;
    for (Block* block : graph.blocks() | std::views::drop(1)) {
      Block* dominator = nullptr;
      for (Block* from : block->predecessors) {
        if (from->dominator == nullptr && from != graph.entry()) continue;
        dominator =
            dominator == nullptr ? from : CommonDominator(dominator, from);
      }
      changed |= std::exchange(block->dominator, dominator) != dominator;
    }
  }
}

void NumberDominatorTree(Graph& graph) {
  const auto dominated = graph.blocks() | std::views::drop(1);
  for (Block* block : graph.blocks()) block->tree_size = 1;
  for (Block* block : dominated | std::views::reverse) {
    // For now, the offset from the parent's number.
    block->tree_index = block->dominator->tree_size;
    block->dominator->tree_size += block->tree_size;
  }
  for (Block* block : dominated) {
    block->tree_index += block->dominator->tree_index;
  }
}

// Inner headers come later in the order, so going backwards finds each block's
// innermost loop first, and an outer loop then adopts whole inner ones.
void FindLoops(Graph& graph) {
  ZoneVector<Block*> work(&graph.zone());
  for (Block* header : graph.blocks() | std::views::reverse) {
    for (Block* from : header->predecessors) {
      if (from->id >= header->id && header->Dominates(from)) {
        header->loop = header;
        work.push_back(from);
      }
    }
    while (!work.empty()) {
      Block* block = work.back();
      work.pop_back();
      if (block->loop == nullptr) {
        block->loop = header;
      } else {
        block = block->loop;
        while (block->outer_loop != nullptr) block = block->outer_loop;
        if (block == header) continue;
        block->outer_loop = header;
      }
      work.insert(work.end(), block->predecessors.begin(),
                  block->predecessors.end());
    }
  }
}

}  // namespace

void AnalyzeControlFlow(Graph& graph) {
  OrderBlocks(graph);
  FindDominators(graph);
  NumberDominatorTree(graph);
  FindLoops(graph);
}

Block* SplitEdge(Graph& graph, Block* block, size_t index) {
  Block* target = block->successors[index];
  Block* middle = graph.NewBlock(std::min(block->frequency, target->frequency));
  middle->Append(graph.NewNode(Op::kGoto, Type::kVoid));
  middle->predecessors.push_back(block);
  middle->successors.push_back(target);
  block->successors[index] = middle;
  target->predecessors[target->PredecessorIndex(block)] = middle;
  return middle;
}

void KeepOnlySuccessor(Graph& graph, Block* block, size_t index) {
  Block* kept = block->successors[index];
  for (Block* successor : block->successors) {
    if (successor != kept) {
      successor->RemovePredecessor(successor->PredecessorIndex(block));
    }
  }
  kept->frequency = std::max(kept->frequency, block->frequency);
  block->successors.assign(1, kept);
  block->cases = {};
  block->nodes.pop_back();
  block->Append(graph.NewNode(Op::kGoto, Type::kVoid));
}

}  // namespace tenon::jit
