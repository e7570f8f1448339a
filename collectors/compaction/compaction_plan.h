#ifndef TENON_COLLECTORS_COMPACTION_COMPACTION_PLAN_H_
#define TENON_COLLECTORS_COMPACTION_COMPACTION_PLAN_H_

#include <atomic>
#include <cstdint>
#include <optional>
#include <vector>

#include "base/function_ref.h"
#include "collectors/compaction/live_map.h"
#include "heap/heap.h"

namespace tenon::collectors {

enum class Thoroughness : uint8_t {
  // Nearly full regions and humongous objects stay where they are.
  kQuick,
  // Only pinned regions stay, and soft references are cleared.
  kLastResort,
};

// Where a full collection puts each live object, and the moving itself.
//
// Objects slide towards the bottom, in order. No object may straddle regions,
// so a region's contents go to at most two places: what fits goes behind its
// predecessor's, and the rest to the next region that is not staying. Neither
// is above the source, so sources can be moved in parallel if they are taken in
// order and each waits for its destinations to have been vacated.
class CompactionPlan {
 public:
  using SizeOf = FunctionRef<Bytes(heap::Offset)>;

  CompactionPlan(heap::Heap& heap, const LiveMap& live);

  // The phases, in order. Count and Move may run for many regions at once.
  void Count(heap::RegionIndex region);
  void Lay(Thoroughness thoroughness, SizeOf size_of);
  void Move(heap::RegionIndex region);
  // Relabels the regions, all as old. Returns the one with room at its top.
  std::optional<heap::RegionIndex> Commit();

  bool HasLive(heap::RegionIndex region) const {
    return sources_[region].live != Bytes(0);
  }
  bool Stays(heap::RegionIndex region) const { return !sources_[region].moves; }

  // For a live object, or null.
  heap::Offset NewPlaceOf(heap::Offset object) const {
    const Source& source = sources_[object.value() >> region_shift_];
    if (!source.moves) return object;
    return (object < source.split ? source.first : source.second) +
           live_.RankOf(object);
  }

 private:
  struct Source {
    // An object goes to its rank beyond `first` if it is below `split`, and
    // else beyond `second`.
    heap::Offset split;
    heap::Offset first;
    heap::Offset second;
    bool moves = false;
    std::atomic<bool> vacated = false;
    Bytes live;
  };
  struct Destination {
    heap::Extent extent;
    heap::RegionKind kind;
  };

  bool ShouldStay(heap::RegionIndex region, Thoroughness thoroughness) const;
  void LayOrdinary(heap::RegionIndex region, SizeOf size_of);
  void LayHumongous(heap::RegionIndex head, Bytes size);
  heap::Offset NextDestination(uint32_t length);
  void MoveRuns(heap::Extent from, heap::RegionIndex source);
  void AwaitVacated(heap::Extent extent, heap::RegionIndex source) const;

  heap::Heap& heap_;
  const LiveMap& live_;
  const int region_shift_;
  std::vector<Source> sources_;

  std::vector<Destination> destinations_;
  // The one that ordinary objects are filling.
  std::optional<size_t> open_;
  heap::RegionIndex next_destination_;
};

}  // namespace tenon::collectors

#endif  // TENON_COLLECTORS_COMPACTION_COMPACTION_PLAN_H_
