#ifndef TENON_BARRIERS_CARD_BARRIERS_H_
#define TENON_BARRIERS_CARD_BARRIERS_H_

#include <cstddef>
#include <cstdint>
#include <span>

#include "barriers/access.h"
#include "barriers/card_rules.h"
#include "barriers/no_barriers.h"
#include "heap/card_table.h"
#include "heap/heap.h"
#include "heap/mutator_state.h"
#include "heap/snapshot.h"

namespace tenon::barriers {

// The card barrier and the snapshot barrier, which card_rules.h explains. Every
// object is born young and uncovered, so Clone needs neither.
template <typename Slot>
class CardBarriers : public NoBarriers<Slot> {
 public:
  constexpr CardBarriers() = default;
  explicit CardBarriers(heap::Heap& heap)
      : cards_(&heap.cards()), snapshot_(&heap.snapshot()) {}

  void Attach(heap::MutatorState& mutator) const {
    mutator.barrier_words[0] = Address(snapshot_).value();
    mutator.slow_paths[kKeepSlowPath] = KeepForGeneratedCode;
  }

  Slot Load(Access access, const Slot* slot) const {
    const Slot value = Bare::Load(access, slot);
    if (LoadKeeps(access)) Keep({&value, 1});
    return value;
  }
  void Store(Access access, Slot* slot, Slot value) const {
    BeforeWrite(access, slot);
    Bare::Store(access, slot, value);
  }
  Slot CompareAndSwap(Access access, Slot* slot, Slot expected,
                      Slot desired) const {
    BeforeWrite(access, slot);
    return Bare::CompareAndSwap(access, slot, expected, desired);
  }
  Slot Exchange(Access access, Slot* slot, Slot value) const {
    BeforeWrite(access, slot);
    return Bare::Exchange(access, slot, value);
  }
  void Copy(Slot* to, const Slot* from, size_t count) const {
    // With no call in the usual case, that has no registers to save.
    if (IsMarking()) [[unlikely]] {
      return KeepAndCopy(to, from, count);
    }
    MarkAndCopy(to, from, count);
  }

 private:
  using Bare = NoBarriers<Slot>;

  void BeforeWrite(Access access, const Slot* slot) const {
    if (WriteKeeps(access)) Keep({slot, 1});
    if (WriteMarksCard(access)) cards_->Mark(slot);
  }

  bool IsMarking() const {
    return snapshot_->state() == heap::Snapshot::State::kMarking;
  }

  [[gnu::always_inline]] void MarkAndCopy(Slot* to, const Slot* from,
                                          size_t count) const {
    cards_->MarkRange(to, Bytes(sizeof(Slot)) * count);
    Bare::Copy(to, from, count);
  }

  [[gnu::noinline]] void KeepAndCopy(Slot* to, const Slot* from,
                                     size_t count) const {
    Keep({to, count});
    MarkAndCopy(to, from, count);
  }

  void Keep(std::span<const Slot> slots) const {
    if (!IsMarking()) [[likely]] {
      return;
    }
    for (const Slot& slot : slots) {
      snapshot_->Keep(slot.Load(snapshot_->base()));
    }
  }

  TENON_SLOW_PATH static uint64_t KeepForGeneratedCode(
      heap::MutatorState* mutator, uintptr_t slot) {
    auto& snapshot = *Address(mutator->barrier_words[0]).As<heap::Snapshot>();
    snapshot.Keep(Address(slot).As<Slot>()->Load(snapshot.base()));
    return 0;
  }

  const heap::CardTable* cards_ = nullptr;
  heap::Snapshot* snapshot_ = nullptr;
};

}  // namespace tenon::barriers

#endif  // TENON_BARRIERS_CARD_BARRIERS_H_
