#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <span>

#include "jit/ir/bit_set.h"
#include "jit/ir/graph.h"
#include "jit/passes/passes.h"

namespace tenon::jit {
namespace {

// An edge is rare if it is taken less than this share of the time.
constexpr float kRareShare = 0.08F;

class BlockLayout {
 public:
  explicit BlockLayout(Graph& graph)
      : graph_(graph),
        rare_(graph.zone(), graph.blocks().size()),
        waiting_for_(graph.zone().NewArray<uint32_t>(graph.blocks().size())),
        ready_(&graph.zone()),
        order_(&graph.zone()) {}

  void Run() {
    Classify();
    for (ready_.push_back(graph_.entry()); !ready_.empty();) Place(TakeNext());
    std::ranges::copy_if(graph_.blocks(), std::back_inserter(order_),
                         [&](const Block* block) { return IsRare(block); });
    graph_.blocks().swap(order_);
    for (uint32_t id = 0; Block* block : graph_.blocks()) block->id = id++;
  }

 private:
  bool IsRare(const Block* block) const { return rare_.Contains(block->id); }

  static bool IsRareEdge(const Block* from, const Block* to) {
    if (to->is_aside || from->is_aside || from->terminator()->Is(Op::kGoto) ||
        from->terminator()->Is(Op::kSwitch)) {
      return false;
    }
    // A loop's exit is weighed against its entry, not against its iterations.
    float expected = from->frequency;
    for (const Block* loop = from->loop; loop != nullptr && !to->IsInLoop(loop);
         loop = loop->outer_loop) {
      expected = std::min(expected, loop->dominator->frequency);
    }
    return to->frequency < kRareShare * expected;
  }

  // A block is rare if every forward path to it takes a rare edge, or comes
  // from aside. One that is aside is as rare as what it is beside.
  void Classify() {
    for (const Block* block : graph_.blocks()) {
      bool is_common = block == graph_.entry();
      for (const Block* from : block->predecessors) {
        if (from->id < block->id && !IsRare(from) && !IsRareEdge(from, block)) {
          ++waiting_for_[block->id];
          is_common |= block->is_aside || !from->is_aside;
        }
      }
      if (!is_common) rare_.Add(block->id);
    }
  }

  // The newest ready block that stays in the innermost loop that is unfinished.
  Block* TakeNext() {
    auto next = ready_.rbegin();
    for (const Block* loop = order_.empty() ? nullptr : order_.back()->loop;
         loop != nullptr; loop = loop->outer_loop) {
      const auto inside = std::find_if(
          ready_.rbegin(), ready_.rend(),
          [&](const Block* block) { return block->IsInLoop(loop); });
      if (inside != ready_.rend()) {
        next = inside;
        break;
      }
    }
    Block* block = *next;
    ready_.erase(std::next(next).base());
    return block;
  }

  void Place(Block* block) {
    order_.push_back(block);
    const auto first_new = static_cast<ptrdiff_t>(ready_.size());
    for (Block* to : block->successors) {
      if (to->id > block->id && !IsRare(to) && --waiting_for_[to->id] == 0) {
        ready_.push_back(to);
      }
    }
    std::sort(ready_.begin() + first_new, ready_.end(),
              [](const Block* a, const Block* b) {
                return a->frequency != b->frequency
                           ? a->frequency < b->frequency
                           : a->id > b->id;
              });
  }

  Graph& graph_;
  BitSet rare_;
  std::span<uint32_t> waiting_for_;  // Common forward edges not yet placed.
  ZoneVector<Block*> ready_;
  ZoneVector<Block*> order_;
};

}  // namespace

void LayOutBlocks(Graph& graph) { BlockLayout(graph).Run(); }

}  // namespace tenon::jit
