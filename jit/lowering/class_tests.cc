// A test of an object against a class becomes one comparison, after any
// branches that settle special cases:
//
//   a class with no subtype   the index in the object's header
//   one near the root         an entry of the display of the object's class
//   any other                 a slot of that class's table of supertypes
//   one that is not constant  the display, or the runtime's search

#include <array>
#include <span>

#include "jit/builder/builder.h"
#include "jit/ir/graph.h"
#include "jit/ir/simplify.h"
#include "jit/lowering/rewriter.h"
#include "jit/runtime.h"

namespace tenon::jit::lowering {
namespace {

class ClassTest {
 public:
  ClassTest(Rewriter& rewriter, Node* node)
      : rewriter_(rewriter),
        graph_(rewriter.graph()),
        node_(node),
        object_(node->inputs[0]),
        wanted_(node->inputs[1]),
        is_negated_(IsNegation(node->condition)),
        holds_(&graph_.zone()),
        fails_(&graph_.zone()) {}

  void Lower(std::span<Block* const> successors) {
    const Condition condition =
        is_negated_ ? Negate(node_->condition) : node_->condition;
    const bool is_exact = condition == Condition::kHasClass ||
                          (wanted_->Is(Op::kClass) && Facts().is_leaf);
    // Null reads as an object of no class, and so fails an exact test.
    const bool needs_object = !is_exact || condition == Condition::kCastable;
    const bool may_be_null =
        needs_object && !object_->Has(kNonNull) && !node_->Has(kOfNonNull);
    const LoadedClasses before = rewriter_.loaded_classes;
    if (may_be_null) SettleNull(condition == Condition::kCastable);
    const Test last = AsAsked(LastTest(is_exact));
    if (has_null_path_) rewriter_.loaded_classes = before;

    if (node_->Is(Op::kGuard) || (holds_.empty() && fails_.empty())) {
      last.StoreIn(node_);
      rewriter_.Append(node_);
      holds_.push_back({rewriter_.Leave()});
      rewriter_.Join(holds_);
    } else if (node_->Is(Op::kSelect)) {
      const auto [holds, fails] = Branch(last, 0.5F);
      node_->replacement = rewriter_.Join(std::array{
          Path{holds, node_->inputs[2]}, Path{fails, node_->inputs[3]}});
    } else {
      const float total = successors[0]->frequency + successors[1]->frequency;
      const auto [holds, fails] =
          Branch(last, total > 0 ? successors[0]->frequency / total : 0.5F);
      LeadTo(holds, successors[0]);
      LeadTo(fails, successors[1]);
    }
  }

 private:
  ClassFacts Facts() const {
    return rewriter_.runtime().Describe(wanted_->As<ClassHandle>());
  }

  // From a test that is true if the object passes, to one for the node.
  Test AsAsked(const Test& passes) const {
    return is_negated_ ? passes.Negated() : passes;
  }

  void AppendGuard(const Test& test) {
    test.StoreIn(rewriter_.Append(graph_.Clone(node_)));
  }

  void SettleNull(bool passes) {
    const Test is_null = rewriter_.NotNull(object_).Negated();
    const bool holds = passes != is_negated_;
    if (node_->Is(Op::kGuard) && !holds) return AppendGuard(is_null.Negated());
    (holds ? holds_ : fails_).push_back({rewriter_.StepAsideIf(is_null)});
    has_null_path_ = true;
  }

  void SearchIf(const Test& test, Node* klass) {
    Block* slow = rewriter_.StepAsideIf(test);
    Block* usual = rewriter_.Leave();
    rewriter_.Enter(slow);
    const Test found = AsAsked(BySearch(klass));
    if (node_->Is(Op::kGuard)) {
      AppendGuard(found);
    } else {
      fails_.push_back({rewriter_.StepAsideIf(found.Negated())});
    }
    holds_.push_back({rewriter_.Leave()});
    rewriter_.Enter(usual);
  }

  // Returns a block for each outcome of the whole test.
  Fork Branch(const Test& last, float probability) {
    const Fork fork = rewriter_.BranchAsIs(last, probability);
    holds_.push_back({fork.if_true});
    fails_.push_back({fork.if_false});
    rewriter_.Join(holds_);
    Block* holds = rewriter_.Leave();
    rewriter_.Join(fails_);
    return {holds, rewriter_.Leave()};
  }

  void LeadTo(Block* from, Block* successor) {
    successor->predecessors.clear();
    rewriter_.Enter(from);
    rewriter_.Goto(successor);
  }

  Test LastTest(bool is_exact) {
    if (!wanted_->Is(Op::kClass)) return AgainstVariable();
    const auto wanted = wanted_->As<ClassHandle>();
    if (is_exact) {
      return {Condition::kEqual, rewriter_.IndexOfClassOf(object_),
              graph_.ClassIndex(wanted)};
    }
    const ClassFacts facts = Facts();
    Node* klass = rewriter_.LoadClassOf(object_);
    if (facts.depth < rewriter_.layout.display_size) {
      return InDisplay(klass, graph_.Int(facts.depth));
    }
    return facts.is_array ? BySearch(klass)
                          : InTable(klass, graph_.ClassIndex(wanted));
  }

  Test InDisplay(Node* klass, Node* depth) {
    return {Condition::kEqual,
            rewriter_.Load({.cell = Cell::kLong,
                            .base = klass,
                            .offset = rewriter_.layout.klass.display,
                            .index = depth}),
            wanted_};
  }

  Test BySearch(Node* klass) {
    return {Condition::kNotEqual,
            rewriter_.CallStub(Entry::kIsSubtype, Type::kInt, {klass, wanted_}),
            graph_.Int(0)};
  }

  Test InTable(Node* klass, Node* index) {
    const auto& [slots, multiplier, mask] = rewriter_.layout.supertypes;
    const auto apply = [&](Op op, Node* a, Node* b) {
      return rewriter_.Append(op, Type::kInt, {a, b});
    };
    Node* place =
        apply(Op::kMul, rewriter_.Load({Cell::kInt, klass, multiplier}), index);
    place = apply(Op::kUnsignedShr, place, graph_.Int(kSupertypeHashShift));
    place = apply(Op::kAnd, place, rewriter_.Load({Cell::kInt, klass, mask}));
    Node* slot =
        rewriter_.Load({.cell = Cell::kInt,
                        .base = rewriter_.Load({Cell::kLong, klass, slots}),
                        .index = place});
    SearchIf({Condition::kEqual, slot, graph_.Int(kCrowdedSupertypeSlot)},
             klass);
    return {Condition::kEqual, slot, index};
  }

  Test AgainstVariable() {
    Node* klass = rewriter_.LoadClassOf(object_);
    Node* depth =
        rewriter_.Load({Cell::kByte, wanted_, rewriter_.layout.klass.depth});
    SearchIf({Condition::kGreaterOrEqual, depth,
              graph_.Int(rewriter_.layout.display_size)},
             klass);
    return InDisplay(klass, depth);
  }

  Rewriter& rewriter_;
  Graph& graph_;
  Node* const node_;
  Node* const object_;
  Node* const wanted_;
  const bool is_negated_;
  // The paths on which the node's condition is settled already.
  ZoneVector<Path> holds_;
  ZoneVector<Path> fails_;
  bool has_null_path_ = false;
};

}  // namespace

void LowerClassTest(Rewriter& rewriter, Node* node,
                    std::span<Block* const> successors) {
  ClassTest(rewriter, node).Lower(successors);
}

}  // namespace tenon::jit::lowering
