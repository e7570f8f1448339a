// A boxed number is either new or from a cache, so to escape analysis it always
// escapes into a phi. The front end therefore marks the result with what it
// holds. Once nothing uses the box, the code that made it is dead.

#include <algorithm>
#include <cstdint>

#include "jit/ir/graph.h"
#include "jit/ir/opcodes.h"
#include "jit/passes/objects/objects.h"
#include "jit/passes/objects/states.h"
#include "jit/passes/scalar/known_memory.h"
#include "jit/passes/scalar/scalar.h"

namespace tenon::jit {
namespace {

// Returns whether the graph has any box.
bool ForwardContents(Graph& graph) {
  bool has_boxes = false;
  ForEachNode(graph, [&](Node* node) {
    has_boxes |= node->Is(Op::kBox);
    if (!node->Is(Op::kLoad) || !IsOrdinaryAccess(node)) return;
    const Node* box = node->inputs[0];
    if (box->Is(Op::kBox) && box->imm == node->imm && box->cell == node->cell) {
      node->replacement = box->inputs[1];
    }
  });
  if (has_boxes) ApplyReplacements(graph);
  return has_boxes;
}

// A box that is the input of anything is just its object.
void KeepNeededBoxes(Graph& graph) {
  ForEachNode(graph, [](const Node* node) {
    for (Node* input : node->inputs) {
      if (input->Is(Op::kBox)) input->replacement = input->inputs[0];
    }
  });
  ApplyReplacements(graph);
}

void DescribeBoxes(Graph& graph, Node* node) {
  AddVirtualObjects(
      graph, node, [&](Node* value, ZoneVector<VirtualObject>& objects) {
        if (!value->Is(Op::kBox)) return value;
        Node* name = NameFor(graph, value);
        if (std::ranges::count(objects, name, &VirtualObject::name) != 0) {
          return name;
        }
        auto* field = graph.zone().New<VirtualObject::Field>(
            value->As<int32_t>(), value->cell, value->inputs[1]);
        objects.push_back({.name = name,
                           .klass = value->inputs[2],
                           .length = 0,
                           .fields = {field, 1},
                           .is_box = true});
        return name;
      });
}

}  // namespace

void RemoveBoxes(Graph& graph) {
  if (!ForwardContents(graph)) return;
  KeepNeededBoxes(graph);
  ForEachNode(graph, [&](Node* node) { DescribeBoxes(graph, node); });
  NumberValues(graph);
}

}  // namespace tenon::jit
