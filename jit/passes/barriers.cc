#include "jit/passes/barriers.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include "jit/ir/bit_set.h"
#include "jit/ir/graph.h"

namespace tenon::jit {
namespace {

// How many earlier accesses a load is compared with.
constexpr size_t kLookBack = 32;

bool HasStrongBarrier(const Node* node) {
  return node->Has(kBarrier) && !node->Has(kWeak);
}

// Cuts the graph into stretches: trees of code that are entered at the top and
// have no safepoint. A safepoint is the first node of a new one.
class Stretches {
 public:
  explicit Stretches(Graph& graph)
      : numbers_(graph.zone().NewArray<uint32_t>(graph.node_count())) {
    uint32_t last = 0;
    for (const Block* block : graph.blocks()) {
      uint32_t number = block->predecessors.size() == 1
                            ? numbers_[block->predecessors[0]->terminator()->id]
                            : ++last;
      for (const Node* node : block->nodes) {
        if (node->MayResume()) number = ++last;
        numbers_[node->id] = number;
      }
    }
  }

  // False for a phi or a constant and a node in a block.
  bool AreSame(const Node* a, const Node* b) const {
    return numbers_[a->id] == numbers_[b->id];
  }

 private:
  std::span<uint32_t> numbers_;
};

// Whether `user` reads only what an old copy of its input still has.
bool AcceptsOldCopy(const Node* user, size_t input) {
  if (user->Is(Op::kClassOf) || user->Is(Op::kArrayLength)) return true;
  if (!user->Has(kTests) || input > 1) return false;
  return IsClassTest(user->condition) || user->inputs[1 - input]->IsNull();
}

// The value that is null whenever `node` deoptimises, if there is one.
const Node* NullInStateOf(const Node* node) {
  return node->Is(Op::kGuard) && node->condition == Condition::kNotEqual &&
                 node->inputs[1]->IsNull()
             ? node->inputs[0]
             : nullptr;
}

bool IsSameSlot(const Node* a, const Node* b) {
  return a->inputs[0] == b->inputs[0] && a->Index() == b->Index() &&
         a->imm == b->imm && a->Has(kUnsafe) == b->Has(kUnsafe);
}

}  // namespace

void RemoveUnusedBarriers(Graph& graph) {
  const Stretches stretches(graph);
  BitSet needed(graph.zone(), graph.node_count());
  const uint32_t stamp = graph.NewVisit();
  ForEachNode(graph, [&](const Node* user) {
    for (size_t i = 0; i < user->inputs.size(); ++i) {
      const Node* value = user->inputs[i];
      if (!AcceptsOldCopy(user, i) || !stretches.AreSame(value, user)) {
        needed.Add(value->id);
      }
    }
    // A state that is only partly counted here must be seen again by others.
    const Node* null = NullInStateOf(user);
    ForEachStateValue(user, null == nullptr ? stamp : graph.NewVisit(),
                      [&](const Node* value) {
                        if (value != null) needed.Add(value->id);
                      });
  });
  ForEachNode(graph, [&](Node* node) {
    if (node->Is(Op::kLoad) && HasStrongBarrier(node) &&
        !needed.Contains(node->id)) {
      node->flags &= ~kBarrier;
    }
  });
}

void RemoveRepeatedBarriers(Graph& graph) {
  const Stretches stretches(graph);
  ZoneVector<const Node*> earlier(&graph.zone());
  const auto is_settled = [&](const Node* load) {
    const Node* base = load->inputs[0];
    if ((base->Is(Op::kNew) || base->Is(Op::kNewArray)) &&
        stretches.AreSame(base, load)) {
      return true;
    }
    return std::ranges::any_of(
        std::span(earlier).last(std::min(earlier.size(), kLookBack)),
        [&](const Node* access) {
          return IsSameSlot(access, load) && stretches.AreSame(access, load) &&
                 access->block->Dominates(load->block);
        });
  };
  ForEachNode(graph, [&](Node* node) {
    if (!HasStrongBarrier(node)) return;
    if (node->Is(Op::kLoad) && is_settled(node)) {
      node->flags &= ~kBarrier;
    } else {
      earlier.push_back(node);
    }
  });
}

void BarrierCounts::Record(std::string_view step, const Graph& graph) {
  int64_t count = 0;
  ForEachNode(graph, [&](const Node* node) {
    count += node->Is(Op::kLoad) && node->Has(kBarrier) ? 1 : 0;
  });
  if (step == "translation") {
    *this = {.parsed = count};
  } else if (count > emitted) {
    copied += count - emitted;
  } else {
    (step == kLookingDown ? removed_looking_down : removed_looking_up) +=
        emitted - count;
  }
  emitted = count;
}

}  // namespace tenon::jit
