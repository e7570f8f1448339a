// Runs several iterations of a counted loop for each test, and a strip of many
// for each poll. Within a strip nothing moves, so arrays can be reached by
// their addresses. The loop itself stays behind, for the iterations that are
// left over.
//
//   while (there is room for all the copies) {
//     do { copy; copy; ... } while (there is, and the strip has not ended)
//     poll
//   }

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <span>
#include <unordered_map>
#include <unordered_set>

#include "jit/ir/control_flow.h"
#include "jit/ir/graph.h"
#include "jit/ir/simplify.h"
#include "jit/passes/loops/loop.h"
#include "jit/passes/loops/loops.h"
#include "jit/passes/scalar/duplicator.h"
#include "jit/passes/scalar/scalar.h"

namespace tenon::jit {
namespace {

constexpr size_t kMaxCopies = 4;
constexpr size_t kMaxUnrolledCost = 120;
constexpr float kMinIterations = 16;
constexpr float kRareShare = 0.1F;
constexpr int64_t kStripIterations = 1024;
constexpr float kStripsExpected = 1.1F;
// Too few for the loop to be unrolled again.
constexpr float kLastIterations = 3;

// Beside the cost of these, that of the test and the poll is nothing.
bool Allocates(const Loop& loop) {
  return std::ranges::any_of(loop.blocks(), [&](const Block* block) {
    return block->frequency * 2 >= loop.header()->frequency &&
           std::ranges::any_of(block->nodes, [](const Node* node) {
             return node->Is(Op::kNew) || node->Is(Op::kNewArray);
           });
  });
}

// The cost of a copy of a loop that is slow only because it takes the same
// locks each time. MergeLocks then keeps them from one copy to the next. Only
// the header may lead out, so that no two copies' locks reach one place.
std::optional<size_t> CostOfCopyThatLocks(const Loop& loop) {
  const auto stays = [&](const Block* to) {
    return to->IsInLoop(loop.header());
  };
  size_t cost = 0;
  for (const Block* block : loop.blocks()) {
    const bool is_rare =
        block->frequency < kRareShare * loop.header()->frequency;
    const auto suits = [&](const Node* node) {
      if (node->Is(Op::kMonitorEnter)) return loop.IsInvariant(node->inputs[0]);
      if (node->Is(Op::kCatch) || node->Is(Op::kCaught)) return false;
      return is_rare || node->Is(Op::kMonitorExit) ||
             (!node->Has(kClobbers) && node->ordering != Ordering::kVolatile);
    };
    if (!std::ranges::all_of(block->nodes, suits) ||
        (block != loop.header() &&
         !std::ranges::all_of(block->successors, stays))) {
      return std::nullopt;
    }
    cost += CostOf(block);
  }
  return cost;
}

// An int that the counter must stay short of, for so many iterations to follow.
// Nor may their last step wrap it around, or a strip might never end.
Node* BoundFor(Cursor cursor, const Counter& counter, int64_t iterations) {
  const bool goes_up = counter.step > 0;
  const int64_t onwards = goes_up ? 1 : -1;
  const Condition short_of = goes_up ? Condition::kLess : Condition::kGreater;
  Node* bound = cursor.Sum(
      counter.limit, counter.bias - (iterations - 1) * counter.step + onwards);
  if (!counter.StopsAtLimit()) {
    Node* end = cursor.graph.Long((goes_up ? INT32_MAX : INT32_MIN) -
                                  iterations * counter.step + onwards);
    bound = cursor.Select({short_of, bound, end}, bound, end);
  }
  Node* start = cursor.graph.Long(goes_up ? INT32_MIN : INT32_MAX);
  return cursor.Convert(Type::kInt,
                        cursor.Select({short_of, bound, start}, start, bound));
}

// For the counter of each unrolled loop: what it gains between two tests.
using Advances = std::pmr::unordered_map<const Node*, int64_t>;

// Up to its next test such a counter cannot wrap around. So an offset that a
// later copy widens, scales and adds to is the first copy's plus a constant,
// which an access takes for nothing.
class OffsetSharer {
 public:
  OffsetSharer(Graph& graph, const Advances& advances)
      : graph_(graph), advances_(advances), sums_(&graph.zone()) {}

  // Returns whether it has changed anything.
  bool Run() {
    for (Block* block : graph_.blocks()) {
      for (size_t i = 0; i < block->nodes.size(); ++i) {
        Node* node = block->nodes[i];
        if (node->type != Type::kLong || node->IsVector()) continue;
        if (Node* rest = TakeConstantOut(node)) {
          block->nodes.insert(block->nodes.begin() + static_cast<int>(i++),
                              rest);
        }
      }
    }
    return !sums_.empty();
  }

 private:
  bool IsLaterCounter(const Node* value) const {
    if (!value->Is(Op::kAdd) || !value->inputs[1]->IsConstant()) return false;
    const auto advance = advances_.find(value->inputs[0]);
    const int64_t added = value->inputs[1]->imm;
    return advance != advances_.end() &&
           added >= std::min<int64_t>(advance->second, 0) &&
           added <= std::max<int64_t>(advance->second, 0);
  }

  // Makes the node a new one, which it returns, plus a constant.
  Node* TakeConstantOut(Node* node) {
    const bool scales = (node->Is(Op::kShl) || node->Is(Op::kMul)) &&
                        node->inputs[1]->IsConstant();
    if (!scales && !node->Is(Op::kAdd) && !node->Is(Op::kConvert)) {
      return nullptr;
    }
    const size_t place = sums_.contains(node->inputs.back()) && !scales
                             ? node->inputs.size() - 1
                             : 0;
    const Node* sum = node->inputs[place];
    if (node->Is(Op::kConvert) ? !IsLaterCounter(sum) : !sums_.contains(sum)) {
      return nullptr;
    }
    Node* constant = graph_.Long(sum->inputs[1]->imm);
    if (scales) {
      constant = Simplify(graph_, graph_.NewNode(node->op, Type::kLong,
                                                 {constant, node->inputs[1]}));
    }
    Node* rest = graph_.Clone(node);
    rest->inputs[place] = sum->inputs[0];
    rest->block = node->block;
    node->op = Op::kAdd;
    node->inputs = node->inputs.first(1);
    node->spare_inputs = 0;
    node->inputs[0] = rest;
    graph_.AddInput(node, constant);
    sums_.insert(node);
    return rest;
  }

  Graph& graph_;
  const Advances& advances_;
  std::pmr::unordered_set<const Node*> sums_;  // Those that it has made.
};

class Unroller {
 public:
  Unroller(Graph& graph, Duplicator& duplicator, const Loop& loop,
           const Counter& counter, size_t copies)
      : graph_(graph),
        duplicator_(duplicator),
        loop_(loop),
        counter_(counter),
        copies_(copies),
        header_(loop.header()),
        entry_(header_->PredecessorIndex(loop.before())),
        entries_(loop.before()->frequency) {}

  void Run(Advances& advances) {
    const float left_over = kLastIterations / loop_.iterations();
    Block* before = loop_.before();
    Node* bound =
        BoundFor({graph_, before}, counter_, static_cast<int64_t>(copies_));
    Block* gate =
        duplicator_.CopyPhis(header_, entries_ * (1 + kStripsExpected));
    before->successors.clear();
    duplicator_.Link(before, gate, 0, header_, entry_);
    // From here on, an edge of that number brings each phi's newest value.
    for (Node* phi : header_->phis) phi->inputs[entry_] = phi;
    const auto [strip, rest] =
        BranchOnRoom(gate, bound, entries_ * kStripsExpected, entries_);
    header_->predecessors[entry_] = rest;
    rest->successors.push_back(header_);
    Node* end = EndOfStrip({graph_, strip}, bound);

    Block* last = AddCopies(strip);
    const auto [again, done] = BranchOnRoom(
        last, end, last->frequency - strip->frequency, strip->frequency);
    duplicator_.Link(again, first_, 0, header_, entry_);
    if (const Node* poll = OnlyPoll()) {
      done->InsertBeforeTerminator(CloneWith(
          graph_, poll, [&](Node* value) { return AfterBackEdge(value); }));
    }
    duplicator_.Link(done, gate, 0, header_, entry_);
    for (Block* block : loop_.blocks()) block->frequency *= left_over;
    advances[first_->phis[std::ranges::find(header_->phis, counter_.phi) -
                          header_->phis.begin()]] =
        static_cast<int64_t>(copies_) * counter_.step;
  }

 private:
  // What has the value once the header's phis have taken their next ones, or
  // null if it is lost.
  Node* AfterBackEdge(Node* value) const {
    if (!value->Is(Op::kPhi) || value->block != header_) return value;
    const auto heir = std::ranges::find_if(header_->phis, [&](const Node* phi) {
      return phi->inputs[1 - entry_] == value;
    });
    return heir != header_->phis.end() ? *heir : nullptr;
  }

  // The poll that can wait for the end of a strip. With several back edges,
  // none has a state that would serve after the others. And a leaf may take as
  // long as a whole strip.
  const Node* OnlyPoll() const {
    const auto calls_leaf = [](const Block* block) {
      return std::ranges::count(block->nodes, Op::kCallLeaf, &Node::op) != 0;
    };
    if (header_->predecessors.size() != 2 ||
        std::ranges::any_of(loop_.blocks(), calls_leaf)) {
      return nullptr;
    }
    const ZoneVector<Node*>& nodes = header_->predecessors[1 - entry_]->nodes;
    if (nodes.size() < 2 || !nodes.end()[-2]->Is(Op::kPoll)) return nullptr;
    const Node* poll = nodes.end()[-2];
    ForEachStateValue(nodes.end()[-2], graph_.NewVisit(), [&](Node* value) {
      if (AfterBackEdge(value) == nullptr) poll = nullptr;
    });
    return poll;
  }

  std::array<Block*, 2> BranchOnRoom(Block* block, Node* bound, float if_any,
                                     float if_none) {
    return BranchToJumps(
        graph_, block,
        {counter_.step > 0 ? Condition::kLess : Condition::kGreater,
         counter_.phi, bound},
        if_any, if_none);
  }

  // The counter is short of `bound`, so their distance fits in an unsigned int.
  Node* EndOfStrip(Cursor cursor, Node* bound) const {
    const bool goes_up = counter_.step > 0;
    Node* most =
        graph_.Constant(Type::kInt, kStripIterations * std::abs(counter_.step));
    Node* distance = goes_up ? cursor.Compute(Op::kSub, bound, counter_.phi)
                             : cursor.Compute(Op::kSub, counter_.phi, bound);
    Node* full =
        cursor.Compute(goes_up ? Op::kAdd : Op::kSub, counter_.phi, most);
    return cursor.Select({Condition::kAbove, distance, most}, full, bound);
  }

  // Returns the block, with only phis, where the last copy's back edges meet.
  Block* AddCopies(Block* start) {
    const size_t staying = header_->successors[0] == counter_.body ? 0 : 1;
    const float share = 1 / static_cast<float>(copies_);
    std::span<Block*> ends =
        graph_.zone().NewArray<Block*>(header_->predecessors.size());
    ends[entry_] = start;
    const auto lead_on = [&](Block* to) {
      for (size_t edge = 0; edge < ends.size(); ++edge) {
        if (ends[edge] != nullptr) {
          duplicator_.Link(ends[edge], to, 0, header_, edge);
        }
      }
    };
    for (size_t copy = 1; copy <= copies_; ++copy) {
      const auto [twin, latches] =
          duplicator_.CopyIteration(loop_.blocks(), share);
      if (copy == 1) first_ = twin;
      KeepOnlySuccessor(graph_, twin, staying);
      lead_on(twin);
      ends = latches;
      for (Block* latch : latches) {
        if (latch == nullptr || (copy == copies_ && OnlyPoll() == nullptr)) {
          continue;
        }
        std::erase_if(latch->nodes,
                      [](const Node* node) { return node->Is(Op::kPoll); });
      }
    }
    Block* last = duplicator_.CopyPhis(header_, header_->frequency * share);
    lead_on(last);
    return last;
  }

  Graph& graph_;
  Duplicator& duplicator_;
  const Loop& loop_;
  const Counter& counter_;
  const size_t copies_;
  Block* const header_;
  const size_t entry_;  // Among the header's edges.
  const float entries_;
  Block* first_ = nullptr;  // The first copy of the header.
};

}  // namespace

void UnrollLoops(Graph& graph) {
  Duplicator duplicator(graph);
  Advances advances(&graph.zone());
  for (const Loop& loop : Loop::AllOf(graph)) {
    if (!(loop.iterations() >= kMinIterations) || !loop.IsInnermost() ||
        Allocates(loop)) {
      continue;
    }
    const std::optional<Counter> counter = loop.CounterTestedBy(loop.header());
    const std::optional<size_t> cost =
        loop.IsSlow() ? CostOfCopyThatLocks(loop) : loop.CostOfCopy();
    const size_t copies =
        std::min(kMaxCopies, kMaxUnrolledCost / cost.value_or(SIZE_MAX));
    if (counter && counter->phi->type == Type::kInt && copies > 1) {
      Unroller(graph, duplicator, loop, *counter, copies).Run(advances);
    }
  }
  if (!duplicator.Finish()) return;
  // What one copy has loaded or stored is known in the next.
  SimplifyBranches(graph);
  NumberValues(graph);
  if (OffsetSharer(graph, advances).Run()) NumberValues(graph);
}

}  // namespace tenon::jit
