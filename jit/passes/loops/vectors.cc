// Puts a vector loop in front of a counted one, which goes on from wherever the
// first has got to. So that deals with the last iterations, and with every case
// that a test in front rules out.
//
// The vector loop has no poll, and so it can hold raw addresses. To keep the
// time between polls bounded it does a strip of iterations at a time:
//
//   if (all the tests hold) {
//     do {
//       count = min(left, strip) rounded down to whole vectors
//       take addresses, and broadcast invariants
//       do { ... } while ((offset += lanes) < count)
//       fold accumulators; poll
//     } while ((left -= count) >= lanes)
//   }

#include <algorithm>
#include <bit>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <unordered_map>
#include <utility>

#include "jit/ir/control_flow.h"
#include "jit/ir/graph.h"
#include "jit/ir/lanes.h"
#include "jit/ir/simplify.h"
#include "jit/passes/loops/loop.h"
#include "jit/passes/loops/loops.h"
#include "jit/passes/loops/vector_plan.h"

namespace tenon::jit {
namespace {

constexpr int64_t kStripIterations = 8192;
constexpr float kStripsExpected = 1.25F;
// A loop of fewer vectors does not repay aligning them.
constexpr float kAlignedVectors = 24;
constexpr float kBypassShare = 0.1F;
// Too few for the scalar loop to be unrolled.
constexpr float kLastIterations = 3;

// The blocks that are put between a loop and the one before it.
class Forerunner {
 public:
  Forerunner(Graph& graph, const Loop& loop)
      : graph_(graph),
        loop_(loop),
        block_(loop.before()),
        bypasses_(&graph.zone()) {
    block_->nodes.pop_back();
    block_->successors.clear();
  }

  Cursor cursor() const { return {graph_, block_}; }

  // Goes straight to the loop unless the test holds.
  void Require(Test test) {
    if (SimplifyTest(graph_, test) == true) return;
    bypasses_.push_back(Branch(test.Negated(), block_->frequency * kBypassShare,
                               block_->frequency));
  }

  // Starts a loop, which may be inside another, and returns its head.
  Block* Open(float iterations) {
    Block* head = graph_.NewBlock(block_->frequency * iterations);
    Jump(block_, head);
    return block_ = head;
  }

  // Of the loop that was just opened. Its next value is to be added.
  Node* Phi(Node* first) {
    Node* phi = graph_.NewNode(Op::kPhi, first->type, {first});
    block_->Append(phi);
    return phi;
  }

  // Goes on where the test fails. Where it holds, the body that is to be added
  // at the cursor runs, and goes back to `head`.
  Cursor While(Test test, Block* head) {
    const float entries = head->predecessors[0]->frequency;
    Block* body = Branch(test, head->frequency - entries, entries);
    Jump(body, head);
    return {graph_, body};
  }
  // Hands the loop a new first value for each of its phis.
  void Finish(std::span<Node* const> values) {
    Block* header = loop_.header();
    const size_t entry = header->PredecessorIndex(loop_.before());
    Block* join = graph_.NewBlock(loop_.before()->frequency);
    Jump(block_, join);
    for (Block* bypass : bypasses_) Jump(bypass, join);
    ZoneVector<Node*> inputs(&graph_.zone());
    for (size_t i = 0; i < values.size(); ++i) {
      Node*& first = header->phis[i]->inputs[entry];
      inputs.assign(join->predecessors.size(), first);
      inputs[0] = values[i];
      first = graph_.NewNode(Op::kPhi, first->type, inputs);
      join->Append(first);
    }
    join->Append(graph_.NewNode(Op::kGoto, Type::kVoid));
    join->successors.push_back(header);
    header->predecessors[entry] = join;
    const float left_over = kLastIterations / loop_.iterations();
    for (Block* block : loop_.blocks()) block->frequency *= left_over;
  }

 private:
  // Goes on where the test is false, and returns the other side.
  Block* Branch(Test test, float frequency_if_true, float frequency_if_false) {
    Node* branch =
        graph_.NewNode(Op::kIf, Type::kVoid, {test.left, test.right});
    branch->condition = test.condition;
    block_->Append(branch);
    Block* if_true = graph_.NewBlock(frequency_if_true);
    block_->LinkTo(if_true);
    block_->LinkTo(graph_.NewBlock(frequency_if_false));
    block_ = block_->successors[1];
    return if_true;
  }

  void Jump(Block* from, Block* to) {
    from->Append(graph_.NewNode(Op::kGoto, Type::kVoid));
    from->LinkTo(to);
  }

  Graph& graph_;
  const Loop& loop_;
  Block* block_;
  ZoneVector<Block*> bypasses_;
};

class Vectorizer {
 public:
  Vectorizer(Graph& graph, const Loop& loop, const VectorPlan& plan)
      : graph_(graph),
        loop_(loop),
        plan_(plan),
        counter_(plan.counter()),
        lanes_(plan.lanes()),
        phis_(loop.header()->phis),
        front_(graph, loop),
        vectors_(&graph.zone()),
        addresses_(&graph.zone()),
        constants_(&graph.zone()) {}
  Vectorizer(const Vectorizer&) = delete;
  Vectorizer& operator=(const Vectorizer&) = delete;

  void Run() {
    Node* total = CountIterations();
    front_.Require(FillsVector(total));
    RequireSafety(total);

    const std::span<Node*> firsts = graph_.zone().NewArray<Node*>(phis_.size());
    std::ranges::transform(phis_, firsts.begin(), [&](const Node* phi) {
      return loop_.FirstValueOf(phi);
    });
    total = Align(firsts, total);

    strip_ = front_.Open(kStripsExpected);
    for (Node* first : firsts) front_.Phi(first);
    Node* left = front_.Phi(total);
    start_ = AtStripStart(counter_.phi);
    Node* most = graph_.Long(kStripIterations);
    Node* taken = here().Compute(
        Op::kAnd, here().Select({Condition::kLess, left, most}, left, most),
        graph_.Long(-lanes_));
    Node* count = here().Convert(Type::kInt, taken);
    lowest_ = plan_.goes_down()
                  ? CounterAfter(here().Compute(Op::kSub, count, graph_.Int(1)))
                  : start_;
    BuildVectorLoop(count);

    const std::span<Node*> values = graph_.zone().NewArray<Node*>(phis_.size());
    values[IndexOf(counter_.phi)] = CounterAfter(count);
    for (const auto& accumulator : plan_.accumulators()) {
      values[IndexOf(accumulator.phi)] = Fold(accumulator);
    }
    for (size_t i = 0; i < values.size(); ++i) {
      graph_.AddInput(strip_->phis[i], values[i]);
    }
    here().Add(graph_.NewNode(Op::kLeaveVectors, Type::kVoid));
    Poll(values);
    graph_.AddInput(left, here().Compute(Op::kSub, left, taken));
    front_.While(FillsVector(left->inputs[1]), strip_);
    front_.Finish(values);
  }

 private:
  // Before the inner loop, if it does not change in that.
  Node* Place(Node* node) {
    const bool varies =
        std::ranges::any_of(node->inputs, [&](const Node* input) {
          return input->block != nullptr && head_ != nullptr &&
                 input->block->id >= head_->id;
        });
    if (node->Is(Op::kBits)) {
      const auto twin =
          std::ranges::find_if(constants_, [&](const Node* other) {
            return std::ranges::equal(other->inputs, node->inputs);
          });
      if (twin != constants_.end()) return *twin;
      constants_.push_back(node);
    }
    return (varies ? here() : in_strip()).Add(node);
  }

  Cursor here() const { return front_.cursor(); }
  Cursor in_strip() const { return {graph_, strip_}; }
  Lanes In(Shape shape) { return {graph_, place_, shape}; }
  Lanes Of(Type type) { return In(plan_.ShapeOf(type)); }

  size_t IndexOf(const Node* phi) const {
    return std::ranges::find(phis_, phi) - phis_.begin();
  }
  Node* AtStripStart(const Node* phi) const {
    return strip_->phis[IndexOf(phi)];
  }

  Node* CounterAfter(Node* iterations) {
    return here().Compute(
        Op::kAdd, start_,
        here().Compute(Op::kMul, iterations,
                       graph_.Constant(Type::kInt, counter_.step)));
  }

  Node* CountIterations() {
    Node* end = here().Sum(counter_.limit, counter_.bias + counter_.step);
    Node* first = here().Sum(counter_.first, 0);
    Node* span = counter_.step > 0 ? here().Compute(Op::kSub, end, first)
                                   : here().Compute(Op::kSub, first, end);
    return here().Compute(
        Op::kShr, span,
        graph_.Int(std::countr_zero(static_cast<uint64_t>(counter_.step))));
  }

  // A store that is not aligned takes twice as long. So a long loop begins with
  // the few iterations, one at a time, that bring its first store to a
  // boundary. Returns how many are left.
  Node* Align(std::span<Node*> values, Node* total) {
    const auto store =
        std::ranges::find(plan_.accesses(), Op::kStore, &Node::op);
    if (store == plan_.accesses().end() || loop_.blocks().size() != 2 ||
        loop_.iterations() < kAlignedVectors * static_cast<float>(lanes_)) {
      return total;
    }
    const int size = SizeOf((*store)->cell);
    Node* address = here().Sum(AddressAt(here(), *store, counter_.first),
                               (*store)->imm + (plan_.goes_down() ? size : 0));
    Node* distance = plan_.goes_down()
                         ? address
                         : here().Compute(Op::kSub, graph_.Long(0), address);
    Node* cells =
        here().Compute(Op::kAnd,
                       here().Compute(Op::kShr, distance,
                                      graph_.Int(SizeShift((*store)->cell))),
                       graph_.Long(lanes_ - 1));
    Node* count = here().Select(
        {Condition::kGreaterOrEqual, total, graph_.Long(2 * int64_t{lanes_})},
        cells, graph_.Long(0));

    Block* head = front_.Open(static_cast<float>(lanes_) / 2);
    std::pmr::unordered_map<const Node*, Node*> copies(&graph_.zone());
    for (size_t i = 0; i < values.size(); ++i) {
      copies[phis_[i]] = values[i] = front_.Phi(values[i]);
    }
    Node* left = front_.Phi(count);
    const Cursor body =
        front_.While({Condition::kNotEqual, left, graph_.Long(0)}, head);
    const auto copy_of = [&](Node* value) {
      return loop_.IsInvariant(value) ? value : copies[value];
    };
    for (const Node* node : plan_.nodes()) {
      Node* copy = body.Add(CloneWith(graph_, node, copy_of));
      copies[node] = copy;
    }
    for (size_t i = 0; i < values.size(); ++i) {
      graph_.AddInput(values[i], copy_of(plan_.NextValueOf(phis_[i])));
    }
    graph_.AddInput(left, body.Sum(left, -1));
    return here().Compute(Op::kSub, total, count);
  }

  Test FillsVector(Node* iterations) {
    return {Condition::kGreaterOrEqual, iterations, graph_.Long(lanes_)};
  }

  void RequireSafety(Node* total) {
    const std::span<Node* const> accesses = plan_.accesses();
    ZoneVector<Test> tests(&graph_.zone());
    const auto require = [&](Test test) { tests.push_back(test); };
    for (size_t later = 0; later < accesses.size(); ++later) {
      Node* access = accesses[later];
      for (Node* part : access->inputs.first(2)) {
        if (part->type == Type::kLong) {
          loop_.RequireEvenSteps(here(), counter_, part, require);
        }
      }
      for (Node* earlier : accesses.first(later)) {
        if (VectorPlan::MayConflict(earlier, access)) {
          RequireApart(earlier, access, total);
        }
      }
    }
    for (const Test& test : tests) front_.Require(test);
  }

  // A vector does `a` for all its iterations before it does `b` for any. That
  // is wrong if `b` is ahead of `a` by less than it holds. If their cells
  // differ in size, one may catch up with the other anywhere.
  void RequireApart(Node* a, Node* b, Node* total) {
    Node* of_a = here().Sum(AddressAt(here(), a, counter_.first), a->imm);
    Node* of_b = here().Sum(AddressAt(here(), b, counter_.first), b->imm);
    if (plan_.goes_down()) {
      // In a mirror it goes up, and each cell begins at its other end.
      of_a = here().Compute(Op::kSub, graph_.Long(-SizeOf(a->cell)), of_a);
      of_b = here().Compute(Op::kSub, graph_.Long(-SizeOf(b->cell)), of_b);
    }
    Node* lead = here().Compute(Op::kSub, of_b, of_a);
    if (SizeOf(a->cell) == SizeOf(b->cell)) {
      return front_.Require({Condition::kAboveOrEqual, here().Sum(lead, -1),
                             graph_.Long(lanes_ * SizeOf(a->cell) - 1)});
    }
    const auto length_of = [&](const Node* access) {
      return here().Compute(Op::kShl, total,
                            graph_.Int(SizeShift(access->cell)));
    };
    front_.Require({Condition::kAboveOrEqual, lead, length_of(a)});
    Node* lag = here().Compute(Op::kSub, of_a, of_b);
    front_.Require({Condition::kAboveOrEqual, lag, length_of(b)});
  }

  // Without the access's displacement.
  Node* AddressAt(Cursor cursor, const Node* access, Node* counter) {
    Node* base = loop_.ValueAt(cursor, access->inputs[0], counter);
    Node* address =
        graph_.NewNode(Op::kAddressOf, Type::kLong,
                       {base, loop_.ValueAt(cursor, access->Index(), counter)});
    address->cell = access->cell;
    address->flags = access->flags & (kUnsafe | kNullableBase);
    return cursor.Add(address);
  }

  Node* AddressInStrip(const Node* access) {
    for (const auto& [other, address] : addresses_) {
      if (std::ranges::equal(other->inputs.first(2), access->inputs.first(2))) {
        return address;
      }
    }
    return addresses_
        .emplace_back(access, AddressAt(in_strip(), access, lowest_))
        .second;
  }

  void BuildVectorLoop(Node* count) {
    head_ = front_.Open(
        std::max(2.0F, loop_.iterations() / static_cast<float>(lanes_)));
    const bool goes_down = plan_.goes_down();
    offset_ = front_.Phi(
        goes_down ? in_strip().Compute(Op::kSub, count, graph_.Int(lanes_))
                  : graph_.Int(0));
    for (const auto& [phi, op] : plan_.accumulators()) {
      const Shape shape = plan_.ShapeOf(phi->type);
      Node* vector = vectors_[phi] = front_.Phi(Of(phi->type).Broadcast(
          IsIdempotent(op)
              ? AtStripStart(phi)
              : graph_.Constant(phi->type, op == Op::kMul ? 1 : 0)));
      vector->type = phi->type;
      vector->cell = shape.cell;
      vector->lanes = static_cast<uint8_t>(lanes_);
    }
    for (Node* access : plan_.accesses()) Widen(access);
    for (const auto& [phi, op] : plan_.accumulators()) {
      Node* next = Widen(plan_.NextValueOf(phi));
      graph_.AddInput(vectors_[phi], next);
    }
    Node* next = here().Compute(Op::kAdd, offset_,
                                graph_.Int(goes_down ? -lanes_ : lanes_));
    graph_.AddInput(offset_, next);
    front_.While(goes_down
                     ? Test{Condition::kGreaterOrEqual, next, graph_.Int(0)}
                     : Test{Condition::kLess, next, count},
                 head_);
  }

  Node* Widen(Node* value) {
    if (const auto known = vectors_.find(value); known != vectors_.end()) {
      return known->second;
    }
    Node* vector = NewVectorOf(value);
    return vectors_[value] = vector;
  }

  Node* NewVectorOf(Node* value) {
    if (IsAccess(value->op) && !loop_.IsInvariant(value)) {
      return NewAccess(value);
    }
    const Lanes lanes = Of(value->type);
    if (loop_.IsInvariant(value)) return lanes.Broadcast(value);
    if (value == counter_.phi) {
      const int64_t step = plan_.goes_down() ? -counter_.step : counter_.step;
      Node* steps = lanes.Constant([&](int lane) { return lane * step; });
      Node* first = here().Compute(
          Op::kAdd, lowest_,
          here().Compute(Op::kMul, offset_, graph_.Constant(Type::kInt, step)));
      return lanes.Binary(Op::kAdd, lanes.Broadcast(first), steps);
    }
    if (const std::optional<Choice> choice = Choice::Of(value)) {
      return Choose(lanes, *choice);
    }
    Node* x = Widen(value->inputs[0]);
    const Lanes source = Of(value->inputs[0]->type);
    switch (value->op) {
      case Op::kBitcast:
        return x;
      case Op::kConvert:
      case Op::kZeroExtend:
        return lanes.Convert(x, source.shape().cell, value->Is(Op::kConvert));
      case Op::kPopCount:
        return lanes.Convert(source.Unary(Op::kPopCount, x),
                             source.shape().cell);
      case Op::kNarrow: {
        const int spare = lanes.shape().bits() - 8 * SizeOf(value->cell);
        return spare <= 0
                   ? x
                   : lanes.Shift(value->cell == Cell::kChar ? Op::kUnsignedShr
                                                            : Op::kShr,
                                 lanes.Shift(Op::kShl, x, spare), spare);
      }
      case Op::kShl:
      case Op::kShr:
      case Op::kUnsignedShr:
      case Op::kRotateLeft:
        return lanes.Shift(value->op, x, CountOf(value));
      case Op::kFma:
        return lanes.Make(
            Op::kFma, {x, Widen(value->inputs[1]), Widen(value->inputs[2])});
      default:
        return value->inputs.size() == 1
                   ? lanes.Unary(value->op, x)
                   : lanes.Binary(value->op, x, Widen(value->inputs[1]));
    }
  }

  Node* CountOf(const Node* shift) {
    Node* count = shift->inputs[1];
    const int mask = IsWide(shift->type) ? 63 : 31;
    if (loop_.IsInvariant(count)) {
      return in_strip().Compute(Op::kAnd, count, graph_.Int(mask));
    }
    const Lanes ints = Of(Type::kInt);
    Node* counts = Widen(count);
    return Of(shift->type)
        .Convert(ints.Binary(Op::kAnd, counts, ints.Constant(mask)),
                 Cell::kInt);
  }

  Node* Choose(const Lanes& lanes, Choice choice) {
    if (const std::optional<Op> op = choice.AsExtremum()) {
      Node* one = Widen(choice.if_true);
      return lanes.Binary(*op, one, Widen(choice.if_false));
    }
    if (IsNegation(choice.test.condition)) {
      choice = {choice.test.Negated(), choice.if_false, choice.if_true};
    }
    const Lanes tested = Of(choice.test.left->type);
    Node* left = Widen(choice.test.left);
    Node* mask =
        tested.Compare(choice.test.condition, left, Widen(choice.test.right));
    mask = In(lanes.shape().AsIntegers())
               .Convert(mask, tested.shape().AsIntegers().cell);
    Node* if_true = Widen(choice.if_true);
    return lanes.Blend(mask, if_true, Widen(choice.if_false));
  }

  Node* NewAccess(const Node* scalar) {
    const Lanes cells = In({LaneOf(scalar->cell), lanes_});
    const Lanes values = Of(TypeOf(scalar->cell));
    Node* access = graph_.Clone(scalar);
    access->cell = cells.shape().cell;
    access->lanes = static_cast<uint8_t>(lanes_);
    access->flags = 0;
    access->inputs[0] = AddressInStrip(scalar);
    access->inputs[1] = offset_;
    if (scalar->Is(Op::kLoad)) {
      return values.Convert(here().Add(access), access->cell,
                            scalar->cell != Cell::kChar);
    }
    access->inputs[2] =
        cells.Convert(Widen(scalar->inputs[2]), values.shape().cell);
    return here().Add(access);
  }

  // These are not changed by meeting a value several times.
  static bool IsIdempotent(Op op) {
    return op != Op::kAdd && op != Op::kMul && op != Op::kXor;
  }

  Node* Fold(const VectorPlan::Accumulator& accumulator) {
    const auto [phi, op] = accumulator;
    const Lanes lanes = Of(phi->type);
    Node* folded =
        lanes.Reduce(vectors_[phi]->inputs[1],
                     [&](Node* a, Node* b) { return lanes.Binary(op, a, b); });
    if (IsFloating(phi->type)) {
      return here().Add(graph_.NewNode(Op::kBitcast, phi->type, {folded}));
    }
    return IsIdempotent(op) ? folded
                            : here().Compute(op, AtStripStart(phi), folded);
  }

  // As at the end of the strip's last iteration.
  void Poll(std::span<Node* const> values) {
    Node* counter = here().Compute(Op::kSub, values[IndexOf(counter_.phi)],
                                   graph_.Constant(Type::kInt, counter_.step));
    here().Add(CloneWith(graph_, plan_.poll(), [&](Node* value) {
      for (size_t i = 0; i < phis_.size(); ++i) {
        if (plan_.NextValueOf(phis_[i]) == value) return values[i];
      }
      return loop_.ValueAt(here(), value, counter);
    }));
  }

  Graph& graph_;
  const Loop& loop_;
  const VectorPlan& plan_;
  const Counter& counter_;
  const int lanes_;
  const std::span<Node* const> phis_;
  const std::function<Node*(Node*)> place_ =
      std::bind_front(&Vectorizer::Place, this);
  Forerunner front_;
  Block* strip_ = nullptr;  // Its phis begin with twins of the loop's.
  Block* head_ = nullptr;   // Of the inner loop. Every later block is newer.
  Node* start_ = nullptr;   // The counter, as the strip begins.
  Node* lowest_ = nullptr;  // The same, at the strip's lowest cell.
  Node* offset_ = nullptr;  // Of the first lane, in cells from that one.
  std::pmr::unordered_map<const Node*, Node*> vectors_;
  ZoneVector<std::pair<const Node*, Node*>> addresses_;
  ZoneVector<Node*> constants_;
};

}  // namespace

void VectorizeLoops(Graph& graph) {
  if (!graph.surroundings().has_vectors) return;
  bool changed = false;
  for (const Loop& loop : Loop::AllOf(graph)) {
    if (const std::optional<VectorPlan> plan = VectorPlan::For(graph, loop)) {
      Vectorizer(graph, loop, *plan).Run();
      changed = true;
    }
  }
  if (changed) AnalyzeControlFlow(graph);
}

}  // namespace tenon::jit
