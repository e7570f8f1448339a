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
//       while (several vectors are left of count) { ...; ...; ... }
//       while (one is) { ... }
//       fold accumulators; poll
//     } while ((left -= count) >= lanes)
//   }

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <unordered_map>

#include "jit/ir/control_flow.h"
#include "jit/ir/graph.h"
#include "jit/ir/simplify.h"
#include "jit/passes/loops/forerunner.h"
#include "jit/passes/loops/loop.h"
#include "jit/passes/loops/loops.h"
#include "jit/passes/loops/vector_body.h"
#include "jit/passes/loops/vector_plan.h"

namespace tenon::jit {
namespace {

constexpr int64_t kStripIterations = 8192;
constexpr float kStripsExpected = 1.25F;
// A loop of fewer vectors does not repay aligning them.
constexpr float kAlignedVectors = 24;
// Nor does one of fewer repay unrolling.
constexpr float kUnrolledVectors = 16;
constexpr size_t kMaxCopies = 4;
constexpr size_t kMaxUnrolledNodes = 48;

class Vectorizer {
 public:
  Vectorizer(Graph& graph, const Loop& loop, const VectorPlan& plan)
      : graph_(graph),
        loop_(loop),
        plan_(plan),
        counter_(plan.counter()),
        lanes_(plan.lanes()),
        phis_(loop.header()->phis),
        front_(graph, loop) {}

  void Run() {
    Node* total = CountIterations();
    front_.Require(FillsVector(total));
    RequireSafety(total);

    const std::span<Node*> firsts = graph_.zone().NewArray<Node*>(phis_.size());
    std::ranges::transform(phis_, firsts.begin(), [&](const Node* phi) {
      return loop_.FirstValueOf(phi);
    });
    total = Align(firsts, total);

    Block* strip = front_.Open(kStripsExpected);
    for (Node* first : firsts) front_.Phi(first);
    Node* left = front_.Phi(total);
    const auto at_start = [&](const Node* phi) {
      return strip->phis[IndexOf(phi)];
    };
    Node* most = graph_.Long(kStripIterations);
    Node* taken = here().Compute(
        Op::kAnd, here().Select({Condition::kLess, left, most}, left, most),
        graph_.Long(-lanes_));
    Node* count = here().Convert(Type::kInt, taken);
    Node* start = at_start(counter_.phi);
    Node* lowest = plan_.goes_down()
                       ? CounterAfter(start, here().Compute(Op::kSub, count,
                                                            graph_.Int(1)))
                       : start;
    VectorBody body(loop_, plan_, here(), lowest, at_start);
    BuildVectorLoops(body, count);

    const std::span<Node*> values = graph_.zone().NewArray<Node*>(phis_.size());
    values[IndexOf(counter_.phi)] = CounterAfter(start, count);
    for (const auto& accumulator : plan_.accumulators()) {
      values[IndexOf(accumulator.phi)] =
          body.Fold(here(), accumulator, at_start(accumulator.phi));
    }
    for (size_t i = 0; i < values.size(); ++i) {
      graph_.AddInput(strip->phis[i], values[i]);
    }
    here().Add(graph_.NewNode(Op::kLeaveVectors, Type::kVoid));
    Poll(values);
    graph_.AddInput(left, here().Compute(Op::kSub, left, taken));
    front_.While(FillsVector(left->inputs[1]), strip);
    front_.Finish(values);
  }

 private:
  Cursor here() const { return front_.cursor(); }

  size_t IndexOf(const Node* phi) const {
    return std::ranges::find(phis_, phi) - phis_.begin();
  }

  Node* CounterAfter(Node* start, Node* iterations) {
    return here().Compute(
        Op::kAdd, start,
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
    Node* address = here().Sum(AddressAt(here(), loop_, *store, counter_.first),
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
      if (access->Has(kElement) && !plan_.AlwaysRuns(access->block)) {
        // Its own branch may be all that keeps it within the array.
        const auto [least, greatest] =
            loop_.BoundsOf(here(), counter_, access->Index(), require);
        Node* length = here().Fold(
            graph_.NewNode(Op::kArrayLength, Type::kInt, {access->inputs[0]}));
        require({Condition::kGreaterOrEqual, least, graph_.Long(0)});
        require({Condition::kLess, greatest, here().Sum(length, 0)});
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
    Node* of_a =
        here().Sum(AddressAt(here(), loop_, a, counter_.first), a->imm);
    Node* of_b =
        here().Sum(AddressAt(here(), loop_, b, counter_.first), b->imm);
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

  void BuildVectorLoops(VectorBody& body, Node* count) {
    const float vectors = loop_.iterations() / static_cast<float>(lanes_);
    const size_t copies =
        vectors < kUnrolledVectors
            ? 1
            : std::bit_floor(std::clamp<size_t>(
                  kMaxUnrolledNodes / plan_.nodes().size(), 1, kMaxCopies));
    Node* offset = plan_.goes_down()
                       ? here().Compute(Op::kSub, count, graph_.Int(lanes_))
                       : graph_.Int(0);
    if (copies > 1) {
      offset = BuildVectorLoop(body, offset, count, static_cast<int>(copies),
                               vectors / static_cast<float>(copies));
    }
    BuildVectorLoop(body, offset, count, 1, copies > 1 ? 1.5F : vectors);
  }

  // An offset is that of a vector's first lane, in cells from the strip's
  // lowest. Returns the one at which the loop has ended.
  Node* BuildVectorLoop(VectorBody& body, Node* first, Node* count, int copies,
                        float iterations) {
    const int advance = plan_.goes_down() ? -lanes_ : lanes_;
    Node* spare = graph_.Int((copies - 1) * lanes_);
    Node* end =
        plan_.goes_down() ? spare : here().Compute(Op::kSub, count, spare);
    Block* head = front_.Open(1 + std::max(1.0F, iterations));
    Node* offset = front_.Phi(first);
    body.OpenLoop(head);
    const Cursor inside = front_.While(
        {plan_.goes_down() ? Condition::kGreaterOrEqual : Condition::kLess,
         offset, end},
        head);
    for (int copy = 0; copy < copies; ++copy) {
      body.AddVector(inside, offset, copy * advance);
    }
    body.CloseLoop();
    graph_.AddInput(
        offset, inside.Compute(Op::kAdd, offset, graph_.Int(copies * advance)));
    return offset;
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
  Forerunner front_;
};

}  // namespace

void VectorizeLoops(Graph& graph) {
  if (graph.surroundings().vector_size == 0) return;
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
