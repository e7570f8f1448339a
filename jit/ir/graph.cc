#include "jit/ir/graph.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace tenon::jit {
namespace {

FrameState* CloneWith(Zone& zone, FrameState* state,
                      FunctionRef<Node*(Node*)> map) {
  if (state == nullptr) return nullptr;
  FrameState* copy = CloneWithoutCallers(zone, *state);
  copy->caller = CloneWith(zone, state->caller, map);
  for (Node*& value : copy->values) {
    if (value != nullptr) value = map(value);
  }
  if (copy->virtuals == nullptr) return copy;
  for (const VirtualObject& object : copy->virtuals->objects) {
    for (auto& field : object.fields) field.value = map(field.value);
  }
  return copy;
}

}  // namespace

void Block::RemovePredecessor(size_t index) {
  const auto position = static_cast<ptrdiff_t>(index);
  predecessors.erase(predecessors.begin() + position);
  for (Node* phi : phis) {
    std::shift_left(phi->inputs.begin() + position, phi->inputs.end(), 1);
    phi->inputs = phi->inputs.first(predecessors.size());
  }
}

void Graph::Clear() {
  blocks_.clear();
  constants_.clear();
  node_count_ = 0;
  has_lasting_vectors_ = false;
}

Block* Graph::NewBlock(float frequency) {
  Block* block = zone_.New<Block>(&zone_);
  block->id = static_cast<uint32_t>(blocks_.size());
  block->frequency = frequency;
  blocks_.push_back(block);
  return block;
}

Node* Graph::NewNode(Op op, Type type, std::span<Node* const> inputs) {
  Node* node = zone_.New<Node>();
  node->op = op;
  node->type = type;
  node->origin = origin_;
  node->id = node_count_++;
  node->inputs = zone_.Copy<Node*>(inputs);
  return node;
}

Node* Graph::NewFence(FenceKind kind, Node* object) {
  Node* fence = NewNode(Op::kFence, Type::kVoid,
                        std::span(&object, object != nullptr ? 1 : 0));
  fence->imm = static_cast<int64_t>(kind);
  return fence;
}

Node* Graph::Clone(const Node* node) {
  Node* clone = zone_.New<Node>(*node);
  clone->id = node_count_++;
  clone->inputs = zone_.Copy<Node*>(node->inputs);
  clone->spare_inputs = 0;
  clone->block = nullptr;
  return clone;
}

// The room doubles, since a loop around a switch has a back edge for each case.
void Graph::AddInput(Node* node, Node* input) {
  const size_t count = node->inputs.size();
  Node** room = node->inputs.data();
  if (node->spare_inputs == 0) {
    node->spare_inputs =
        static_cast<uint8_t>(std::clamp<size_t>(count, 1, UINT8_MAX));
    room = zone_.NewArray<Node*>(count + node->spare_inputs).data();
    std::ranges::copy(node->inputs, room);
  }
  --node->spare_inputs;
  node->inputs = std::span(room, count + 1);
  node->inputs.back() = input;
}

Node* Graph::Floating(Op op, Type type, int64_t imm) {
  for (auto [it, end] = constants_.equal_range(imm); it != end; ++it) {
    if (it->second->op == op && it->second->type == type) return it->second;
  }
  Node* node = NewNode(op, type);
  node->imm = imm;
  if (op == Op::kObject) node->flags = kNonNull;
  constants_.emplace(imm, node);
  return node;
}

Node* Graph::Constant(Type type, int64_t bits) {
  if (type == Type::kInt) bits = static_cast<int32_t>(bits);
  if (type == Type::kFloat) bits = static_cast<uint32_t>(bits);
  return Floating(Op::kConstant, type, bits);
}

FrameState* CloneWithoutCallers(Zone& zone, const FrameState& state) {
  auto* copy = zone.New<FrameState>(state);
  copy->values = zone.Copy<Node*>(state.values);
  if (state.virtuals == nullptr) return copy;
  copy->virtuals = zone.New<Virtuals>(
      Virtuals{zone.Copy<VirtualObject>(state.virtuals->objects),
               state.virtuals->locks});
  for (VirtualObject& object : copy->virtuals->objects) {
    object.fields = zone.Copy<VirtualObject::Field>(object.fields);
  }
  return copy;
}

Node* CloneWith(Graph& graph, const Node* node, FunctionRef<Node*(Node*)> map) {
  Node* clone = graph.Clone(node);
  for (Node*& input : clone->inputs) input = map(input);
  clone->state = CloneWith(graph.zone(), node->state, map);
  return clone;
}

void ApplyReplacements(Graph& graph) {
  const auto is_replaced = [](Node* node) {
    return node->replacement != nullptr;
  };
  for (Block* block : graph.blocks()) {
    std::erase_if(block->phis, is_replaced);
    std::erase_if(block->nodes, is_replaced);
  }
  const uint32_t stamp = graph.NewVisit();
  ForEachNode(graph, [&](Node* node) {
    ForEachUse(node, stamp, [](Node*& use) { use = Resolve(use); });
  });
}

std::span<uint32_t> CountUses(Graph& graph) {
  const auto counts = graph.zone().NewArray<uint32_t>(graph.node_count());
  const uint32_t stamp = graph.NewVisit();
  ForEachNode(graph, [&](Node* node) {
    ForEachUse(node, stamp, [&](Node* use) { ++counts[use->id]; });
  });
  return counts;
}

}  // namespace tenon::jit
