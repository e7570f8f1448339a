#ifndef TENON_HEAP_MARK_BITMAP_H_
#define TENON_HEAP_MARK_BITMAP_H_

#include <atomic>
#include <bit>
#include <cstdint>
#include <cstring>

#include "base/units.h"
#include "heap/object.h"

namespace tenon::heap {

// A bit for each word of heap, set at the first word of a marked object. It is
// clear whenever no phase is using it.
//
// This is a view: copies share the bits.
class MarkBitmap {
 public:
  static Bytes SizeFor(Bytes heap) { return heap / kSpan * sizeof(uint64_t); }

  MarkBitmap() = default;
  explicit MarkBitmap(Address bits)
      : cells_(bits.As<std::atomic<uint64_t>>()) {}

  void Prefetch(Offset object) const { __builtin_prefetch(&CellOf(object), 1); }
  bool IsMarked(Offset object) const {
    return (CellOf(object).load(std::memory_order_relaxed) & BitOf(object)) !=
           0;
  }
  // Of several threads that mark one object, exactly one gets true.
  bool TryMark(Offset object) const {
    return (CellOf(object).fetch_or(BitOf(object), std::memory_order_relaxed) &
            BitOf(object)) == 0;
  }

  // Visits the marked objects in order, and unmarks them. The extent is aligned
  // to cards.
  template <typename Visitor>
  void Drain(Extent extent, const Visitor& visit) const {
    for (Offset span = extent.begin; span < extent.end; span += Bytes(kSpan)) {
      uint64_t bits = CellOf(span).load(std::memory_order_relaxed);
      if (bits != 0) CellOf(span).store(0, std::memory_order_relaxed);
      for (; bits != 0; bits &= bits - 1) {
        visit(span + Bytes(kWordSize) * std::countr_zero(bits));
      }
    }
  }

 private:
  // The heap that one cell describes.
  static constexpr uint64_t kSpan = 64 * kWordSize;

  std::atomic<uint64_t>& CellOf(Offset offset) const {
    return cells_[offset.value() / kSpan];
  }
  static uint64_t BitOf(Offset offset) {
    return uint64_t{1} << (offset.value() / kWordSize % 64);
  }

  std::atomic<uint64_t>* cells_ = nullptr;
};

}  // namespace tenon::heap

#endif  // TENON_HEAP_MARK_BITMAP_H_
