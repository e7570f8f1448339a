// One walk in reverse postorder. Everything learnt goes into hash tables along
// with the block where it became true, and is believed wherever that block
// dominates.

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "jit/ir/bit_set.h"
#include "jit/ir/control_flow.h"
#include "jit/ir/graph.h"
#include "jit/ir/simplify.h"
#include "jit/passes/scalar/known_memory.h"
#include "jit/passes/scalar/scalar.h"

namespace tenon::jit {
namespace {

uint64_t Mix(uint64_t hash, uint64_t word) {
  constexpr uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
  return std::rotl((hash ^ word) * kGoldenRatio, 32);
}

template <typename T>
class DominatorTable {
 public:
  explicit DominatorTable(Graph& graph)
      : zone_(graph.zone()),
        buckets_(zone_.NewArray<Link*>(std::bit_ceil(graph.node_count()))) {}

  void Add(uint64_t hash, const Block* block, T value) {
    Link*& head = buckets_[hash & (buckets_.size() - 1)];
    head = zone_.New<Link>(Link{head, block, value});
  }

  template <typename Predicate>
  const T* Find(uint64_t hash, const Block* block, Predicate matches) const {
    int left = kMostProbes;
    for (const Link* link = buckets_[hash & (buckets_.size() - 1)];
         link != nullptr && left-- > 0; link = link->next) {
      if (link->block->Dominates(block) && matches(link->value)) {
        return &link->value;
      }
    }
    return nullptr;
  }

 private:
  // Thousands of branches may each have learnt the same, to no other's benefit.
  static constexpr int kMostProbes = 64;

  struct Link {
    Link* next;
    const Block* block;
    T value;
  };

  Zone& zone_;
  std::span<Link*> buckets_;
};

class ValueNumbering {
 public:
  explicit ValueNumbering(Graph& graph)
      : graph_(graph),
        values_(graph),
        facts_(graph),
        dead_(graph.zone(), graph.blocks().size()),
        memory_at_end_(
            graph.zone().NewArray<KnownMemory>(graph.blocks().size())),
        loop_effects_(graph.zone().NewArray<Effects>(graph.blocks().size())) {}

  // Returns whether any edge was removed.
  bool Run() {
    FindLoopEffects();
    for (Block* block : graph_.blocks()) {
      block_ = block;
      if (IsDead(block)) {
        Disconnect(block);
      } else {
        VisitBlock();
      }
    }
    return removed_edges_;
  }

 private:
  void FindLoopEffects() {
    for (const Block* block : graph_.blocks()) {
      if (block->loop == nullptr) continue;
      Effects effects;
      for (const Node* node : block->nodes) effects.Add(node);
      for (const Block* loop = block->loop; loop != nullptr;
           loop = loop->outer_loop) {
        loop_effects_[loop->id].Add(effects);
      }
    }
  }

  bool IsDead(const Block* block) const {
    if (block == graph_.entry()) return false;
    return dead_.Contains(block->dominator->id) ||
           std::ranges::all_of(block->predecessors, [&](const Block* from) {
             return block->Dominates(from);
           });
  }

  void Disconnect(Block* block) {
    dead_.Add(block->id);
    for (Block* successor : block->successors) {
      successor->RemovePredecessor(successor->PredecessorIndex(block));
    }
    block->successors.clear();
  }

  void MergeMemory() {
    KnownMemory& memory = memory_at_end_[block_->id];
    bool is_irreducible = false;
    bool first = true;
    for (const Block* from : block_->predecessors) {
      if (from->id >= block_->id) {
        is_irreducible |= !block_->Dominates(from);
      } else if (first) {
        memory = memory_at_end_[from->id];
        first = false;
      } else {
        memory.IntersectWith(memory_at_end_[from->id]);
      }
    }
    if (is_irreducible) memory.Forget(kAllMemory);
    if (!block_->IsLoopHeader()) return;
    memory.Forget(loop_effects_[block_->id]);
    // Programs wait for other processes with plain reads of a mapped file.
    memory.ForgetRawMemory();
  }

  Node* EarlierTwinOf(const Node* phi) const {
    for (Node* other : block_->phis) {
      if (other == phi) break;
      if (other->replacement == nullptr &&
          std::ranges::equal(other->inputs, phi->inputs, {}, Resolve,
                             Resolve)) {
        return other;
      }
    }
    return nullptr;
  }

  void VisitBlock() {
    MergeMemory();
    for (Node* phi : block_->phis) {
      Node* first = Resolve(phi->inputs[0]);
      if (first != phi && std::ranges::all_of(phi->inputs, [&](Node* input) {
            return Resolve(input) == first;
          })) {
        phi->replacement = first;
      } else if (!phi->IsVector()) {
        phi->replacement = EarlierTwinOf(phi);
      }
    }
    size_t kept = 0;
    for (Node* node : block_->nodes) {
      for (Node*& input : node->inputs) input = Resolve(input);
      if (Keep(node)) block_->nodes[kept++] = node;
    }
    block_->nodes.resize(kept);
    VisitTerminator(block_->terminator());
  }

  bool Keep(Node* node) {
    if (node->Is(Op::kGuard)) {
      if (Decide(node) == true) return false;
      Learn(Test::Of(node), block_);
      return true;
    }
    Node* same = FindSameValue(node);
    if (same != node) node->replacement = same;
    return same == node;
  }

  Node* FindSameValue(Node* node) {
    if (node->Is(Op::kSelect)) {
      if (const std::optional<bool> outcome = Decide(node)) {
        return node->inputs[*outcome ? 2 : 3];
      }
    }
    if (node->Has(kPure)) {
      if (node->IsVector() && !graph_.has_lasting_vectors()) return node;
      Node* simpler = Simplify(graph_, node);
      return simpler == node ? Intern(node) : simpler;
    }
    if (node->Has(kImmutable)) return Intern(node);
    KnownMemory& memory = memory_at_end_[block_->id];
    if (const Aliases changed = InvalidatedBy(node); changed.classes != 0) {
      OnlySynchronizes(node) ? memory.ForgetAllButFinals()
                             : memory.Forget(changed);
    }
    if ((!node->Is(Op::kLoad) && !node->Is(Op::kStore)) || node->IsVector() ||
        !(IsOrdinaryAccess(node) || IsRawAccess(node))) {
      return node;
    }
    if (node->Is(Op::kLoad)) {
      if (Node* known = memory.Find(node)) return known;
      memory.Remember(node);
    } else if (node->cell >= Cell::kInt) {
      memory.Remember(node);  // A narrower store would change the value.
    }
    return node;
  }

  Node* Intern(Node* node) {
    uint64_t hash =
        Mix(static_cast<uint64_t>(node->op), node->As<uint64_t>() << 8);
    for (const Node* input : node->inputs) hash = Mix(hash, input->id);
    Node* const* twin = values_.Find(hash, block_, [&](const Node* other) {
      return other->op == node->op && other->type == node->type &&
             other->imm == node->imm && other->cell == node->cell &&
             other->lanes == node->lanes &&
             other->condition == node->condition &&
             std::ranges::equal(other->inputs, node->inputs);
    });
    if (twin != nullptr) return *twin;
    values_.Add(hash, block_, node);
    return node;
  }

  // The same for either order of the operands, and for all tests of one
  // object's class, or of one int against constants.
  static uint64_t Hash(const Test& test) {
    if (IsClassTest(test.condition) ||
        (test.right->IsConstant() && test.right->type == Type::kInt)) {
      return Mix(1, test.left->id);
    }
    return Mix(0, test.left->id) + Mix(0, test.right->id);
  }

  void Learn(const Test& test, const Block* where) {
    facts_.Add(Hash(test), where, test);
    if (test.condition == Condition::kInstanceOf ||
        test.condition == Condition::kHasClass) {
      Learn({Condition::kNotEqual, test.left, graph_.Null()}, where);
    } else if (test.condition == Condition::kBelow &&
               RangeOf(test.right).min >= 0) {
      Learn({Condition::kLess, test.left, test.right}, where);
      Learn({Condition::kGreaterOrEqual, test.left,
             graph_.Constant(test.left->type, 0)},
            where);
    }
  }

  std::optional<bool> Decide(Node* node) {
    Test test = Test::Of(node);
    const std::optional<bool> outcome = SimplifyTest(graph_, test);
    test.StoreIn(node);
    if (outcome) return outcome;
    node->flags &= ~kOfNonNull;
    if (IsClassTest(test.condition) && test.condition < Condition::kHasClass &&
        Recall({Condition::kNotEqual, test.left, graph_.Null()}) == true) {
      node->flags |= kOfNonNull;
    }
    return Recall(test);
  }

  std::optional<bool> Recall(const Test& test) {
    std::optional<bool> outcome;
    facts_.Find(Hash(test), block_, [&](const Test& fact) {
      return (outcome = DecideGiven(graph_, fact, test)).has_value();
    });
    return outcome;
  }

  const Node* ConstantEqualTo(Node* value) {
    if (value->IsConstant()) return value;
    const Test* fact =
        facts_.Find(Hash({Condition::kEqual, value, graph_.Int(0)}), block_,
                    [&](const Test& each) {
                      return each.condition == Condition::kEqual &&
                             each.left == value && each.right->IsConstant();
                    });
    return fact != nullptr ? fact->right : nullptr;
  }

  void VisitTerminator(Node* node) {
    if (node->Is(Op::kSwitch)) {
      const Node* index = ConstantEqualTo(node->inputs[0]);
      if (index != nullptr && index->As<size_t>() < block_->cases.size()) {
        TakeOnly(block_->cases[index->As<size_t>()]);
      }
    }
    if (!node->Is(Op::kIf)) return;
    if (const std::optional<bool> outcome = Decide(node)) {
      TakeOnly(*outcome ? 0 : 1);
    } else {
      Learn(Test::Of(node), block_->successors[0]);
      Learn(Test::Of(node).Negated(), block_->successors[1]);
    }
  }

  void TakeOnly(size_t successor) {
    KeepOnlySuccessor(graph_, block_, successor);
    removed_edges_ = true;
  }

  Graph& graph_;
  DominatorTable<Node*> values_;
  DominatorTable<Test> facts_;
  BitSet dead_;
  std::span<KnownMemory> memory_at_end_;
  std::span<Effects> loop_effects_;
  Block* block_ = nullptr;
  bool removed_edges_ = false;
};

}  // namespace

void NumberValues(Graph& graph) {
  if (ValueNumbering(graph).Run()) AnalyzeControlFlow(graph);
  RemoveCopies(graph);
}

}  // namespace tenon::jit
