// The place that null refers to reads as zeros: an object of no class, an array
// of no length, whose fields are null. So a check for null can go if the very
// next check would fail on those zeros. That one takes its state, and the
// interpreter finds out which of the two it was. No fault is involved. If a
// branch comes next, the check is needed only on the side that the zeros take.

#include <cstddef>

#include "jit/abi.h"
#include "jit/ir/graph.h"
#include "jit/passes/scalar/known_memory.h"
#include "jit/passes/scalar/scalar.h"

namespace tenon::jit {
namespace {

// The state of any other may be one that only null leads to.
bool IsNullCheck(const Node* node) {
  if (!node->Is(Op::kGuard) || node->condition != Condition::kNotEqual ||
      !node->inputs[1]->IsNull()) {
    return false;
  }
  const auto trap = node->As<Trap>();
  return trap == Trap::kCheck || trap == Trap::kReceiver ||
         trap == Trap::kLoop || trap == Trap::kBoldLoop;
}

// Whether it gives zero if the object is null.
bool ReadsFrom(const Node* node, const Node* object) {
  const bool is_field = node->Is(Op::kLoad) && IsOrdinaryAccess(node) &&
                        !node->Has(kElement) && !node->IsVector() &&
                        node->Index()->IsConstant(0) &&
                        node->imm < abi::kNullSize;
  return (is_field || node->Is(Op::kArrayLength)) && node->inputs[0] == object;
}

bool IsHarmless(const Node* node) {
  return node->op >= Op::kAdd && node->op <= Op::kNarrow &&
         !node->Is(Op::kDiv) && !node->Is(Op::kRem);
}

bool FailsOnNull(Condition condition, const Node* test, const Node* object) {
  const Node* left = test->inputs[0];
  const Node* right = test->inputs[1];
  switch (condition) {
    case Condition::kHasClass:
      return left == object;
    case Condition::kNotEqual:
      return ReadsFrom(left, object) && right->IsConstant(0);
    case Condition::kBelow:
      return ReadsFrom(right, object);
    case Condition::kAbove:
      return ReadsFrom(left, object);
    case Condition::kGreater:
      return ReadsFrom(left, object) && right->IsConstant() && right->imm >= 0;
    default:
      return false;
  }
}

// Where a branch goes if the object is null, if that is certain.
Block* SideOfNull(const Node* branch, const Node* object) {
  const ZoneVector<Block*>& sides = branch->block->successors;
  if (FailsOnNull(branch->condition, branch, object)) return sides[1];
  return FailsOnNull(Negate(branch->condition), branch, object) ? sides[0]
                                                                : nullptr;
}

bool IsSameInstruction(const FrameState* a, const FrameState* b) {
  for (; a != b; a = a->caller, b = b->caller) {
    if (a == nullptr || b == nullptr || a->method != b->method ||
        a->bci != b->bci) {
      return false;
    }
  }
  return true;
}

bool HasHandler(const FrameState* state) {
  return state != nullptr && (state->has_handler || HasHandler(state->caller));
}

// A trap is remembered at the instruction of its state, and has to keep the
// next compilation from merging the two again. And only the state shows that
// it may lead to a handler, and so to calls, which need the stack checked.
bool CanStandFor(const Node* guard, const Node* null_check) {
  const auto trap = guard->As<Trap>();
  const auto first = null_check->As<Trap>();
  if (first == Trap::kCheck && trap == Trap::kCheck) {
    return HasHandler(null_check->state) || !HasHandler(guard->state);
  }
  return (trap == first ||
          (first == Trap::kCheck && trap == Trap::kReceiver)) &&
         IsSameInstruction(guard->state, null_check->state);
}

}  // namespace

void MergeNullChecks(Graph& graph) {
  for (Block* block : graph.blocks()) {
    Node** pending = nullptr;
    for (Node*& node : block->nodes) {
      if (pending != nullptr) {
        const Node* object = (*pending)->inputs[0];
        if (IsHarmless(node) || ReadsFrom(node, object)) continue;
        if (node->Is(Op::kGuard) &&
            FailsOnNull(node->condition, node, object) &&
            CanStandFor(node, *pending)) {
          node->state = (*pending)->state;
          *pending = nullptr;
        } else if (Block* side =
                       node->Is(Op::kIf) ? SideOfNull(node, object) : nullptr) {
          (*pending)->block = side;
          side->nodes.insert(side->nodes.begin(), *pending);
          *pending = nullptr;
        }
      }
      pending = IsNullCheck(node) ? &node : nullptr;
    }
    std::erase(block->nodes, nullptr);
  }
}

}  // namespace tenon::jit
