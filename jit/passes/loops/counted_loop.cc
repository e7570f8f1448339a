#include "jit/passes/loops/counted_loop.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "base/function_ref.h"
#include "jit/ir/control_flow.h"
#include "jit/ir/graph.h"
#include "jit/ir/simplify.h"

namespace tenon::jit {
namespace {

// How deep `Follows` looks into an expression.
constexpr int kMaxTerms = 4;

constexpr float kBypassShare = 0.1F;
// Too few for the loop to be given a forerunner again.
constexpr float kLastIterations = 3;

std::optional<SimpleLoop> SimpleLoopAt(Graph& graph, Block* header) {
  const std::optional<Loop> loop = Loop::At(header);
  if (!loop || header->predecessors.size() != 2) return std::nullopt;
  const std::optional<Counter> counter = loop->CounterTestedBy(header);
  if (!counter) return std::nullopt;
  const Block* body = counter->body;
  const auto tested = std::span(header->nodes).first(header->nodes.size() - 1);
  if (body->successors.size() != 1 || body->successors[0] != header ||
      !body->phis.empty() || body->nodes.size() < 2 ||
      !body->nodes.end()[-2]->Is(Op::kPoll) ||
      !std::ranges::all_of(tested, [](Node* n) { return n->Has(kPure); })) {
    return std::nullopt;
  }
  SimpleLoop simple = {*loop, *counter, ZoneVector<Node*>(&graph.zone()),
                       body->nodes.end()[-2]};
  simple.nodes.assign(tested.begin(), tested.end());
  simple.nodes.insert(simple.nodes.end(), body->nodes.begin(),
                      body->nodes.end() - 2);
  return simple;
}

Node* Fold(const Cursor& cursor, Node* node) {
  Node* simpler = Simplify(cursor.graph, node);
  return simpler == node ? cursor.Add(node) : simpler;
}

}  // namespace

Node* Cursor::Add(Node* node) const {
  const bool is_ended =
      !block->nodes.empty() && block->terminator()->Has(kTerminates);
  is_ended ? block->InsertBeforeTerminator(node) : block->Append(node);
  return node;
}

Node* Cursor::Compute(Op op, Node* left, Node* right) const {
  return Fold(*this, graph.NewNode(op, left->type, {left, right}));
}

Node* Cursor::Convert(Type type, Node* value) const {
  return Fold(*this, graph.NewNode(Op::kConvert, type, {value}));
}

Node* Cursor::Sum(Node* value, int64_t addend) const {
  return Compute(Op::kAdd, Convert(Type::kLong, value), graph.Long(addend));
}

std::optional<Loop> Loop::At(Block* header) {
  if (!header->IsLoopHeader()) return std::nullopt;
  const auto entries = std::ranges::count_if(
      header->predecessors,
      [&](const Block* from) { return !from->IsInLoop(header); });
  return entries == 1 ? std::optional(Loop(header)) : std::nullopt;
}

int64_t Loop::StepOf(const Node* phi) const {
  std::optional<int64_t> step;
  for (size_t i = 0; i < phi->inputs.size(); ++i) {
    if (header_->predecessors[i] == before_) continue;
    const Node* next = phi->inputs[i];
    if (!next->Is(Op::kAdd) || next->inputs[0] != phi ||
        !next->inputs[1]->IsConstant(step.value_or(next->inputs[1]->imm))) {
      return 0;
    }
    step = next->inputs[1]->imm;
  }
  return step.value_or(0);
}

std::optional<Counter> Loop::CounterTestedBy(const Block* block) const {
  if (!block->terminator()->Is(Op::kIf)) return std::nullopt;
  const bool stays_if_true = block->successors[0]->IsInLoop(header_);
  if (stays_if_true == block->successors[1]->IsInLoop(header_)) {
    return std::nullopt;
  }
  Test test = Test::Of(block->terminator());
  if (!stays_if_true) test = test.Negated();
  if (test.left->type != Type::kInt) return std::nullopt;
  if (IsInvariant(test.left)) {
    test = {Swap(test.condition), test.right, test.left};
  }
  Node* phi = test.left;
  if (!phi->Is(Op::kPhi) || phi->block != header_ || !IsInvariant(test.right)) {
    return std::nullopt;
  }
  const int64_t step = StepOf(phi);
  const Condition upwards = step > 0 ? test.condition : Swap(test.condition);
  if (step == 0 ||
      (upwards != Condition::kLess && upwards != Condition::kLessOrEqual)) {
    return std::nullopt;
  }
  return Counter{
      .phi = phi,
      .first = FirstValueOf(phi),
      .step = step,
      .limit = test.right,
      .bias = upwards == Condition::kLessOrEqual ? 0 : (step > 0 ? -1 : 1),
      .body = block->successors[stays_if_true ? 0 : 1]};
}

bool Loop::Follows(const Node* value, const Node* phi) const {
  for (int terms = 0; value != phi; ++terms) {
    if (terms == kMaxTerms || (!value->Is(Op::kAdd) && !value->Is(Op::kSub))) {
      return false;
    }
    if (IsInvariant(value->inputs[1])) {
      value = value->inputs[0];
    } else if (value->Is(Op::kAdd) && IsInvariant(value->inputs[0])) {
      value = value->inputs[1];
    } else {
      return false;
    }
  }
  return true;
}

Node* Loop::ValueAt(Cursor cursor, Node* value, Node* at) const {
  if (IsInvariant(value)) return value;
  if (value->Is(Op::kPhi)) return at;
  Node* left = ValueAt(cursor, value->inputs[0], at);
  return cursor.Compute(value->op, left, ValueAt(cursor, value->inputs[1], at));
}

bool ChangeSimpleLoops(Graph& graph,
                       FunctionRef<bool(const SimpleLoop&)> change) {
  bool changed = false;
  for (size_t i = 0, count = graph.blocks().size(); i < count; ++i) {
    if (const auto loop = SimpleLoopAt(graph, graph.blocks()[i])) {
      changed |= change(*loop);
    }
  }
  if (changed) AnalyzeControlFlow(graph);
  return changed;
}

Forerunner::Forerunner(Graph& graph, const SimpleLoop& loop)
    : graph_(graph),
      loop_(loop),
      block_(loop.before()),
      bypasses_(&graph.zone()) {
  block_->nodes.pop_back();
  block_->successors.clear();
}

Block* Forerunner::Branch(Test test, float frequency_if_true,
                          float frequency_if_false) {
  Node* branch = graph_.NewNode(Op::kIf, Type::kVoid, {test.left, test.right});
  branch->condition = test.condition;
  block_->Append(branch);
  Block* if_true = graph_.NewBlock(frequency_if_true);
  block_->LinkTo(if_true);
  block_->LinkTo(graph_.NewBlock(frequency_if_false));
  block_ = block_->successors[1];
  return if_true;
}

void Forerunner::Jump(Block* from, Block* to) {
  from->Append(graph_.NewNode(Op::kGoto, Type::kVoid));
  from->LinkTo(to);
}

void Forerunner::Require(Test test) {
  if (SimplifyTest(graph_, test) == true) return;
  bypasses_.push_back(Branch(test.Negated(), block_->frequency * kBypassShare,
                             block_->frequency));
}

Block* Forerunner::Open(float iterations) {
  Block* head = graph_.NewBlock(block_->frequency * iterations);
  Jump(block_, head);
  return block_ = head;
}

Node* Forerunner::Phi(Node* first) {
  Node* phi = graph_.NewNode(Op::kPhi, first->type, {first});
  phi->lanes = first->lanes;
  block_->Append(phi);
  return phi;
}

void Forerunner::RepeatIf(Test test, Block* head) {
  const float entries = head->predecessors[0]->frequency;
  Jump(Branch(test, head->frequency - entries, entries), head);
}

void Forerunner::Finish(std::span<Node* const> values) {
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
  header->frequency = join->frequency * kLastIterations;
  loop_.counter.body->frequency = header->frequency - join->frequency;
}

}  // namespace tenon::jit
