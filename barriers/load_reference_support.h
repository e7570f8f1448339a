#ifndef TENON_BARRIERS_LOAD_REFERENCE_SUPPORT_H_
#define TENON_BARRIERS_LOAD_REFERENCE_SUPPORT_H_

#include <algorithm>
#include <atomic>
#include <cstdint>

#include "barriers/access.h"
#include "barriers/load_reference_rules.h"
#include "base/check.h"
#include "base/mutex.h"
#include "base/units.h"
#include "base/virtual_memory.h"
#include "heap/card_table.h"
#include "heap/heap.h"
#include "heap/mutator_state.h"
#include "heap/object.h"
#include "heap/snapshot.h"

namespace tenon::barriers {

// The slow paths of the load-reference barriers, and the state that they share
// with the collector, which derives from this. load_reference_rules.h says when
// each is called. None reaches a safepoint, and none needs to know its thread.
template <typename Slot>
class LoadReferenceSupport {
 public:
  LoadReferenceSupport(const LoadReferenceSupport&) = delete;
  LoadReferenceSupport& operator=(const LoadReferenceSupport&) = delete;

  // What C++ tests in place of its thread's flags. They are set only in a
  // pause, and cleared only once they make no difference.
  uint8_t flags() const { return flags_.load(std::memory_order_acquire); }

  void Attach(heap::MutatorState& mutator) {
    using load_reference::kCollectionSetWord, load_reference::kSupportWord;
    mutator.barrier_words[kSupportWord] = Address(this).value();
    mutator.barrier_words[kCollectionSetWord] = table_.start().value();
    mutator.slow_paths[load_reference::kKeepSlowPath] = KeepSlowPath;
    mutator.slow_paths[load_reference::kHealSlowPath] = HealSlowPath;
    mutator.slow_paths[load_reference::kWeakLoadSlowPath] = WeakLoadSlowPath;
    Inform(mutator);
  }

  const heap::CardTable& cards() const { return cards_; }

  // In each snapshot that is being marked.
  void Keep(const Slot* slot) const {
    const uint8_t now = flags();
    const heap::Offset object = slot->Load(base_);
    if ((now & load_reference::kMarkingYoung) != 0) young_.Keep(object);
    if ((now & load_reference::kMarkingOld) != 0) old_.Keep(object);
  }

  // If the swap fails, another thread has healed or overwritten the slot.
  void Heal(const Slot* slot) {
    Slot from = Read(slot);
    if (!IsInCollectionSet(from.Load(base_))) return;
    Slot to;
    to.Store(base_, Evacuate(from.Load(base_)));
    std::atomic_ref(const_cast<Slot*>(slot)->bits)
        .compare_exchange_strong(from.bits, to.bits);
  }
  // Heals every slot of an object.
  virtual void HealObject(heap::Object object) = 0;

  // The whole of a weak or phantom load, under any flags or none.
  Slot LoadWeakly(Access access, const Slot* slot) {
    const uint8_t now = flags();
    if ((now & load_reference::kMoving) != 0) Heal(slot);
    const Slot value =
        (now & load_reference::kClearing) == 0
            ? Read(slot)
            : LoadIfAlive(
                  access, slot,
                  (now & load_reference::kClearingOld) != 0 ? old_ : young_);
    if ((now & load_reference::kMarking) != 0 && !access.peek) Keep(&value);
    return value;
  }

  // The rest is for the collector.

  void set_flags(uint8_t flags) { flags_ = flags; }
  void Inform(heap::MutatorState& mutator) const {
    const uint8_t now = flags();
    mutator.barrier_flags = now;
    mutator.barrier_words[load_reference::kMovingWord] =
        (now & load_reference::kMoving) != 0 ? UINT64_MAX : 0;
  }

  bool IsInCollectionSet(heap::Offset object) const {
    return EntryOf(object).load(std::memory_order_relaxed) != 0;
  }
  void SetInCollectionSet(heap::Extent region, bool is_in) {
    for (; region.begin < region.end; region.begin += kGranule) {
      EntryOf(region.begin).store(is_in ? 1 : 0, std::memory_order_relaxed);
    }
  }

  // While objects are being revived for finalization, it is open whether a
  // phantom slot's object lives, and a load of one has to wait.
  bool is_reviving() const { return is_reviving_ != 0; }
  void set_reviving(bool value) {
    if (is_reviving_.exchange(value ? 1 : 0) != 0) FutexWake(is_reviving_);
  }

 protected:
  // The heap's own snapshot is that of the old generation, or of both.
  LoadReferenceSupport(heap::Heap& heap, heap::Snapshot& young)
      : base_(heap.base()),
        cards_(heap.cards()),
        young_(young),
        old_(heap.snapshot()),
        table_(VirtualMemory::Allocate(
            Bytes(heap.limit().value() / kGranule.count())
                .AlignUp(kPageSize))) {
    if (!table_) ExitForLackOfMemory("the table of the collection set");
  }
  ~LoadReferenceSupport() = default;

  // The to-space place of a live object of the collection set. It is the same
  // for every caller, and may be where the object is.
  virtual heap::Offset Evacuate(heap::Offset object) = 0;

 private:
  static constexpr Bytes kGranule = Bytes(1 << load_reference::kGranuleShift);
  static_assert(kGranule <= heap::Heap::kMinRegionSize);

  static Slot Read(const Slot* slot) {
    return {__atomic_load_n(&slot->bits, __ATOMIC_ACQUIRE)};
  }
  std::atomic<uint8_t>& EntryOf(heap::Offset place) const {
    return table_.start()
        .As<std::atomic<uint8_t>>()[place.value() / kGranule.count()];
  }

  Slot LoadIfAlive(Access access, const Slot* slot,
                   const heap::Snapshot& snapshot) const {
    const heap::Offset object = Read(slot).Load(base_);
    if (access.strength == Strength::kPhantom) {
      // To a comparison, a slot that is not cleared yet may as well be alive.
      // But JNI's callers load a weak root, and then compare to see why it
      // failed.
      const bool may_differ = access.peek && access.place == Place::kHeap;
      if (may_differ || !snapshot.Covers(object)) return Read(slot);
      while (is_reviving()) FutexWait(is_reviving_, 1);
    }
    if (snapshot.IsUnreached(object)) return {};
    // The mark may be that of a revival, but weak slots are cleared before it.
    std::atomic_thread_fence(std::memory_order_acquire);
    return Read(slot);
  }

  static LoadReferenceSupport& Of(const heap::MutatorState* mutator) {
    return *Address(mutator->barrier_words[load_reference::kSupportWord])
                .As<LoadReferenceSupport>();
  }
  TENON_SLOW_PATH static uint64_t KeepSlowPath(heap::MutatorState* mutator,
                                               uintptr_t slot) {
    Of(mutator).Keep(Address(slot).As<Slot>());
    return 0;
  }
  TENON_SLOW_PATH static uint64_t HealSlowPath(heap::MutatorState* mutator,
                                               uintptr_t slot) {
    Of(mutator).Heal(Address(slot).As<Slot>());
    return Read(Address(slot).As<Slot>()).bits;
  }
  TENON_SLOW_PATH static uint64_t WeakLoadSlowPath(heap::MutatorState* mutator,
                                                   uintptr_t tagged) {
    const Access access = {
        .strength = (tagged & load_reference::kPhantomTag) != 0
                        ? Strength::kPhantom
                        : Strength::kWeak,
        .peek = (tagged & load_reference::kPeekTag) != 0};
    const Address slot(AlignDown(tagged, alignof(Slot)));
    return Of(mutator).LoadWeakly(access, slot.As<Slot>()).bits;
  }

  const Address base_;
  const heap::CardTable cards_;
  heap::Snapshot& young_;
  heap::Snapshot& old_;
  const VirtualMemory table_;
  std::atomic<uint8_t> flags_ = 0;
  std::atomic<uint32_t> is_reviving_ = 0;
};

}  // namespace tenon::barriers

#endif  // TENON_BARRIERS_LOAD_REFERENCE_SUPPORT_H_
