// Runs several iterations of a simple loop for each test and poll. The copies
// are one block, so value numbering carries what one has loaded or stored over
// to the next.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <unordered_map>

#include "jit/ir/graph.h"
#include "jit/ir/simplify.h"
#include "jit/passes/loops/counted_loop.h"
#include "jit/passes/loops/loops.h"
#include "jit/passes/scalar/scalar.h"

namespace tenon::jit {
namespace {

constexpr size_t kMaxCopies = 4;
constexpr size_t kMaxUnrolledNodes = 80;
constexpr float kMinIterations = 16;

// Beside the cost of these, that of the test and the poll is nothing.
bool IsCostly(const Node* node) {
  return node->Has(kClobbers) || node->ordering == Ordering::kVolatile ||
         node->Is(Op::kNew) || node->Is(Op::kNewArray);
}

class Unroller {
 public:
  Unroller(Graph& graph, const SimpleLoop& loop, int64_t copies)
      : graph_(graph),
        loop_(loop),
        copies_(copies),
        phis_(loop.header()->phis),
        front_(graph, loop),
        latest_(&graph.zone()),
        values_(graph.zone().NewArray<Node*>(phis_.size())) {}

  void Run() {
    const Counter& counter = loop_.counter;
    Node* last_start = front_.cursor().Sum(
        counter.limit, counter.bias - (copies_ - 1) * counter.step);
    const auto has_room = [&](Node* start) {
      return Test{counter.step > 0 ? Condition::kLessOrEqual
                                   : Condition::kGreaterOrEqual,
                  front_.cursor().Convert(Type::kLong, start), last_start};
    };
    front_.Require(has_room(counter.first));
    Block* head = front_.Open(loop_.iterations() / static_cast<float>(copies_));
    for (size_t i = 0; i < phis_.size(); ++i) {
      values_[i] = front_.Phi(loop_.FirstValueOf(phis_[i]));
    }
    for (int64_t copy = 0; copy < copies_; ++copy) CopyIteration();
    Copy(loop_.poll);
    for (size_t i = 0; i < phis_.size(); ++i) {
      graph_.AddInput(head->phis[i], values_[i]);
    }
    front_.RepeatIf(has_room(Latest(loop_.NextValueOf(counter.phi))), head);
    front_.Finish(values_);
  }

 private:
  Node* Latest(Node* value) const {
    return loop_.IsInvariant(value) ? value : latest_.find(value->id)->second;
  }

  Node* Copy(const Node* node) {
    return front_.cursor().Add(
        CloneWith(graph_, node, [&](Node* value) { return Latest(value); }));
  }

  void CopyIteration() {
    for (size_t i = 0; i < phis_.size(); ++i) {
      latest_[phis_[i]->id] = values_[i];
    }
    for (const Node* node : loop_.nodes) {
      latest_.insert_or_assign(node->id, Copy(node));
    }
    for (size_t i = 0; i < phis_.size(); ++i) {
      values_[i] = Latest(loop_.NextValueOf(phis_[i]));
    }
  }

  Graph& graph_;
  const SimpleLoop& loop_;
  const int64_t copies_;
  const std::span<Node* const> phis_;
  Forerunner front_;
  std::pmr::unordered_map<uint32_t, Node*>
      latest_;               // By node: its newest copy.
  std::span<Node*> values_;  // Of the phis, as the next iteration begins.
};

}  // namespace

void UnrollLoops(Graph& graph) {
  const bool changed = ChangeSimpleLoops(graph, [&](const SimpleLoop& loop) {
    const size_t copies =
        std::min(kMaxCopies, kMaxUnrolledNodes / loop.nodes.size());
    if (copies < 2 || !(loop.iterations() >= kMinIterations) ||
        std::ranges::any_of(loop.nodes, IsCostly)) {
      return false;
    }
    Unroller(graph, loop, static_cast<int64_t>(copies)).Run();
    return true;
  });
  if (changed) NumberValues(graph);
}

}  // namespace tenon::jit
