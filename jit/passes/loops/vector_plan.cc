#include "jit/passes/loops/vector_plan.h"

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <utility>

#include "jit/passes/scalar/known_memory.h"

namespace tenon::jit {
namespace {

constexpr float kMinIterations = 8;
constexpr size_t kMaxNodes = 80;
constexpr size_t kMaxAccesses = 10;
constexpr size_t kMaxBlocks = 16;
// A store with a mask costs the same however few of its lanes are true.
constexpr float kMinStoringShare = 0.15F;

bool HasVectorForm(const Node* node) {
  constexpr Op kOthers[] = {Op::kAdd,      Op::kSub,         Op::kMul,
                            Op::kPopCount, Op::kReverseBits, Op::kByteSwap};
  if (node->Is(Op::kNarrow)) return node->cell != Cell::kBoolean;
  if (node->Is(Op::kDiv)) return IsFloating(node->type);
  return (node->op >= Op::kNeg && node->op <= Op::kSqrt) ||
         std::ranges::count(kOthers, node->op) != 0;
}

}  // namespace

std::optional<Choice> Choice::Of(const Node* value) {
  if (value->Is(Op::kSelect)) {
    return Choice{Test::Of(value), value->inputs[2], value->inputs[3]};
  }
  if (!value->Is(Op::kPhi) || value->block->IsLoopHeader()) return std::nullopt;
  const Block* top = value->block->dominator;
  if (!std::ranges::is_permutation(value->block->predecessors,
                                   top->successors)) {
    return std::nullopt;
  }
  const auto from = [&](size_t side) {
    return value->inputs[value->block->PredecessorIndex(top->successors[side])];
  };
  return Choice{Test::Of(top->terminator()), from(0), from(1)};
}

std::optional<Op> Choice::AsExtremum() const {
  const bool takes_left = if_true == test.left && if_false == test.right;
  if (test.condition < Condition::kLess ||
      test.condition > Condition::kLessOrEqual ||
      !(takes_left || (if_true == test.right && if_false == test.left))) {
    return std::nullopt;
  }
  const bool is_less = test.condition == Condition::kLess ||
                       test.condition == Condition::kLessOrEqual;
  return is_less == takes_left ? Op::kMin : Op::kMax;
}

std::optional<VectorPlan> VectorPlan::For(Graph& graph, const Loop& loop) {
  const std::optional<Counter> counter = loop.CounterTestedBy(loop.header());
  if (!counter || counter->phi->type != Type::kInt ||
      !std::has_single_bit(static_cast<uint64_t>(std::abs(counter->step))) ||
      !(loop.iterations() >= kMinIterations) ||
      loop.header()->predecessors.size() != 2 || !loop.IsInnermost() ||
      loop.blocks().size() > kMaxBlocks) {
    return std::nullopt;
  }
  VectorPlan plan(graph, loop, *counter);
  if (!plan.Make()) return std::nullopt;
  return plan;
}

int VectorPlan::lanes() const {
  const int cell_size = SizeOf(accesses_[0]->cell);
  const bool packs = cell_size < 4 && !needs_whole_ints_;
  return graph_.surroundings().vector_size /
         (has_wide_values_ ? 8 : (packs ? cell_size : 4));
}

Shape VectorPlan::ShapeOf(Type type) const {
  const bool is_packed = lanes() > graph_.surroundings().vector_size / 4;
  return {is_packed ? LaneOf(accesses_[0]->cell) : WholeCellOf(type), lanes()};
}

bool VectorPlan::MayConflict(const Node* a, const Node* b) {
  const bool is_same_place =
      a->cell == b->cell && a->Index() == b->Index() && a->imm == b->imm &&
      (a->inputs[0] == b->inputs[0] || (a->Has(kElement) && b->Has(kElement)));
  return (a->Is(Op::kStore) || b->Is(Op::kStore)) &&
         AliasesOf(a).Overlaps(AliasesOf(b)) && !is_same_place;
}

bool VectorPlan::Make() {
  if (!ListNodes() || nodes_.size() > kMaxNodes) return false;
  for (Node* node : nodes_) {
    // The loop that follows keeps it alive all the while.
    const bool is_kept =
        node->Is(Op::kKeepAlive) && loop_.IsInvariant(node->inputs[0]);
    if (!node->Has(kPure) && !node->Is(Op::kPhi) && !is_kept &&
        !AcceptAccess(node)) {
      return false;
    }
  }
  if (accesses_.empty() || accesses_.size() > kMaxAccesses) return false;
  for (Node* phi : loop_.header()->phis) {
    if (phi != counter_.phi && !AcceptAccumulator(phi)) return false;
  }
  return CanDescribePoll() && !HasCertainOverlap();
}

bool VectorPlan::ListNodes() {
  const Block* header = loop_.header();
  nodes_.assign(header->nodes.begin(), header->nodes.end() - 1);
  if (!std::ranges::all_of(nodes_,
                           [](Node* node) { return node->Has(kPure); })) {
    return false;
  }
  for (const Block* block : loop_.blocks().subspan(1)) {
    if (!block->terminator()->Is(Op::kGoto) &&
        (!block->terminator()->Is(Op::kIf) || loop_.TestToStay(block))) {
      return false;
    }
    nodes_.insert(nodes_.end(), block->phis.begin(), block->phis.end());
    nodes_.insert(nodes_.end(), block->nodes.begin(), block->nodes.end() - 1);
  }
  if (nodes_.empty() || !nodes_.back()->Is(Op::kPoll) ||
      nodes_.back()->block->successors[0] != header) {
    return false;
  }
  poll_ = nodes_.back();
  nodes_.pop_back();
  return true;
}

bool VectorPlan::AcceptAccess(Node* access) {
  if ((!access->Is(Op::kLoad) && !access->Is(Op::kStore)) ||
      access->IsVector() || access->cell == Cell::kRef ||
      !(IsRawAccess(access) ||
        (IsOrdinaryAccess(access) && access->Has(kElement)))) {
    return false;
  }
  const std::optional<int64_t> of_base =
      loop_.ScaleOf(access->inputs[0], counter_.phi);
  const std::optional<int64_t> of_index =
      loop_.ScaleOf(access->Index(), counter_.phi);
  const int size = SizeOf(access->cell);
  if (!of_base || !of_index) return false;
  const int64_t stride =
      (*of_base + *of_index * (access->Has(kUnsafe) ? 1 : size)) *
      counter_.step;
  if (accesses_.empty()) goes_down_ = stride < 0;
  if (stride != (goes_down_ ? -size : size)) return false;
  // A fault may be in any lane.
  bool has_fixed_state = true;
  ForEachStateValue(access, graph_.NewVisit(), [&](const Node* value) {
    has_fixed_state &= loop_.IsInvariant(value);
  });
  accesses_.push_back(access);
  needs_whole_ints_ |= size != SizeOf(accesses_[0]->cell);
  if (NeedsMask(access) &&
      (size < 4 || access->block->frequency <
                       kMinStoringShare * loop_.header()->frequency)) {
    return false;
  }
  // No test of a reference is accepted, so an array is there in any case.
  return has_fixed_state && AcceptWaysTo(access->block) &&
         Accept(access->Is(Op::kStore) ? access->inputs[2] : access);
}

// Whether there is a vector of the value.
bool VectorPlan::Accept(const Node* value) {
  if (value->type == Type::kRef || value->IsVector()) return false;
  has_wide_values_ |= IsWide(value->type);
  needs_whole_ints_ |= IsFloating(value->type);
  if (loop_.IsInvariant(value) || value->Is(Op::kLoad) ||
      accepted_.contains(value)) {
    return true;
  }
  if (value->Is(Op::kPhi) && value->block == loop_.header()) {
    needs_counter_in_lanes_ = true;
    return value == counter_.phi;
  }
  needs_whole_ints_ |= !KeepsToLowBits(value);
  accepted_.insert(value);
  if (const std::optional<Choice> choice = Choice::Of(value)) {
    return AcceptTest(choice->test) && Accept(choice->if_true) &&
           Accept(choice->if_false);
  }
  return (value->Is(Op::kPhi) ? AcceptWaysInto(value) : HasVectorForm(value)) &&
         std::ranges::all_of(value->inputs,
                             [&](const Node* x) { return Accept(x); });
}

bool VectorPlan::AcceptTest(const Test& test) {
  return test.condition < Condition::kSumOverflows && Accept(test.left) &&
         Accept(test.right);
}

// Whether there is a mask of the lanes that come to the block.
bool VectorPlan::AcceptWaysTo(const Block* block) {
  if (AlwaysRuns(block) || !accepted_.insert(block->terminator()).second) {
    return true;
  }
  needs_whole_ints_ = true;
  return std::ranges::all_of(block->predecessors, [&](const Block* from) {
    const Node* last = from->terminator();
    return AcceptWaysTo(from) &&
           (last->Is(Op::kGoto) || AcceptTest(Test::Of(last)));
  });
}

bool VectorPlan::AcceptWaysInto(const Node* phi) {
  return std::ranges::all_of(phi->block->predecessors, [&](const Block* from) {
    return AcceptWaysTo(from);
  });
}

// Whether the bits of the result that fit in the cells depend on no others.
bool VectorPlan::KeepsToLowBits(const Node* value) const {
  const int size = SizeOf(accesses_[0]->cell);
  if (value->Is(Op::kNarrow)) return SizeOf(value->cell) >= size;
  if (value->Is(Op::kShl)) {
    return value->inputs[1]->IsConstant() &&
           value->inputs[1]->As<int>() < 8 * size;
  }
  return value->type == Type::kInt &&
         (value->Is(Op::kAdd) || value->Is(Op::kSub) || value->Is(Op::kMul) ||
          (value->op >= Op::kNeg && value->op <= Op::kXor));
}

// The next value must be the phi combined with vectors by one kind of
// operation. `Accept` refuses the phi itself, so nothing else can use it.
bool VectorPlan::AcceptAccumulator(Node* phi) {
  if (phi->type == Type::kRef || phi->IsVector()) return false;
  needs_whole_ints_ = true;
  has_wide_values_ |= IsWide(phi->type);
  std::pmr::unordered_set<const Node*> chain({phi}, 0, &graph_.zone());
  for (const Node* node : nodes_) {
    if (std::ranges::any_of(node->inputs, [&](const Node* input) {
          return chain.contains(input);
        })) {
      chain.insert(node);
    }
  }
  Accumulator accumulator = {phi, Op::kPhi};
  if (chain.size() > kMaxAccesses * 2 ||
      !AcceptLink(NextValueOf(phi), accumulator, chain) ||
      accumulator.op == Op::kPhi) {
    return false;
  }
  accumulators_.push_back(accumulator);
  return true;
}

// `chain` has the values that depend on the accumulator.
bool VectorPlan::AcceptLink(const Node* link, Accumulator& accumulator,
                            const std::pmr::unordered_set<const Node*>& chain) {
  if (link == accumulator.phi) return true;
  if (!chain.contains(link)) return false;
  const auto combines = [&](Op op, const Node* a, const Node* b) {
    if (accumulator.op == Op::kPhi) accumulator.op = op;
    if (!chain.contains(a) && !link->Is(Op::kSub)) std::swap(a, b);
    return accumulator.op == op && Accept(b) &&
           AcceptLink(a, accumulator, chain);
  };
  if (const std::optional<Choice> choice = Choice::Of(link)) {
    if (const std::optional<Op> op = choice->AsExtremum()) {
      return combines(*op, choice->if_true, choice->if_false);
    }
    return AcceptTest(choice->test) &&
           AcceptLink(choice->if_true, accumulator, chain) &&
           AcceptLink(choice->if_false, accumulator, chain);
  }
  if (link->Is(Op::kPhi)) {
    return AcceptWaysInto(link) &&
           std::ranges::all_of(link->inputs, [&](const Node* input) {
             return AcceptLink(input, accumulator, chain);
           });
  }
  const bool is_associative =
      link->Is(Op::kMin) || link->Is(Op::kMax) ||
      (!IsFloating(link->type) &&
       (link->Is(Op::kAdd) || link->Is(Op::kSub) || link->Is(Op::kMul) ||
        (link->op >= Op::kAnd && link->op <= Op::kXor)));
  return is_associative && combines(link->Is(Op::kSub) ? Op::kAdd : link->op,
                                    link->inputs[0], link->inputs[1]);
}

bool VectorPlan::CanDescribePoll() const {
  bool can = true;
  ForEachStateValue(poll_, graph_.NewVisit(), [&](const Node* value) {
    can &= loop_.ScaleOf(value, counter_.phi).has_value() ||
           std::ranges::any_of(accumulators_, [&](const Accumulator& each) {
             return NextValueOf(each.phi) == value;
           });
  });
  return can;
}

// As in a[i] = a[i - 1], which the test before the loop would always fail.
bool VectorPlan::HasCertainOverlap() const {
  const auto lead = [](const Node* index) {
    const bool is_sum = index->Is(Op::kAdd) && index->inputs[1]->IsConstant();
    return is_sum ? std::pair<const Node*, int64_t>(index->inputs[0],
                                                    index->inputs[1]->imm)
                  : std::pair<const Node*, int64_t>(index, 0);
  };
  for (size_t later = 1; later < accesses_.size(); ++later) {
    const Node* b = accesses_[later];
    const auto [b_base, b_lead] = lead(b->Index());
    for (const Node* a : accesses().first(later)) {
      const auto [a_base, a_lead] = lead(a->Index());
      const int64_t ahead = goes_down_ ? a_lead - b_lead : b_lead - a_lead;
      if (a->Has(kElement) && MayConflict(a, b) &&
          a->inputs[0] == b->inputs[0] && a_base == b_base && ahead > 0 &&
          ahead < lanes()) {
        return true;
      }
    }
  }
  return false;
}

}  // namespace tenon::jit
