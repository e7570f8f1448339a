// Writes the iterations of a planned loop side by side, one in each lane.

#ifndef TENON_JIT_PASSES_LOOPS_VECTOR_BODY_H_
#define TENON_JIT_PASSES_LOOPS_VECTOR_BODY_H_

#include <functional>
#include <unordered_map>
#include <utility>

#include "base/function_ref.h"
#include "jit/ir/graph.h"
#include "jit/ir/lanes.h"
#include "jit/ir/simplify.h"
#include "jit/passes/loops/loop.h"
#include "jit/passes/loops/vector_plan.h"

namespace tenon::jit {

// Where one of the loop's accesses is when its counter is `counter`, without
// the access's displacement.
Node* AddressAt(Cursor cursor, const Loop& loop, const Node* access,
                Node* counter);

class VectorBody {
 public:
  // What does not change in a strip goes to `strip`, the newest block. There
  // the counter of the lowest cell is `lowest`, and `at_start` has the value of
  // each of the loop's phis.
  VectorBody(const Loop& loop, const VectorPlan& plan, Cursor strip,
             Node* lowest, FunctionRef<Node*(const Node*)> at_start);
  VectorBody(const VectorBody&) = delete;
  VectorBody& operator=(const VectorBody&) = delete;

  // Between these two, vectors are added to the body of the loop at `head`.
  void OpenLoop(Block* head);
  void CloseLoop();
  // The next one's first lane is `offset + cells` from the lowest cell.
  void AddVector(Cursor cursor, Node* offset, int cells);

  // The accumulator's value after all the loops.
  Node* Fold(Cursor cursor, const VectorPlan::Accumulator& accumulator,
             Node* at_start);

 private:
  // What one vector hands on to the next, in place of one of the loop's phis.
  struct Carried {
    const Node* scalar;
    Node* vector;
    Node* phi = nullptr;  // Of the open loop.
  };
  // Its bits are null if all lanes are true.
  struct Mask {
    Node* bits = nullptr;
    Cell cell = Cell::kInt;
  };

  Lanes In(Shape shape) { return {graph_, place_, shape}; }
  Lanes Of(Type type) { return In(plan_.ShapeOf(type)); }

  // In the strip's block if it does not change in that.
  Node* Place(Node* node);
  Node* Widen(Node* value);
  Node* NewVectorOf(Node* value);
  Node* CountOf(const Node* shift);
  Node* Choose(const Lanes& lanes, Choice choice);
  Node* Merge(const Lanes& lanes, const Node* phi);
  Node* NewAccess(const Node* scalar);
  Node* AddressInStrip(const Node* access);

  Mask MaskOf(const Test& test);
  Mask MaskOf(const Block* block);
  Mask Combine(Op op, Mask a, Mask b);
  Node* Fit(Mask mask, Shape shape);

  Graph& graph_;
  const Loop& loop_;
  const VectorPlan& plan_;
  const Cursor strip_;
  Node* const lowest_;
  const std::function<Node*(Node*)> place_ =
      std::bind_front(&VectorBody::Place, this);
  ZoneVector<Carried> carried_;
  ZoneVector<Node*> fixed_;  // What has been put in the strip's block.
  ZoneVector<std::pair<const Node*, Node*>> addresses_;

  // Of the vector at hand.
  Block* block_ = nullptr;
  Node* offset_ = nullptr;
  int cells_ = 0;
  std::pmr::unordered_map<const Node*, Node*> vectors_;
  std::pmr::unordered_map<const Block*, Mask> masks_;
};

}  // namespace tenon::jit

#endif  // TENON_JIT_PASSES_LOOPS_VECTOR_BODY_H_
