#ifndef TENON_HEAP_HEAP_H_
#define TENON_HEAP_HEAP_H_

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>

#include "base/function_ref.h"
#include "base/mutex.h"
#include "base/units.h"
#include "base/virtual_memory.h"
#include "heap/card_table.h"
#include "heap/immortal_space.h"
#include "heap/mark_bitmap.h"
#include "heap/object.h"
#include "heap/object_starts.h"
#include "heap/snapshot.h"

namespace tenon::heap {

enum class RegionKind : uint8_t {
  kFree,
  kEden,
  kSurvivor,
  kOld,
  // A humongous object has a run of regions to itself. It is born young, so the
  // next young collection frees it if it is dead, but it is never evacuated.
  kYoungHumongous,
  kOldHumongous,
};

using RegionIndex = uint32_t;

// All zero is a free region that has never been used.
struct Region {
  // The end of what has been handed out, aligned to a card.
  Offset top;
  // The objects of a pinned region do not move.
  std::atomic<uint32_t> pins;
  // The first region of the run, and its length; an ordinary region is a run of
  // one. Only the first region of a run is ever pinned.
  RegionIndex head;
  uint32_t run_length;
  RegionKind kind;
  // If not, the memory is zero and has no pages yet.
  bool written;

  bool is_free() const { return kind == RegionKind::kFree; }
  bool is_old() const {
    return kind == RegionKind::kOld || kind == RegionKind::kOldHumongous;
  }
  bool is_young() const { return !is_free() && !is_old(); }
  bool is_humongous() const {
    return kind == RegionKind::kYoungHumongous ||
           kind == RegionKind::kOldHumongous;
  }
  bool is_pinned() const { return pins.load(std::memory_order_relaxed) != 0; }
};

// Memory that has just been handed out.
struct Grant {
  Extent extent;
  bool is_zeroed = false;
};

// One reservation, cut into equal regions, and its side tables. It knows
// nothing of what objects contain. Making one only reserves address space.
//
// The bottom of the reservation belongs to no region and is never collected. It
// keeps offset 0 free to mean null, and is the place for immortal objects.
class Heap {
 public:
  static constexpr Bytes kBottom = MiB(64);
  // Below it nothing is mapped, so that reading through null faults.
  static constexpr Offset kImmortalBegin = Offset(MiB(2).count());
  static constexpr Bytes kMinRegionSize = KiB(64);
  static constexpr Bytes kMaxRegionSize = ObjectStarts::kLargestObject * 2;

  struct Config {
    // Of the regions; rounded up to a whole number of them.
    Bytes capacity;
    // Faulted in at once.
    Bytes pretouched = Bytes(0);
    bool huge_pages = false;
    // Beyond the capacity, for urgent allocations. See ClaimSpare.
    uint32_t spare_regions = 0;
  };

  // Null if the system refuses the memory, with the reason in errno.
  static std::unique_ptr<Heap> Create(const Config& config);

  Address base() const { return memory_.start(); }
  Object At(Offset offset) const {
    return Object(base() + Bytes(offset.value()));
  }
  Offset OffsetOf(const void* pointer) const {
    return Offset((Address(pointer) - base()).count());
  }
  // The end of the reservation.
  Offset limit() const { return BeginOf(region_count_); }

  // The table that mutators mark.
  const CardTable& cards() const { return cards_; }
  ObjectStarts object_starts() const { return object_starts_; }
  MarkBitmap marks() const { return marks_; }
  Snapshot& snapshot() { return snapshot_; }

  // Makes room for `size` bytes of immortal objects at kImmortalBegin, which
  // the caller then writes or maps over. They take nothing from the capacity.
  // Returns false if they do not fit.
  [[nodiscard]] bool ReserveImmortal(Bytes size);
  ImmortalSpace& immortals() { return immortals_; }

  int region_shift() const { return region_shift_; }
  Bytes region_size() const { return Bytes(size_t{1} << region_shift_); }
  bool IsHumongous(Bytes object_size) const {
    return object_size > region_size() / 2;
  }
  uint32_t RegionsFor(Bytes size) const {
    return static_cast<uint32_t>(size.AlignUp(region_size()) / region_size());
  }

  // Regions are numbered by address, from first_region() to region_count().
  // Those from used_limit() on have never been used.
  RegionIndex first_region() const { return first_region_; }
  RegionIndex used_limit() const { return used_limit_; }
  RegionIndex region_count() const { return region_count_; }
  // Neither counts the spare regions.
  uint32_t usable_regions() const {
    return region_count_ - first_region_ - spare_regions_;
  }
  uint32_t free_regions() const {
    const uint32_t free = free_regions_.load(std::memory_order_relaxed);
    return free - std::min(free, spare_regions_);
  }
  Bytes capacity() const { return region_size() * usable_regions(); }
  // Counts whole regions.
  Bytes used() const {
    return region_size() * (usable_regions() - free_regions());
  }

  Region& region(RegionIndex index) const { return regions_[index]; }
  RegionIndex IndexOf(Offset offset) const {
    return static_cast<RegionIndex>(offset.value() >> region_shift_);
  }
  Region& RegionOf(Offset offset) const { return region(IndexOf(offset)); }
  Offset BeginOf(RegionIndex index) const {
    return Offset(uint64_t{index} << region_shift_);
  }
  Extent UsedPartOf(RegionIndex index) const {
    return {BeginOf(index), region(index).top};
  }

  // Takes the lowest run of free regions that holds `size`, and hands out that
  // much of it. The grant begins at null if there is none. Thread-safe.
  Grant Claim(RegionKind kind, Bytes size);
  bool CanClaim(Bytes size);
  // Claim leaves some regions free, whichever they are. This takes one even of
  // those, and the heap is then full until a collection has made up for it.
  Grant ClaimSpare(RegionKind kind);
  // Visits the first region of each run in use, while none is being claimed.
  void ForEachRun(FunctionRef<void(RegionIndex)> visit);

  // Frees a run, by its first region. Thread-safe.
  void Release(RegionIndex head);
  // Returns the memory of the free regions beyond the lowest `keep` bytes.
  // Thread-safe.
  void ReturnMemory(Bytes keep);
  // The regions that have been used since their memory was last returned.
  Bytes CountWritten();

  // These need the world stopped, and one thread.
  //
  // Makes the free regions at `begin` a run that holds `size` bytes.
  void Occupy(RegionKind kind, Offset begin, Bytes size);
  void Relabel(RegionIndex head, RegionKind kind);
  // Makes `clean` the table that mutators mark, once they have been attached
  // anew. Returns the one before, but for the immortal objects' cards.
  CardTable SwapCards(CardTable clean);

  // Makes a gap in an old region, which stays walkable: an object or a filler
  // starts where the one before it ends.
  void Fill(Extent gap) const;

  // Pins nest. The caller keeps a pinned object reachable.
  void Pin(Offset object) const {
    RegionOf(object).pins.fetch_add(1, std::memory_order_relaxed);
  }
  void Unpin(Offset object) const {
    RegionOf(object).pins.fetch_sub(1, std::memory_order_relaxed);
  }

 private:
  Heap() = default;

  // At least `length` regions are free.
  std::optional<RegionIndex> FindFreeRun(uint32_t length);
  Grant ClaimRun(RegionKind kind, Bytes size, uint32_t length);
  bool CommitUpTo(Offset end);

  Snapshot snapshot_;
  ImmortalSpace immortals_;
  VirtualMemory memory_;
  VirtualMemory side_tables_;
  Region* regions_ = nullptr;
  CardTable cards_;
  ObjectStarts object_starts_;
  MarkBitmap marks_;
  int region_shift_ = 0;
  RegionIndex first_region_ = 0;
  RegionIndex region_count_ = 0;
  uint32_t spare_regions_ = 0;

  // Orders the threads that claim regions at the same time.
  Mutex mutex_;
  RegionIndex used_limit_ = 0;
  // No region below it is free.
  RegionIndex lowest_free_ = 0;
  Offset committed_;
  std::atomic<uint32_t> free_regions_ = 0;
};

}  // namespace tenon::heap

#endif  // TENON_HEAP_HEAP_H_
