#ifndef TENON_EVACUATION_COPY_BUFFER_H_
#define TENON_EVACUATION_COPY_BUFFER_H_

#include "base/units.h"
#include "heap/heap.h"
#include "heap/space.h"

namespace tenon::evacuation {

// Where one worker puts its copies of one generation. Buffers start small in
// each pause and double, so the waste is bounded by what was copied.
class CopyBuffer {
 public:
  explicit CopyBuffer(const heap::Heap& heap) : heap_(heap) {}

  // No buffer is larger than `limit`, unless its first object is.
  void Open(heap::Space& space, Bytes limit = heap::Heap::kMaxRegionSize);
  void Close();

  // The fast path: the copy goes at top(), and then the buffer advances.
  bool Fits(Bytes size) const { return size <= rest_.size(); }
  heap::Offset top() const { return rest_.begin; }
  void Advance(Bytes size) { rest_.begin += size; }

  // Null if the space has run out.
  heap::Offset Allocate(Bytes size);
  // Takes back the latest allocation.
  void Undo(heap::Offset place, Bytes size);

 private:
  void Abandon(heap::Extent extent) const;

  heap::Extent rest_;
  const heap::Heap& heap_;
  heap::Space* space_ = nullptr;
  Bytes next_size_;
  Bytes largest_size_;
  // Spares the space's lock a call for every object that is left.
  bool exhausted_ = false;
};

}  // namespace tenon::evacuation

#endif  // TENON_EVACUATION_COPY_BUFFER_H_
