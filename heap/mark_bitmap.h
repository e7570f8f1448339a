#ifndef TENON_HEAP_MARK_BITMAP_H_
#define TENON_HEAP_MARK_BITMAP_H_

#include <atomic>
#include <bit>
#include <cstdint>
#include <cstring>

#include "base/units.h"
#include "heap/object.h"

namespace tenon::heap {

// A bit for each word of heap, set at the first word of a marked object. The
// heap's own is clear whenever no phase is using it.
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
  // For the only thread that marks on the object's card.
  void MarkAlone(Offset object) const {
    std::atomic<uint64_t>& cell = CellOf(object);
    cell.store(cell.load(std::memory_order_relaxed) | BitOf(object),
               std::memory_order_relaxed);
  }

  // The extents below are aligned to cards.

  // The last marked object in `extent`, or null.
  Offset LastIn(Extent extent) const {
    for (Offset end = extent.end; end > extent.begin;) {
      end = end - Bytes(kSpan);
      if (const uint64_t bits = CellOf(end).load(std::memory_order_relaxed)) {
        return end + Bytes(kWordSize) * (std::bit_width(bits) - 1);
      }
    }
    return {};
  }
  // Visits the marked objects in order.
  template <typename Visitor>
  void ForEach(Extent extent, const Visitor& visit) const {
    for (Offset span = extent.begin; span < extent.end; span += Bytes(kSpan)) {
      for (uint64_t bits = CellOf(span).load(std::memory_order_relaxed);
           bits != 0; bits &= bits - 1) {
        visit(span + Bytes(kWordSize) * std::countr_zero(bits));
      }
    }
  }
  // Marks here just what is marked in `other`, and unmarks it there.
  void TakeOver(MarkBitmap other, Extent extent) const {
    for (Offset span = extent.begin; span < extent.end; span += Bytes(kSpan)) {
      const uint64_t bits = other.CellOf(span).load(std::memory_order_relaxed);
      if (bits != 0) other.CellOf(span).store(0, std::memory_order_relaxed);
      CellOf(span).store(bits, std::memory_order_relaxed);
    }
  }
  void Clear(Extent extent) const {
    Drain(extent, [](Offset) {});
  }
  // Visits the marked objects in order, and unmarks them.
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
