// The passes that put a copy of a loop, or of a part of one, before or beside
// it.

#include <algorithm>
#include <cstddef>
#include <optional>

#include "jit/ir/control_flow.h"
#include "jit/ir/graph.h"
#include "jit/ir/simplify.h"
#include "jit/passes/loops/loop.h"
#include "jit/passes/loops/loops.h"
#include "jit/passes/scalar/duplicator.h"
#include "jit/passes/scalar/known_memory.h"
#include "jit/passes/scalar/scalar.h"

namespace tenon::jit {
namespace {

constexpr size_t kMaxPeeledCost = 80;
constexpr float kMaxPeeledIterations = 1.6F;
constexpr float kMinPeeledFrequency = 0.2F;

constexpr size_t kMaxEntryTestCost = 12;
// As few as have their guards hoisted.
constexpr float kMinEntryTestIterations = 2;
constexpr float kEmptyShare = 0.05F;

// Of what both versions keep, and of the whole loop.
constexpr size_t kMaxDoubledCost = 120;
constexpr size_t kMaxUnswitchedCost = 400;
constexpr float kMinUnswitchedIterations = 8;
constexpr int kMaxUnswitchings = 2;

Block* NewJump(Graph& graph, float frequency) {
  Block* block = graph.NewBlock(frequency);
  block->Append(graph.NewNode(Op::kGoto, Type::kVoid));
  return block;
}

// Makes `from` the way into the loop, in place of `Loop::before`, which then
// leads nowhere.
void EnterFrom(const Loop& loop, Block* from) {
  Block* header = loop.header();
  header->predecessors[header->PredecessorIndex(loop.before())] = from;
  from->successors.assign(1, header);
  loop.before()->successors.clear();
}

void Rescale(const Loop& loop, float share) {
  for (Block* block : loop.blocks()) block->frequency *= share;
}

// As the index from which a pattern switch starts again.
bool BranchesOnConstantAtFirst(const Loop& loop) {
  const auto starts_constant = [&](const Node* value) {
    return value->Is(Op::kPhi) && value->block == loop.header() &&
           loop.FirstValueOf(value)->IsConstant();
  };
  return std::ranges::any_of(loop.blocks(), [&](const Block* block) {
    const Node* last = block->terminator();
    return std::ranges::any_of(last->inputs, starts_constant) &&
           std::ranges::all_of(last->inputs, [&](const Node* input) {
             return input->IsConstant() || starts_constant(input);
           });
  });
}

void Peel(Graph& graph, Duplicator& duplicator, const Loop& loop) {
  Block* header = loop.header();
  const size_t entry = header->PredecessorIndex(loop.before());
  const float share = std::min(1 / loop.iterations(), 0.99F);
  const auto [first, latches] = duplicator.CopyIteration(loop.blocks(), share);
  Rescale(loop, 1 - share);
  Block* again = duplicator.CopyPhis(header, header->frequency * share);
  again->Append(graph.NewNode(Op::kGoto, Type::kVoid));
  EnterFrom(loop, again);
  duplicator.Link(loop.before(), first, 0, header, entry);
  for (size_t i = 0; i < latches.size(); ++i) {
    if (i != entry) duplicator.Link(latches[i], again, 0, header, i);
  }
  // The loop begins with what each phi was last assigned, which is in `again`.
  for (Node* phi : header->phis) phi->inputs[entry] = phi;
}

// Whether doing it twice comes to the same as doing it once.
bool OnlyLooks(const Node* node) {
  return node->Has(kPure) || node->Is(Op::kGuard) || node->Is(Op::kIf) ||
         (node->Is(Op::kLoad) && IsOrdinaryAccess(node));
}

bool HasGuardsInBody(const Loop& loop) {
  return std::ranges::any_of(loop.blocks().subspan(1), [](const Block* block) {
    return std::ranges::count(block->nodes, Op::kGuard, &Node::op) != 0;
  });
}

// A block that has only a copy of the loop's `kLoopEntry`, if there is one.
Block* NewEntry(Graph& graph, const Node* entry, float frequency) {
  Block* block = NewJump(graph, frequency);
  if (entry != nullptr) block->InsertBeforeTerminator(graph.Clone(entry));
  return block;
}

void TestOnEntry(Graph& graph, Duplicator& duplicator, const Loop& loop,
                 Node* entry) {
  Block* header = loop.header();
  Block* before = loop.before();
  const size_t edge = header->PredecessorIndex(before);
  Block* test = duplicator.Copy(header, before->frequency);
  Block* entered =
      NewEntry(graph, entry, before->frequency * (1 - kEmptyShare));
  std::erase(before->nodes, entry);
  EnterFrom(loop, entered);
  duplicator.Link(before, test, 0, header, edge);
  for (Block* to : header->successors) {
    if (to->IsInLoop(header)) {
      test->LinkTo(entered);
    } else {
      duplicator.Link(test, to, before->frequency * kEmptyShare, to, 0);
    }
  }
}

// Whether a test of its class may rest on an earlier one in the loop, for null.
bool IsTestedBefore(const Loop& loop, const Node* object, const Node* branch) {
  for (const Block* block : loop.blocks()) {
    for (const Node* node : block->nodes) {
      if (node == branch) return false;
      if (node->Has(kTests) &&
          std::ranges::count(node->inputs.first(2), object) != 0) {
        return true;
      }
    }
  }
  return false;
}

// The cost of what only one version would have.
size_t CostOfSides(const Loop& loop, const Block* top) {
  size_t cost = 0;
  for (const Block* block : loop.blocks()) {
    const auto leads_to_it = [&](const Block* side) {
      return side->Dominates(block);
    };
    if (std::ranges::any_of(top->successors, leads_to_it)) {
      cost += CostOf(block);
    }
  }
  return cost;
}

// Of the branches that go the same way in each iteration, the one that decides
// the most.
const Node* InvariantBranchOf(const Loop& loop) {
  const size_t cost = loop.CostOfCopy().value_or(SIZE_MAX);
  if (cost > kMaxUnswitchedCost) return nullptr;
  const Node* best = nullptr;
  size_t least_doubled = kMaxDoubledCost + 1;
  for (const Block* block : loop.blocks()) {
    const Node* last = block->terminator();
    if (!last->Is(Op::kIf) || block->frequency * 2 < loop.header()->frequency ||
        !loop.IsInvariant(last->inputs[0]) ||
        !loop.IsInvariant(last->inputs[1]) ||
        (IsClassTest(last->condition) &&
         IsTestedBefore(loop, last->inputs[0], last))) {
      continue;
    }
    if (const size_t doubled = cost - CostOfSides(loop, block);
        doubled < least_doubled) {
      best = last;
      least_doubled = doubled;
    }
  }
  return best;
}

// Each version keeps the branch, which value numbering then settles.
void Unswitch(Graph& graph, Duplicator& duplicator, const Loop& loop,
              const Node* branch) {
  Block* header = loop.header();
  Block* before = loop.before();
  const size_t edge = header->PredecessorIndex(before);
  const float share = std::clamp(
      branch->block->successors[0]->frequency / branch->block->frequency, 0.1F,
      0.9F);
  const auto [twin, latches] = duplicator.CopyIteration(loop.blocks(), share);
  Rescale(loop, 1 - share);
  Node* entry = loop.Entry();
  Block* if_true = NewEntry(graph, entry, before->frequency * share);
  Block* if_false = NewEntry(graph, entry, before->frequency * (1 - share));
  std::erase(before->nodes, entry);
  EnterFrom(loop, if_false);
  before->nodes.pop_back();
  before->Append(graph.Clone(branch));
  before->LinkTo(if_true);
  before->LinkTo(if_false);
  for (size_t i = 0; i < latches.size(); ++i) {
    duplicator.Link(i == edge ? if_true : latches[i], twin, 0, header, i);
  }
}

bool UnswitchOnce(Graph& graph) {
  Duplicator duplicator(graph);
  for (const Loop& loop : Loop::AllOf(graph)) {
    if (!(loop.iterations() >= kMinUnswitchedIterations) ||
        !loop.IsInnermost() || loop.IsSlow()) {
      continue;
    }
    if (const Node* branch = InvariantBranchOf(loop)) {
      Unswitch(graph, duplicator, loop, branch);
    }
  }
  return duplicator.Finish();
}

void TidyUp(Graph& graph) {
  NumberValues(graph);
  SimplifyBranches(graph);
}

}  // namespace

void PeelLoops(Graph& graph) {
  Duplicator duplicator(graph);
  for (const Loop& loop : Loop::AllOf(graph)) {
    if (loop.iterations() < kMaxPeeledIterations &&
        loop.before()->frequency >= kMinPeeledFrequency && loop.IsInnermost() &&
        loop.CostOfCopy().value_or(SIZE_MAX) <= kMaxPeeledCost &&
        BranchesOnConstantAtFirst(loop)) {
      Peel(graph, duplicator, loop);
    }
  }
  if (duplicator.Finish()) TidyUp(graph);
}

void TestLoopsOnEntry(Graph& graph) {
  Duplicator duplicator(graph);
  for (const Loop& loop : Loop::AllOf(graph)) {
    const Block* header = loop.header();
    Node* entry = loop.Entry();
    if (entry != nullptr && loop.iterations() >= kMinEntryTestIterations &&
        loop.IsInnermost() && !loop.IsSlow() && loop.TestToStay(header) &&
        CostOf(header) <= kMaxEntryTestCost &&
        std::ranges::all_of(header->nodes, OnlyLooks) &&
        HasGuardsInBody(loop)) {
      TestOnEntry(graph, duplicator, loop, entry);
    }
  }
  if (duplicator.Finish()) TidyUp(graph);
}

void UnswitchLoops(Graph& graph) {
  for (int round = 0; round < kMaxUnswitchings && UnswitchOnce(graph);
       ++round) {
    TidyUp(graph);
    OptimizeLoops(graph);
    NumberValues(graph);
  }
}

}  // namespace tenon::jit
