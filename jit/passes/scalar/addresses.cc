// An access to an element takes an addition for its index and another to find
// the array. Those to a[i], a[i + 1] and so on, as unrolling makes them, can
// instead share the address of the first, until a safepoint may move the array.
//
// Both indices are in bounds, so the one is exactly the other plus the
// difference of their constants, whether or not a sum has wrapped around.

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <initializer_list>

#include "jit/ir/bit_set.h"
#include "jit/ir/graph.h"
#include "jit/ir/opcodes.h"
#include "jit/passes/scalar/known_memory.h"
#include "jit/passes/scalar/scalar.h"

namespace tenon::jit {
namespace {

constexpr int64_t kMaxDistance = 1 << 16;
// Each address takes a register.
constexpr size_t kMaxAnchors = 6;

// An index, as a value plus a constant.
struct Sum {
  explicit Sum(Node* index) : value(index) {
    if (index->Is(Op::kAdd) && index->inputs[1]->IsConstant()) {
      value = index->inputs[0];
      constant = index->inputs[1]->imm;
    }
  }

  Node* value;
  int64_t constant = 0;
};

// The first access of a group.
struct Anchor {
  bool Serves(const Node* other) const {
    const Sum wanted(other->Index());
    return other->inputs[0] == array && other->cell == access->cell &&
           wanted.value == index.value &&
           std::abs(wanted.constant - index.constant) < kMaxDistance;
  }

  Node* access;
  const Node* array;
  Sum index;
  Node* address = nullptr;  // Once a second access has joined it.
};

// The barrier of a store needs to know the object.
bool IsAddressableElement(const Node* node) {
  return IsAccess(node->op) && node->Has(kElement) &&
         (node->cell != Cell::kRef || node->Is(Op::kLoad)) &&
         IsOrdinaryAccess(node) && !node->Index()->IsConstant();
}

void Redirect(Graph& graph, Node* access, const Anchor& anchor) {
  access->imm += (Sum(access->Index()).constant - anchor.index.constant) *
                 graph.SizeOf(access->cell);
  access->inputs[0] = anchor.address;
  access->inputs[1] = graph.Int(0);
}

// The machine adds a base, an index and a displacement for nothing.
void AbsorbSums(Node* access) {
  const auto take_constant = [&](Node*& part) {
    if (!part->Is(Op::kAdd) || !part->inputs[1]->IsConstant() ||
        std::abs(part->inputs[1]->imm / 2) >= kMaxDistance) {
      return;
    }
    access->imm += part->inputs[1]->imm;
    part = part->inputs[0];
  };
  Node*& base = access->inputs[0];
  Node*& index = access->inputs[1];
  if (base->type == Type::kLong) take_constant(base);
  if (base->Is(Op::kAdd) && index->IsConstant(0)) {
    index = base->inputs[1];
    base = base->inputs[0];
  }
  take_constant(index);
}

// Nothing moves while such a loop runs, so it can take the address of each
// array once, before it starts.
class LoopAddresses {
 public:
  LoopAddresses(Graph& graph, Block* header)
      : graph_(graph),
        header_(header),
        addresses_(&graph.zone()),
        derived_(&graph.zone()) {}

  void Rewrite(Node* access) {
    Node* array = access->inputs[0];
    if (array->type != Type::kRef || access->Index()->IsConstant() ||
        !IsOutside(array)) {
      return;
    }
    // A buffer adds its own offset to each position.
    Node* index = access->Index();
    const bool has_start =
        access->Has(kUnsafe) && index->Is(Op::kAdd) &&
        !index->inputs[1]->IsConstant() &&
        IsOutside(index->inputs[0]) != IsOutside(index->inputs[1]);
    const size_t start = has_start && IsOutside(index->inputs[1]) ? 1 : 0;
    Node* address =
        AddressOf(access, has_start ? index->inputs[start] : graph_.Long(0));
    if (address == nullptr) return;
    access->inputs[0] = address;
    access->flags &= ~kNullableBase;
    if (has_start) access->inputs[1] = index->inputs[1 - start];
    if (index->type == Type::kInt) ShareIndex(access);
  }

 private:
  bool IsOutside(const Node* value) const {
    return value->Has(kFloating) || value->block->loop != header_;
  }

  // For an index `((x + a) << shift) + b`, as the copies of a loop have. A sum
  // that had wrapped around upwards would be negative, and no index.
  void ShareIndex(Node* access) {
    const Sum outer(access->Index());
    const bool is_scaled = outer.value->Is(Op::kShl) &&
                           outer.value->inputs[1]->IsConstant() &&
                           outer.value->inputs[1]->imm < 8;
    const int64_t shift = is_scaled ? outer.value->inputs[1]->imm : 0;
    const Sum inner(is_scaled ? outer.value->inputs[0] : outer.value);
    const int64_t added = inner.constant * (1 << shift) + outer.constant;
    if (added <= 0 || added >= kMaxDistance || IsOutside(inner.value)) return;
    Node* value = inner.value;
    if (is_scaled) {
      value = Derived(Op::kShl, Type::kInt,
                      {value, graph_.Constant(Type::kInt, shift)});
    }
    access->inputs[1] = Derived(Op::kConvert, Type::kLong, {value});
    access->imm += added * graph_.SizeOf(access->cell);
  }

  Node* AddressOf(const Node* access, Node* start) {
    const uint32_t flags = kUnsafe | (access->flags & kNullableBase);
    const std::array inputs = {access->inputs[0], start};
    for (Node* address : addresses_) {
      if (std::ranges::equal(address->inputs, inputs) &&
          address->flags == flags) {
        return address;
      }
    }
    if (addresses_.size() == kMaxAnchors) return nullptr;
    Node* address = graph_.NewNode(Op::kAddressOf, Type::kLong, inputs);
    address->flags = flags;
    header_->dominator->InsertBeforeTerminator(address);
    return addresses_.emplace_back(address);
  }

  // It comes right after its first input, and so serves wherever that does.
  Node* Derived(Op op, Type type, std::initializer_list<Node*> inputs) {
    for (Node* node : derived_) {
      if (node->Is(op) && std::ranges::equal(node->inputs, inputs)) return node;
    }
    const Node* value = *inputs.begin();
    Node* node = graph_.NewNode(op, type, inputs);
    node->block = value->block;
    ZoneVector<Node*>& nodes = value->block->nodes;
    nodes.insert(value->Is(Op::kPhi) ? nodes.begin()
                                     : std::ranges::find(nodes, value) + 1,
                 node);
    return derived_.emplace_back(node);
  }

  Graph& graph_;
  Block* const header_;
  ZoneVector<Node*> addresses_;
  ZoneVector<Node*> derived_;
};

void HoistAddresses(Graph& graph) {
  // By header.
  ZoneVector<ZoneVector<Node*>> accesses(graph.blocks().size(), &graph.zone());
  BitSet may_stop(graph.zone(), graph.blocks().size());
  for (const Block* block : graph.blocks()) {
    if (block->loop == nullptr) continue;
    if (block->loop->outer_loop != nullptr) {
      may_stop.Add(block->loop->outer_loop->id);
    }
    for (Node* node : block->nodes) {
      if (node->MayResume() || node->Has(kClobbers)) {
        may_stop.Add(block->loop->id);
      }
      if (IsAddressableElement(node) || IsRawAccess(node)) {
        accesses[block->loop->id].push_back(node);
      }
    }
  }
  for (Block* header : graph.blocks()) {
    if (!header->IsLoopHeader() || may_stop.Contains(header->id) ||
        !header->dominator->terminator()->Is(Op::kGoto)) {
      continue;
    }
    LoopAddresses addresses(graph, header);
    for (Node* access : accesses[header->id]) addresses.Rewrite(access);
  }
}

void ShareAddressesIn(Graph& graph, Block* block, ZoneVector<Anchor>& anchors) {
  for (size_t i = 0; i < block->nodes.size(); ++i) {
    Node* node = block->nodes[i];
    if (node->MayResume() || node->Has(kClobbers)) anchors.clear();
    if (IsRawAccess(node)) AbsorbSums(node);
    if (!IsAddressableElement(node)) continue;
    const auto anchor = std::ranges::find_if(
        anchors, [&](const Anchor& each) { return each.Serves(node); });
    if (anchor == anchors.end()) {
      if (anchors.size() == kMaxAnchors) anchors.erase(anchors.begin());
      anchors.push_back({node, node->inputs[0], Sum(node->Index())});
      continue;
    }
    if (anchor->address == nullptr) {
      Node* first = anchor->access;
      anchor->address =
          graph.NewNode(Op::kAddressOf, Type::kLong, first->inputs.first(2));
      anchor->address->cell = first->cell;
      anchor->address->block = block;
      block->nodes.insert(std::ranges::find(block->nodes, first),
                          anchor->address);
      ++i;
      Redirect(graph, first, *anchor);
    }
    Redirect(graph, node, *anchor);
  }
}

}  // namespace

void ShareAddresses(Graph& graph) {
  HoistAddresses(graph);
  ZoneVector<Anchor> anchors(&graph.zone());
  for (Block* block : graph.blocks()) {
    anchors.clear();
    ShareAddressesIn(graph, block, anchors);
  }
}

}  // namespace tenon::jit
