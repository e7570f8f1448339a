// Between a vector and the object of the Vector API that holds it.

#include "jit/ir/graph.h"
#include "jit/ir/lanes.h"
#include "jit/lowering/rewriter.h"

namespace tenon::jit::lowering {
namespace {

Node* Allocate(Rewriter& rewriter, const Node* box, Op op,
               std::initializer_list<Node*> inputs, Cell element) {
  Node* node = rewriter.graph().NewNode(op, Type::kRef, inputs);
  node->cell = element;
  node->imm = kVectorBoxSize;
  node->state = box->state;
  return LowerAllocation(rewriter, node);
}

}  // namespace

Node* LowerVectorBox(Rewriter& rewriter, const Node* box) {
  const Shape shape = {box->cell, box->inputs[3]->As<int>()};
  const bool is_mask = box->As<Payload>() == Payload::kBooleans;
  const auto add = [&](Node* node) { return rewriter.Append(node); };
  const Lanes stored(rewriter.graph(), add,
                     is_mask ? shape.Of(Cell::kByte) : shape);
  const Cell element = stored.shape().cell;
  Node* array = Allocate(rewriter, box, Op::kNewArray,
                         {box->inputs[2], box->inputs[3]}, element);
  Node* vector = box->inputs[0];
  if (is_mask) {
    vector = stored.Unary(Op::kNeg, stored.Convert(vector, shape.cell));
  }
  stored.Make(Op::kStore, {array, rewriter.graph().Int(0), vector},
              FirstElementOffset(element));

  Node* object = Allocate(rewriter, box, Op::kNew, {box->inputs[1]}, element);
  rewriter.Store({Cell::kRef, object, kPayloadOffset, kInitializing}, array);
  rewriter.Fence(FenceKind::kStoreStore);
  return object;
}

Node* LowerUnbox(Rewriter& rewriter, const Node* node) {
  const auto add = [&](Node* each) { return rewriter.Append(each); };
  const Lanes lanes(rewriter.graph(), add, {node->cell, node->lanes});
  const bool is_mask = node->As<Payload>() == Payload::kBooleans;
  const Shape stored = is_mask ? lanes.shape().Of(Cell::kByte) : lanes.shape();
  Node* array = rewriter.Load({Cell::kRef, node->inputs[0], kPayloadOffset});
  Node* vector =
      lanes.In(stored).Make(Op::kLoad, {array, rewriter.graph().Int(0)},
                            FirstElementOffset(stored.cell));
  return is_mask ? lanes.Unary(Op::kNeg, lanes.Convert(vector, Cell::kByte))
                 : vector;
}

}  // namespace tenon::jit::lowering
