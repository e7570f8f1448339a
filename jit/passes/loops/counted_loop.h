// What the passes over loops share: recognising a counter, and building code in
// front of a loop.

#ifndef TENON_JIT_PASSES_LOOPS_COUNTED_LOOP_H_
#define TENON_JIT_PASSES_LOOPS_COUNTED_LOOP_H_

#include <cstdint>
#include <optional>
#include <span>

#include "base/function_ref.h"
#include "jit/ir/graph.h"
#include "jit/ir/simplify.h"

namespace tenon::jit {

// An int that starts at `first` and moves by a constant step while it has not
// passed `limit + bias`. In `body` it lies between the two.
struct Counter {
  Node* phi;
  Node* first;
  int64_t step;
  Node* limit;
  int64_t bias;
  Block* body;
};

// Adds nodes to the end of a block, in front of its terminator if it has one.
struct Cursor {
  Node* Add(Node* node) const;
  // These fold what they can.
  Node* Compute(Op op, Node* left, Node* right) const;
  Node* Convert(Type type, Node* value) const;
  // Of ints, as a long, which cannot overflow.
  Node* Sum(Node* value, int64_t addend) const;

  Graph& graph;
  Block* block;
};

// A natural loop with one way in.
class Loop {
 public:
  static std::optional<Loop> At(Block* header);

  Block* header() const { return header_; }
  Block* before() const { return before_; }
  // The expected number for each entry.
  float iterations() const { return header_->frequency / before_->frequency; }

  bool IsInvariant(const Node* value) const {
    return value->Has(kFloating) || !value->block->IsInLoop(header_);
  }
  Node* FirstValueOf(const Node* phi) const {
    return phi->inputs[header_->PredecessorIndex(before_)];
  }
  // The constant that every back edge adds to the phi, or 0.
  int64_t StepOf(const Node* phi) const;
  std::optional<Counter> CounterTestedBy(const Block* block) const;

  // Whether `value` is `phi` plus invariants.
  bool Follows(const Node* value, const Node* phi) const;
  // What such a value is when its phi is `at`.
  Node* ValueAt(Cursor cursor, Node* value, Node* at) const;

 private:
  explicit Loop(Block* header) : header_(header), before_(header->dominator) {}

  Block* header_;
  Block* before_;
};

// A loop of two blocks: a header that has no effect and tests a counter, and a
// body that ends with the poll.
struct SimpleLoop : Loop {
  Node* NextValueOf(const Node* phi) const {
    return phi->inputs[header()->PredecessorIndex(counter.body)];
  }

  Counter counter;
  ZoneVector<Node*> nodes;  // One iteration, less the test and the poll.
  Node* poll;
};

// Returns whether `change` did so for any loop. Then the control flow has been
// analysed again.
bool ChangeSimpleLoops(Graph& graph,
                       FunctionRef<bool(const SimpleLoop&)> change);

// Builds a faster loop in front of a simple one. That one goes on from wherever
// the first has got to, so it deals with the last iterations and with every
// case that the first leaves alone.
//
//   before -> required? -> head: phis; ...; again? -> head
//                 |                           |
//                 +--------> join <-----------+
//                             |
//                           header
class Forerunner {
 public:
  Forerunner(Graph& graph, const SimpleLoop& loop);

  Cursor cursor() const { return {graph_, block_}; }

  // Goes straight to the simple loop unless the test holds.
  void Require(Test test);

  // Starts a loop, which may be inside another, and returns its head.
  Block* Open(float iterations);
  // Of the loop that was just opened. Its next value is to be added.
  Node* Phi(Node* first);
  // Goes back to `head` if the test holds, and otherwise on.
  void RepeatIf(Test test, Block* head);

  // Hands the simple loop a new first value for each of its phis.
  void Finish(std::span<Node* const> values);

 private:
  // Goes on where the test is false, and returns the other side.
  Block* Branch(Test test, float frequency_if_true, float frequency_if_false);
  void Jump(Block* from, Block* to);

  Graph& graph_;
  const SimpleLoop& loop_;
  Block* block_;
  ZoneVector<Block*> bypasses_;
};

}  // namespace tenon::jit

#endif  // TENON_JIT_PASSES_LOOPS_COUNTED_LOOP_H_
