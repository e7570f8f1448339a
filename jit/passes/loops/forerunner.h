// Builds the blocks that are put between a loop and the one before it.

#ifndef TENON_JIT_PASSES_LOOPS_FORERUNNER_H_
#define TENON_JIT_PASSES_LOOPS_FORERUNNER_H_

#include <span>

#include "jit/ir/graph.h"
#include "jit/ir/simplify.h"
#include "jit/passes/loops/loop.h"

namespace tenon::jit {

class Forerunner {
 public:
  Forerunner(Graph& graph, const Loop& loop);

  Cursor cursor() const { return {graph_, block_}; }

  // Goes straight to the loop unless the test holds.
  void Require(Test test);

  // Starts a loop, which may be inside another, and returns its head.
  Block* Open(float iterations);
  // Of the loop that was just opened. Its next value is to be added.
  Node* Phi(Node* first);
  // Goes on where the test fails. Where it holds, the body that is to be added
  // at the cursor runs, and goes back to `head`.
  Cursor While(Test test, Block* head);

  // Hands the loop a new first value for each of its phis.
  void Finish(std::span<Node* const> values);

 private:
  // Goes on where the test is false, and returns the other side.
  Block* Branch(Test test, float frequency_if_true, float frequency_if_false);
  void Jump(Block* from, Block* to);

  Graph& graph_;
  const Loop& loop_;
  Block* block_;
  ZoneVector<Block*> bypasses_;
};

}  // namespace tenon::jit

#endif  // TENON_JIT_PASSES_LOOPS_FORERUNNER_H_
