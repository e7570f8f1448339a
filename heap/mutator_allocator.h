#ifndef TENON_HEAP_MUTATOR_ALLOCATOR_H_
#define TENON_HEAP_MUTATOR_ALLOCATOR_H_

#include <cstdint>

#include "base/units.h"
#include "heap/heap.h"
#include "heap/mutator_state.h"
#include "heap/space.h"

namespace tenon::heap {

// What happens when a mutator's inline allocation fails, short of collecting.
//
// A thread's buffers double in size while it keeps asking for more, and halve
// at each collection, so a thread that seldom allocates wastes little.
class MutatorAllocator {
 public:
  // With kNever, inline allocation always fails, so that each one is seen here.
  enum class Inline : uint8_t { kAllowed, kNever };

  explicit MutatorAllocator(Heap& heap, Inline mode = Inline::kAllowed)
      : heap_(heap), eden_(heap, RegionKind::kEden), mode_(mode) {}

  Space& eden() { return eden_; }

  void Attach(MutatorState& mutator) const;
  // Takes the thread's buffer away.
  static void Retire(MutatorState& mutator);

  // `size` zeroed bytes, or null if eden has run out.
  Offset TryAllocate(MutatorState& mutator, Bytes size);

 private:
  Offset AllocateAlone(MutatorState& mutator, Bytes size);
  bool NeedsSpare(const MutatorState& mutator) const {
    return mutator.is_urgent && heap_.free_regions() == 0;
  }
  bool Refill(MutatorState& mutator, Bytes size);

  Heap& heap_;
  Space eden_;
  const Inline mode_;
};

}  // namespace tenon::heap

#endif  // TENON_HEAP_MUTATOR_ALLOCATOR_H_
