// Allocates random graphs on a machine with few registers, and then walks them
// with a model of the machine: every location that an instruction, a state or a
// stack map names must hold the value that it is supposed to.

#include "jit/regalloc/allocation.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <random>
#include <vector>

#include "gtest/gtest.h"
#include "jit/ir/control_flow.h"
#include "jit/ir/graph.h"
#include "jit/ir/text.h"
#include "jit/ir/verifier.h"
#include "jit/passes/passes.h"
#include "jit/passes/scalar/scalar.h"
#include "jit/regalloc/location.h"

namespace tenon::jit {
namespace {

class SmallMachine final : public Machine {
 public:
  RegisterSet allocatable() const override { return 0b11111; }
  Demands DemandsOf(const Node* node) const override {
    return {
        .temporaries = node->Is(Op::kExchange) ? RegisterSet{0b11} : 0,
        .keeps_inputs = node->Is(Op::kNew),
        .takes_slots = node->Has(kCalls),
        .saves_registers = node->Is(Op::kNew),
        .arrives_in = node->Is(Op::kParameter) ? node->As<int>() : kNoRegister};
  }
  int DestinationOf(const Node* /*node*/, size_t index) const override {
    return static_cast<int>(index);
  }
};

// Nests branches and loops over a handful of variables.
class RandomProgram {
 public:
  RandomProgram(Graph& graph, uint32_t seed)
      : graph_(graph), random_(seed), block_(graph.NewBlock(1)) {
    for (int i = 0; i < 3; ++i) {
      variables_.push_back(Append(Op::kParameter, Type::kRef, {}));
      variables_.back()->imm = i;
    }
    variables_.resize(3 + random_() % 8, variables_[0]);
    Statements(3);
    Append(Op::kReturn, Type::kVoid, {Any()});
  }

 private:
  Node*& Any() { return variables_[random_() % variables_.size()]; }

  Node* Append(Op op, Type type, std::initializer_list<Node*> inputs) {
    Node* node = graph_.NewNode(op, type, inputs);
    if (op == Op::kExchange) node->ordering = Ordering::kVolatile;
    if (op == Op::kCall || op == Op::kNew) {
      node->state = graph_.zone().New<FrameState>();
      node->state->values =
          graph_.zone().Copy<Node*>(std::vector{Any(), Any()});
    }
    block_->Append(node);
    return node;
  }

  void Goto(Block* target) {
    Append(Op::kGoto, Type::kVoid, {});
    block_->LinkTo(target);
    block_ = target;
  }

  Block* Fork(float share) {
    Append(Op::kIf, Type::kVoid, {Any(), Any()});
    block_->LinkTo(graph_.NewBlock(block_->frequency * share));
    block_->LinkTo(graph_.NewBlock(block_->frequency * (1 - share)));
    return std::exchange(block_, block_->successors[0])->successors[1];
  }

  void Branch(int depth) {
    Block* merge = graph_.NewBlock(block_->frequency);
    Block* other = Fork(random_() % 2 == 0 ? 0.5F : 0.01F);
    std::vector<Node*> first = variables_;
    Statements(depth);
    Goto(merge);
    first.swap(variables_);
    block_ = other;
    Statements(depth);
    Goto(merge);
    for (size_t i = 0; i < first.size(); ++i) {
      if (first[i] == variables_[i]) continue;
      variables_[i] = Append(Op::kPhi, Type::kRef, {first[i], variables_[i]});
    }
  }

  void Loop(int depth) {
    Block* header = graph_.NewBlock(block_->frequency * 10);
    Goto(header);

    for (Node*& variable : variables_) {
      variable = Append(Op::kPhi, Type::kRef, {variable});
    }
    const std::vector<Node*> phis = variables_;
    Block* exit = Fork(0.9F);
    Statements(depth);
    Goto(header);
    for (size_t i = 0; i < phis.size(); ++i) {
      graph_.AddInput(phis[i], variables_[i]);
    }
    variables_ = phis;
    block_ = exit;
  }

  void Statements(int depth) {
    constexpr Op kOps[] = {Op::kRefine,   Op::kCopy, Op::kCopy,
                           Op::kExchange, Op::kNew,  Op::kCall};
    for (size_t count = random_() % 6; count > 0; --count) {
      const size_t choice = random_() % (std::size(kOps) + (depth > 0 ? 2 : 0));
      if (choice < std::size(kOps)) {
        Node* value = Append(kOps[choice], Type::kRef, {Any(), Any()});
        Any() = value;
      } else {
        choice == std::size(kOps) ? Branch(depth - 1) : Loop(depth - 1);
      }
    }
  }

  Graph& graph_;
  std::mt19937 random_;
  Block* block_;
  std::vector<Node*> variables_;
};

// Each execution of a node makes a new number.
class Model {
 public:
  Model(Graph& graph, const Machine& machine)
      : machine_(machine), allocation_(graph, machine) {}

  void Walk(const Block* block, uint32_t seed) {
    std::mt19937 random(seed);
    for (const Node* node : block->nodes) {
      if (node->Is(Op::kParameter)) {
        At(Location::Register(node->As<int>())) = Define(node);
      }
    }
    for (int steps = 0; steps < 200 && !testing::Test::HasFailure(); ++steps) {
      Apply(allocation_.EntryMoves(block));
      for (const Node* node : block->nodes) Execute(node);
      if (block->successors.empty()) return;
      Apply(allocation_.ExitMoves(block));
      const Block* next =
          block->successors[random() % block->successors.size()];
      const std::map<const Node*, int> before = values_;
      for (const Node* phi : next->phis) {
        values_[phi] = before.at(phi->inputs[next->PredecessorIndex(block)]);
      }
      block = next;
    }
  }

 private:
  int& At(Location location) { return contents_[location.reg()]; }
  int Define(const Node* node) { return values_[node] = ++last_value_; }

  void Apply(std::span<const Move> moves) {
    std::map<int, int> before = contents_;
    for (const Move& move : moves) At(move.to) = before[move.from.reg()];
  }

  // Whatever the stack map leaves out is stale after a collection.
  void Collect(const LiveValues& live) {
    std::erase_if(contents_, [&](const auto& entry) {
      return entry.first < kRegisterCount
                 ? (live.reference_registers & SetOf(entry.first)) == 0
                 : std::ranges::count(live.reference_slots,
                                      entry.first - kRegisterCount) != 1;
    });
    for (const uint32_t slot : live.reference_slots) {
      EXPECT_NE(At(Location::Slot(static_cast<int>(slot))), 0);
    }
  }

  void Execute(const Node* node) {
    Apply(allocation_.MovesBefore(node));
    if (node->Is(Op::kParameter)) return;
    const Demands demands = machine_.DemandsOf(node);
    ForEachRegister(demands.temporaries,
                    [&](int reg) { contents_.erase(reg); });
    if (demands.keeps_inputs) At(allocation_.ResultOf(node)) = 0;
    for (size_t i = 0; i < node->inputs.size(); ++i) {
      EXPECT_TRUE(demands.takes_slots ||
                  allocation_.InputOf(node, i).is_register());
      EXPECT_EQ(At(allocation_.InputOf(node, i)), values_.at(node->inputs[i]));
    }
    if (node->state != nullptr) {
      EXPECT_TRUE(!node->Has(kCalls) ||
                  allocation_.LiveDuring(node).registers == 0);
      Collect(allocation_.LiveDuring(node));
      for (const Node* value : node->state->values) {
        EXPECT_EQ(At(allocation_.During(node, value)), values_.at(value));
      }
    }
    if (node->type != Type::kVoid) {
      At(allocation_.ResultOf(node)) = Define(node);
    }
  }

  const Machine& machine_;
  const Allocation allocation_;
  std::map<int, int> contents_;
  std::map<const Node*, int> values_;
  int last_value_ = 0;
};

TEST(Allocation, KeepsEveryValueWhereItSaysItIs) {
  const SmallMachine machine;
  for (uint32_t seed = 0; seed < 3000; ++seed) {
    Graph graph;
    const RandomProgram program(graph, seed);
    AnalyzeControlFlow(graph);
    RemoveCopies(graph);
    LayOutBlocks(graph);
    ASSERT_EQ(VerifyGraph(graph), "");
    Model(graph, machine).Walk(graph.entry(), seed);
    ASSERT_FALSE(HasFailure()) << "seed " << seed << '\n' << PrintGraph(graph);
  }
}

}  // namespace
}  // namespace tenon::jit
