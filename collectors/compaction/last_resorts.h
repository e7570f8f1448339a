#ifndef TENON_COLLECTORS_COMPACTION_LAST_RESORTS_H_
#define TENON_COLLECTORS_COMPACTION_LAST_RESORTS_H_

#include "base/function_ref.h"
#include "base/units.h"
#include "collectors/compaction/compaction_plan.h"
#include "collectors/options.h"
#include "heap/heap.h"

namespace tenon::collectors {

// What a collector tries for an allocation that has failed, with the world
// stopped. Each rung costs more than the one before:
//
//   1. its own, partial way of collecting, if it has one that stops the world;
//   2. a quick full collection;
//   3. a full one that clears soft references and moves all that it can.
//
// Full collections are *futile* when they keep following each other and leave
// next to nothing free. Running out of memory is then kinder than going on.
class LastResorts {
 public:
  static constexpr const char* kCause = "Allocation Failure";

  LastResorts(heap::Heap& heap, const Options& options)
      : heap_(heap), options_(options) {}

  // Climbs until there is room for `size`, or returns false if memory has run
  // out. `collect_partly` returns false if it has not done enough to go on
  // with.
  bool MakeRoom(Bytes size, FunctionRef<bool()> collect_partly,
                FunctionRef<void(const char*, Thoroughness)> collect_fully);

  // After each full collection, whatever its cause. The collector judges
  // whether it has left the program too little of the time since the last.
  void NoteFull(bool has_starved_program);

  // Less free memory than this is next to nothing.
  Bytes noticeable() const { return heap_.capacity() / 50; }

 private:
  bool GiveUpIfFutile();

  heap::Heap& heap_;
  const Options& options_;
  int futile_in_a_row_ = 0;
};

}  // namespace tenon::collectors

#endif  // TENON_COLLECTORS_COMPACTION_LAST_RESORTS_H_
