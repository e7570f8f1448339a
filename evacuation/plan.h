// What an evacuation is told, and what it reports.

#ifndef TENON_EVACUATION_PLAN_H_
#define TENON_EVACUATION_PLAN_H_

#include <array>
#include <cstdint>

#include "base/units.h"
#include "evacuation/leaf_table.h"
#include "evacuation/remembered_set.h"
#include "heap/header.h"
#include "heap/root_rounds.h"
#include "heap/space.h"

namespace tenon::evacuation {

struct Plan {
  int workers = 1;
  // Objects of at least this age are promoted; at most Header::kMaxAge. So is
  // whatever does not fit the survivor space.
  uint32_t tenuring_age = heap::Header::kMaxAge;
  heap::Space* survivor_space = nullptr;
  heap::Space* old_space = nullptr;

  // If there is one, it is kept up to date, and the old regions of these groups
  // are evacuated too.
  RememberedSet* remembered = nullptr;
  RememberedSet::Groups old_groups = 0;
  // If there is one, records are made to share equal leaves as they are
  // promoted.
  LeafTable* leaves = nullptr;

  // kYoung needs the same old objects in the same places as the last evacuation
  // left.
  heap::RootScope roots = heap::RootScope::kRelisting;
  // Whether watched objects may be freed: not while a marking may look at them.
  bool frees_watched = false;

  // For tests: one in so many requests for space is denied. Zero for none.
  uint32_t failure_interval = 0;
};

// For each worker, and in sum.
struct Outcome {
  using ByAge = std::array<Bytes, heap::Header::kMaxAge + 1>;

  // What was copied, by the age that it had. Old objects have the greatest.
  ByAge copied = {};
  // What had to stay for lack of room.
  Bytes failed;
  Bytes dirty_cards;
  // When a worker set to work, by MonotonicNanoseconds; zero if it came too
  // late.
  int64_t began = 0;

  Bytes total_copied() const {
    Bytes total;
    for (const Bytes size : copied) total += size;
    return total;
  }
};

}  // namespace tenon::evacuation

#endif  // TENON_EVACUATION_PLAN_H_
