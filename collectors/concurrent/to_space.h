#ifndef TENON_COLLECTORS_CONCURRENT_TO_SPACE_H_
#define TENON_COLLECTORS_CONCURRENT_TO_SPACE_H_

#include <cstdint>

#include "base/units.h"
#include "collectors/concurrent/regions.h"
#include "heap/heap.h"
#include "heap/space.h"

namespace tenon::collectors::concurrent {

// Where copies go: to regions of survivors, or to old ones.
//
// A bitmap lists the copies that count, so the gaps between them need no
// fillers, and a thread's buffers need no closing. It simply drops them when it
// finds that they are of an earlier evacuation.
class ToSpace {
 public:
  // Whole cards, of one thread. They start small and double, so the waste is
  // bounded by what was copied.
  struct Buffer {
    heap::Extent rest;
    uint32_t next_size = 0;
    bool is_exhausted = false;
  };
  struct Buffers {
    Buffer& For(Age age) { return age == Age::kOld ? old : survivors; }

    Buffer survivors;
    Buffer old;
  };

  ToSpace(heap::Heap& heap, Regions& regions)
      : heap_(heap), regions_(regions) {}

  // Before each evacuation, while no thread is in a barrier that copies.
  void Open();
  // Old copies go on filling the last region of earlier cycles, until this is
  // called. That must be before a marking covers it, or it moves.
  void LeaveOldRegion() { old_.Reset(heap::Space::kUnlimited); }

  Buffers& BuffersOfThisThread() const;

  // Null if memory has run out.
  [[gnu::always_inline]] heap::Offset Allocate(Buffer& buffer, Age age,
                                               Bytes size) {
    if (size > buffer.rest.size()) [[unlikely]] {
      return AllocateSlowly(buffer, age, size);
    }
    buffer.rest.begin += size;
    return buffer.rest.begin - size;
  }
  // Takes back the latest allocation, if it can.
  static void Undo(Buffer& buffer, heap::Offset place, Bytes size) {
    if (place + size == buffer.rest.begin && !IsAlone(size)) {
      buffer.rest.begin = place;
    }
  }

 private:
  // Giving up a buffer for such an object would waste too much.
  static bool IsAlone(Bytes size) { return size > KiB(4); }

  heap::Offset AllocateSlowly(Buffer& buffer, Age age, Bytes size);
  heap::Extent Take(Age age, Bytes least, Bytes wanted);

  heap::Heap& heap_;
  Regions& regions_;
  heap::Space survivors_{heap_, heap::RegionKind::kSurvivor};
  heap::Space old_{heap_, heap::RegionKind::kOld};
  // No other evacuation in the process has the same.
  uint64_t serial_ = 0;
};

}  // namespace tenon::collectors::concurrent

#endif  // TENON_COLLECTORS_CONCURRENT_TO_SPACE_H_
