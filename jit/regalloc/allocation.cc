#include "jit/regalloc/allocation.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <ranges>

#include "jit/ir/graph.h"
#include "jit/regalloc/lifetimes.h"
#include "jit/regalloc/linear_scan.h"
#include "jit/regalloc/location.h"

namespace tenon::jit {

Allocation::Allocation(Graph& graph, const Machine& machine)
    : graph_(graph),
      lifetimes_(graph, machine),
      moves_(graph.zone().NewArray<MoveGroup>(lifetimes_.end() / kStep)),
      exit_moves_(graph.zone().NewArray<MoveGroup>(graph.blocks().size())),
      live_(graph.zone().NewArray<LiveValues*>(moves_.size())),
      spill_cost_(graph.zone().NewArray<float>(graph.node_count())),
      spills_(&graph.zone()) {
  RunLinearScan(graph.zone(), lifetimes_, machine.allocatable());
  AssignSlots();
  ConnectPieces();
  for (const Block* block : graph.blocks()) {
    for (size_t edge = 0; edge < block->predecessors.size(); ++edge) {
      ConnectEdge(block, edge);
    }
    ReceiveArrivals(block);
  }
  PlaceSpills();
  FindLiveValues();
}

// Values of one size share a slot if one is over before the other begins.
void Allocation::AssignSlots() {
  struct Slot {
    int number;
    bool holds_vectors;
    Position free_from;
  };
  ZoneVector<Slot> slots(&graph_.zone());
  for (Lifetime* lifetime : lifetimes_.all()) {
    const bool is_vector = lifetime->value->IsVector();
    if (std::ranges::count(lifetime->pieces, kNoRegister, &Piece::reg) == 0 &&
        !(is_vector && graph_.has_lasting_vectors())) {
      continue;
    }
    auto slot = std::ranges::find_if(slots, [&](const Slot& each) {
      return each.holds_vectors == is_vector &&
             each.free_from <= lifetime->start();
    });
    if (slot == slots.end()) {
      slot_count_ += is_vector ? kVectorSlots : 1;
      slot = slots.insert(slot, {slot_count_ - 1, is_vector, 0});
    }
    slot->free_from = lifetime->end();
    lifetime->slot = slot->number;
    lifetime->stored_at_definition = lifetime->pieces[0]->reg == kNoRegister;
  }
}

void Allocation::Add(MoveGroup& group, Move move) {
  if (group == nullptr) {
    group = graph_.zone().New<ZoneVector<Move>>(&graph_.zone());
  }
  group->push_back(move);
}

void Allocation::Transfer(MoveGroup& group, Lifetime* lifetime, Position from,
                          Position to, float frequency) {
  const Location source = LocationOf(lifetime->PieceAt(from));
  const Location target = LocationOf(lifetime->PieceAt(to));
  if (source == target) return;
  if (target.is_register()) {
    Add(group, {target, source, lifetime->value});
  } else if (!lifetime->stored_at_definition) {
    spills_.push_back({&group, source, lifetime});
    spill_cost_[lifetime->value->id] += frequency;
  }
}

// A piece that starts anywhere in a node is filled in the gap before the node.
void Allocation::ConnectPieces() {
  for (Lifetime* lifetime : lifetimes_.all()) {
    for (const Piece* piece : lifetime->pieces | std::views::drop(1)) {
      const Position gap = GapOf(piece->from);
      const Block* block = lifetimes_.BlockAt(gap);
      if (gap == lifetimes_.StartOf(block)) continue;
      Transfer(moves_[gap / kStep], lifetime, gap - 1, piece->from,
               block->frequency);
    }
  }
}

void Allocation::ConnectEdge(const Block* to, size_t edge) {
  const Block* from = to->predecessors[edge];
  const Position end = lifetimes_.EndOf(from) - 1;
  const Position start = lifetimes_.StartOf(to);
  MoveGroup& group = from->terminator()->Is(Op::kGoto) ? exit_moves_[from->id]
                                                       : moves_[start / kStep];
  lifetimes_.ForEachLiveInto(to, [&](Lifetime* lifetime) {
    if (lifetime->pieces.size() == 1) return;
    Transfer(group, lifetime, end, start,
             std::min(from->frequency, to->frequency));
  });
  for (const Node* phi : to->phis) {
    const Node* input = phi->inputs[edge];
    const Move move = {At(phi, start), At(input, end), input};
    if (move.to != move.from) Add(group, move);
  }
}

// These moves stay even if they go nowhere, for they also clear the upper half
// of an int.
void Allocation::ReceiveArrivals(const Block* block) {
  for (const Node* node : block->nodes) {
    const int reg = lifetimes_.DemandsOf(node).arrives_in;
    if (reg == kNoRegister) return;
    Add(moves_[lifetimes_.StartOf(block) / kStep],
        {ResultOf(node), Location::Register(reg), node});
  }
}

// A value never changes, so one store after its definition can do for all of
// its spills. That is cheaper unless they are on rare paths.
void Allocation::PlaceSpills() {
  for (const auto& [group, from, lifetime] : spills_) {
    if (lifetime->stored_at_definition) continue;
    const Node* value = lifetime->value;
    const Location slot = Location::Slot(lifetime->slot);
    if (spill_cost_[value->id] < value->block->frequency) {
      Add(*group, {slot, from, value});
    } else {
      lifetime->stored_at_definition = true;
      Add(moves_[lifetime->start() / kStep + 1],
          {slot, ResultOf(value), value});
    }
  }
}

void Allocation::FindLiveValues() {
  Zone& zone = graph_.zone();
  ZoneVector<Position> points(&zone);
  ForEachNode(graph_, [&](const Node* node) {
    if (!node->Has(kCalls) && !lifetimes_.DemandsOf(node).saves_registers) {
      return;
    }
    points.push_back(lifetimes_.GapBefore(node) + kDuring);
    live_[points.back() / kStep] = zone.New<LiveValues>(&zone);
  });
  for (const Lifetime* lifetime : lifetimes_.all()) {
    const bool is_reference = lifetime->value->type == Type::kRef;
    auto point = points.begin();
    for (const Span& span : lifetime->spans) {
      point = std::lower_bound(point, points.end(), span.from);
      for (; point != points.end() && *point < span.to; ++point) {
        LiveValues& live = *live_[*point / kStep];
        const int reg = lifetime->PieceAt(*point)->reg;
        if (reg != kNoRegister && lifetime->value->IsVector()) {
          live.vectors.push_back({Location::Slot(lifetime->slot),
                                  Location::Register(reg), lifetime->value});
        } else if (reg != kNoRegister) {
          live.registers |= SetOf(reg);
        }
        if (!is_reference) continue;
        if (reg != kNoRegister) live.reference_registers |= SetOf(reg);
        if (reg == kNoRegister || lifetime->stored_at_definition) {
          live.reference_slots.push_back(lifetime->slot);
        }
      }
    }
  }
}

}  // namespace tenon::jit
