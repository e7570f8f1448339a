#include "jit/backend/backend.h"

#include <cstddef>

#include "jit/backend/plan.h"
#include "jit/ir/graph.h"
#include "jit/regalloc/allocation.h"

namespace tenon::jit {
namespace {

// The prologue checks the stack before it builds the frame, which must
// therefore fit in the slack below the limit.
constexpr int kMaxSlots = 2000;

// Gives a `kCopy` of its own to each use of a constant that no instruction can
// take as it is. The other constants never occupy a register.
void LoadConstants(const Target& target, Graph& graph) {
  ZoneVector<Node*> original(&graph.zone());
  for (Block* block : graph.blocks()) {
    original.assign(block->nodes.begin(), block->nodes.end());
    block->nodes.clear();
    for (Node* node : original) {
      for (size_t i = 0; i < node->inputs.size(); ++i) {
        Node*& input = node->inputs[i];
        if (!input->Has(kFloating) || target.AcceptsConstant(node, i)) continue;
        input = graph.NewNode(Op::kCopy, input->type, {input});
        block->Append(input);
      }
      block->nodes.push_back(node);
    }
  }
}

}  // namespace

const char* GenerateCode(const Target& target, const Layout& layout,
                         const Request& request, Graph& graph,
                         CompiledMethod& result) {
  LoadConstants(target, graph);
  const Allocation allocation(graph, target);
  if (allocation.slot_count() > kMaxSlots) return "the frame is too large";
  return target.WriteCode({request, layout, graph, allocation, result})
             ? nullptr
             : "the code is too large";
}

}  // namespace tenon::jit
