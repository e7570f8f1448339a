// An object of the Vector API has no identity that a program may rely on. So
// unlike escape analysis this pass may make several objects of one, and take
// apart any that it is given.
//
// Each phi of boxes gets a twin that holds the vector. What only unboxes uses
// that, states describe it, and a use that is rarer than the box gets a box of
// its own. The boxes and phis that nothing needs any more are left for dead.

#include <algorithm>
#include <ranges>
#include <span>
#include <utility>

#include "jit/ir/graph.h"
#include "jit/ir/simplify.h"
#include "jit/passes/objects/objects.h"
#include "jit/passes/objects/states.h"
#include "jit/passes/scalar/scalar.h"

namespace tenon::jit {
namespace {

constexpr float kRarerShare = 0.6F;

ClassHandle ClassOfBox(const Node* box) {
  return box->inputs[1]->As<ClassHandle>();
}

// The state that the interpreter could go on from, just before `node`.
FrameState* RestartBefore(const Node* node) {
  for (const Node* earlier :
       std::ranges::subrange(node->block->nodes.begin(),
                             std::ranges::find(node->block->nodes, node)) |
           std::views::reverse) {
    if (CanRestartAt(earlier)) return earlier->state;
    if (ForbidsRestart(earlier)) break;
  }
  return nullptr;
}

// Whether value numbering will do without the use, once it knows the class.
bool AsksOnlyClass(const Node* user, size_t input) {
  if (!user->Has(kTests) || input > 1) return user->Is(Op::kClassOf);
  return (IsClassTest(user->condition) && user->inputs[1]->Is(Op::kClass)) ||
         user->inputs[1 - input]->IsNull();
}

class VectorBoxes {
 public:
  explicit VectorBoxes(Graph& graph)
      : graph_(graph),
        boxed_(graph.zone().NewArray<Boxed>(graph.node_count())),
        phis_(&graph.zone()) {}

  void Run() {
    FindPhis();
    for (Node* phi : phis_) AddTwin(phi);
    for (Node* phi : phis_) FillTwin(phi);
    for (Block* block : graph_.blocks()) {
      for (const Node* phi : block->phis) {
        if (BoxedOf(phi) == nullptr) {
          std::ranges::for_each(phi->inputs,
                                [&](Node* input) { KeepReal(input); });
        }
      }
      // Boxes are added meanwhile.
      for (Node* node : graph_.zone().Copy<Node*>(block->nodes)) {
        VisitUses(node);
      }
    }
    ForEachNode(graph_, [&](Node* node) {
      AddVirtualObjects(graph_, node,
                        [&](Node* value, ZoneVector<VirtualObject>& objects) {
                          return Describe(value, objects);
                        });
    });
    ApplyReplacements(graph_);
    NumberValues(graph_);
  }

 private:
  // Of a box, or a phi of boxes.
  struct Boxed {
    const Node* model = nullptr;  // A box of the class.
    Node* vector = nullptr;
    bool is_real = false;  // It has to be allocated after all.
  };

  Boxed* BoxedOf(const Node* value) const {
    return value->id < boxed_.size() && boxed_[value->id].model != nullptr
               ? &boxed_[value->id]
               : nullptr;
  }

  // Takes each phi that a box flows into, and then drops those that have an
  // input which cannot be unboxed.
  void FindPhis() {
    ForEachNode(graph_, [&](Node* node) {
      if (node->Is(Op::kVectorBox)) boxed_[node->id] = {node, node->inputs[0]};
    });
    for (bool changed = true; changed;) {
      changed = false;
      ForEachNode(graph_, [&](Node* node) {
        if (!node->Is(Op::kPhi) || BoxedOf(node) != nullptr) return;
        const auto source = std::ranges::find_if(
            node->inputs,
            [&](const Node* input) { return BoxedOf(input) != nullptr; });
        if (source == node->inputs.end()) return;
        boxed_[node->id].model = BoxedOf(*source)->model;
        phis_.push_back(node);
        changed = true;
      });
    }
    const auto drop_if_mixed = [&](const Node* phi) {
      for (size_t edge = 0; edge < phi->inputs.size(); ++edge) {
        if (!CanUnbox(phi, edge)) boxed_[phi->id] = {};
        if (BoxedOf(phi) == nullptr) return true;
      }
      return false;
    };
    while (std::erase_if(phis_, drop_if_mixed) != 0) {
    }
  }

  static bool IsSurelyOf(const Node* value, ClassHandle klass) {
    return value->Has(kNonNull) && ExactClassOf(value) == klass;
  }

  // Where a guard can see to the class of what comes by an edge, or null.
  static const Node* EntryOf(const Node* phi, size_t edge) {
    const ZoneVector<Node*>& nodes = phi->block->predecessors[edge]->nodes;
    const auto entry =
        std::ranges::find_if(nodes | std::views::reverse, [](const Node* node) {
          return !node->Is(Op::kGoto) && !node->Is(Op::kGuard) &&
                 !node->Has(kPure);
        });
    return entry != nodes.rend() && (*entry)->Is(Op::kLoopEntry) &&
                   (*entry)->As<Daring>() == Daring::kBold
               ? *entry
               : nullptr;
  }

  bool CanUnbox(const Node* phi, size_t edge) const {
    const ClassHandle klass = ClassOfBox(BoxedOf(phi)->model);
    const Node* input = phi->inputs[edge];
    if (const Boxed* boxed = BoxedOf(input)) {
      return ClassOfBox(boxed->model) == klass;
    }
    return IsSurelyOf(input, klass) ||
           (!input->Has(kFloating) && EntryOf(phi, edge) != nullptr);
  }

  Node* NewLike(const Node* model, Op op, std::span<Node* const> inputs) {
    Node* node = graph_.NewNode(op, TypeOf(model->cell), inputs);
    node->cell = model->cell;
    node->lanes = model->inputs[3]->As<uint8_t>();
    return node;
  }

  void AddTwin(Node* phi) {
    Boxed& boxed = *BoxedOf(phi);
    boxed.vector = NewLike(boxed.model, Op::kPhi, phi->inputs);
    phi->block->Append(boxed.vector);
  }

  void FillTwin(Node* phi) {
    const auto& [model, twin, is_real] = *BoxedOf(phi);
    phi->flags |= kNonNull | kExactClass;
    phi->known_class = ClassOfBox(model);
    for (size_t edge = 0; edge < phi->inputs.size(); ++edge) {
      Node*& input = twin->inputs[edge];
      if (const Boxed* boxed = BoxedOf(input)) {
        input = boxed->vector;
        continue;
      }
      Block* from = phi->block->predecessors[edge];
      if (!IsSurelyOf(input, ClassOfBox(model))) {
        for (const Test& test :
             {Test{Condition::kNotEqual, input, graph_.Null()},
              Test{Condition::kHasClass, input, model->inputs[1]}}) {
          Node* guard =
              graph_.NewNode(Op::kGuard, Type::kVoid, {test.left, test.right});
          guard->condition = test.condition;
          guard->imm = static_cast<int64_t>(Trap::kBoldLoop);
          guard->state = EntryOf(phi, edge)->state;
          from->InsertBeforeTerminator(guard);
        }
      }
      input = NewLike(model, Op::kUnbox, {&input, 1});
      input->imm = model->imm;
      from->InsertBeforeTerminator(input);
    }
  }

  void KeepReal(const Node* value) {
    Boxed* boxed = BoxedOf(value);
    if (boxed == nullptr || std::exchange(boxed->is_real, true) ||
        !value->Is(Op::kPhi)) {
      return;
    }
    for (const Node* input : value->inputs) KeepReal(input);
  }

  void VisitUses(Node* node) {
    for (size_t i = 0; i < node->inputs.size(); ++i) {
      Node*& input = node->inputs[i];
      const Boxed* boxed = BoxedOf(input);
      if (boxed == nullptr || AsksOnlyClass(node, i)) continue;
      if (node->Is(Op::kUnbox)) {
        node->replacement = boxed->vector;
        continue;
      }
      const bool takes_a_copy = node->Has(kCalls) || node->Is(Op::kReturn) ||
                                (node->Is(Op::kStore) && i == 2);
      FrameState* restart =
          takes_a_copy &&
                  node->block->frequency < kRarerShare * input->block->frequency
              ? RestartBefore(node)
              : nullptr;
      if (restart == nullptr) {
        KeepReal(input);
        continue;
      }
      input = graph_.Clone(boxed->model);
      input->inputs[0] = boxed->vector;
      input->state = restart;
      input->block = node->block;
      node->block->nodes.insert(std::ranges::find(node->block->nodes, node),
                                input);
    }
  }

  Node* Describe(Node* value, ZoneVector<VirtualObject>& objects) {
    const Boxed* boxed = BoxedOf(value);
    if (boxed == nullptr || boxed->is_real) return value;
    Node* name = NameFor(graph_, value);
    if (std::ranges::count(objects, name, &VirtualObject::name) != 0) {
      return name;
    }
    const Node* model = boxed->model;
    const Cell element = model->As<Payload>() == Payload::kBooleans
                             ? Cell::kBoolean
                             : model->cell;
    Node* array = NameFor(graph_, value, 1);
    auto* payload = graph_.zone().New<VirtualObject::Field>(kPayloadOffset,
                                                            Cell::kRef, array);
    auto* lanes = graph_.zone().New<VirtualObject::Field>(
        FirstElementOffset(element), element, boxed->vector,
        static_cast<uint8_t>(SizeOf(model->cell)));
    objects.push_back({name, model->inputs[1], 0, {payload, 1}});
    objects.push_back(
        {array, model->inputs[2], model->inputs[3]->As<uint8_t>(), {lanes, 1}});
    return name;
  }

  Graph& graph_;
  std::span<Boxed> boxed_;  // By node.
  ZoneVector<Node*> phis_;
};

}  // namespace

void RemoveVectorBoxes(Graph& graph) {
  if (graph.has_lasting_vectors()) VectorBoxes(graph).Run();
}

}  // namespace tenon::jit
