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

// An int that the counter must stay short of, for so many steps to follow.
Node* BoundFor(Cursor cursor, const Counter& counter, int64_t steps) {
  const bool goes_up = counter.step > 0;
  Node* bound = cursor.Sum(
      counter.limit, counter.bias - steps * counter.step + (goes_up ? 1 : -1));
  Node* end = cursor.graph.Long(goes_up ? INT32_MIN : INT32_MAX);
  return cursor.Convert(
      Type::kInt,
      cursor.Select(
          {goes_up ? Condition::kLess : Condition::kGreater, bound, end}, end,
          bound));
}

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

  void Run() {
    const float left_over = kLastIterations / loop_.iterations();
    Block* before = loop_.before();
    Node* bound =
        BoundFor({graph_, before}, counter_, static_cast<int64_t>(copies_) - 1);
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

  // Returns a jump for each outcome, which leads nowhere yet.
  std::array<Block*, 2> BranchOnRoom(Block* block, Node* bound, float if_any,
                                     float if_none) {
    Node* test = graph_.NewNode(Op::kIf, Type::kVoid, {counter_.phi, bound});
    test->condition =
        counter_.step > 0 ? Condition::kLess : Condition::kGreater;
    block->Append(test);
    const std::array sides = {graph_.NewBlock(if_any),
                              graph_.NewBlock(if_none)};
    for (Block* side : sides) {
      side->Append(graph_.NewNode(Op::kGoto, Type::kVoid));
      block->LinkTo(side);
    }
    return sides;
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
  for (const Loop& loop : Loop::AllOf(graph)) {
    if (!(loop.iterations() >= kMinIterations) || !loop.IsInnermost() ||
        loop.IsSlow() || Allocates(loop)) {
      continue;
    }
    const std::optional<Counter> counter = loop.CounterTestedBy(loop.header());
    const size_t copies = std::min(
        kMaxCopies, kMaxUnrolledCost / loop.CostOfCopy().value_or(SIZE_MAX));
    if (counter && counter->phi->type == Type::kInt && copies > 1) {
      Unroller(graph, duplicator, loop, *counter, copies).Run();
    }
  }
  if (!duplicator.Finish()) return;
  // What one copy has loaded or stored is known in the next.
  SimplifyBranches(graph);
  NumberValues(graph);
}

}  // namespace tenon::jit
