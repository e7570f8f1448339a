// An allocation takes the front of the thread's buffer, which is zeroed
// already.

#include <array>
#include <cstdint>

#include "heap/header.h"
#include "heap/mutator_state.h"
#include "jit/builder/builder.h"
#include "jit/ir/graph.h"
#include "jit/lowering/rewriter.h"
#include "jit/runtime.h"

namespace tenon::jit::lowering {
namespace {

// The runtime zeroes the buffer a piece at a time, and should find the next
// piece in the cache.
constexpr int64_t kPrefetchDistance = 4096 + 256;

Node* EndOfObject(Rewriter& rewriter, const Node* node, Node* start) {
  constexpr auto kAlignment = static_cast<int64_t>(heap::kWordSize);
  Graph& graph = rewriter.graph();
  if (node->Is(Op::kNew)) {
    return rewriter.Append(Op::kAdd, Type::kLong,
                           {start, graph.Long(node->imm)});
  }
  Node* length = node->inputs[1];
  const int64_t padded_base =
      graph.FirstElementOffset(node->cell) + kAlignment - 1;
  if (length->IsConstant()) {
    const int64_t size = padded_base + length->imm * graph.SizeOf(node->cell);
    return rewriter.Append(Op::kAdd, Type::kLong,
                           {start, graph.Long(size & -kAlignment)});
  }
  Node* end = rewriter.Append(Op::kAddressOf, Type::kLong, {start, length});
  end->cell = node->cell;
  end->imm = padded_base;
  return rewriter.Append(Op::kAnd, Type::kLong, {end, graph.Long(-kAlignment)});
}

}  // namespace

Node* LowerAllocation(Rewriter& rewriter, const Node* node) {
  Graph& graph = rewriter.graph();
  const bool is_array = node->Is(Op::kNewArray);
  Node* start = rewriter.LoadFromThread(heap::kAllocationTopOffset);
  Node* end = EndOfObject(rewriter, node, start);
  Block* slow = rewriter.StepAsideIf(
      {Condition::kAbove, end,
       rewriter.LoadFromThread(heap::kAllocationEndOffset)});

  rewriter.Store({Cell::kLong, graph.Thread(), heap::kAllocationTopOffset},
                 end);
  Node* object = rewriter.Append(Op::kObjectAt, Type::kRef, {start});
  rewriter.Append(Op::kPrefetch, Type::kVoid, {object, graph.Int(0)})->imm =
      kPrefetchDistance;
  // The whole word, or a load of it would wait for the store to reach the
  // cache.
  rewriter.Store({Cell::kLong, object}, graph.Floating(Op::kHeader, Type::kLong,
                                                       node->inputs[0]->imm));
  if (is_array) {
    rewriter.Store({Cell::kInt, object, kArrayLengthOffset}, node->inputs[1]);
  }
  // Whoever sees the object must see its header.
  rewriter.Fence(FenceKind::kStoreStore);
  const Path fast = {rewriter.Leave(), object};

  rewriter.Enter(slow);
  Node* made =
      rewriter.CallAside(is_array ? Entry::kNewArray : Entry::kNewInstance,
                         Type::kRef, node->inputs, node->state);
  Node* result = rewriter.Join(std::array{fast, Path{rewriter.Leave(), made}});
  result->flags |= kNonNull;
  return result;
}

}  // namespace tenon::jit::lowering
