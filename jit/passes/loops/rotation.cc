// A loop that tests its counter after its work, as `do ... while` does, is not
// counted: nothing bounds the counter where the work is done. So a copy goes in
// front, which does those iterations that are sure to be followed by another.
//
//   while (i < n - 1) { work; ++i; poll }
//   do { work } while (++i < n)
//
// Moving the test itself would be wrong. A poll's state begins an iteration, so
// none may come after the last.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "jit/ir/control_flow.h"
#include "jit/ir/graph.h"
#include "jit/ir/simplify.h"
#include "jit/passes/loops/loop.h"
#include "jit/passes/loops/loops.h"
#include "jit/passes/scalar/duplicator.h"
#include "jit/passes/scalar/scalar.h"

namespace tenon::jit {
namespace {

constexpr float kMinIterations = 8;
constexpr size_t kMaxCost = 120;
constexpr int64_t kMaxLead = 1 << 20;

// The test before a loop's back edge. It holds while `phi + lead` is short of
// `limit`, and perhaps longer.
struct LateTest {
  Node* phi;
  int64_t lead;
  Node* limit;
  bool goes_up;
};

bool IsCounted(const Loop& loop) {
  const ZoneVector<Node*>& nodes = loop.header()->nodes;
  return loop.CounterTestedBy(loop.header()) &&
         std::all_of(nodes.begin(), nodes.end() - 1,
                     [](const Node* node) { return node->Has(kPure); });
}

std::optional<LateTest> LateTestOf(const Loop& loop, const Block* latch) {
  if (latch->predecessors.size() != 1) return std::nullopt;
  const std::optional<Test> test = loop.TestToStay(latch->predecessors[0]);
  if (!test || !CanSwap(test->condition) || !loop.IsInvariant(test->right)) {
    return std::nullopt;
  }
  const bool leads =
      test->left->Is(Op::kAdd) && test->left->inputs[1]->IsConstant();
  Node* phi = leads ? test->left->inputs[0] : test->left;
  if (!phi->Is(Op::kPhi) || phi->block != loop.header()) return std::nullopt;
  const int64_t step = loop.StepOf(phi);
  const int64_t lead = leads ? test->left->inputs[1]->imm : 0;
  const Condition upwards = step > 0 ? test->condition : Swap(test->condition);
  if (step == 0 || lead < (step > 0 ? 0 : -kMaxLead) ||
      lead > (step > 0 ? kMaxLead : 0) ||
      (upwards != Condition::kLess && upwards != Condition::kLessOrEqual &&
       upwards != Condition::kNotEqual)) {
    return std::nullopt;
  }
  return LateTest{phi, lead, test->right, step > 0};
}

// What implies it at the start of the iteration. If `limit - lead` would wrap
// around, that is never so.
Test EarlyTestFor(Cursor cursor, const LateTest& late) {
  const Type type = late.phi->type;
  const Condition short_of =
      late.goes_up ? Condition::kLess : Condition::kGreater;
  if (late.lead == 0) return {short_of, late.phi, late.limit};
  const int64_t most = IsWide(type) ? INT64_MAX : INT32_MAX;
  const int64_t start = late.goes_up ? ~most : most;
  const auto constant = [&](int64_t value) {
    return cursor.graph.Constant(type, value);
  };
  Node* bound = cursor.Compute(Op::kSub, late.limit, constant(late.lead));
  return {short_of, late.phi,
          cursor.Select({short_of, late.limit, constant(start + late.lead)},
                        constant(start), bound)};
}

void Rotate(Graph& graph, Duplicator& duplicator, const Loop& loop,
            const LateTest& late) {
  Block* header = loop.header();
  Block* before = loop.before();
  const size_t entry = header->PredecessorIndex(before);
  const size_t back = 1 - entry;
  const Block* latch = header->predecessors[back];
  const size_t staying = latch->predecessors[0]->successors[0] == latch ? 0 : 1;
  const float last_share = 1 / loop.iterations();

  const Test early = EarlyTestFor({graph, before}, late);
  Block* gate = duplicator.CopyPhis(header, header->frequency);
  before->successors.clear();
  duplicator.Link(before, gate, 0, header, entry);
  // From here on, an edge of that number brings each phi's newest value.
  for (Node* phi : header->phis) phi->inputs[entry] = phi;
  const auto [again, last] =
      BranchToJumps(graph, gate, early, header->frequency - before->frequency,
                    before->frequency);
  header->predecessors[entry] = last;
  last->successors.push_back(header);

  const auto [twin, latches] =
      duplicator.CopyIteration(loop.blocks(), 1 - last_share);
  KeepOnlySuccessor(graph, latches[back]->predecessors[0], staying);
  duplicator.Link(again, twin, 0, header, entry);
  duplicator.Link(latches[back], gate, 0, header, back);
  for (Block* block : loop.blocks()) block->frequency *= last_share;
}

}  // namespace

// A limit is known to be invariant only once it has been hoisted, so the passes
// that come before this one run again for the new loops.
void RotateLoops(Graph& graph) {
  Duplicator duplicator(graph);
  for (const Loop& loop : Loop::AllOf(graph)) {
    const Block* header = loop.header();
    if (!(loop.iterations() >= kMinIterations) || !loop.IsInnermost() ||
        header->predecessors.size() != 2 || loop.Entry() == nullptr ||
        loop.IsSlow() || IsCounted(loop) ||
        loop.CostOfCopy().value_or(SIZE_MAX) > kMaxCost) {
      continue;
    }
    const Block* latch =
        header->predecessors[1 - header->PredecessorIndex(loop.before())];
    if (const std::optional<LateTest> late = LateTestOf(loop, latch)) {
      Rotate(graph, duplicator, loop, *late);
    }
  }
  if (!duplicator.Finish()) return;
  SimplifyBranches(graph);
  TestLoopsOnEntry(graph);
  SimplifyCounters(graph);
  OptimizeLoops(graph);
  NumberValues(graph);
}

}  // namespace tenon::jit
