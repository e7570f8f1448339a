#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>

#include "jit/ir/control_flow.h"
#include "jit/ir/graph.h"
#include "jit/ir/simplify.h"
#include "jit/passes/objects/object_flow.h"
#include "jit/passes/objects/objects.h"
#include "jit/passes/objects/states.h"
#include "jit/passes/scalar/scalar.h"

namespace tenon::jit {
namespace {

constexpr size_t kMaxObjects = 200;
constexpr int kMaxWalks = 10;
// An object stays put if it would be allocated in more places, or this often.
constexpr uint32_t kMaxEscapes = 3;
constexpr float kMaxEscapeShare = 0.8F;

bool IsAllocation(const Node* node) {
  return node->Is(Op::kNew) || node->Is(Op::kNewArray);
}

bool CanBeVirtual(const Node* allocation) {
  if (allocation->Is(Op::kNew)) {
    return !allocation->Has(kWeak) && allocation->imm <= kMaxVirtualSize;
  }
  const Node* length = allocation->inputs[1];
  return length->IsConstant() && length->As<uint64_t>() <= kMaxVirtualLength;
}

bool IsReducible(const Graph& graph) {
  return std::ranges::all_of(graph.blocks(), [](const Block* block) {
    return std::ranges::all_of(block->predecessors, [&](const Block* from) {
      return from->id < block->id || block->Dominates(from);
    });
  });
}

}  // namespace

void ReplaceObjects(Graph& graph) {
  if (!ObjectFlow(graph).Run()) return;
  RemoveCopies(graph);
  NumberValues(graph);
}

ObjectFlow::ObjectFlow(Graph& graph)
    : graph_(graph),
      zone_(graph.zone()),
      objects_(&zone_),
      object_by_node_(zone_.NewArray<Object*>(graph.node_count())),
      variables_(&zone_),
      new_phis_(&zone_),
      described_(&zone_) {}

bool ObjectFlow::Run() {
  FindObjects();
  if (objects_.empty() || !IsReducible(graph_)) return false;
  const size_t block_count = graph_.blocks().size();
  values_ = zone_.NewArray<Node*>(object_by_node_.size());
  ends_ = zone_.NewArray<Point*>(block_count);
  starts_ = zone_.NewArray<Point*>(block_count);
  only_way_out_ = zone_.NewArray<Block*>(block_count);
  if (!Settle(Walk::kSketch) || !Settle(Walk::kCheck)) return false;
  walk_ = Walk::kRewrite;
  WalkGraph();
  for (Block* block : graph_.blocks()) RewritePhis(block);
  bool removed_edges = false;
  for (Block* block : graph_.blocks()) {
    if (const Block* way = only_way_out_[block->id]) {
      KeepOnlySuccessor(graph_, block, block->successors[0] == way ? 0 : 1);
      removed_edges = true;
    }
  }
  if (removed_edges) AnalyzeControlFlow(graph_);
  return true;
}

void ObjectFlow::FindObjects() {
  ForEachNode(graph_, [&](Node* node) {
    Node* allocation = nullptr;
    if (IsAllocation(node) && CanBeVirtual(node)) {
      allocation = node;
    } else if (node->Is(Op::kPhi)) {
      for (const Node* input : node->inputs) {
        const Object* source = object_by_node_[input->id];
        if (source != nullptr) allocation = source->allocation;
      }
    }
    if (allocation == nullptr || objects_.size() == kMaxObjects) return;
    object_by_node_[node->id] = objects_.emplace_back(zone_.New<Object>(
        Object{node, allocation, static_cast<uint32_t>(objects_.size())}));
  });
}

// Walks until nothing more is learnt. Returns whether anything is left to do.
bool ObjectFlow::Settle(Walk walk) {
  walk_ = walk;
  for (int count = 0; count < kMaxWalks; ++count) {
    is_settled_ = true;
    WalkGraph();
    PinUnprofitable();
    if (std::ranges::all_of(objects_, [](const Object* object) {
          return object->is_pinned || object->node->Is(Op::kPhi);
        })) {
      return false;
    }
    if (is_settled_) return true;
  }
  return false;
}

void ObjectFlow::WalkGraph() {
  std::ranges::fill(values_, nullptr);
  std::ranges::fill(ends_, nullptr);
  std::ranges::fill(only_way_out_, nullptr);
  for (Object* object : objects_) object->found = {};
  for (Variable& variable : variables_) variable.phi = nullptr;
  for (Block* block : graph_.blocks()) {
    Point* point = ends_[block->id] = Enter(block);
    if (point == nullptr) continue;
    WalkBlock(*point);
    for (const Block* to : block->successors) {
      if (to->id <= block->id) CloseLoop(*point, to);
    }
  }
}

void ObjectFlow::PinUnprofitable() {
  for (Object* object : objects_) {
    const auto& found = object->found;
    if (found.escapes == 0) continue;
    const bool is_common = found.escape_frequency >=
                           kMaxEscapeShare * object->node->block->frequency;
    if (found.escapes > kMaxEscapes ||
        (is_common && (!found.gains_by_waiting || found.escapes > 1))) {
      Pin(object);
    }
  }
}

void ObjectFlow::WalkBlock(Point& point) {
  ZoneVector<Node*> taken(&zone_);
  if (walk_ == Walk::kRewrite) taken.swap(point.block->nodes);
  for (Node* node : walk_ == Walk::kRewrite ? taken : point.block->nodes) {
    if (!Dissolve(node, point)) Keep(node, point);
  }
}

// Returns false if the node has to stay.
bool ObjectFlow::Dissolve(Node* node, Point& point) {
  if (node->Has(kTests)) return DissolveTest(node, point);
  switch (node->op) {
    case Op::kNew:
    case Op::kNewArray: {
      Object* object = object_by_node_[node->id];
      if (object == nullptr || object->is_pinned) return false;
      Describe(node, point);
      point.restart = node;
      object->found.is_followed = true;
      object->found.passed_before = passed_;
      SetForm(point, object, {});
      return true;
    }
    case Op::kMonitorEnter:
    case Op::kMonitorExit:
    case Op::kNewestLock:
      return DissolveLock(node, point);
    case Op::kCall:
      return node->Has(kTraces) && DissolveTrace(node, point);
    case Op::kFence:
      return !node->inputs.empty() &&
             VirtualAt(node->inputs[0], point) != nullptr;
    case Op::kLoad:
    case Op::kStore:
    case Op::kClassOf:
    case Op::kArrayLength: {
      Object* object = VirtualAt(node->inputs[0], point);
      return object != nullptr && DissolveAccess(node, object, point);
    }
    default:
      return false;
  }
}

bool ObjectFlow::DissolveAccess(Node* node, Object* object, Point& point) {
  const Node* allocation = object->allocation;
  const bool is_array = allocation->Is(Op::kNewArray);
  if (node->Is(Op::kClassOf) || node->Is(Op::kArrayLength)) {
    if (node->Is(Op::kArrayLength) && !is_array) return false;
    values_[node->id] = allocation->inputs[node->Is(Op::kClassOf) ? 0 : 1];
    return true;
  }
  const Node* index = node->Index();
  if (node->Has(kUnsafe) || !index->IsConstant() ||
      node->Has(kElement) != is_array ||
      (is_array &&
       index->As<uint64_t>() >= allocation->inputs[1]->As<uint64_t>())) {
    return false;
  }
  const Form& form = FormOf(object, point);
  const size_t place =
      std::ranges::find_if(
          form.fields,
          [&](const Field& field) { return SameCell(field.store, node); }) -
      form.fields.begin();
  if (node->Is(Op::kLoad)) {
    // A field that no store has set may be one that the trace would have.
    if (object->found.is_untraced && place == form.fields.size()) Pin(object);
    values_[node->id] = FieldOf(form, node);
    return true;
  }
  Node* value = ValueOf(node->inputs[2]);
  if (node->cell < Cell::kInt) {
    Node* narrow = graph_.NewNode(Op::kNarrow, Type::kInt, {value});
    narrow->cell = node->cell;
    value = Simplify(graph_, narrow);
    if (value == narrow) Emit(narrow, point);
  }
  if (node->cell == Cell::kRef && !value->IsNull()) {
    const Passed& before = object->found.passed_before;
    object->found.gains_by_waiting =
        before.allocations != passed_.allocations &&
        before.calls == passed_.calls;
  }
  const std::span<Field> fields =
      zone_.NewArray<Field>(std::max(form.fields.size(), place + 1));
  std::ranges::copy(form.fields, fields.begin());
  fields[place] = {node, value};
  SetForm(point, object, {.fields = fields});
  return true;
}

// The locks that a replaced frame came with are real, and are not in the list.
bool ObjectFlow::DissolveLock(Node* node, Point& point) {
  if (node->Is(Op::kMonitorEnter)) {
    Object* object = VirtualAt(node->inputs[0], point);
    point.locks = zone_.New<Lock>(Lock{object, point.locks});
    return object != nullptr;
  }
  if (point.locks == nullptr) return false;
  const Object* elided = point.locks->elided;
  if (node->Is(Op::kMonitorExit)) {
    point.locks = point.locks->older;
  } else if (elided != nullptr) {
    values_[node->id] = elided->node;
  }
  return elided != nullptr;
}

// No other value can be the same as a virtual object. What its fields hold may
// settle a test too.
bool ObjectFlow::DissolveTest(Node* node, Point& point) {
  if (node->IsVector()) return false;
  const Object* left = VirtualAt(node->inputs[0], point);
  const Object* right = VirtualAt(node->inputs[1], point);
  Test known = {node->condition, ValueOf(node->inputs[0]),
                ValueOf(node->inputs[1])};
  std::optional<bool> outcome;
  if (known.left->Has(kFloating) && known.right->Has(kFloating)) {
    outcome = SimplifyTest(graph_, known);
  } else if (!IsClassTest(node->condition) &&
             (left != nullptr || right != nullptr)) {
    outcome = (left == right) == (node->condition == Condition::kEqual);
  } else if (left != nullptr) {
    known.left = left->allocation;
    outcome = SimplifyTest(graph_, known);
  }
  if (!outcome) return false;
  if (node->Is(Op::kGuard)) return *outcome;
  if (node->Is(Op::kSelect)) {
    values_[node->id] = ValueOf(node->inputs[*outcome ? 2 : 3]);
  } else {
    only_way_out_[point.block->id] = point.block->successors[*outcome ? 0 : 1];
    Emit(node, point);
  }
  return true;
}

// In another loop than its allocation, it could be seen in the next iteration.
bool ObjectFlow::DissolveTrace(const Node* call, Point& point) {
  Object* exception = VirtualAt(call->inputs[1], point);
  if (exception == nullptr || exception->node != exception->allocation ||
      exception->node->block->loop != point.block->loop ||
      point.restart == nullptr || !point.restart->Is(Op::kCheckpoint)) {
    return false;
  }
  exception->found.is_untraced = true;
  point.before_trace = point.restart;
  return true;
}

void ObjectFlow::Keep(Node* node, Point& point) {
  for (Node*& input : node->inputs) {
    Node* real = Escape(input, point);
    if (walk_ == Walk::kRewrite) input = real;
  }
  if (node->state != nullptr) Describe(node, point);
  Emit(node, point);
  if (node->Has(kCalls)) ++passed_.calls;
  if (IsAllocation(node)) ++passed_.allocations;
  if (CanRestartAt(node)) {
    point.restart = node;
  } else if (ForbidsRestart(node)) {
    point.restart = point.before_trace = nullptr;
  }
}

void ObjectFlow::Pin(Object* object) {
  object->is_pinned = true;
  is_settled_ = false;
}

Node* ObjectFlow::ValueOf(Node* value) const {
  const bool is_known =
      value->id < values_.size() && values_[value->id] != nullptr;
  return is_known ? values_[value->id] : value;
}

ObjectFlow::Object* ObjectFlow::ObjectOf(Node* value) const {
  const uint32_t id = ValueOf(value)->id;
  Object* object = id < object_by_node_.size() ? object_by_node_[id] : nullptr;
  return object != nullptr && object->found.is_followed ? object : nullptr;
}

const ObjectFlow::Form& ObjectFlow::FormOf(Object* object, const Point& point) {
  const Form* form = point.forms[object->number];
  if (form == nullptr) form = zone_.New<Form>(Form{.lost_to = object});
  if (form->lost_to != nullptr) Pin(form->lost_to);
  return *form;
}

ObjectFlow::Object* ObjectFlow::VirtualAt(Node* value, const Point& point) {
  Object* object = ObjectOf(value);
  return object != nullptr && FormOf(object, point).is_virtual() ? object
                                                                 : nullptr;
}

void ObjectFlow::SetForm(Point& point, const Object* object, Form form) {
  point.forms[object->number] = zone_.New<Form>(form);
}

bool ObjectFlow::SameCell(const Node* a, const Node* b) {
  return a->imm == b->imm && a->Index() == b->Index() && a->cell == b->cell;
}

Node* ObjectFlow::FieldOf(const Form& form, const Node* access) const {
  for (const auto& [store, value] : form.fields) {
    if (SameCell(store, access)) return value;
  }
  return graph_.Constant(TypeOf(access->cell), 0);
}

bool ObjectFlow::HoldsObjects(const Form& form) const {
  return std::ranges::any_of(form.fields, [&](const Field& field) {
    return ObjectOf(field.value) != nullptr;
  });
}

// What is added to a finished block leaves a loop's entry at its end.
void ObjectFlow::Emit(Node* node, const Point& point) {
  if (walk_ != Walk::kRewrite) return;
  ZoneVector<Node*>& nodes = point.block->nodes;
  auto place = nodes.end();
  if (!nodes.empty() && nodes.back()->Has(kTerminates)) {
    --place;
    if (place != nodes.begin() && place[-1]->Is(Op::kLoopEntry)) --place;
  }
  node->block = point.block;
  nodes.insert(place, node);
}

// If the allocation deoptimises, as it does in a full heap, the interpreter
// goes on from the restart, and what has been allocated since is garbage.
Node* ObjectFlow::Escape(Node* value, Point& point) {
  Object* object = ObjectOf(value);
  if (object == nullptr) return ValueOf(value);
  const Form& form = FormOf(object, point);
  if (form.real != nullptr) return form.real;
  if (!form.is_virtual()) return value;
  if (point.restart == nullptr || IsLocked(object, point) ||
      object->found.is_untraced) {
    Pin(object);
  }
  ++allocations_;
  ++object->found.escapes;
  object->found.escape_frequency += point.block->frequency;
  Node* real = graph_.Clone(object->allocation);
  if (point.restart != nullptr) real->state = point.restart->state;
  SetForm(point, object, {.real = real});

  // What it holds comes first if it can, so that the stores are initialising.
  for (const Field& field : form.fields) {
    const Object* held = VirtualAt(field.value, point);
    if (held != nullptr && !HoldsObjects(*point.forms[held->number])) {
      Escape(field.value, point);
    }
  }
  Emit(real, point);
  bool has_stores = false;
  for (const Field& field : form.fields) {
    Node* held = Escape(field.value, point);
    if (walk_ != Walk::kRewrite || held->IsConstant(0)) continue;
    Node* store = graph_.Clone(field.store);
    store->ordering = Ordering::kPlain;
    store->inputs[0] = real;
    store->inputs[2] = held;
    Emit(store, point);
    has_stores = true;
  }
  // In place of the constructor's fence, and of the stores' own orderings.
  if (has_stores) Emit(graph_.NewFence(FenceKind::kStoreStore, real), point);
  return real;
}

}  // namespace tenon::jit
