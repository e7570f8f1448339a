// Register allocation, and its result as the code generator reads it.

#ifndef TENON_JIT_REGALLOC_ALLOCATION_H_
#define TENON_JIT_REGALLOC_ALLOCATION_H_

#include <cstdint>
#include <span>

#include "jit/ir/graph.h"
#include "jit/regalloc/lifetimes.h"
#include "jit/regalloc/location.h"

namespace tenon::jit {

// What is live while a node calls out.
struct LiveValues {
  explicit LiveValues(Zone* zone) : reference_slots(zone), vectors(zone) {}

  RegisterSet registers = 0;  // But for those of vectors.
  RegisterSet reference_registers = 0;
  ZoneVector<uint32_t> reference_slots;
  ZoneVector<Move> vectors;  // From each one's register to its slot.
};

class Allocation {
 public:
  // The blocks must be in their final order.
  Allocation(Graph& graph, const Machine& machine);

  int slot_count() const { return slot_count_; }

  Location InputOf(const Node* node, size_t index) const {
    return At(node->inputs[index], lifetimes_.GapBefore(node) + kRead);
  }
  Location ResultOf(const Node* node) const {
    return At(node, lifetimes_.Of(node)->start());
  }
  // Where a value of `node`'s state is while `node` runs.
  Location During(const Node* node, const Node* value) const {
    return At(value, lifetimes_.GapBefore(node) + kDuring);
  }

  // Every lasting vector has one, to be saved in.
  Location SlotOf(const Node* vector) const {
    return Location::Slot(lifetimes_.Of(vector)->slot);
  }

  // Whether nothing needs `value` once `user` has read its inputs.
  bool IsLastReadBy(const Node* value, const Node* user) const {
    return lifetimes_.Of(value)->end() == lifetimes_.GapBefore(user) + kDuring;
  }

  // For a node that calls, or that saves registers.
  const LiveValues& LiveDuring(const Node* node) const {
    return *live_[lifetimes_.GapBefore(node) / kStep];
  }

  // A block runs its entry moves, then each node after that node's moves, with
  // the exit moves between the terminator's own moves and the jump.
  std::span<const Move> EntryMoves(const Block* block) const {
    return MovesIn(moves_[lifetimes_.StartOf(block) / kStep]);
  }
  std::span<const Move> MovesBefore(const Node* node) const {
    return MovesIn(moves_[lifetimes_.GapBefore(node) / kStep]);
  }
  std::span<const Move> ExitMoves(const Block* block) const {
    return MovesIn(exit_moves_[block->id]);
  }

 private:
  using MoveGroup = ZoneVector<Move>*;

  // A move from a register to the value's own slot.
  struct Spill {
    MoveGroup* group;
    Location from;
    Lifetime* lifetime;
  };

  static std::span<const Move> MovesIn(MoveGroup group) {
    return group == nullptr ? std::span<const Move>() : *group;
  }
  static Location LocationOf(const Piece* piece) {
    return piece->reg == kNoRegister ? Location::Slot(piece->lifetime->slot)
                                     : Location::Register(piece->reg);
  }
  Location At(const Node* value, Position position) const {
    return value->Has(kFloating)
               ? Location()
               : LocationOf(lifetimes_.Of(value)->PieceAt(position));
  }

  void AssignSlots();
  void Add(MoveGroup& group, Move move);
  void Transfer(MoveGroup& group, Lifetime* lifetime, Position from,
                Position to, float frequency);
  void ConnectPieces();
  void ConnectEdge(const Block* to, size_t edge);
  void ReceiveArrivals(const Block* block);
  void PlaceSpills();
  void FindLiveValues();

  Graph& graph_;
  Lifetimes lifetimes_;
  std::span<MoveGroup> moves_;       // By gap.
  std::span<MoveGroup> exit_moves_;  // By block.
  std::span<LiveValues*> live_;      // By gap.
  std::span<float> spill_cost_;      // By node.
  ZoneVector<Spill> spills_;
  int slot_count_ = 0;
};

}  // namespace tenon::jit

#endif  // TENON_JIT_REGALLOC_ALLOCATION_H_
