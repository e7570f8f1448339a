// Runs the iterations of a simple loop over primitive arrays side by side, one
// in each lane of a vector.
//
// The loop has no guards left, so every access that it would make is safe. Its
// phis are the counter, and integers that accumulate something in a way that
// does not depend on the order.
//
// The vector loop has no poll, and so it can hold raw addresses. To keep the
// time between polls bounded it does a strip of iterations at a time:
//
//   do {
//     count = min(left, strip) rounded down to whole vectors
//     take addresses, and broadcast invariants
//     do { ... } while ((offset += lanes) < count)
//     fold accumulators; poll
//   } while ((left -= count) >= lanes)

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "jit/ir/graph.h"
#include "jit/ir/simplify.h"
#include "jit/passes/loops/counted_loop.h"
#include "jit/passes/loops/loops.h"
#include "jit/passes/scalar/known_memory.h"

namespace tenon::jit {
namespace {

constexpr int64_t kStripIterations = 8192;
constexpr float kMinIterations = 8;
constexpr size_t kMaxNodes = 60;
constexpr size_t kMaxAccesses = 8;

bool IsAccess(const Node* node) {
  return node->Is(Op::kLoad) || node->Is(Op::kStore);
}

int SizeOf(Cell cell) { return 1 << SizeShift(cell); }

bool IsShift(const Node* node) {
  return node->op >= Op::kShl && node->op <= Op::kUnsignedShr;
}

// Whether it is the lesser or the greater of the two values that it compares.
bool IsExtremum(const Node* node) {
  return node->Is(Op::kSelect) && node->condition >= Condition::kLess &&
         node->condition <= Condition::kLessOrEqual &&
         std::ranges::is_permutation(node->inputs.first(2),
                                     node->inputs.last(2));
}

// Whether the machine has the operation for vectors.
bool HasVectorForm(const Node* node) {
  const Type from = node->inputs[0]->type;
  switch (node->op) {
    case Op::kAdd:
    case Op::kSub:
    case Op::kMul:
    case Op::kNeg:
    case Op::kAnd:
    case Op::kOr:
    case Op::kXor:
    case Op::kAbs:
    case Op::kSqrt:
    case Op::kFma:
    case Op::kBitcast:
    case Op::kZeroExtend:
      return true;
    case Op::kNarrow:
      return node->cell != Cell::kBoolean;
    case Op::kDiv:
      return IsFloating(node->type);
    case Op::kShl:
    case Op::kUnsignedShr:
      return from == Type::kInt || node->inputs[1]->IsConstant();
    case Op::kShr:
      return from == Type::kInt;
    case Op::kConvert:
      return from == Type::kInt || IsFloating(from) == IsFloating(node->type);
    case Op::kSelect:
      return node->condition <= Condition::kLessOrEqual && !IsFloating(from) &&
             IsWide(from) == IsWide(node->type);
    default:
      return false;
  }
}

// Decides whether a loop can be vectorised, and with how many lanes.
class Plan {
 public:
  Plan(Graph& graph, const SimpleLoop& loop)
      : graph_(graph),
        loop_(loop),
        accesses_(&graph.zone()),
        accepted_(&graph.zone()) {}

  bool Make() {
    if (loop_.counter.step != 1 || loop_.nodes.size() > kMaxNodes ||
        !(loop_.iterations() >= kMinIterations)) {
      return false;
    }
    for (Node* node : loop_.nodes) {
      if (!node->Has(kPure) && !AcceptAccess(node)) return false;
    }
    for (const Node* phi : loop_.header()->phis) {
      if (phi != loop_.counter.phi && !AcceptAccumulator(phi)) return false;
    }
    return !accesses_.empty() && accesses_.size() <= kMaxAccesses &&
           CanDescribePoll() && HasNoCertainOverlap();
  }

  // Ints need no more bits than their cells have if nothing looks at the rest.
  int lanes() const {
    const int cell_size = SizeOf(accesses_[0]->cell);
    const bool packs = cell_size < 4 && !needs_whole_ints_;
    return kVectorSize / (has_wide_values_ ? 8 : (packs ? cell_size : 4));
  }

  // Calls `visit` for each two accesses, in their order, that must not swap
  // places if they are to one cell.
  template <typename Visit>
  void ForEachDependence(Visit visit) const {
    for (size_t later = 1; later < accesses_.size(); ++later) {
      for (Node* a : std::span(accesses_).first(later)) {
        Node* b = accesses_[later];
        if (a->cell == b->cell && a->Index() != b->Index() &&
            (a->Is(Op::kStore) || b->Is(Op::kStore))) {
          visit(a, b);
        }
      }
    }
  }

 private:
  bool AcceptAccess(Node* node) {
    if (!IsAccess(node) || !IsOrdinaryAccess(node) || !node->Has(kElement) ||
        node->cell == Cell::kRef || !loop_.IsInvariant(node->inputs[0]) ||
        !loop_.Follows(node->Index(), loop_.counter.phi)) {
      return false;
    }
    accesses_.push_back(node);
    needs_whole_ints_ |= SizeOf(node->cell) != SizeOf(accesses_[0]->cell);
    return Accept(node->Is(Op::kStore) ? node->inputs[2] : node);
  }

  // Whether there is a vector of the value.
  bool Accept(const Node* value) {
    if (value->type == Type::kRef) return false;
    has_wide_values_ |= IsWide(value->type);
    if (loop_.IsInvariant(value) || value->Is(Op::kLoad) ||
        accepted_.contains(value->id)) {
      return true;
    }
    needs_whole_ints_ |= !KeepsToLowBits(value);
    if (value->Is(Op::kPhi)) return value == loop_.counter.phi;
    accepted_.insert(value->id);
    return HasVectorForm(value) &&
           std::ranges::all_of(value->inputs,
                               [&](const Node* x) { return Accept(x); });
  }

  // Whether the bits of the result that fit in the cells depend on no others.
  bool KeepsToLowBits(const Node* value) const {
    if (value->Is(Op::kNarrow)) {
      return !accesses_.empty() &&
             SizeOf(value->cell) >= SizeOf(accesses_[0]->cell);
    }
    return value->type == Type::kInt &&
           (value->Is(Op::kAdd) || value->Is(Op::kSub) ||
            (value->op >= Op::kNeg && value->op <= Op::kXor));
  }

  // The next value must be the phi combined with vectors by one kind of
  // operation. `Accept` refuses the phi itself, so nothing else can use it.
  bool AcceptAccumulator(const Node* phi) {
    if (phi->type != Type::kInt && phi->type != Type::kLong) return false;
    needs_whole_ints_ = true;
    has_wide_values_ |= IsWide(phi->type);
    const Node* next = loop_.NextValueOf(phi);
    if (loop_.IsInvariant(next)) return false;
    if (IsExtremum(next)) {
      const size_t own = next->inputs[0] == phi ? 0 : 1;
      return next->inputs[own] == phi && Accept(next->inputs[1 - own]);
    }
    const auto kind = [](Op op) { return op == Op::kSub ? Op::kAdd : op; };
    if (kind(next->op) != Op::kAdd &&
        (next->op < Op::kAnd || next->op > Op::kXor)) {
      return false;
    }
    for (const Node* link = next; link != phi;) {
      if (loop_.IsInvariant(link) || kind(link->op) != kind(next->op)) {
        return false;
      }
      const size_t own = link->inputs[1] == phi && link->Has(kCommutes) ? 1 : 0;
      if (!Accept(link->inputs[1 - own])) return false;
      link = link->inputs[own];
    }
    return true;
  }

  bool CanDescribePoll() const {
    bool can = true;
    ForEachStateValue(loop_.poll, graph_.NewVisit(), [&](const Node* value) {
      can &= loop_.IsInvariant(value) ||
             loop_.Follows(value, loop_.counter.phi) ||
             std::ranges::any_of(loop_.header()->phis, [&](const Node* phi) {
               return loop_.NextValueOf(phi) == value;
             });
    });
    return can;
  }

  // As in a[i] = a[i - 1], which the test before the loop would always fail.
  bool HasNoCertainOverlap() const {
    const auto lead = [&](const Node* index) {
      const bool is_sum = index->Is(Op::kAdd) && index->inputs[1]->IsConstant();
      return is_sum ? std::pair<const Node*, int64_t>(index->inputs[0],
                                                      index->inputs[1]->imm)
                    : std::pair<const Node*, int64_t>(index, 0);
    };
    bool overlaps = false;
    ForEachDependence([&](const Node* a, const Node* b) {
      const auto [a_base, a_lead] = lead(a->Index());
      const auto [b_base, b_lead] = lead(b->Index());
      overlaps |= a->inputs[0] == b->inputs[0] && a_base == b_base &&
                  b_lead > a_lead && b_lead - a_lead < lanes();
    });
    return !overlaps;
  }

  Graph& graph_;
  const SimpleLoop& loop_;
  ZoneVector<Node*> accesses_;
  std::pmr::unordered_set<uint32_t> accepted_;
  bool has_wide_values_ = false;
  bool needs_whole_ints_ = false;
};

class Vectorizer {
 public:
  Vectorizer(Graph& graph, const SimpleLoop& loop, const Plan& plan)
      : graph_(graph),
        loop_(loop),
        plan_(plan),
        lanes_(plan.lanes()),
        phis_(loop.header()->phis),
        front_(graph, loop),
        vectors_(&graph.zone()),
        addresses_(&graph.zone()) {}

  void Run() {
    const Counter& counter = loop_.counter;
    Node* last = here().Sum(counter.limit, counter.bias + 1);
    Node* total = here().Compute(Op::kSub, last, here().Sum(counter.first, 0));
    front_.Require(FillsVector(total));
    plan_.ForEachDependence([&](Node* a, Node* b) { RequireApart(a, b); });

    strip_ = front_.Open(kStripsExpected);
    for (const Node* phi : phis_) front_.Phi(loop_.FirstValueOf(phi));
    Node* left = front_.Phi(total);
    start_ = AtStripStart(counter.phi);
    Node* most = graph_.Long(kStripIterations);
    Node* taken = here().Compute(
        Op::kAnd, Select({Condition::kLess, left, most}, left, most),
        graph_.Long(-lanes_));
    Node* count = here().Convert(Type::kInt, taken);
    BuildVectorLoop(count);

    const std::span<Node*> values = graph_.zone().NewArray<Node*>(phis_.size());
    for (size_t i = 0; i < phis_.size(); ++i) {
      values[i] = phis_[i] == counter.phi
                      ? here().Compute(Op::kAdd, start_, count)
                      : Fold(phis_[i]);
      graph_.AddInput(strip_->phis[i], values[i]);
    }
    here().Add(graph_.NewNode(Op::kLeaveVectors, Type::kVoid));
    Poll(values);
    graph_.AddInput(left, here().Compute(Op::kSub, left, taken));
    front_.RepeatIf(FillsVector(left->inputs[1]), strip_);
    front_.Finish(values);
  }

 private:
  static constexpr float kStripsExpected = 1.25F;

  Cursor here() const { return front_.cursor(); }
  Cursor in_strip() const { return {graph_, strip_}; }

  size_t IndexOf(const Node* phi) const {
    return std::ranges::find(phis_, phi) - phis_.begin();
  }
  Node* AtStripStart(const Node* phi) const {
    return strip_->phis[IndexOf(phi)];
  }

  Test FillsVector(Node* iterations) {
    return {Condition::kGreaterOrEqual, iterations, graph_.Long(lanes_)};
  }

  Node* Select(Test test, Node* if_true, Node* if_false) {
    Node* node = graph_.NewNode(Op::kSelect, if_true->type,
                                {test.left, test.right, if_true, if_false});
    node->condition = test.condition;
    Node* simpler = Simplify(graph_, node);
    return simpler == node ? here().Add(node) : simpler;
  }

  // A vector does `a` for all its iterations before it does `b` for any. That
  // is wrong if `b` is ahead of `a` in one array by fewer elements than it
  // holds.
  void RequireApart(Node* a, Node* b) {
    Node* of_a = loop_.ValueAt(here(), a->Index(), graph_.Int(1));
    Node* of_b = loop_.ValueAt(here(), b->Index(), graph_.Int(0));
    Node* gap = here().Compute(Op::kSub, of_b, of_a);
    Node* least = graph_.Int(lanes_ - 1);
    if (gap->IsConstant() && gap->As<uint32_t>() >= least->imm) return;
    front_.Require(
        {Condition::kAboveOrEqual,
         Select({Condition::kEqual, a->inputs[0], b->inputs[0]}, gap, least),
         least});
  }

  void BuildVectorLoop(Node* count) {
    Block* head = front_.Open(
        std::max(2.0F, loop_.iterations() / static_cast<float>(lanes_)));
    offset_ = front_.Phi(graph_.Int(0));
    for (const Node* phi : phis_) {
      if (phi == loop_.counter.phi) continue;
      vectors_[phi] = front_.Phi(Broadcast(
          in_strip(), StartsAtZero(phi) ? graph_.Constant(phi->type, 0)
                                        : AtStripStart(phi)));
    }
    for (const Node* node : loop_.nodes) {
      if (!IsAccess(node)) continue;
      Node* access = graph_.Clone(node);
      access->inputs[0] = AddressOf(node);
      access->inputs[1] = offset_;
      if (node->Is(Op::kStore)) access->inputs[2] = Widen(node->inputs[2]);
      vectors_[node] = Add(here(), access);
    }
    for (const Node* phi : phis_) {
      if (phi == loop_.counter.phi) continue;
      Node* next = Widen(loop_.NextValueOf(phi));
      graph_.AddInput(vectors_[phi], next);
    }
    Node* next = here().Compute(Op::kAdd, offset_, graph_.Int(lanes_));
    graph_.AddInput(offset_, next);
    front_.RepeatIf({Condition::kLess, next, count}, head);
  }

  // That of the array, moved on by the index at the start of the strip.
  Node* AddressOf(const Node* access) {
    for (const auto& [other, address] : addresses_) {
      if (other->inputs[0] == access->inputs[0] &&
          other->Index() == access->Index()) {
        return address;
      }
    }
    const Cursor strip = in_strip();
    Node* index = loop_.ValueAt(strip, access->Index(), start_);
    Node* address =
        graph_.NewNode(Op::kAddressOf, Type::kLong, {access->inputs[0], index});
    address->cell = access->cell;
    return addresses_.emplace_back(access, strip.Add(address)).second;
  }

  Node* Add(Cursor cursor, Node* node) const {
    node->lanes = static_cast<uint8_t>(lanes_);
    node->flags = 0;
    return cursor.Add(node);
  }
  Node* Vector(Op op, Type type, std::initializer_list<Node*> inputs) {
    return Add(here(), graph_.NewNode(op, type, inputs));
  }
  Node* Broadcast(Cursor cursor, Node* value) {
    return Add(cursor, graph_.NewNode(Op::kBroadcast, value->type, {value}));
  }

  Node* Widen(Node* value) {
    if (const auto known = vectors_.find(value); known != vectors_.end()) {
      return known->second;
    }
    Node* vector = NewVectorOf(value);
    return vectors_[value] = vector;
  }

  Node* NewVectorOf(Node* value) {
    const Type type = value->type;
    if (loop_.IsInvariant(value)) return Broadcast(in_strip(), value);
    if (value == loop_.counter.phi) {
      Node* numbers = Add(in_strip(), graph_.NewNode(Op::kLaneNumbers, type));
      Node* first = here().Compute(Op::kAdd, start_, offset_);
      return Vector(Op::kAdd, type, {Broadcast(here(), first), numbers});
    }
    Node* x = Widen(value->inputs[0]);
    const int64_t sign = IsWide(type) ? INT64_MIN : INT32_MIN;
    const auto bits = [&](int64_t n) {
      return Widen(graph_.Constant(type, n));
    };
    if (value->Is(Op::kAbs)) return Vector(Op::kAnd, type, {x, bits(~sign)});
    if (value->Is(Op::kNeg)) {
      return IsFloating(type) ? Vector(Op::kXor, type, {x, bits(sign)})
                              : Vector(Op::kSub, type, {bits(0), x});
    }
    if (value->Is(Op::kNarrow) && x->LaneSize(type) < 4) return x;
    if (IsShift(value)) {
      Node* count = value->inputs[1];
      if (!count->IsConstant()) {
        count = Vector(Op::kAnd, type, {Widen(count), bits(31)});
      }
      return Vector(value->op, type, {x, count});
    }
    return Add(here(), CloneWith(graph_, value,
                                 [&](Node* input) { return Widen(input); }));
  }

  // The other operations are not changed by meeting a value several times.
  bool StartsAtZero(const Node* phi) const {
    const Node* next = loop_.NextValueOf(phi);
    return next->Is(Op::kAdd) || next->Is(Op::kSub) || next->Is(Op::kXor);
  }

  // Combines an accumulator's lanes.
  Node* Fold(const Node* phi) {
    Node* next = loop_.NextValueOf(phi);
    const Op op = next->Is(Op::kSub) ? Op::kAdd : next->op;
    Node* vector = Widen(next);
    for (int distance = lanes_ / 2; distance > 0; distance /= 2) {
      Node* swapped = Vector(Op::kSwapLanes, phi->type, {vector});
      swapped->imm = distance;
      const auto side = [&](Node* x) { return x == phi ? vector : swapped; };
      vector = op == Op::kSelect ? Add(here(), CloneWith(graph_, next, side))
                                 : Vector(op, phi->type, {vector, swapped});
    }
    Node* folded =
        here().Add(graph_.NewNode(Op::kFirstLane, phi->type, {vector}));
    return StartsAtZero(phi) ? here().Compute(op, AtStripStart(phi), folded)
                             : folded;
  }

  // As at the end of the strip's last iteration.
  void Poll(std::span<Node* const> values) {
    Node* counter = here().Compute(Op::kSub, values[IndexOf(loop_.counter.phi)],
                                   graph_.Int(1));
    here().Add(CloneWith(graph_, loop_.poll, [&](Node* value) {
      for (size_t i = 0; i < phis_.size(); ++i) {
        if (loop_.NextValueOf(phis_[i]) == value) return values[i];
      }
      return loop_.ValueAt(here(), value, counter);
    }));
  }

  Graph& graph_;
  const SimpleLoop& loop_;
  const Plan& plan_;
  const int lanes_;
  const std::span<Node* const> phis_;
  Forerunner front_;
  Block* strip_ = nullptr;  // Its phis begin with twins of the loop's.
  Node* start_ = nullptr;   // The counter, as the strip begins.
  Node* offset_ = nullptr;  // How far the strip has got.
  std::pmr::unordered_map<const Node*, Node*> vectors_;
  ZoneVector<std::pair<const Node*, Node*>> addresses_;
};

}  // namespace

void VectorizeLoops(Graph& graph) {
  if (!graph.surroundings().has_vectors) return;
  ChangeSimpleLoops(graph, [&](const SimpleLoop& loop) {
    Plan plan(graph, loop);
    if (!plan.Make()) return false;
    Vectorizer(graph, loop, plan).Run();
    return true;
  });
}

}  // namespace tenon::jit
