// What becomes of virtual objects where paths meet. A loop's header is entered
// in the hope that no field changes; each back edge checks that, and names the
// fields that need a phi in the next walk.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "jit/ir/graph.h"
#include "jit/passes/objects/object_flow.h"

namespace tenon::jit {
namespace {

bool SameShape(const Node* a, const Node* b) {
  return std::ranges::equal(a->inputs, b->inputs);
}

}  // namespace

// The last step of the last walk, which like the others must see the old phis.
void ObjectFlow::RewritePhis(Block* block) {
  if (ends_[block->id] == nullptr) return;
  std::erase_if(block->phis,
                [&](Node* phi) { return ObjectOf(phi) != nullptr; });
  for (Node* phi : block->phis) {
    for (size_t i = 0; i < phi->inputs.size(); ++i) {
      Point* end = ends_[block->predecessors[i]->id];
      if (end != nullptr) phi->inputs[i] = Escape(phi->inputs[i], *end);
    }
  }
}

// Returns null if the block cannot be reached.
ObjectFlow::Point* ObjectFlow::Enter(Block* block) {
  ZoneVector<Edge> edges(&zone_);
  for (size_t i = 0; i < block->predecessors.size(); ++i) {
    const uint32_t from = block->predecessors[i]->id;
    if (ends_[from] != nullptr &&
        (only_way_out_[from] == nullptr || only_way_out_[from] == block)) {
      edges.push_back({block, i, ends_[from]});
    }
  }
  if (edges.empty() && block != graph_.entry()) return nullptr;
  auto* point = zone_.New<Point>(Point{
      block, zone_.NewArray<const Form*>(objects_.size()), nullptr, nullptr});
  if (edges.empty()) return point;

  const Point& first = *edges[0].point;
  point->locks = first.locks;
  point->restart = block->IsLoopHeader() ? nullptr : first.restart;
  if (edges.size() == 1 && !block->IsLoopHeader()) {
    point->before_trace = first.before_trace;
  }
  if (block->predecessors.size() == 1 && block->phis.empty()) {
    std::ranges::copy(first.forms, point->forms.begin());
    return point;
  }
  for (const Edge& edge : edges) {
    CompareLocks(first.locks, edge.point->locks);
    if (edge.point->restart != first.restart) point->restart = nullptr;
  }
  // An object that escapes into a phi changes what there is to merge.
  uint32_t allocations = 0;
  do {
    allocations = allocations_;
    Merge(*point, edges);
  } while (allocations != allocations_);

  if (walk_ == Walk::kRewrite) {
    for (Node* phi : new_phis_) block->Append(phi);
  }
  if (block->IsLoopHeader()) {
    starts_[block->id] = zone_.New<Point>(*point);
    point->forms = zone_.Copy<const Form*>(point->forms);
  }
  return point;
}

void ObjectFlow::Merge(Point& merged, std::span<const Edge> edges) {
  new_phis_.clear();
  for (Object* object : objects_) {
    const Form* first = edges[0].point->forms[object->number];
    const Form*& form = merged.forms[object->number] = first;
    bool all_virtual = true;
    for (const Edge& edge : edges) {
      const Form* other = edge.point->forms[object->number];
      all_virtual &= other != nullptr && other->is_virtual();
      if (form == nullptr || other == first) continue;
      if (other == nullptr || other->lost_to != nullptr) {
        form = other;
      } else if (form->lost_to == nullptr) {
        SetForm(merged, object, {.lost_to = object});
      }
    }
    if (all_virtual && (form != first || merged.block->IsLoopHeader())) {
      MergeFields(merged, object, edges, /*absorbs=*/false);
    }
  }

  for (Node* phi : merged.block->phis) {
    Object* object = object_by_node_[phi->id];
    const bool absorbs = CanAbsorb(phi, edges);
    if (object != nullptr) object->found.is_followed = absorbs;
    for (const auto& [to, index, point] : edges) {
      Node*& input = phi->inputs[index];
      if (absorbs) {
        SetForm(merged, ObjectOf(input), {.lost_to = object});
      } else {
        Escape(input, *point);
      }
    }
    if (absorbs) MergeFields(merged, object, edges, /*absorbs=*/true);
  }
}

bool ObjectFlow::CanAbsorb(const Node* phi, std::span<const Edge> edges) {
  const Object* object = object_by_node_[phi->id];
  if (object == nullptr || object->is_pinned) return false;
  return std::ranges::all_of(edges, [&](const Edge& edge) {
    const Object* input = VirtualAt(phi->inputs[edge.index], *edge.point);
    return input != nullptr && IsOnlyInput(input, object, edge);
  });
}

// Whether `input` suits the virtual `phi`, and goes into no other.
bool ObjectFlow::IsOnlyInput(const Object* input, const Object* phi,
                             const Edge& edge) const {
  return SameShape(input->allocation, phi->allocation) &&
         !IsLocked(input, *edge.point) && !input->found.is_untraced &&
         std::ranges::count_if(edge.to->phis, [&](const Node* other) {
           return ObjectOf(other->inputs[edge.index]) == input;
         }) == 1;
}

void ObjectFlow::MergeFields(Point& merged, Object* object,
                             std::span<const Edge> edges, bool absorbs) {
  // An escape on the way leaves a form with no fields, and a merge to do again.
  ZoneVector<const Form*> forms(&zone_);
  ZoneVector<Field> fields(&zone_);
  const auto include = [&](const Node* store) {
    if (std::ranges::none_of(fields, [&](const Field& field) {
          return SameCell(field.store, store);
        })) {
      fields.push_back({store, nullptr});
    }
  };
  for (const Edge& edge : edges) {
    Object* source =
        absorbs ? ObjectOf(object->node->inputs[edge.index]) : object;
    forms.push_back(edge.point->forms[source->number]);
    for (const Field& field : forms.back()->fields) include(field.store);
  }
  for (const Variable& variable : variables_) {
    if (variable.header == merged.block && variable.object == object) {
      include(variable.store);
    }
  }
  for (auto& [store, value] : fields) {
    value = FieldOf(*forms[0], store);
    Variable* variable = FindVariable(merged.block, object, store);
    if (variable == nullptr &&
        std::ranges::all_of(forms, [&](const Form* form) {
          return FieldOf(*form, store) == value;
        })) {
      continue;
    }
    // An edge that is never taken keeps the zero.
    const std::span<Node*> inputs =
        zone_.NewArray<Node*>(merged.block->predecessors.size());
    std::ranges::fill(inputs, graph_.Constant(value->type, 0));
    for (size_t i = 0; i < edges.size(); ++i) {
      inputs[edges[i].index] =
          Escape(FieldOf(*forms[i], store), *edges[i].point);
    }
    value =
        new_phis_.emplace_back(graph_.NewNode(Op::kPhi, value->type, inputs));
    if (variable != nullptr) variable->phi = value;
  }
  SetForm(merged, object, {.fields = zone_.Copy<Field>(fields)});
}

void ObjectFlow::CompareLocks(const Lock* a, const Lock* b) {
  while (a != b) {
    Object* of_a = a != nullptr ? a->elided : nullptr;
    Object* of_b = b != nullptr ? b->elided : nullptr;
    if (of_a != of_b && of_a != nullptr) Pin(of_a);
    if (of_a != of_b && of_b != nullptr) Pin(of_b);
    if (a != nullptr) a = a->older;
    if (b != nullptr) b = b->older;
  }
}

bool ObjectFlow::IsLocked(const Object* object, const Point& point) {
  const Lock* lock = point.locks;
  while (lock != nullptr && lock->elided != object) lock = lock->older;
  return lock != nullptr;
}

void ObjectFlow::CloseLoop(Point& end, const Block* header) {
  const Point& start = *starts_[header->id];
  const Edge edge = {header, header->PredecessorIndex(end.block), &end};
  CompareLocks(start.locks, end.locks);
  for (Node* phi : header->phis) {
    if (ObjectOf(phi) == nullptr) Escape(phi->inputs[edge.index], end);
  }
  // The object that is, at the end, what `object` was at the start.
  const auto successor_of = [&](Object* object) {
    Node* node = object->node;
    const bool is_phi = node->Is(Op::kPhi) && node->block == header;
    return VirtualAt(is_phi ? node->inputs[edge.index] : node, end);
  };
  const auto for_each_virtual = [&](auto visit) {
    for (Object* object : objects_) {
      const Form* form = start.forms[object->number];
      if (form != nullptr && form->is_virtual()) visit(object);
    }
  };
  for_each_virtual([&](Object* object) {
    if (const Object* last = successor_of(object)) {
      CloseFields(edge, object, *end.forms[last->number]);
    }
  });
  // Only now is it known what has escaped.
  for_each_virtual([&](Object* object) {
    const Object* last = successor_of(object);
    const bool is_phi =
        object->node->Is(Op::kPhi) && object->node->block == header;
    if (last == nullptr || (is_phi && (!last->node->block->IsInLoop(header) ||
                                       !IsOnlyInput(last, object, edge)))) {
      Pin(object);
    }
  });
}

void ObjectFlow::CloseFields(const Edge& edge, const Object* object,
                             const Form& last) {
  const Form& first = *starts_[edge.to->id]->forms[object->number];
  for (const Form* form : {&first, &last}) {
    for (const Field& field : form->fields) {
      if (FindVariable(edge.to, object, field.store) == nullptr &&
          FieldOf(first, field.store) != FieldOf(last, field.store)) {
        variables_.push_back({edge.to, object, field.store, nullptr});
        is_settled_ = false;
      }
    }
  }
  for (const auto& [header, owner, store, phi] : variables_) {
    if (header == edge.to && owner == object && phi != nullptr) {
      phi->inputs[edge.index] = Escape(FieldOf(last, store), *edge.point);
    }
  }
}

ObjectFlow::Variable* ObjectFlow::FindVariable(const Block* header,
                                               const Object* object,
                                               const Node* store) {
  const auto found = std::ranges::find_if(variables_, [&](const Variable& v) {
    return v.header == header && v.object == object && SameCell(v.store, store);
  });
  return found != variables_.end() ? &*found : nullptr;
}

}  // namespace tenon::jit
