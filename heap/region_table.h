#ifndef TENON_HEAP_REGION_TABLE_H_
#define TENON_HEAP_REGION_TABLE_H_

#include <algorithm>
#include <type_traits>

#include "base/check.h"
#include "base/units.h"
#include "base/virtual_memory.h"
#include "heap/heap.h"

namespace tenon::heap {

// A value for each region, which begins with all its bits zero. A heap may have
// millions of regions, and only the entries that are written take memory.
template <typename T>
class RegionTable {
  static_assert(std::is_trivially_destructible_v<T>);

 public:
  explicit RegionTable(const Heap& heap)
      : heap_(heap),
        memory_(
            VirtualMemory::Allocate(Bytes(sizeof(T)) * heap.region_count())) {
    if (!memory_) ExitForLackOfMemory("a table of the heap's regions");
  }

  T& operator[](RegionIndex index) const {
    return memory_.start().As<T>()[index];
  }

  // Sets the entries of the regions that have ever been used.
  void Fill(const T& value) {
    std::fill(&(*this)[heap_.first_region()], &(*this)[heap_.used_limit()],
              value);
  }

 private:
  const Heap& heap_;
  VirtualMemory memory_;
};

}  // namespace tenon::heap

#endif  // TENON_HEAP_REGION_TABLE_H_
