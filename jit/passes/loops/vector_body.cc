#include "jit/passes/loops/vector_body.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>

namespace tenon::jit {
namespace {

// These are not changed by meeting a value several times.
bool IsIdempotent(Op op) {
  return op != Op::kAdd && op != Op::kMul && op != Op::kXor;
}

bool AreTwins(const Node* a, const Node* b) {
  return a->op == b->op && a->cell == b->cell && a->lanes == b->lanes &&
         a->imm == b->imm && std::ranges::equal(a->inputs, b->inputs);
}

}  // namespace

Node* AddressAt(Cursor cursor, const Loop& loop, const Node* access,
                Node* counter) {
  Node* base = loop.ValueAt(cursor, access->inputs[0], counter);
  Node* address = cursor.graph.NewNode(
      Op::kAddressOf, Type::kLong,
      {base, loop.ValueAt(cursor, access->Index(), counter)});
  address->cell = access->cell;
  address->flags = access->flags & (kUnsafe | kNullableBase);
  return cursor.Add(address);
}

VectorBody::VectorBody(const Loop& loop, const VectorPlan& plan, Cursor strip,
                       Node* lowest, FunctionRef<Node*(const Node*)> at_start)
    : graph_(strip.graph),
      loop_(loop),
      plan_(plan),
      strip_(strip),
      lowest_(lowest),
      carried_(&graph_.zone()),
      fixed_(&graph_.zone()),
      addresses_(&graph_.zone()),
      vectors_(&graph_.zone()),
      masks_(&graph_.zone()) {
  for (const auto& [phi, op] : plan.accumulators()) {
    Node* first = IsIdempotent(op)
                      ? at_start(phi)
                      : graph_.Constant(phi->type, op == Op::kMul ? 1 : 0);
    carried_.push_back({phi, Of(phi->type).Broadcast(first)});
  }
  if (!plan.needs_counter_in_lanes()) return;
  const Counter& counter = plan.counter();
  const Lanes ints = Of(Type::kInt);
  Node* steps = ints.Constant([&](int lane) {
    return (plan.goes_down() ? plan.lanes() - 1 - lane : lane) * counter.step;
  });
  carried_.push_back(
      {counter.phi,
       ints.Binary(Op::kAdd, ints.Broadcast(at_start(counter.phi)), steps)});
}

void VectorBody::OpenLoop(Block* head) {
  for (auto& [scalar, vector, phi] : carried_) {
    phi = graph_.NewNode(Op::kPhi, scalar->type, {vector});
    phi->cell = plan_.ShapeOf(scalar->type).cell;
    phi->lanes = static_cast<uint8_t>(plan_.lanes());
    head->Append(phi);
    vector = phi;
  }
}

void VectorBody::CloseLoop() {
  for (auto& [scalar, vector, phi] : carried_) {
    graph_.AddInput(phi, std::exchange(vector, phi));
  }
}

// Accesses keep their order. All else is computed when it is first needed.
void VectorBody::AddVector(Cursor cursor, Node* offset, int cells) {
  block_ = cursor.block;
  offset_ = offset;
  cells_ = cells;
  vectors_.clear();
  masks_.clear();
  for (const Carried& each : carried_) vectors_[each.scalar] = each.vector;
  for (Node* access : plan_.accesses()) Widen(access);
  const Counter& counter = plan_.counter();
  for (auto& [scalar, vector, phi] : carried_) {
    const Lanes lanes = Of(scalar->type);
    vector = scalar == counter.phi
                 ? lanes.Binary(Op::kAdd, vector,
                                lanes.Constant(plan_.lanes() * counter.step))
                 : Widen(plan_.NextValueOf(scalar));
  }
}

Node* VectorBody::Fold(Cursor cursor,
                       const VectorPlan::Accumulator& accumulator,
                       Node* at_start) {
  const auto [phi, op] = accumulator;
  block_ = cursor.block;
  const Lanes lanes = Of(phi->type);
  Node* folded =
      lanes.Reduce(std::ranges::find(carried_, phi, &Carried::scalar)->vector,
                   [&](Node* a, Node* b) { return lanes.Binary(op, a, b); });
  if (IsFloating(phi->type)) {
    return cursor.Add(graph_.NewNode(Op::kBitcast, phi->type, {folded}));
  }
  return IsIdempotent(op) ? folded : cursor.Compute(op, at_start, folded);
}

Node* VectorBody::Place(Node* node) {
  const auto varies = [&](const Node* input) {
    return input->block != nullptr && input->block->id > strip_.block->id;
  };
  if (std::ranges::any_of(node->inputs, varies)) {
    return Cursor{graph_, block_}.Add(node);
  }
  const auto twin = std::ranges::find_if(
      fixed_, [&](const Node* other) { return AreTwins(node, other); });
  return twin != fixed_.end() ? *twin : fixed_.emplace_back(strip_.Add(node));
}

Node* VectorBody::Widen(Node* value) {
  if (const auto known = vectors_.find(value); known != vectors_.end()) {
    return known->second;
  }
  Node* vector = NewVectorOf(value);
  return vectors_[value] = vector;
}

Node* VectorBody::NewVectorOf(Node* value) {
  if (IsAccess(value->op) && !loop_.IsInvariant(value)) return NewAccess(value);
  const Lanes lanes = Of(value->type);
  if (loop_.IsInvariant(value)) return lanes.Broadcast(value);
  if (const std::optional<Choice> choice = Choice::Of(value)) {
    return Choose(lanes, *choice);
  }
  if (value->Is(Op::kPhi)) return Merge(lanes, value);
  Node* x = Widen(value->inputs[0]);
  const Lanes source = Of(value->inputs[0]->type);
  switch (value->op) {
    case Op::kBitcast:
      return x;
    case Op::kConvert:
    case Op::kZeroExtend:
      return lanes.Convert(x, source.shape().cell, value->Is(Op::kConvert));
    case Op::kPopCount:
      return lanes.Convert(source.Unary(Op::kPopCount, x), source.shape().cell);
    case Op::kNarrow: {
      const int spare = lanes.shape().bits() - 8 * SizeOf(value->cell);
      return spare <= 0
                 ? x
                 : lanes.Shift(
                       value->cell == Cell::kChar ? Op::kUnsignedShr : Op::kShr,
                       lanes.Shift(Op::kShl, x, spare), spare);
    }
    case Op::kShl:
    case Op::kShr:
    case Op::kUnsignedShr:
    case Op::kRotateLeft:
      return lanes.Shift(value->op, x, CountOf(value));
    case Op::kFma:
      return lanes.Make(Op::kFma,
                        {x, Widen(value->inputs[1]), Widen(value->inputs[2])});
    default:
      return value->inputs.size() == 1
                 ? lanes.Unary(value->op, x)
                 : lanes.Binary(value->op, x, Widen(value->inputs[1]));
  }
}

Node* VectorBody::CountOf(const Node* shift) {
  Node* count = shift->inputs[1];
  const int mask = IsWide(shift->type) ? 63 : 31;
  if (loop_.IsInvariant(count)) {
    return strip_.Compute(Op::kAnd, count, graph_.Int(mask));
  }
  const Lanes ints = Of(Type::kInt);
  Node* counts = Widen(count);
  return Of(shift->type)
      .Convert(ints.Binary(Op::kAnd, counts, ints.Constant(mask)), Cell::kInt);
}

Node* VectorBody::Choose(const Lanes& lanes, Choice choice) {
  if (const std::optional<Op> op = choice.AsExtremum()) {
    Node* one = Widen(choice.if_true);
    return lanes.Binary(*op, one, Widen(choice.if_false));
  }
  if (IsNegation(choice.test.condition)) {
    choice = {choice.test.Negated(), choice.if_false, choice.if_true};
  }
  Node* mask = Fit(MaskOf(choice.test), lanes.shape());
  Node* if_true = Widen(choice.if_true);
  return lanes.Blend(mask, if_true, Widen(choice.if_false));
}

Node* VectorBody::Merge(const Lanes& lanes, const Node* phi) {
  Node* merged = Widen(phi->inputs[0]);
  for (size_t edge = 1; edge < phi->inputs.size(); ++edge) {
    Node* vector = Widen(phi->inputs[edge]);
    if (vector == merged) continue;
    merged =
        lanes.Blend(Fit(MaskOf(phi->block->predecessors[edge]), lanes.shape()),
                    vector, merged);
  }
  return merged;
}

Node* VectorBody::NewAccess(const Node* scalar) {
  const Lanes cells = In({LaneOf(scalar->cell), plan_.lanes()});
  const Lanes values = Of(TypeOf(scalar->cell));
  Node* access = graph_.Clone(scalar);
  access->cell = cells.shape().cell;
  access->lanes = static_cast<uint8_t>(plan_.lanes());
  access->flags = 0;
  access->imm += int64_t{cells_} * SizeOf(access->cell);
  access->inputs[0] = AddressInStrip(scalar);
  access->inputs[1] = offset_;
  if (scalar->Is(Op::kStore)) {
    access->inputs[2] =
        cells.Convert(Widen(scalar->inputs[2]), values.shape().cell);
  }
  if (plan_.NeedsMask(scalar)) {
    graph_.AddInput(access,
                    cells.ForMemory(Fit(MaskOf(scalar->block), cells.shape())));
  }
  Cursor{graph_, block_}.Add(access);
  if (scalar->Is(Op::kStore)) return access;
  return values.Convert(
      access, access->cell,
      scalar->cell != Cell::kChar && scalar->cell != Cell::kBoolean);
}

Node* VectorBody::AddressInStrip(const Node* access) {
  for (const auto& [other, address] : addresses_) {
    if (std::ranges::equal(other->inputs.first(2), access->inputs.first(2))) {
      return address;
    }
  }
  return addresses_
      .emplace_back(access, AddressAt(strip_, loop_, access, lowest_))
      .second;
}

VectorBody::Mask VectorBody::MaskOf(const Test& test) {
  const Lanes tested = Of(test.left->type);
  Node* left = Widen(test.left);
  return {tested.Compare(test.condition, left, Widen(test.right)),
          tested.shape().AsIntegers().cell};
}

// The lanes that come to it.
VectorBody::Mask VectorBody::MaskOf(const Block* block) {
  if (plan_.AlwaysRuns(block)) return {};
  if (const auto known = masks_.find(block); known != masks_.end()) {
    return known->second;
  }
  Mask mask;
  for (const Block* from : block->predecessors) {
    Mask way = MaskOf(from);
    if (from->terminator()->Is(Op::kIf)) {
      const Test test = Test::Of(from->terminator());
      way =
          Combine(Op::kAnd, way,
                  MaskOf(from->successors[0] == block ? test : test.Negated()));
    }
    mask = Combine(Op::kOr, mask, way);
  }
  return masks_[block] = mask;
}

// The first has no bits if there is nothing to combine with yet.
VectorBody::Mask VectorBody::Combine(Op op, Mask a, Mask b) {
  if (a.bits == nullptr) return b;
  const Shape shape = {a.cell, plan_.lanes()};
  return {In(shape).Binary(op, a.bits, Fit(b, shape)), a.cell};
}

Node* VectorBody::Fit(Mask mask, Shape shape) {
  return In(shape.AsIntegers()).Convert(mask.bits, mask.cell);
}

}  // namespace tenon::jit
