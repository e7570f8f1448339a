// The card barrier set, with a count of the references that are stored into
// objects one at a time. The total is printed when the process ends.

#ifndef COUNTING_BARRIERS_H_
#define COUNTING_BARRIERS_H_

#include <cstdint>

#include "barriers/access.h"
#include "barriers/card_barriers.h"
#include "heap/mutator_state.h"

namespace counting {

using tenon::barriers::Access;
using tenon::heap::MutatorState;

// The card set takes slow paths from the first up, so this takes the last.
inline constexpr int kCountSlowPath = MutatorState::kSlowPaths - 1;

constexpr bool IsCounted(Access access) {
  return access.place == tenon::barriers::Place::kHeap;
}

TENON_SLOW_PATH uint64_t CountStore(MutatorState*, uintptr_t);

// This half serves the VM's C++. The other is the emitter, for generated code.
template <typename Slot>
class CountingBarriers : public tenon::barriers::CardBarriers<Slot> {
  using Cards = tenon::barriers::CardBarriers<Slot>;

 public:
  using Cards::Cards;

  void Attach(MutatorState& mutator) const {
    Cards::Attach(mutator);
    mutator.slow_paths[kCountSlowPath] = CountStore;
  }

  void Store(Access access, Slot* slot, Slot value) const {
    if (IsCounted(access)) CountStore(nullptr, 0);
    Cards::Store(access, slot, value);
  }
};

}  // namespace counting

#endif  // COUNTING_BARRIERS_H_
