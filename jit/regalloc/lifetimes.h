// When each value is live and where it needs a register, along the line that
// the blocks form in their final order.
//
// Each block's start and each node take four positions:
//
//   p + 0   the gap, where moves go
//   p + 1   the node reads its inputs
//   p + 2   a call destroys the registers; a safepoint is described as of here
//   p + 3   the node writes its result

#ifndef TENON_JIT_REGALLOC_LIFETIMES_H_
#define TENON_JIT_REGALLOC_LIFETIMES_H_

#include <algorithm>
#include <cstdint>
#include <span>

#include "jit/ir/graph.h"
#include "jit/regalloc/location.h"

namespace tenon::jit {

using Position = uint32_t;

inline constexpr Position kRead = 1;
inline constexpr Position kDuring = 2;
inline constexpr Position kWrite = 3;
inline constexpr Position kStep = 4;
inline constexpr Position kNever = UINT32_MAX;

constexpr Position GapOf(Position position) { return position & ~(kStep - 1); }

// [from, to)
struct Span {
  Position from;
  Position to;
};

// A stretch of a lifetime that is spent in one place.
struct Piece : Span {
  struct Lifetime* lifetime;
  int reg = kNoRegister;  // Or else it is in the lifetime's slot.
};

struct Lifetime {
  Lifetime(Zone* zone, Node* value)
      : value(value), spans(zone), uses(zone), pieces(zone) {}

  Position start() const { return spans.front().from; }
  Position end() const { return spans.back().to; }

  // The spans that end after `position`.
  std::span<const Span> SpansFrom(Position position) const {
    return {std::ranges::upper_bound(spans, position, {}, &Span::to),
            spans.end()};
  }

  Position NextUse(Position position) const {
    const auto use = std::ranges::lower_bound(uses, position);
    return use == uses.end() ? kNever : *use;
  }

  // The last piece that starts at or before `position`.
  Piece* PieceAt(Position position) const {
    return std::ranges::upper_bound(pieces, position, {}, &Piece::from)[-1];
  }

  Node* value;
  ZoneVector<Span> spans;
  ZoneVector<Position> uses;  // Those that need a register.
  ZoneVector<Piece*> pieces;
  const Node* phi = nullptr;  // A phi that the value flows into.
  int preferred = kNoRegister;
  int slot = -1;
  // Whether the slot is written once, as the value is made, rather than each
  // time the value leaves a register.
  bool stored_at_definition = false;
};

// Registers that no value can be in for a while.
struct Obstacle : Span {
  RegisterSet registers;
};

class Lifetimes {
 public:
  Lifetimes(Graph& graph, const Machine& machine);

  // In the order of their definitions.
  std::span<Lifetime* const> all() const { return all_; }
  Lifetime* Of(const Node* value) const { return all_[numbers_[value->id]]; }
  std::span<const Obstacle> obstacles() const { return obstacles_; }

  Position GapBefore(const Node* node) const { return gaps_[node->id]; }
  Position StartOf(const Block* block) const { return starts_[block->id]; }
  Position EndOf(const Block* block) const { return starts_[block->id + 1]; }
  Position end() const { return starts_.back(); }
  const Block* BlockAt(Position position) const {
    return blocks_at_[position / kStep];
  }
  const Demands& DemandsOf(const Node* node) const {
    return demands_[GapBefore(node) / kStep];
  }

  // Calls `visit(Lifetime*)` for what is live into the block, without its phis.
  template <typename Visit>
  void ForEachLiveInto(const Block* block, Visit visit) const {
    for (const uint32_t number : live_in_[block->id]) visit(all_[number]);
  }

 private:
  struct DistantUse {
    uint32_t number;
    const Block* block;
  };

  void Number(const Machine& machine);
  ZoneVector<DistantUse> FindDistantUses();
  void FindLiveSets();
  void ExtendLiveOut(const Block* block);
  void BuildSpans(const Block* block, const Machine& machine);
  void AddUses(const Node* node, uint32_t stamp, const Machine& machine);
  void Define(const Node* value, Position position);
  static void Extend(Lifetime* lifetime, Position from, Position to);

  Graph& graph_;
  ZoneVector<Lifetime*> all_;
  ZoneVector<Obstacle> obstacles_;
  ZoneVector<Demands> demands_;               // By gap.
  ZoneVector<const Block*> blocks_at_;        // By gap.
  std::span<uint32_t> numbers_;               // By node: the index in `all_`.
  std::span<Position> gaps_;                  // By node.
  std::span<Position> starts_;                // By block.
  ZoneVector<ZoneVector<uint32_t>> live_in_;  // By block: indexes in `all_`.
};

}  // namespace tenon::jit

#endif  // TENON_JIT_REGALLOC_LIFETIMES_H_
