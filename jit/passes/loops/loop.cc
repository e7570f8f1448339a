#include "jit/passes/loops/loop.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>
#include <limits>
#include <ranges>

#include "jit/passes/scalar/duplicator.h"
#include "jit/passes/scalar/known_memory.h"

namespace tenon::jit {
namespace {

// How deep an expression is looked into.
constexpr int kMaxTerms = 7;
// These keep every product and sum of a bound within a long.
constexpr int64_t kMaxScale = 1 << 20;
constexpr int64_t kMaxStep = 1 << 20;
constexpr int64_t kMaxOffset = int64_t{1} << 61;

constexpr float kLikelyShare = 0.1F;

// As a long. It is the last only if the loop is not left by another way.
Node* LastValueOf(Cursor cursor, const Counter& counter) {
  Node* end = cursor.Sum(counter.limit, counter.bias);
  const int64_t stride = std::abs(counter.step);
  if (stride == 1) return end;
  Node* first = cursor.Sum(counter.first, 0);
  const bool goes_up = counter.step > 0;
  Node* span =
      cursor.Compute(Op::kSub, goes_up ? end : first, goes_up ? first : end);
  Node* spare =
      std::has_single_bit(static_cast<uint64_t>(stride))
          ? cursor.Compute(Op::kAnd, span, cursor.graph.Long(stride - 1))
          : cursor.Compute(Op::kRem, span, cursor.graph.Long(stride));
  return cursor.Compute(goes_up ? Op::kSub : Op::kAdd, end, spare);
}

}  // namespace

Node* Cursor::Add(Node* node) const {
  const bool is_ended =
      !block->nodes.empty() && block->terminator()->Has(kTerminates);
  is_ended ? block->InsertBeforeTerminator(node) : block->Append(node);
  return node;
}

Node* Cursor::Fold(Node* node) const {
  Node* simpler = Simplify(graph, node);
  return simpler == node ? Add(node) : simpler;
}

Node* Cursor::Compute(Op op, Node* left, Node* right) const {
  return Fold(graph.NewNode(op, left->type, {left, right}));
}

Node* Cursor::Convert(Type type, Node* value) const {
  return value->type == type ? value
                             : Fold(graph.NewNode(Op::kConvert, type, {value}));
}

Node* Cursor::Select(const Test& test, Node* if_true, Node* if_false) const {
  Node* node = graph.NewNode(Op::kSelect, if_true->type,
                             {test.left, test.right, if_true, if_false});
  node->condition = test.condition;
  return Fold(node);
}

Node* Cursor::Sum(Node* value, int64_t addend) const {
  return Compute(Op::kAdd, Convert(Type::kLong, value), graph.Long(addend));
}

ZoneVector<Loop> Loop::AllOf(Graph& graph) {
  ZoneVector<ZoneVector<Block*>> bodies(graph.blocks().size(), &graph.zone());
  for (Block* block : graph.blocks()) {
    for (const Block* loop = block->loop; loop != nullptr;
         loop = loop->outer_loop) {
      bodies[loop->id].push_back(block);
    }
  }
  ZoneVector<Loop> loops(&graph.zone());
  for (const Block* header : graph.blocks() | std::views::reverse) {
    const auto is_outside = [&](const Block* from) {
      return !from->IsInLoop(header);
    };
    if (header->IsLoopHeader() &&
        std::ranges::count_if(header->predecessors, is_outside) == 1) {
      loops.push_back(Loop(graph.zone().Copy<Block*>(bodies[header->id])));
    }
  }
  return loops;
}

bool Loop::IsInnermost() const {
  return std::ranges::all_of(
      blocks_, [&](const Block* block) { return block->loop == header(); });
}

bool Loop::IsSlow() const {
  const auto is_slow = [](const Node* node) {
    return node->Has(kClobbers) || node->ordering == Ordering::kVolatile;
  };
  return std::ranges::any_of(blocks_, [&](const Block* block) {
    return block->frequency >= kLikelyShare * header()->frequency &&
           std::ranges::any_of(block->nodes, is_slow);
  });
}

std::optional<size_t> Loop::CostOfCopy() const {
  size_t cost = 0;
  for (const Block* block : blocks_) {
    if (!CanDuplicate(block)) return std::nullopt;
    cost += CostOf(block);
  }
  return cost;
}

Node* Loop::Entry() const {
  for (Node* node :
       before_->nodes | std::views::reverse | std::views::drop(1)) {
    if (node->Is(Op::kLoopEntry)) return node;
    const bool only_reads = node->Is(Op::kLoad) && IsOrdinaryAccess(node);
    if (!node->Has(kPure) && !node->Is(Op::kGuard) && !only_reads) break;
  }
  return nullptr;
}

int64_t Loop::StepOf(const Node* phi) const {
  std::optional<int64_t> step;
  if (phi->IsVector() || IsFloating(phi->type)) return 0;
  for (size_t i = 0; i < phi->inputs.size(); ++i) {
    if (header()->predecessors[i] == before_) continue;
    const Node* next = phi->inputs[i];
    if (!next->Is(Op::kAdd) || next->inputs[0] != phi ||
        !next->inputs[1]->IsConstant(step.value_or(next->inputs[1]->imm))) {
      return 0;
    }
    step = next->inputs[1]->imm;
  }
  return step && *step >= -kMaxStep && *step <= kMaxStep ? *step : 0;
}

std::optional<Test> Loop::TestToStay(const Block* block) const {
  if (!block->terminator()->Is(Op::kIf)) return std::nullopt;
  const bool stays_if_true = block->successors[0]->IsInLoop(header());
  if (stays_if_true == block->successors[1]->IsInLoop(header())) {
    return std::nullopt;
  }
  Test test = Test::Of(block->terminator());
  if (!stays_if_true) test = test.Negated();
  if (IsInvariant(test.left) && CanSwap(test.condition)) {
    test = {Swap(test.condition), test.right, test.left};
  }
  return test;
}

std::optional<Counter> Loop::CounterTestedBy(const Block* block) const {
  const std::optional<Test> test = TestToStay(block);
  if (!test || !CanSwap(test->condition)) return std::nullopt;
  Node* phi = test->left;
  if (!phi->Is(Op::kPhi) || phi->block != header() ||
      !IsInvariant(test->right)) {
    return std::nullopt;
  }
  const int64_t step = StepOf(phi);
  const Condition upwards = step > 0 ? test->condition : Swap(test->condition);
  if (step == 0 ||
      (upwards != Condition::kLess && upwards != Condition::kLessOrEqual)) {
    return std::nullopt;
  }
  return Counter{
      .phi = phi,
      .first = FirstValueOf(phi),
      .step = step,
      .limit = test->right,
      .bias = upwards == Condition::kLessOrEqual ? 0 : (step > 0 ? -1 : 1),
      .body =
          block->successors[block->successors[0]->IsInLoop(header()) ? 0 : 1]};
}

std::optional<int64_t> Loop::ScaleOf(const Node* value, const Node* phi) const {
  return ScaleOf(value, phi, kMaxTerms);
}

std::optional<int64_t> Loop::ScaleOf(const Node* value, const Node* phi,
                                     int terms) const {
  if (value == phi) return 1;
  if (IsInvariant(value)) return 0;
  if (terms == 0 || !value->Has(kPure) || value->IsVector() ||
      IsFloating(value->type)) {
    return std::nullopt;
  }
  std::optional<int64_t> scale = ScaleOf(value->inputs[0], phi, terms - 1);
  if (!scale) return std::nullopt;
  const Node* other = value->inputs.back();
  const bool is_small = other->IsConstant() && other->imm >= -kMaxScale &&
                        other->imm <= kMaxScale;
  switch (value->op) {
    case Op::kConvert:
      return IsFloating(other->type) ? std::nullopt : scale;
    case Op::kNeg:
      return -*scale;
    case Op::kAdd:
    case Op::kSub: {
      const std::optional<int64_t> more = ScaleOf(other, phi, terms - 1);
      if (!more) return std::nullopt;
      *scale += value->Is(Op::kAdd) ? *more : -*more;
      break;
    }
    case Op::kMul:
      if (!is_small) return std::nullopt;
      *scale *= other->imm;
      break;
    case Op::kShl:
      if (!is_small || other->As<uint64_t>() > 20) return std::nullopt;
      *scale *= int64_t{1} << other->imm;
      break;
    default:
      return std::nullopt;
  }
  return std::abs(*scale) <= kMaxScale ? scale : std::nullopt;
}

Node* Loop::ValueAt(Cursor cursor, Node* value, Node* at) const {
  if (IsInvariant(value)) return value;
  if (value->Is(Op::kPhi)) return at;
  return cursor.Fold(CloneWith(cursor.graph, value, [&](Node* input) {
    return ValueAt(cursor, input, at);
  }));
}

Loop::Bounds Loop::BoundsOf(Cursor cursor, const Counter& counter, Node* value,
                            Require require) const {
  Graph& graph = cursor.graph;
  const int64_t scale = ScaleOf(value, counter.phi).value_or(0);
  Node* offset =
      cursor.Convert(Type::kLong, ValueAt(cursor, value, graph.Int(0)));
  if (value->type == Type::kLong) {
    RequireEvenSteps(cursor, counter, value, require);
    require({Condition::kBelow, cursor.Sum(offset, kMaxOffset),
             graph.Long(2 * kMaxOffset)});
  }
  const auto at = [&](Node* count) {
    return cursor.Compute(
        Op::kAdd, cursor.Compute(Op::kMul, count, graph.Long(scale)), offset);
  };
  Node* start = at(cursor.Sum(counter.first, 0));
  Node* end = at(LastValueOf(cursor, counter));
  return (scale > 0) == (counter.step > 0) ? Bounds{start, end}
                                           : Bounds{end, start};
}

void Loop::RequireEvenSteps(Cursor cursor, const Counter& counter, Node* value,
                            Require require) const {
  if (IsInvariant(value) || value == counter.phi) return;
  if (value->type == Type::kLong) {
    for (Node* input : value->inputs) {
      RequireEvenSteps(cursor, counter, input, require);
    }
    return;
  }
  const auto [least, greatest] = BoundsOf(cursor, counter, value, require);
  require({Condition::kGreaterOrEqual, least, cursor.graph.Long(INT32_MIN)});
  require({Condition::kLessOrEqual, greatest, cursor.graph.Long(INT32_MAX)});
}

std::array<Block*, 2> BranchToJumps(Graph& graph, Block* block,
                                    const Test& test, float if_true,
                                    float if_false) {
  Node* branch = graph.NewNode(Op::kIf, Type::kVoid, {test.left, test.right});
  branch->condition = test.condition;
  block->Append(branch);
  const std::array sides = {graph.NewBlock(if_true), graph.NewBlock(if_false)};
  for (Block* side : sides) {
    side->Append(graph.NewNode(Op::kGoto, Type::kVoid));
    block->LinkTo(side);
  }
  return sides;
}

void GuardEntry(Cursor cursor, const Node* entry, Test test, Trap trap) {
  if (SimplifyTest(cursor.graph, test) == true) return;
  Node* guard =
      cursor.graph.NewNode(Op::kGuard, Type::kVoid, {test.left, test.right});
  guard->condition = test.condition;
  guard->imm = static_cast<int64_t>(trap);
  guard->state = entry->state;
  cursor.Add(guard);
}

}  // namespace tenon::jit
