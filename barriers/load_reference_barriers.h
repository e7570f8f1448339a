#ifndef TENON_BARRIERS_LOAD_REFERENCE_BARRIERS_H_
#define TENON_BARRIERS_LOAD_REFERENCE_BARRIERS_H_

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>

#include "barriers/access.h"
#include "barriers/card_rules.h"
#include "barriers/load_reference_rules.h"
#include "barriers/load_reference_support.h"
#include "barriers/no_barriers.h"
#include "heap/mutator_state.h"
#include "heap/object.h"

namespace tenon::barriers {

// The load-reference barrier, the snapshot barrier and the card mark, which
// load_reference_rules.h explains. A clone is young, so it needs no card.
template <typename Slot>
class LoadReferenceBarriers : public NoBarriers<Slot> {
 public:
  constexpr LoadReferenceBarriers() = default;
  explicit LoadReferenceBarriers(LoadReferenceSupport<Slot>& support)
      : support_(&support) {}

  void Attach(heap::MutatorState& mutator) const { support_->Attach(mutator); }

  Slot Load(Access access, const Slot* slot) const {
    if (access.strength != Strength::kStrong) {
      return support_->LoadWeakly(access, slot);
    }
    Heal({slot, 1});
    return Bare::Load(access, slot);
  }
  void Store(Access access, Slot* slot, Slot value) const {
    Keep(access, {slot, 1});
    Bare::Store(access, slot, value);
    if (value.bits != 0) MarkCard(access, slot);
  }
  Slot CompareAndSwap(Access access, Slot* slot, Slot expected,
                      Slot desired) const {
    Keep(access, {slot, 1});
    Heal({slot, 1});
    const Slot found = Bare::CompareAndSwap(access, slot, expected, desired);
    MarkCard(access, slot);
    return found;
  }
  Slot Exchange(Access access, Slot* slot, Slot value) const {
    Keep(access, {slot, 1});
    Heal({slot, 1});
    const Slot found = Bare::Exchange(access, slot, value);
    MarkCard(access, slot);
    return found;
  }
  void Copy(Slot* to, const Slot* from, size_t count) const {
    // With no call in the usual case, that has no registers to save.
    if (Is(load_reference::kAnyFlag)) [[unlikely]] {
      return CopyDuringCycle(to, from, count);
    }
    CopyAndMark(to, from, count);
  }
  void Clone(heap::Object to, heap::Object from, Bytes size) const {
    if (Is(load_reference::kMoving)) support_->HealObject(from);
    Bare::Clone(to, from, size);
  }

 private:
  using Bare = NoBarriers<Slot>;

  bool Is(uint8_t flag) const { return (support_->flags() & flag) != 0; }

  void MarkCard(Access access, const Slot* slot) const {
    if (!WriteMarksCard(access)) return;
    std::atomic_thread_fence(std::memory_order_release);
    support_->cards().Mark(slot);
  }
  [[gnu::always_inline]] void CopyAndMark(Slot* to, const Slot* from,
                                          size_t count) const {
    Bare::Copy(to, from, count);
    std::atomic_thread_fence(std::memory_order_release);
    support_->cards().MarkRange(to, Bytes(sizeof(Slot)) * count);
  }
  [[gnu::noinline]] void CopyDuringCycle(Slot* to, const Slot* from,
                                         size_t count) const {
    Keep(kHeapAccess, {to, count});
    Heal({from, count});
    CopyAndMark(to, from, count);
  }

  void Keep(Access access, std::span<const Slot> slots) const {
    if (Is(load_reference::kMarking) && load_reference::WriteKeepsOld(access))
        [[unlikely]] {
      for (const Slot& slot : slots) support_->Keep(&slot);
    }
  }
  void Heal(std::span<const Slot> slots) const {
    if (Is(load_reference::kMoving)) [[unlikely]] {
      for (const Slot& slot : slots) support_->Heal(&slot);
    }
  }

  LoadReferenceSupport<Slot>* support_ = nullptr;
};

}  // namespace tenon::barriers

#endif  // TENON_BARRIERS_LOAD_REFERENCE_BARRIERS_H_
