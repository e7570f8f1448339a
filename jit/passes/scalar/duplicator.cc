#include "jit/passes/scalar/duplicator.h"

#include <algorithm>
#include <unordered_set>

#include "base/check.h"
#include "jit/ir/bit_set.h"
#include "jit/ir/control_flow.h"
#include "jit/passes/scalar/scalar.h"

namespace tenon::jit {

// A value needs a phi only at the iterated dominance frontier of the blocks
// that assign it. Elsewhere it is what it is in the dominator. Phis are made as
// uses ask for them, so none is dead.
class Duplicator::Mender {
 public:
  explicit Mender(Duplicator& duplicator)
      : graph_(duplicator.graph_),
        zone_(graph_.zone()),
        copies_(duplicator.copies_),
        values_(duplicator.values_),
        frontiers_(graph_.blocks().size(), &zone_),
        sources_(&zone_),
        states_(&zone_),
        new_phis_(&zone_),
        is_variable_(zone_, graph_.node_count()),
        variable_limit_(graph_.node_count()) {}

  void Run() {
    for (const auto& [key, value] : values_) {
      is_variable_.Add(static_cast<const Node*>(key.first)->id);
    }
    FindFrontiers();
    for (const auto& [original, copies] : copies_) {
      FindSources(original, copies);
    }
    for (Block* block : graph_.blocks()) {
      for (Node* phi : block->phis) MendPhi(phi);
      for (Node* node : block->nodes) {
        for (Node*& input : node->inputs) input = ValueIn(block, input);
        node->state = Mended(node->state, block);
      }
    }
    // NOLINTNEXTLINE(modernize-loop-convert): the list grows meanwhile.
    for (size_t i = 0; i < new_phis_.size(); ++i) MendPhi(new_phis_[i]);
    for (Node* phi : new_phis_) phi->block->Append(phi);
  }

 private:
  // What has become of a state that nodes share.
  struct Version {
    bool has_variables = false;
    const Block* block = nullptr;
    FrameState* state = nullptr;  // In that block.
  };

  bool IsReachable(const Block* block) const {
    return block->id < graph_.blocks().size() &&
           graph_.blocks()[block->id] == block;
  }
  bool IsVariable(const Node* value) const {
    return value != nullptr && value->id < variable_limit_ &&
           is_variable_.Contains(value->id);
  }

  void FindFrontiers() {
    for (Block* merge : graph_.blocks()) {
      if (merge->predecessors.size() < 2) continue;
      for (const Block* block : merge->predecessors) {
        for (; block != merge->dominator; block = block->dominator) {
          ZoneVector<Block*>& frontier = frontiers_[block->id];
          if (!frontier.empty() && frontier.back() == merge) break;
          frontier.push_back(merge);
        }
      }
    }
  }

  void FindSources(const Block* original, std::span<Block* const> copies) {
    ZoneVector<const Block*> work(&zone_);
    const auto add = [&](const Block* block) {
      if (IsReachable(block) && sources_.emplace(original, block).second) {
        work.push_back(block);
      }
    };
    add(original);
    std::ranges::for_each(copies, add);
    while (!work.empty()) {
      const Block* block = work.back();
      work.pop_back();
      std::ranges::for_each(frontiers_[block->id], add);
    }
  }

  // At the block's end. No use comes before an assignment in the same block.
  Node* ValueIn(Block* block, Node* value) {
    if (!IsVariable(value)) return value;
    while (!sources_.contains({value->block, block})) {
      block = block->dominator;
      TENON_CHECK(block != nullptr);
    }
    if (block == value->block) return value;
    Node*& known = values_[{value, block}];
    if (known == nullptr) known = NewPhi(block, value);
    return known;
  }

  Node* NewPhi(Block* block, Node* value) {
    const auto inputs = zone_.NewArray<Node*>(block->predecessors.size());
    std::ranges::fill(inputs, value);
    Node* phi = graph_.NewNode(Op::kPhi, value->type, inputs);
    phi->block = block;
    phi->flags = value->flags & (kNonNull | kExactClass | kBit);
    phi->known_class = value->known_class;
    phi->lanes = value->lanes;
    if (value->IsVector()) phi->cell = value->cell;
    return new_phis_.emplace_back(phi);
  }

  void MendPhi(const Node* phi) {
    for (size_t i = 0; Node*& input : phi->inputs) {
      input = ValueIn(phi->block->predecessors[i++], input);
    }
  }

  // Without those of its callers.
  template <typename Visit>
  static void ForEachValue(const FrameState& state, Visit visit) {
    std::ranges::for_each(state.values, visit);
    if (state.virtuals == nullptr) return;
    for (const VirtualObject& object : state.virtuals->objects) {
      for (VirtualObject::Field& field : object.fields) visit(field.value);
    }
  }

  FrameState* Mended(FrameState* state, Block* block) {
    if (state == nullptr) return nullptr;
    const auto [entry, is_new] = states_.try_emplace(state);
    Version& version = entry->second;
    if (!is_new && !version.has_variables) return state;
    if (version.block == block) return version.state;
    FrameState* caller = Mended(state->caller, block);
    version.has_variables =
        caller != nullptr && states_[state->caller].has_variables;
    bool differs = caller != state->caller;
    ForEachValue(*state, [&](Node* value) {
      version.has_variables |= IsVariable(value);
      differs |= ValueIn(block, value) != value;
    });
    version.block = block;
    version.state = state;
    if (differs) {
      version.state = CloneWithoutCallers(zone_, *state);
      version.state->caller = caller;
      ForEachValue(*version.state,
                   [&](Node*& value) { value = ValueIn(block, value); });
    }
    return version.state;
  }

  Graph& graph_;
  Zone& zone_;
  const decltype(Duplicator::copies_)& copies_;
  decltype(Duplicator::values_)& values_;
  ZoneVector<ZoneVector<Block*>> frontiers_;  // By block.
  // An original, and a block that assigns its values or merges them.
  std::pmr::unordered_set<Key, KeyHash> sources_;
  std::pmr::unordered_map<const FrameState*, Version> states_;
  ZoneVector<Node*> new_phis_;
  BitSet is_variable_;
  const uint32_t variable_limit_;
};

void Duplicator::CopyNodes(std::span<Node* const> nodes, Block* copy) {
  for (const Node* node : nodes) {
    Node* clone = graph_.Clone(node);
    if (node->Is(Op::kPhi)) clone->inputs = {};
    copy->Append(clone);
    if (node->type != Type::kVoid) values_[{node, copy}] = clone;
  }
}

Block* Duplicator::CopyPhis(const Block* original, float frequency) {
  Block* copy = graph_.NewBlock(frequency);
  copies_[original].push_back(copy);
  CopyNodes(original->phis, copy);
  return copy;
}

Block* Duplicator::Copy(const Block* original, float frequency) {
  Block* copy = CopyPhis(original, frequency);
  copy->cases = original->cases;
  CopyNodes(original->nodes, copy);
  return copy;
}

void Duplicator::Link(Block* from, Block* to, float frequency,
                      const Block* model, size_t edge) {
  for (size_t i = 0; Node* phi : to->phis) {
    graph_.AddInput(phi, model->phis[i++]->inputs[edge]);
  }
  if (to->predecessors.size() == 1 &&
      !to->predecessors[0]->terminator()->Is(Op::kGoto)) {
    Block* branch = to->predecessors[0];
    SplitEdge(
        graph_, branch,
        std::ranges::find(branch->successors, to) - branch->successors.begin());
  }
  from->LinkTo(to);
  if (to->predecessors.size() > 1 && !from->terminator()->Is(Op::kGoto)) {
    SplitEdge(graph_, from, from->successors.size() - 1)->frequency = frequency;
  }
}

Duplicator::Iteration Duplicator::CopyIteration(std::span<Block* const> body,
                                                float share) {
  const Block* header = body.front();
  std::pmr::unordered_map<const Block*, Block*> twins(&graph_.zone());
  for (const Block* block : body) {
    twins[block] = Copy(block, block->frequency * share);
  }
  const Iteration iteration = {twins[header], graph_.zone().NewArray<Block*>(
                                                  header->predecessors.size())};
  for (const Block* block : body) {
    // Linking to a way out puts a block in front of it, which is not visited.
    for (Block* to : block->successors) {
      const size_t edge = to->PredecessorIndex(block);
      if (to == header) {
        iteration.latches[edge] = twins[block];
        continue;
      }
      const auto inside = twins.find(to);
      Link(twins[block], inside != twins.end() ? inside->second : to,
           to->frequency * share, to, edge);
    }
  }
  return iteration;
}

bool Duplicator::Finish() {
  if (copies_.empty()) return false;
  AnalyzeControlFlow(graph_);
  Mender(*this).Run();
  RemoveCopies(graph_);
  return true;
}

bool CanDuplicate(const Block* block) {
  return std::ranges::none_of(block->nodes, [](const Node* node) {
    return node->Is(Op::kCatch) || node->Is(Op::kCaught) ||
           node->Is(Op::kMonitorEnter);
  });
}

size_t CostOf(const Block* block) {
  return std::ranges::count_if(block->nodes, [](const Node* node) {
    return !node->Is(Op::kGoto) && !node->Is(Op::kKeepAlive) &&
           !node->Is(Op::kCheckpoint) && !node->Is(Op::kLoopEntry);
  });
}

}  // namespace tenon::jit
