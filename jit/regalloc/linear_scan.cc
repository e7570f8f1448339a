#include "jit/regalloc/linear_scan.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "base/check.h"
#include "jit/ir/graph.h"
#include "jit/regalloc/lifetimes.h"
#include "jit/regalloc/location.h"

namespace tenon::jit {
namespace {

using PositionByRegister = std::array<Position, kRegisterCount>;

// The first position from `from` on where both pieces are live.
Position FirstIntersection(const Piece* a, const Piece* b, Position from) {
  const Position limit = std::min(a->to, b->to);
  std::span<const Span> x = a->lifetime->SpansFrom(from);
  std::span<const Span> y = b->lifetime->SpansFrom(from);
  while (!x.empty() && !y.empty()) {
    const Position start = std::max({from, x[0].from, y[0].from});
    if (start >= limit) break;
    if (start < std::min(x[0].to, y[0].to)) return start;
    std::span<const Span>& earlier = x[0].to <= y[0].to ? x : y;
    earlier = earlier.subspan(1);
  }
  return kNever;
}

Position NextUseIn(const Piece* piece, Position from) {
  const Position use = piece->lifetime->NextUse(from);
  return use < piece->to ? use : kNever;
}

class LinearScan {
 public:
  LinearScan(Zone& zone, const Lifetimes& lifetimes, RegisterSet allocatable)
      : zone_(zone),
        lifetimes_(lifetimes),
        allocatable_(allocatable),
        unhandled_(&zone),
        holders_(&zone),
        dormant_(&zone) {}

  void Run() {
    for (Lifetime* lifetime : lifetimes_.all()) {
      lifetime->pieces.push_back(zone_.New<Piece>(
          Piece{{lifetime->start(), lifetime->end()}, lifetime}));
    }
    // Definitions are in order already; only split pieces need the heap.
    for (const Lifetime* lifetime : lifetimes_.all()) {
      AllocateUnhandledUpTo(lifetime->start());
      Allocate(lifetime->pieces.front());
    }
    AllocateUnhandledUpTo(kNever);
  }

 private:
  // A piece in a register, and the next stretch for which it is live.
  struct Holder {
    Piece* piece;
    const Span* span;
  };

  static bool StartsLater(const Piece* a, const Piece* b) {
    return a->from > b->from;
  }

  void Enqueue(Piece* piece) {
    piece->reg = kNoRegister;
    unhandled_.push_back(piece);
    std::ranges::push_heap(unhandled_, StartsLater);
  }

  void AllocateUnhandledUpTo(Position limit) {
    while (!unhandled_.empty() && unhandled_.front()->from <= limit) {
      std::ranges::pop_heap(unhandled_, StartsLater);
      Piece* piece = unhandled_.back();
      unhandled_.pop_back();
      Allocate(piece);
    }
  }

  // Returns the part of `piece` from `position` on, which may be all of it.
  Piece* Split(Piece* piece, Position position) {
    if (position <= piece->from) return piece;
    Lifetime* lifetime = piece->lifetime;
    // Neither part may begin or end in a hole.
    const Span* span = lifetime->SpansFrom(position).data();
    const Position from = std::max(position, span->from);
    auto* rest = zone_.New<Piece>(Piece{{from, piece->to}, lifetime});
    piece->to = span->from < position ? position : span[-1].to;
    lifetime->pieces.insert(
        std::ranges::upper_bound(lifetime->pieces, from, {}, &Piece::from),
        rest);
    return rest;
  }

  // The best gap in (after, latest] for a move: outside as many loops as can
  // be.
  Position OutsideLoops(Position after, Position latest) const {
    const Block* block = lifetimes_.BlockAt(latest);
    for (const Block* loop = block->loop;
         loop != nullptr && lifetimes_.StartOf(loop) > after &&
         lifetimes_.StartOf(loop) < latest;
         loop = loop->outer_loop) {
      if (loop->dominator->frequency < block->frequency) {
        latest = lifetimes_.StartOf(loop);
      }
    }
    return latest;
  }

  Position LastCallBefore(Position position, Position not_before) const {
    const std::span<const Obstacle> all = lifetimes_.obstacles();
    auto it = std::ranges::lower_bound(all, position, {}, &Obstacle::from);
    for (; it != all.begin() && it[-1].from > not_before; --it) {
      if (IsCall(it[-1].from)) return it[-1].from;
    }
    return not_before;
  }

  // Keeps `piece` in its slot until it next needs a register.
  void Spill(Piece* piece) {
    piece->reg = kNoRegister;
    const Position use = NextUseIn(piece, piece->from);
    if (use == kNever) return;
    const Position after = LastCallBefore(use, std::max(piece->from, now_));
    Enqueue(Split(piece, OutsideLoops(after, GapOf(use))));
  }

  // Takes `piece` out of its register by `position`, or before the loops that
  // do not use it.
  void SpillBy(Piece* piece, Position position) {
    const ZoneVector<Position>& uses = piece->lifetime->uses;
    const auto next = std::ranges::lower_bound(uses, position);
    const Position last_use = next == uses.begin() ? 0 : next[-1];
    Spill(
        Split(piece, OutsideLoops(std::max(last_use, piece->from), position)));
  }

  static bool WakesLater(const Holder& a, const Holder& b) {
    return a.span->from > b.span->from;
  }

  // Leaves in `holders_` all that could be in the way of `piece`. A long method
  // has thousands more, which are next live on the rare paths at its end.
  void AdvanceTo(const Piece* piece) {
    constexpr Position kWorthSleeping = 64 * kStep;
    now_ = piece->from;
    const Position horizon = IsFirst(piece) ? now_ : piece->to;
    while (!dormant_.empty() && dormant_.front().span->from <= horizon) {
      std::ranges::pop_heap(dormant_, WakesLater);
      holders_.push_back(dormant_.back());
      dormant_.pop_back();
    }
    std::erase_if(holders_, [&](Holder& holder) {
      if (holder.piece->to <= now_ || holder.piece->reg == kNoRegister) {
        return true;
      }
      while (holder.span->to <= now_) ++holder.span;
      if (holder.span->from <= horizon + kWorthSleeping) return false;
      dormant_.push_back(holder);
      std::ranges::push_heap(dormant_, WakesLater);
      return true;
    });
  }

  static bool IsFirst(const Piece* piece) {
    return piece->from == piece->lifetime->start();
  }

  Position FirstConflict(const Holder& holder, const Piece* piece) const {
    if (holder.span->from <= now_) return now_;
    // In SSA form, values that are ever live together are so at the later one's
    // definition.
    if (IsFirst(piece)) return kNever;
    return FirstIntersection(holder.piece, piece, now_);
  }

  // Where the machine first takes each register away from `piece`.
  void FindObstacles(const Piece* piece, PositionByRegister& until) const {
    until.fill(kNever);
    const std::span<const Obstacle> all = lifetimes_.obstacles();
    auto obstacle = all.begin();
    RegisterSet left = candidates_;
    for (const Span& span : piece->lifetime->SpansFrom(piece->from)) {
      const Position from = std::max(span.from, piece->from);
      const Position to = std::min(span.to, piece->to);
      if (from >= to) return;
      obstacle = std::ranges::upper_bound(obstacle, all.end(), from, {},
                                          &Obstacle::to);
      for (; obstacle != all.end() && obstacle->from < to; ++obstacle) {
        ForEachRegister(obstacle->registers & left,
                        [&](int reg) { until[reg] = obstacle->from; });
        left &= ~obstacle->registers;
        if (left == 0) return;
      }
    }
  }

  int RegisterAt(const Node* value, Position position) const {
    if (value->Has(kFloating) || position > now_) return kNoRegister;
    return lifetimes_.Of(value)->PieceAt(position)->reg;
  }

  // Registers that would save a move, best first.
  std::array<int, 4> HintsFor(const Piece* piece) const {
    const Lifetime* lifetime = piece->lifetime;
    const Node* value = lifetime->value;
    std::array<int, 4> hints = {kNoRegister, kNoRegister, lifetime->preferred,
                                kNoRegister};
    if (lifetime->phi != nullptr) {
      hints[0] =
          RegisterAt(lifetime->phi, lifetimes_.StartOf(lifetime->phi->block));
    }
    if (!IsFirst(piece)) {
      hints[1] = lifetime->pieces.front()->reg;
    } else if (value->Is(Op::kPhi)) {
      for (size_t i = 0; i < value->inputs.size() && hints[1] < 0; ++i) {
        hints[1] =
            RegisterAt(value->inputs[i],
                       lifetimes_.EndOf(value->block->predecessors[i]) - 1);
      }
    } else if (value->Has(kPure)) {
      const Position read = GapOf(now_) + kRead;
      const bool is_last_kept = value->Is(Op::kSelect) || value->Is(Op::kFma);
      hints[1] = RegisterAt(
          is_last_kept ? value->inputs.back() : value->inputs[0], read);
      if (value->Has(kCommutes)) hints[3] = RegisterAt(value->inputs[1], read);
    }
    return hints;
  }

  int Furthest(const PositionByRegister& positions) const {
    int best = kNoRegister;
    ForEachRegister(candidates_, [&](int reg) {
      if (best == kNoRegister || positions[reg] > positions[best]) best = reg;
    });
    return best;
  }

  static bool IsCall(Position obstacle) { return obstacle % kStep == kDuring; }

  // The end of the time for which a register that is taken at `until` serves.
  static Position Usable(Position until) {
    return IsCall(until) ? until : GapOf(until);
  }

  void Assign(Piece* piece, int reg, Position until) {
    piece->reg = reg;
    holders_.push_back({piece, piece->lifetime->SpansFrom(now_).data()});
    if (until >= piece->to) return;
    if (IsCall(until)) {
      SpillBy(piece, until);
    } else {
      Enqueue(Split(piece, GapOf(until)));
    }
  }

  void Allocate(Piece* piece) {
    AdvanceTo(piece);
    const Node* value = piece->lifetime->value;
    const bool is_general = !IsFloating(value->type) && !value->IsVector();
    candidates_ =
        allocatable_ & (is_general ? kGeneralRegisters : ~kGeneralRegisters);
    PositionByRegister obstacles;
    FindObstacles(piece, obstacles);
    if (!TryFreeRegister(piece, obstacles)) TakeRegister(piece, obstacles);
  }

  bool TryFreeRegister(Piece* piece, PositionByRegister free_until) {
    for (const Holder& holder : holders_) {
      const int reg = holder.piece->reg;
      if ((candidates_ & SetOf(reg)) == 0 || free_until[reg] <= now_) continue;
      free_until[reg] = std::min(free_until[reg], FirstConflict(holder, piece));
    }
    int best = Furthest(free_until);
    if (Usable(free_until[best]) <= now_) return false;
    for (const int hint : HintsFor(piece)) {
      if (hint != kNoRegister && (candidates_ & SetOf(hint)) != 0 &&
          free_until[hint] >= std::min(piece->to, free_until[best])) {
        best = hint;
        break;
      }
    }
    const Position until = free_until[best];
    const bool is_phi = piece->lifetime->value->Is(Op::kPhi) && IsFirst(piece);
    if (until < piece->to && NextUseIn(piece, now_) > until && !is_phi &&
        IsCall(until)) {
      Spill(piece);
    } else {
      Assign(piece, best, until);
    }
    return true;
  }

  // The end of the loop's most frequent back edge.
  Position EndOfLoop(const Block* header) const {
    const auto weight = [&](const Block* from) {
      return from->IsInLoop(header) ? from->frequency : -1;
    };
    return lifetimes_.EndOf(std::ranges::max(header->predecessors, {}, weight));
  }

  // A use further up in a loop comes again before any that follows the loop.
  Position NextNeedOf(const Piece* piece) const {
    const Position use = NextUseIn(piece, now_);
    const Lifetime* lifetime = piece->lifetime;
    for (const Block* loop = lifetimes_.BlockAt(now_)->loop; loop != nullptr;
         loop = loop->outer_loop) {
      const Position start = lifetimes_.StartOf(loop);
      const Position end = EndOfLoop(loop);
      if (use < end || end <= now_) break;
      if (lifetime->start() < start && lifetime->NextUse(start) < now_) {
        return end;
      }
    }
    return use;
  }

  // Evicts whoever needs its register last, which may be `piece` itself.
  void TakeRegister(Piece* piece, const PositionByRegister& obstacles) {
    PositionByRegister needed_at;
    std::ranges::transform(obstacles, needed_at.begin(), [](Position obstacle) {
      return IsCall(obstacle) ? kNever : obstacle;
    });
    for (const Holder& holder : holders_) {
      const int reg = holder.piece->reg;
      if ((candidates_ & SetOf(reg)) != 0 &&
          FirstConflict(holder, piece) != kNever) {
        needed_at[reg] = std::min(needed_at[reg], NextNeedOf(holder.piece));
      }
    }
    const int reg = Furthest(needed_at);
    const Position use = NextUseIn(piece, now_);
    if (GapOf(needed_at[reg]) <= GapOf(use) || use > obstacles[reg]) {
      TENON_CHECK(GapOf(use) > now_);
      return Spill(piece);
    }
    for (const Holder& holder : holders_) {
      if (holder.piece->reg != reg) continue;
      if (holder.span->from <= now_) {
        // A node's result displaces a value while the node runs, not after.
        SpillBy(holder.piece, now_ % kStep == kWrite ? now_ - 1 : now_);
      } else if (FirstConflict(holder, piece) != kNever) {
        Enqueue(Split(holder.piece, holder.span->from));
      }
    }
    Assign(piece, reg, obstacles[reg]);
  }

  Zone& zone_;
  const Lifetimes& lifetimes_;
  const RegisterSet allocatable_;
  ZoneVector<Piece*> unhandled_;  // A heap, with the earliest on top.
  ZoneVector<Holder> holders_;
  ZoneVector<Holder> dormant_;  // A heap, with the first to wake on top.
  Position now_ = 0;
  RegisterSet candidates_ = 0;  // For the piece at hand.
};

}  // namespace

void RunLinearScan(Zone& zone, const Lifetimes& lifetimes,
                   RegisterSet allocatable) {
  LinearScan(zone, lifetimes, allocatable).Run();
}

}  // namespace tenon::jit
