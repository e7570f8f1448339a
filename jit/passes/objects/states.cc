#include "jit/passes/objects/states.h"

#include <cstdint>

namespace tenon::jit {

bool CanRestartAt(const Node* node) {
  if (node->Is(Op::kGuard)) {
    return node->As<Trap>() == Trap::kCheck ||
           node->As<Trap>() == Trap::kReceiver;
  }
  return node->Is(Op::kNew) || node->Is(Op::kNewArray) ||
         node->Is(Op::kCheckpoint) || node->Is(Op::kLoopEntry) ||
         node->Is(Op::kPoll);
}

bool ForbidsRestart(const Node* node) {
  return node->Has(kClobbers) || node->Is(Op::kStore);
}

void AddVirtualObjects(Graph& graph, Node* node, Describe describe) {
  Zone& zone = graph.zone();
  ZoneVector<VirtualObject> objects(&zone);
  ForEachStateValue(node, graph.NewVisit(),
                    [&](Node* value) { describe(value, objects); });
  if (objects.empty()) return;
  Node holder = {.state = node->state};
  node->state = CloneWith(graph, &holder, [&](Node* value) {
                  return describe(value, objects);
                })->state;
  Virtuals*& virtuals = node->state->virtuals;
  if (virtuals == nullptr) virtuals = zone.New<Virtuals>();
  objects.insert(objects.begin(), virtuals->objects.begin(),
                 virtuals->objects.end());
  virtuals->objects = zone.Copy<VirtualObject>(objects);
}

// Escape analysis counts its names up from zero.
Node* NameFor(Graph& graph, const Node* value, int part) {
  return graph.Floating(Op::kVirtual, Type::kRef,
                        -1 - part - 2 * int64_t{value->id});
}

}  // namespace tenon::jit
