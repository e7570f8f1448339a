#include "jit/passes/loops/forerunner.h"

#include <cstddef>

namespace tenon::jit {
namespace {

constexpr float kBypassShare = 0.1F;
// Too few for the loop to be unrolled.
constexpr float kLastIterations = 3;

}  // namespace

Forerunner::Forerunner(Graph& graph, const Loop& loop)
    : graph_(graph),
      loop_(loop),
      block_(loop.before()),
      bypasses_(&graph.zone()) {
  block_->nodes.pop_back();
  block_->successors.clear();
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
  block_->Append(phi);
  return phi;
}

Cursor Forerunner::While(Test test, Block* head) {
  const float entries = head->predecessors[0]->frequency;
  Block* body = Branch(test, head->frequency - entries, entries);
  Jump(body, head);
  return {graph_, body};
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
  const float left_over = kLastIterations / loop_.iterations();
  for (Block* block : loop_.blocks()) block->frequency *= left_over;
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

}  // namespace tenon::jit
