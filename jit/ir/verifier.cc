#include "jit/ir/verifier.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "jit/ir/graph.h"
#include "jit/ir/words.h"

namespace tenon::jit {
namespace {

bool NeedsState(Op op) {
  switch (op) {
    case Op::kNew:
    case Op::kNewArray:
    case Op::kVectorBox:
    case Op::kMonitorEnter:
    case Op::kCall:
    case Op::kCallRuntime:
    case Op::kLoopEntry:
    case Op::kCheckpoint:
    case Op::kPoll:
    case Op::kGuard:
    case Op::kDeoptimize:
      return true;
    default:
      return false;
  }
}

bool HasRightSuccessors(const Block* block) {
  const size_t count = block->successors.size();
  switch (block->terminator()->op) {
    case Op::kGoto:
      return count == 1;
    case Op::kIf:
      return count == 2;
    case Op::kCatch:
      return count == 2 && block->nodes.size() > 1 &&
             block->nodes.end()[-2]->Has(kCalls) &&
             block->successors[1]->nodes.front()->Is(Op::kCaught);
    case Op::kSwitch:
      return !block->cases.empty() && std::ranges::max(block->cases) < count;
    default:
      return count == 0;
  }
}

bool IsWellTyped(const Node* node) {
  const size_t count = node->inputs.size();
  // A vector is only bits, which each operation reads in its own shape.
  if (node->IsVector()) {
    return !node->Is(Op::kPhi) || count == node->block->predecessors.size();
  }
  const auto is = [&](size_t i, Type type) {
    return i < count && node->inputs[i]->type == type;
  };
  if (node->Has(kTests)) {
    if (count < 2) return false;
    const bool agree = IsClassTest(node->condition)
                           ? is(0, Type::kRef) && is(1, Type::kLong)
                           : is(0, node->inputs[1]->type);
    if (!agree) return false;
  }
  if (node->op >= Op::kAdd && node->op <= Op::kXor && !node->Is(Op::kNeg)) {
    return count == 2 && is(0, node->type) && is(1, node->type);
  }
  if (node->op >= Op::kShl && node->op <= Op::kRotateLeft) {
    return count == 2 && is(0, node->type) && is(1, Type::kInt);
  }
  const bool is_wide =
      node->Has(kUnsafe) || (is(0, Type::kLong) && is(1, Type::kLong));
  const Type index = is_wide ? Type::kLong : Type::kInt;
  switch (node->op) {
    case Op::kPhi:
      return count == node->block->predecessors.size() &&
             std::ranges::all_of(node->inputs, [&](const Node* input) {
               return input->type == node->type;
             });
    case Op::kSelect:
      return count == 4 && is(2, node->type) && is(3, node->type);
    case Op::kLoad:
      return count == 2 && is(1, index) && node->type == TypeOf(node->cell);
    case Op::kStore:
      return count == 3 && is(1, index) && is(2, TypeOf(node->cell));
    default:
      return true;
  }
}

bool HasRightOrdering(const Node* node) {
  if (node->Is(Op::kLoad)) return node->ordering != Ordering::kRelease;
  if (node->Is(Op::kStore)) return node->ordering != Ordering::kAcquire;
  return IsAtomicUpdate(node->op) == (node->ordering != Ordering::kPlain);
}

// Whether the node's state says what the virtual object is.
bool Describes(const Node* node, const Node* name) {
  return node->state != nullptr && node->state->virtuals != nullptr &&
         std::ranges::count(node->state->virtuals->objects, name,
                            &VirtualObject::name) == 1 &&
         std::ranges::count(node->inputs, name) == 0;
}

class Verifier {
 public:
  explicit Verifier(Graph& graph)
      : graph_(graph), positions_(graph.node_count(), kNowhere) {
    uint32_t next = 0;
    ForEachNode(graph,
                [&](const Node* node) { positions_[node->id] = next++; });
  }

  std::string Verify() {
    for (const Block* block : graph_.blocks()) {
      if (const char* problem = CheckBlock(block)) {
        return "b" + std::to_string(block->id) + ": " + problem;
      }
      for (const auto* nodes : {&block->phis, &block->nodes}) {
        for (const Node* node : *nodes) {
          if (const char* problem = CheckNode(block, node)) {
            return "b" + std::to_string(block->id) + ": " +
                   words::kOps[static_cast<size_t>(node->op)] + " " + problem;
          }
        }
      }
    }
    return "";
  }

 private:
  static constexpr uint32_t kNowhere = UINT32_MAX;

  static const char* CheckBlock(const Block* block) {
    if (block->nodes.empty() || !block->terminator()->Has(kTerminates)) {
      return "no terminator";
    }
    if (!HasRightSuccessors(block)) return "wrong successors";
    for (const Block* to : block->successors) {
      if (std::ranges::count(to->predecessors, block) != 1) {
        return "one-way edge";
      }
      if (block->successors.size() > 1 && to->predecessors.size() > 1) {
        return "critical edge";
      }
    }
    for (const Block* from : block->predecessors) {
      if (std::ranges::count(from->successors, block) != 1) {
        return "one-way edge";
      }
    }
    return nullptr;
  }

  bool IsAvailable(const Node* value, const Node* user) const {
    if (value->Is(Op::kVirtual)) return Describes(user, value);
    if (value->Has(kFloating)) return true;
    if (positions_[value->id] == kNowhere || value->type == Type::kVoid) {
      return false;
    }
    return value->block == user->block
               ? positions_[value->id] < positions_[user->id]
               : value->block->Dominates(user->block);
  }

  const char* CheckNode(const Block* block, const Node* node) {
    if (node->block != block) return "names another block";
    if (node->Has(kTerminates) && node != block->terminator()) {
      return "is in mid-block";
    }
    if (NeedsState(node->op) != (node->state != nullptr) && !node->MayFault() &&
        !node->Is(Op::kCallAside)) {
      return node->state == nullptr ? "lacks a state" : "has a needless state";
    }
    if (!IsWellTyped(node)) return "has wrong inputs";
    if (!HasRightOrdering(node)) return "has a wrong ordering";
    bool available = true;
    if (node->Is(Op::kPhi)) {
      for (size_t i = 0; i < node->inputs.size(); ++i) {
        available &=
            IsAvailable(node->inputs[i], block->predecessors[i]->terminator());
      }
    } else {
      ForEachUse(node, graph_.NewVisit(), [&](const Node* value) {
        available &= IsAvailable(value, node);
      });
    }
    return available ? nullptr : "uses a value that does not dominate it";
  }

  Graph& graph_;
  std::vector<uint32_t> positions_;
};

}  // namespace

std::string VerifyGraph(Graph& graph) { return Verifier(graph).Verify(); }

}  // namespace tenon::jit
