#ifndef TENON_BARRIERS_LOAD_REFERENCE_BARRIERS_H_
#define TENON_BARRIERS_LOAD_REFERENCE_BARRIERS_H_

#include <cstddef>
#include <cstdint>
#include <span>

#include "barriers/access.h"
#include "barriers/load_reference_rules.h"
#include "barriers/load_reference_support.h"
#include "barriers/no_barriers.h"
#include "heap/mutator_state.h"
#include "heap/object.h"

namespace tenon::barriers {

// The load-reference barrier and the snapshot barrier, which
// load_reference_rules.h explains.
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
  }
  Slot CompareAndSwap(Access access, Slot* slot, Slot expected,
                      Slot desired) const {
    Keep(access, {slot, 1});
    Heal({slot, 1});
    return Bare::CompareAndSwap(access, slot, expected, desired);
  }
  Slot Exchange(Access access, Slot* slot, Slot value) const {
    Keep(access, {slot, 1});
    Heal({slot, 1});
    return Bare::Exchange(access, slot, value);
  }
  void Copy(Slot* to, const Slot* from, size_t count) const {
    Keep(kHeapAccess, {to, count});
    Heal({from, count});
    Bare::Copy(to, from, count);
  }
  void Clone(heap::Object to, heap::Object from, Bytes size) const {
    if (Is(load_reference::kMoving)) support_->HealObject(from);
    Bare::Clone(to, from, size);
  }

 private:
  using Bare = NoBarriers<Slot>;

  bool Is(uint8_t flag) const { return (support_->flags() & flag) != 0; }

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
