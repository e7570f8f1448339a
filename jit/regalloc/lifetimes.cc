#include "jit/regalloc/lifetimes.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <ranges>

#include "jit/ir/graph.h"
#include "jit/regalloc/location.h"

namespace tenon::jit {

Lifetimes::Lifetimes(Graph& graph, const Machine& machine)
    : graph_(graph),
      all_(&graph.zone()),
      obstacles_(&graph.zone()),
      demands_(&graph.zone()),
      blocks_at_(&graph.zone()),
      numbers_(graph.zone().NewArray<uint32_t>(graph.node_count())),
      gaps_(graph.zone().NewArray<Position>(graph.node_count())),
      starts_(graph.zone().NewArray<Position>(graph.blocks().size() + 1)),
      live_in_(graph.blocks().size(), &graph.zone()) {
  Number(machine);
  FindLiveSets();
  for (const Block* block : graph.blocks() | std::views::reverse) {
    BuildSpans(block, machine);
  }
  for (Lifetime* lifetime : all_) {
    std::ranges::reverse(lifetime->spans);
    std::ranges::reverse(lifetime->uses);
  }
}

void Lifetimes::Number(const Machine& machine) {
  Zone& zone = graph_.zone();
  Position gap = 0;
  const auto advance = [&](const Block* block, const Demands& demands) {
    blocks_at_.push_back(block);
    demands_.push_back(demands);
    gap += kStep;
  };
  const auto number = [&](Node* node) {
    gaps_[node->id] = gap;
    if (node->type == Type::kVoid) return;
    numbers_[node->id] = static_cast<uint32_t>(all_.size());
    all_.push_back(zone.New<Lifetime>(&zone, node));
  };
  for (const Block* block : graph_.blocks()) {
    starts_[block->id] = gap;
    std::ranges::for_each(block->phis, number);
    advance(block, {});
    for (Node* node : block->nodes) {
      number(node);
      Demands demands = machine.DemandsOf(node);
      if (demands.spoils_vectors && graph_.has_lasting_vectors()) {
        demands.temporaries |= ~kGeneralRegisters;
      }
      if (node->Has(kCalls)) {
        obstacles_.push_back(
            {{gap + kDuring, gap + kWrite}, ~demands.preserved});
      } else if (demands.temporaries != 0) {
        obstacles_.push_back({{gap + kRead, gap + kStep}, demands.temporaries});
      }
      advance(block, demands);
    }
  }
  starts_.back() = gap;
}

// The uses outside their values' own blocks, with those of one value together.
ZoneVector<Lifetimes::DistantUse> Lifetimes::FindDistantUses() {
  ZoneVector<DistantUse> uses(&graph_.zone());
  const auto use = [&](const Node* value, const Block* block) {
    if (!value->Has(kFloating) && block != value->block) {
      uses.push_back({numbers_[value->id], block});
    }
  };
  for (const Block* block : graph_.blocks()) {
    for (const Node* phi : block->phis) {
      for (size_t i = 0; i < phi->inputs.size(); ++i) {
        use(phi->inputs[i], block->predecessors[i]);
      }
    }
    const uint32_t stamp = graph_.NewVisit();
    for (const Node* node : block->nodes) {
      ForEachUse(node, stamp, [&](const Node* value) { use(value, block); });
    }
  }
  std::ranges::sort(uses, {}, &DistantUse::number);
  return uses;
}

// A value is live into every block on a path from its definition to a use, so
// each use is followed back through the predecessors until it meets known
// ground. This suits any control flow, and visits nothing twice. Values are
// taken one at a time, so a set is a list whose last entry tells whether the
// ground is known; bit sets would grow with the square of the method's size.
void Lifetimes::FindLiveSets() {
  ZoneVector<const Block*> work(&graph_.zone());
  for (const DistantUse& use : FindDistantUses()) {
    const Block* home = all_[use.number]->value->block;
    work.push_back(use.block);
    while (!work.empty()) {
      const Block* block = work.back();
      work.pop_back();
      ZoneVector<uint32_t>& live = live_in_[block->id];
      if (block == home || (!live.empty() && live.back() == use.number)) {
        continue;
      }
      live.push_back(use.number);
      for (const Block* from : block->predecessors) work.push_back(from);
    }
  }
}

void Lifetimes::ExtendLiveOut(const Block* block) {
  const auto extend = [&](Lifetime* lifetime) {
    Extend(lifetime, StartOf(block), EndOf(block));
  };
  for (const Block* successor : block->successors) {
    ForEachLiveInto(successor, extend);
    if (successor->phis.empty()) continue;
    const size_t edge = successor->PredecessorIndex(block);
    for (const Node* phi : successor->phis) {
      const Node* input = phi->inputs[edge];
      if (input->Has(kFloating)) continue;
      extend(Of(input));
      Of(input)->phi = phi;
    }
  }
}

// Spans are built backwards, so the earliest is at the back.
void Lifetimes::Extend(Lifetime* lifetime, Position from, Position to) {
  ZoneVector<Span>& spans = lifetime->spans;
  if (spans.empty() || spans.back().from > to) {
    spans.push_back({from, to});
  } else {
    spans.back() = {from, std::max(to, spans.back().to)};
  }
}

void Lifetimes::Define(const Node* value, Position position) {
  ZoneVector<Span>& spans = Of(value)->spans;
  if (spans.empty()) spans.push_back({position, position + 1});
  spans.back().from = position;
}

void Lifetimes::AddUses(const Node* node, uint32_t stamp,
                        const Machine& machine) {
  const Demands& demands = DemandsOf(node);
  const Position start = StartOf(node->block);
  const Position gap = GapBefore(node);
  ForEachStateValue(node, stamp, [&](const Node* value) {
    if (!value->Has(kFloating)) Extend(Of(value), start, gap + kStep);
  });
  const Position use = gap + (demands.keeps_inputs ? kWrite : kRead);
  for (size_t i = 0; i < node->inputs.size(); ++i) {
    if (node->inputs[i]->Has(kFloating)) continue;
    Lifetime* input = Of(node->inputs[i]);
    Extend(input, start, use + 1);
    if (demands.takes_slots) {
      input->preferred = machine.DestinationOf(node, i);
    } else {
      input->uses.push_back(use);
    }
  }
}

void Lifetimes::BuildSpans(const Block* block, const Machine& machine) {
  const Position start = StartOf(block);
  ExtendLiveOut(block);
  const uint32_t stamp = graph_.NewVisit();
  for (const Node* node : block->nodes | std::views::reverse) {
    if (node->type != Type::kVoid) {
      const Demands& demands = DemandsOf(node);
      Lifetime* result = Of(node);
      if (demands.arrives_in != kNoRegister) {
        Define(node, start);
        result->preferred = demands.arrives_in;
      } else {
        Define(node, GapBefore(node) + kWrite);
        result->uses.push_back(GapBefore(node) + kWrite);
        if (result->preferred == kNoRegister) {
          result->preferred = demands.prefers;
        }
      }
    }
    AddUses(node, stamp, machine);
  }
  for (const Node* phi : block->phis) Define(phi, start);
}

}  // namespace tenon::jit
