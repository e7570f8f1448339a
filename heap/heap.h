#ifndef TENON_HEAP_HEAP_H_
#define TENON_HEAP_HEAP_H_

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>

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
#include "heap/taken_regions.h"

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
inline constexpr size_t kRegionKinds = 6;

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
  // On the first region of an old humongous object: every old slot that refers
  // to it is on a dirty card, as if it were young, so a young collection can
  // tell whether it is dead. That lasts while such slots are few.
  bool is_watched;
  std::atomic<uint32_t> referrers;
  // On the last region of a run: the bytes at its end that Heap::ReclaimTails
  // has given back.
  uint32_t reclaimed;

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

  bool has_few_referrers() const {
    constexpr uint32_t kFewForEachRegion = 64;
    return referrers.load(std::memory_order_relaxed) <=
           kFewForEachRegion * run_length;
  }
  // Thread-safe. It writes only while they are few, and returns whether so.
  bool CountReferrer() {
    if (!has_few_referrers()) return false;
    referrers.fetch_add(1, std::memory_order_relaxed);
    return true;
  }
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
//
// Claiming takes no lock. A thread first counts its regions off the free ones,
// and then takes their bits; releasing goes the other way. So whoever has
// counted one off will find one.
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
    // Beyond those, and without memory of their own. See ReclaimTails.
    Bytes extra_addresses = Bytes(0);
    // Where the regions begin: kBottom, or more whole huge pages. A test uses
    // it to give a small heap large offsets.
    Bytes start = kBottom;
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
  // Those from used_limit() on have never been used, and those from
  // claim_limit() on are not to be had now.
  RegionIndex first_region() const { return first_region_; }
  RegionIndex used_limit() const {
    return used_limit_.load(std::memory_order_relaxed);
  }
  RegionIndex claim_limit() const {
    return first_region_ + usable_regions_ + spare_regions_ +
           static_cast<uint32_t>(reclaimed_ >> region_shift_);
  }
  RegionIndex region_count() const { return region_count_; }
  // Neither counts the spare regions.
  uint32_t usable_regions() const { return usable_regions_; }
  uint32_t free_regions() const {
    const int64_t free = free_regions_.load(std::memory_order_relaxed);
    return static_cast<uint32_t>(std::max(free - spare_regions_, int64_t{0}));
  }
  Bytes capacity() const { return region_size() * usable_regions(); }
  // Counts whole regions, less their reclaimed tails.
  Bytes used() const {
    return region_size() * (usable_regions() - free_regions());
  }
  // The same of one kind other than kFree, spare regions included.
  Bytes UsedBy(RegionKind kind) const {
    return Bytes(used_by_[static_cast<size_t>(kind)].load());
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
  // Visits the first region of each run in use. It may miss one that is
  // claimed meanwhile.
  void ForEachRun(FunctionRef<void(RegionIndex)> visit);

  // Frees a run, by its first region. Thread-safe.
  void Release(RegionIndex head) { Release({&head, 1}); }
  // The same for many, which is quickest if they are in order.
  void Release(std::span<const RegionIndex> heads);
  // Returns the memory of the free regions beyond the lowest `keep` bytes.
  // Thread-safe.
  void ReturnMemory(Bytes keep);
  // The regions that have been used since their memory was last returned.
  Bytes CountWritten() const { return region_size() * written_regions_; }

  // These need the world stopped, and one thread.
  //
  // Makes the free regions at `begin` a run that holds `size` bytes.
  void Occupy(RegionKind kind, Offset begin, Bytes size);
  void Relabel(RegionIndex head, RegionKind kind);
  // An object of a little over half a region leaves nearly as much unused. Once
  // that matters, this gives the pages of such tails back to the system, and
  // for each region's worth, one more region may be claimed: the waste is then
  // of addresses alone. It asks of each run whether its top is final.
  void ReclaimTails(FunctionRef<bool(RegionIndex head)> is_closed);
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

  uint32_t RunLengthFor(Bytes size) const {
    return std::max(RegionsFor(size), uint32_t{1});
  }
  // Each leaves at least `spared` regions free.
  Grant ClaimRun(RegionKind kind, Bytes size, uint32_t spared);
  bool TryCountOff(uint32_t length, uint32_t spared);
  // For regions that have been taken. Returns whether all are zero.
  bool Label(RegionKind kind, RegionIndex head, Bytes size);
  std::atomic<size_t>& CounterOf(RegionKind kind) {
    return used_by_[static_cast<size_t>(kind)];
  }
  bool CommitUpTo(Offset end);
  void DiscardWritten(RegionIndex first, RegionIndex end);
  // Of the run's last region; empty if it is too short to be worth a call.
  Extent TailOf(RegionIndex head) const;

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
  uint32_t usable_regions_ = 0;
  uint32_t spare_regions_ = 0;
  Extent huge_paged_;
  bool forgoes_huge_pages_ = false;

  // Held while free regions are taken in order to return their memory.
  alignas(kCacheLineSize) Mutex returning_;
  TakenRegions taken_;
  std::atomic<RegionIndex> used_limit_ = 0;
  std::atomic<Offset> committed_;
  // With the spare ones. Below zero if a compaction has left less to reclaim.
  std::atomic<int64_t> free_regions_ = 0;
  std::atomic<uint32_t> written_regions_ = 0;
  std::atomic<size_t> reclaimed_ = 0;  // In bytes.
  // In bytes too, so that no census has to read every region.
  std::array<std::atomic<size_t>, kRegionKinds> used_by_ = {};
};

}  // namespace tenon::heap

#endif  // TENON_HEAP_HEAP_H_
