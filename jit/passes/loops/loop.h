// What the passes over loops share: finding loops, their counters, and the
// values that follow a counter.

#ifndef TENON_JIT_PASSES_LOOPS_LOOP_H_
#define TENON_JIT_PASSES_LOOPS_LOOP_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "base/function_ref.h"
#include "jit/ir/graph.h"
#include "jit/ir/simplify.h"

namespace tenon::jit {

// An integer that starts at `first` and moves by a constant step while it has
// not passed `limit + bias`. In `body` it lies between the two.
struct Counter {
  // Its last step cannot wrap around, whatever the limit.
  bool StopsAtLimit() const { return bias + step == 0; }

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
  Node* Fold(Node* node) const;
  Node* Compute(Op op, Node* left, Node* right) const;
  Node* Convert(Type type, Node* value) const;
  Node* Select(const Test& test, Node* if_true, Node* if_false) const;
  // As a long, so that it cannot overflow if `value` is an int.
  Node* Sum(Node* value, int64_t addend) const;

  Graph& graph;
  Block* block;
};

// A natural loop with one way in.
class Loop {
 public:
  // Inner ones come before those around them.
  static ZoneVector<Loop> AllOf(Graph& graph);

  Block* header() const { return blocks_.front(); }
  Block* before() const { return before_; }
  // In reverse postorder, with those of inner loops.
  std::span<Block* const> blocks() const { return blocks_; }
  // The expected number for each entry.
  float iterations() const { return header()->frequency / before_->frequency; }
  bool IsInnermost() const;
  // Whether an iteration is likely to call, lock or wait for memory.
  bool IsSlow() const;
  // The cost of a copy. Nothing if there can be none.
  std::optional<size_t> CostOfCopy() const;

  // The `kLoopEntry` before it, if the interpreter could still go on from that.
  Node* Entry() const;

  bool IsInvariant(const Node* value) const {
    return value->Has(kFloating) || !value->block->IsInLoop(header());
  }
  Node* FirstValueOf(const Node* phi) const {
    return phi->inputs[header()->PredecessorIndex(before_)];
  }
  // The constant that every back edge adds to the phi, or 0.
  int64_t StepOf(const Node* phi) const;
  // If the block ends in a way out: the test that holds on the way that stays,
  // with any invariant on the right.
  std::optional<Test> TestToStay(const Block* block) const;
  std::optional<Counter> CounterTestedBy(const Block* block) const;

  // If `value` is an invariant plus a small multiple of `phi`, that multiple.
  // The arithmetic may wrap around, also in an int that is then widened.
  std::optional<int64_t> ScaleOf(const Node* value, const Node* phi) const;
  // What such a value is when its phi is `at`.
  Node* ValueAt(Cursor cursor, Node* value, Node* at) const;

  // The least and the greatest that such a value would be if nothing wrapped
  // around, as longs. The counter is an int. They are right if the tests that
  // `require` is given hold.
  struct Bounds {
    Node* least;
    Node* greatest;
  };
  using Require = FunctionRef<void(Test)>;
  Bounds BoundsOf(Cursor cursor, const Counter& counter, Node* value,
                  Require require) const;
  // Requires that no int wraps around on its way into the long `value`.
  void RequireEvenSteps(Cursor cursor, const Counter& counter, Node* value,
                        Require require) const;

 private:
  explicit Loop(std::span<Block* const> blocks)
      : blocks_(blocks), before_(blocks.front()->dominator) {}

  std::optional<int64_t> ScaleOf(const Node* value, const Node* phi,
                                 int terms) const;

  std::span<Block* const> blocks_;
  Block* before_;
};

// Ends `block` with a branch. Returns a jump for each outcome, which leads
// nowhere yet.
std::array<Block*, 2> BranchToJumps(Graph& graph, Block* block,
                                    const Test& test, float if_true,
                                    float if_false);

// Adds a guard that takes the state of the loop's `entry`, unless the test is
// sure to hold.
void GuardEntry(Cursor cursor, const Node* entry, Test test, Trap trap);

}  // namespace tenon::jit

#endif  // TENON_JIT_PASSES_LOOPS_LOOP_H_
