// What the states of nodes say of virtual objects.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include "jit/ir/graph.h"
#include "jit/passes/objects/object_flow.h"

namespace tenon::jit {

void ObjectFlow::Describe(Node* node, const Point& point) {
  if (walk_ == Walk::kSketch) return;
  described_.clear();
  FrameState* state = Translate(node->state, point);
  ZoneVector<ElidedLock> locks(&zone_);
  uint32_t real_locks = 0;
  for (const Lock* lock = point.locks; lock != nullptr; lock = lock->older) {
    if (lock->elided == nullptr) {
      ++real_locks;
    } else {
      locks.insert(locks.begin(),
                   {NameOf(lock->elided->node, point), real_locks});
    }
  }
  ZoneVector<VirtualObject> objects(&zone_);
  // NOLINTNEXTLINE(modernize-loop-convert): the list grows meanwhile.
  for (size_t i = 0; i < described_.size(); ++i) {
    Object* object = described_[i];
    const std::span<const Field> known = FormOf(object, point).fields;
    const auto fields = zone_.NewArray<VirtualObject::Field>(known.size());
    size_t count = 0;
    for (const auto& [store, value] : known) {
      if (value->IsConstant(0)) continue;
      const int64_t offset =
          store->imm + (store->Index()->imm << graph_.SizeShift(store->cell));
      fields[count++] = {static_cast<int32_t>(offset), store->cell,
                         NameOf(value, point)};
    }
    const std::span<Node*> shape = object->allocation->inputs;
    objects.push_back({NameOf(object->node, point), shape[0],
                       shape.size() > 1 ? shape[1]->As<int32_t>() : 0,
                       fields.first(count)});
  }
  if (HideUntraced(node, point) || walk_ != Walk::kRewrite) return;
  node->state = state;
  if (objects.empty()) return;
  node->state = zone_.New<FrameState>(*state);
  node->state->virtuals = zone_.New<Virtuals>(Virtuals{
      zone_.Copy<VirtualObject>(objects), zone_.Copy<ElidedLock>(locks)});
}

// Returns whether the node has got an earlier state for that. A trap from there
// makes the next compilation keep the trace.
bool ObjectFlow::HideUntraced(Node* node, const Point& point) {
  const bool traps = node->Is(Op::kGuard) || node->Is(Op::kDeoptimize);
  for (Object* object : described_) {
    if (!object->found.is_untraced) continue;
    if (point.before_trace == nullptr ||
        !(traps || node->Is(Op::kCheckpoint))) {
      Pin(object);
      continue;
    }
    if (walk_ == Walk::kRewrite) {
      node->state = point.before_trace->state;
      if (traps) node->imm = static_cast<int64_t>(Trap::kIntrinsic);
    }
    return true;
  }
  return false;
}

// States are shared, so one that has to change is copied.
FrameState* ObjectFlow::Translate(FrameState* state, const Point& point) {
  if (state == nullptr) return nullptr;
  FrameState* result = state;
  const auto unshare = [&] {
    if (result != state) return;
    result = zone_.New<FrameState>(*state);
    result->values = zone_.Copy<Node*>(state->values);
  };
  for (size_t i = 0; i < state->values.size(); ++i) {
    Node* value = state->values[i];
    Node* described = value != nullptr ? NameOf(value, point) : nullptr;
    if (described == value || walk_ != Walk::kRewrite) continue;
    unshare();
    result->values[i] = described;
  }
  if (FrameState* caller = Translate(state->caller, point);
      caller != state->caller) {
    unshare();
    result->caller = caller;
  }
  return result;
}

Node* ObjectFlow::NameOf(Node* value, const Point& point) {
  Object* object = ObjectOf(value);
  if (object == nullptr) return ValueOf(value);
  if (Node* real = FormOf(object, point).real) return real;
  if (std::ranges::count(described_, object) == 0) described_.push_back(object);
  return graph_.Floating(Op::kVirtual, Type::kRef, object->number);
}

}  // namespace tenon::jit
