// Moves what a loop does not change in front of it, and checks an index against
// its bounds once for all iterations.
//
// A guard that moves takes the state of the loop's entry. That is a bet, since
// the loop might have ended before it came to the guard. If the bet is lost,
// the next compilation has no `kLoopEntry` there, and the guards stay where
// they are. The bolder bets have a trap of their own, so that losing one does
// not cost the rest.

#include <algorithm>
#include <bit>
#include <cstdint>
#include <optional>
#include <span>

#include "jit/ir/graph.h"
#include "jit/ir/simplify.h"
#include "jit/passes/loops/loop.h"
#include "jit/passes/loops/loops.h"
#include "jit/passes/scalar/known_memory.h"

namespace tenon::jit {
namespace {

// Fewer iterations do not repay the registers that hoisted values take up.
constexpr float kMinIterations = 2;
// Nor does a block that fewer of them run.
constexpr float kMinShare = 0.15F;
constexpr int kMaxTerms = 6;

class LoopOptimizer {
 public:
  LoopOptimizer(Graph& graph, const Loop& loop,
                ZoneVector<const Block*>& tested_in)
      : graph_(graph),
        loop_(loop),
        header_(loop.header()),
        before_{graph, loop.before()},
        entry_(loop.Entry()),
        is_bold_(entry_ != nullptr && entry_->As<Daring>() == Daring::kBold &&
                 !loop.IsSlow()),
        tested_in_(tested_in) {
    tested_in_.resize(graph.node_count());
    for (const Block* block : loop.blocks()) {
      for (const Node* node : block->nodes) effects_.Add(node);
    }
  }

  void Run() {
    for (Block* block : loop_.blocks()) {
      always_runs_ = block->loop == header_ && RunsInEachIteration(block);
      const bool is_worthwhile =
          always_runs_ || (is_bold_ && block->loop == header_ &&
                           block->frequency >= kMinShare * header_->frequency);
      std::erase_if(block->nodes, [&](Node* node) {
        if (is_worthwhile &&
            (Hoist(node) || CheckTable(node) || CheckInAdvance(node))) {
          return true;
        }
        if (node->Has(kTests)) MarkTested(node);
        return false;
      });
      NoteBranch(block);
    }
  }

 private:
  bool RunsInEachIteration(const Block* block) const {
    return std::ranges::all_of(header_->predecessors, [&](const Block* from) {
      return from == before_.block || block->Dominates(from);
    });
  }

  void NoteBranch(const Block* block) {
    if (!counter_) {
      if (always_runs_) counter_ = loop_.CounterTestedBy(block);
      if (counter_ && counter_->phi->type != Type::kInt) counter_.reset();
    } else if (block->terminator()->Is(Op::kIf)) {
      for (const Node* operand : block->terminator()->inputs) {
        branches_on_counter_ |= FollowsCounter(operand);
      }
    }
  }

  bool FollowsCounter(const Node* value) const {
    return counter_ && loop_.ScaleOf(value, counter_->phi).value_or(0) != 0;
  }

  // An access may be safe only because of a test of its object.
  //
  // An element or a quotient may be safe because of a test that names neither
  // its index nor its divisor: after `a.length > 5`, `a[4]` has no check, and a
  // test of `c ? 8 : 1` has become one of `c`. If it does not change in the
  // loop, though, then nor does that test.
  void MarkTested(const Node* test) {
    for (const Node* operand : test->inputs.first(2)) {
      tested_in_[operand->id] = header_;
    }
    has_fixed_test_ |=
        std::ranges::all_of(test->inputs.first(2), [&](const Node* operand) {
          return loop_.IsInvariant(
              operand->Is(Op::kArrayLength) ? operand->inputs[0] : operand);
        });
  }
  bool WasTested(const Node* value) const {
    return value->id < tested_in_.size() && tested_in_[value->id] == header_;
  }

  // What is known of both sides is known of a choice, with no test of its own.
  bool ChoosesTestedObject(const Node* select) const {
    return select->type == Type::kRef &&
           (WasTested(select->inputs[2]) || WasTested(select->inputs[3]));
  }

  bool CanHoist(const Node* node) const {
    if (node->inputs.empty() ||
        !std::ranges::all_of(node->inputs, [&](Node* input) {
          return loop_.IsInvariant(input);
        })) {
      return false;
    }
    const Node* first = node->inputs[0];
    if (first->type == Type::kRef && WasTested(first)) return false;
    switch (node->op) {
      case Op::kGuard:
        return entry_ != nullptr && node->As<Trap>() != Trap::kStress;
      case Op::kLoad:
        return IsOrdinaryAccess(node) && !effects_.Overlaps(AliasesOf(node)) &&
               !(node->Has(kElement) && has_fixed_test_);
      case Op::kSelect:
        return !ChoosesTestedObject(node);
      case Op::kDiv:
      case Op::kRem: {
        const Node* divisor = node->inputs[1];
        return IsFloating(node->type) ||
               (divisor->IsConstant() ? divisor->imm != 0 : !has_fixed_test_);
      }
      default:
        return node->Has(kPure);
    }
  }

  // A failed `kBoldLoop` ends the bold bets, and a failed `kLoop` all of them.
  // So while there is something less to lose, that goes for a guard that came
  // out of an inner loop as a bold bet. It also goes for one that rests on the
  // profile, which the interpreter is about to correct; but not if the bold
  // bets are what keeps vectors in registers.
  Trap TrapFor(const Node* guard) const {
    const auto trap = guard->As<Trap>();
    const bool is_doubtful =
        trap == Trap::kBoldLoop ||
        ((trap == Trap::kUnreached || trap == Trap::kReceiver) &&
         !graph_.has_lasting_vectors());
    return always_runs_ && !(is_doubtful && is_bold_) ? Trap::kLoop
                                                      : Trap::kBoldLoop;
  }

  bool Hoist(Node* node) {
    if (!CanHoist(node)) return false;
    if (node->Is(Op::kGuard)) {
      node->imm = static_cast<int64_t>(TrapFor(node));
      node->state = entry_->state;
    }
    before_.Add(node);
    return true;
  }

  // A table that is reached by some bits of a number is bet to be long enough
  // for all of them.
  bool CheckTable(const Node* node) {
    if (!is_bold_ || !node->Is(Op::kGuard) ||
        node->condition != Condition::kBelow ||
        node->As<Trap>() != Trap::kCheck) {
      return false;
    }
    const Node* index = node->inputs[0];
    Node* length = node->inputs[1];
    const Range range = RangeOf(index);
    if ((!index->Is(Op::kAnd) && !index->Is(Op::kUnsignedShr)) ||
        range.min < 0 || range.max > UINT8_MAX || !loop_.IsInvariant(length) ||
        !always_runs_) {
      return false;
    }
    GuardEntry(
        before_, entry_,
        {Condition::kGreater, length, graph_.Constant(Type::kInt, range.max)},
        Trap::kBoldLoop);
    return true;
  }

  bool CheckInAdvance(const Node* node) {
    if (!node->Is(Op::kGuard) || !counter_ || entry_ == nullptr ||
        !CanSwap(node->condition) || node->As<Trap>() == Trap::kStress ||
        !counter_->body->Dominates(node->block) ||
        (branches_on_counter_ && !always_runs_)) {
      return false;
    }
    Test test = Test::Of(node);
    if (loop_.IsInvariant(test.left)) {
      test = {Swap(test.condition), test.right, test.left};
    }
    if (!loop_.IsInvariant(test.right)) return false;
    if (test.condition == Condition::kEqual) {
      return CheckAlignment(test, *counter_, TrapFor(node));
    }
    const bool is_index = test.condition == Condition::kBelow;
    if (!FollowsCounter(test.left) || test.condition == Condition::kNotEqual ||
        test.condition == Condition::kAbove ||
        test.condition == Condition::kAboveOrEqual || !(is_index || is_bold_)) {
      return false;
    }
    CheckBounds(test, *counter_, is_index ? TrapFor(node) : Trap::kBoldLoop);
    return true;
  }

  // A value that moves evenly passes an ordered test if both of its ends do,
  // and it does not wrap around between them.
  void CheckBounds(const Test& test, const Counter& counter, Trap trap) {
    const auto require = [&](Test needed) {
      GuardEntry(before_, entry_, needed, trap);
    };
    const auto [least, greatest] =
        loop_.BoundsOf(before_, counter, test.left, require);
    Node* bound = before_.Sum(test.right, 0);
    const bool is_int = test.left->type == Type::kInt;
    switch (test.condition) {
      case Condition::kBelow:
      case Condition::kBelowOrEqual:
        require({Condition::kGreaterOrEqual, least, graph_.Long(0)});
        require({test.condition == Condition::kBelow ? Condition::kLess
                                                     : Condition::kLessOrEqual,
                 greatest, bound});
        break;
      case Condition::kLess:
      case Condition::kLessOrEqual:
        if (is_int) {
          require({Condition::kGreaterOrEqual, least, graph_.Long(INT32_MIN)});
        }
        require({test.condition, greatest, bound});
        break;
      default:
        if (is_int) {
          require({Condition::kLessOrEqual, greatest, graph_.Long(INT32_MAX)});
        }
        require({test.condition, least, bound});
    }
    // Nor must the counter's last step.
    if (counter.StopsAtLimit()) return;
    const int64_t end = (counter.step > 0 ? INT32_MAX : INT32_MIN) -
                        counter.bias - counter.step;
    require({counter.step > 0 ? Condition::kLessOrEqual
                              : Condition::kGreaterOrEqual,
             counter.limit, graph_.Constant(Type::kInt, end)});
  }

  // For `(value & mask) == constant`, if no step changes those bits.
  bool CheckAlignment(const Test& test, const Counter& counter, Trap trap) {
    if (!test.left->Is(Op::kAnd) || !test.left->inputs[1]->IsConstant()) {
      return false;
    }
    const int bits = std::bit_width(test.left->inputs[1]->As<uint64_t>());
    if (bits > 16 || !KeepsLowBits(test.left, counter, bits, kMaxTerms)) {
      return false;
    }
    GuardEntry(before_, entry_,
               {test.condition,
                loop_.ValueAt(before_, test.left, counter.first), test.right},
               trap);
    return true;
  }

  bool KeepsLowBits(const Node* value, const Counter& counter, int bits,
                    int terms) const {
    if (const std::optional<int64_t> scale =
            loop_.ScaleOf(value, counter.phi)) {
      return *scale * counter.step % (int64_t{1} << bits) == 0;
    }
    const bool carries_only_upwards =
        value->Is(Op::kAdd) || (value->op >= Op::kAnd && value->op <= Op::kXor);
    return terms > 0 && carries_only_upwards &&
           std::ranges::all_of(value->inputs, [&](const Node* input) {
             return KeepsLowBits(input, counter, bits, terms - 1);
           });
  }

  Graph& graph_;
  const Loop& loop_;
  const Block* header_;
  const Cursor before_;
  const Node* const entry_;
  const bool is_bold_;
  Effects effects_;
  // By node: the header of the last loop that was seen to test it.
  ZoneVector<const Block*>& tested_in_;
  std::optional<Counter> counter_;
  // As in `if (i > 0) a[i - 1]`, where a check in advance would fail.
  bool branches_on_counter_ = false;
  bool has_fixed_test_ = false;  // Of invariants, in what has stayed.
  bool always_runs_ = true;      // Of the block at hand.
};

}  // namespace

// Inner loops come first, so that what leaves one may leave the next as well.
void OptimizeLoops(Graph& graph) {
  ZoneVector<const Block*> tested_in(&graph.zone());
  for (const Loop& loop : Loop::AllOf(graph)) {
    if (loop.iterations() >= kMinIterations) {
      LoopOptimizer(graph, loop, tested_in).Run();
    }
  }
}

}  // namespace tenon::jit
