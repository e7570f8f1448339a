// What generated code needs to allocate and to run barriers.

#ifndef TENON_HEAP_MUTATOR_STATE_H_
#define TENON_HEAP_MUTATOR_STATE_H_

#include <cstddef>
#include <cstdint>
#include <type_traits>

// The function preserves every register but rax and r11, so a call is short.
#define TENON_SLOW_PATH __attribute__((preserve_all))

namespace tenon::heap {

// One for each thread that uses the heap, with the same layout under every
// collector. It starts out all zero, and is filled in when the thread attaches.
// Only its thread touches it, unless that thread is stopped.
struct MutatorState {
  // A barrier's slow path, which is defined with TENON_SLOW_PATH and never
  // reaches a safepoint.
  using SlowPath = uint64_t(TENON_SLOW_PATH*)(MutatorState*,
                                              uintptr_t argument);
  static constexpr int kSlowPaths = 4;
  static constexpr int kBarrierWords = 3;
  // In `barrier_flags`: a concurrent marking is under way.
  static constexpr uint8_t kMarking = 1;

  // The allocation buffer, in bytes from the heap's base. [top, end) is zeroed.
  // To allocate `size` bytes, a multiple of 8:
  //
  //   object = top; if (object + size > end) call the runtime; top += size;
  //
  // and write the header, and an array's length, before the next safepoint.
  // The scaled reference to the object is `object >> 3`.
  uint64_t top = 0;
  uint64_t end = 0;

  // The card of the slot at byte offset `o` is cards + (o >> 9), and that of
  // the slot at address `a` is biased_cards + (a >> 9).
  uintptr_t cards = 0;
  uintptr_t biased_cards = 0;

  // For barrier sets with conditions, queues and slow paths. The collector sets
  // the flags; the meaning of the rest is the set's own.
  uint64_t barrier_flags = 0;
  uint64_t barrier_words[kBarrierWords] = {};
  SlowPath slow_paths[kSlowPaths] = {};

  // The rest is the allocator's. The buffer extends to `limit`; it is zeroed a
  // piece at a time, so that new objects are born in the cache.
  uint64_t limit = 0;
  uint64_t next_buffer_size = 0;
  uint64_t granted_bytes = 0;
  // A client that would rather zero a large object itself, between polls, sets
  // this while it asks for one. It is cleared if the object is zero anyway.
  bool leave_dirty = false;
  // Set for small objects that the client cannot do without. In a full heap
  // they come from the spare regions.
  bool is_urgent = false;

  // The total size of the objects that this thread has allocated.
  uint64_t allocated_bytes() const { return granted_bytes - (limit - top); }

  // Returns the offset of `size` zeroed bytes, or 0 if the buffer is too short.
  uint64_t TryAllocate(uint64_t size) {
    const uint64_t object = top;
    if (object + size > end) return 0;
    top = object + size;
    return object;
  }
};

static_assert(std::is_standard_layout_v<MutatorState>);

inline constexpr int32_t kAllocationTopOffset = offsetof(MutatorState, top);
inline constexpr int32_t kAllocationEndOffset = offsetof(MutatorState, end);

}  // namespace tenon::heap

#endif  // TENON_HEAP_MUTATOR_STATE_H_
