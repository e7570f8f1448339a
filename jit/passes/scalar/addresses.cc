// An access to an element takes an addition for its index and another to find
// the array. Those to a[i], a[i + 1] and so on, as unrolling makes them, can
// instead share the address of the first, until a safepoint may move the array.
//
// Both indices are in bounds, so the one is exactly the other plus the
// difference of their constants, whether or not a sum has wrapped around.

#include <algorithm>
#include <cstdint>
#include <cstdlib>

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
  explicit Sum(const Node* index) : value(index) {
    if (index->Is(Op::kAdd) && index->inputs[1]->IsConstant()) {
      value = index->inputs[0];
      constant = index->inputs[1]->imm;
    }
  }

  const Node* value;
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

// A barrier needs to know the object.
bool IsPrimitiveElement(const Node* node) {
  return node->Has(kElement) && node->cell != Cell::kRef &&
         IsOrdinaryAccess(node) && !node->Index()->IsConstant();
}

void Redirect(Graph& graph, Node* access, const Anchor& anchor) {
  access->imm += (Sum(access->Index()).constant - anchor.index.constant) *
                 (1 << SizeShift(access->cell));
  access->inputs[0] = anchor.address;
  access->inputs[1] = graph.Int(0);
}

void ShareAddressesIn(Graph& graph, Block* block, ZoneVector<Anchor>& anchors) {
  for (size_t i = 0; i < block->nodes.size(); ++i) {
    Node* node = block->nodes[i];
    if (node->MayResume() || node->Has(kClobbers)) anchors.clear();
    if (!IsPrimitiveElement(node)) continue;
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
  ZoneVector<Anchor> anchors(&graph.zone());
  for (Block* block : graph.blocks()) {
    anchors.clear();
    ShareAddressesIn(graph, block, anchors);
  }
}

}  // namespace tenon::jit
