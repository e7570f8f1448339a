#ifndef TENON_COLLECTORS_GENERATIONAL_GENERATION_POLICY_H_
#define TENON_COLLECTORS_GENERATIONAL_GENERATION_POLICY_H_

#include <cstdint>
#include <optional>

#include "base/units.h"
#include "collectors/options.h"
#include "evacuation/plan.h"
#include "heap/heap.h"

namespace tenon::collectors {

// The generational collector's decisions: how large the young generation is,
// when objects are promoted, and when to collect the old one. It reads no clock
// and touches no object, so it can be tested with numbers.
class GenerationPolicy {
 public:
  // The heap's regions by use, in bytes. Young humongous objects count as old.
  struct Census {
    Bytes eden;
    Bytes survivors;
    Bytes old;
    Bytes free;
    // A part of `old`.
    Bytes humongous;

    static Census Of(const heap::Heap& heap);
  };
  struct YoungCollection {
    // What might have been copied.
    Bytes collected;
    evacuation::Outcome outcome;
    int64_t pause_nanoseconds;
    // Since the end of the pause before.
    int64_t mutator_nanoseconds;
    // It came long before eden was full, and so says nothing about the program.
    bool is_early = false;
  };

  GenerationPolicy(const Options& options, Bytes capacity);

  void AfterYoung(const YoungCollection& collection, const Census& after);
  void AtMarkingStart() { size_at_marking_ = peak_size_ = old_size_; }
  // After a full collection or a concurrent cycle. A cycle leaves behind what
  // died while it ran; were that taken for live, each would begin later than
  // the last.
  void AfterOld(const Census& after, std::optional<Bytes> kept_by_marking = {});
  // Sizes the young generation as for a new program.
  void RestartYoung();

  // How much may be allocated before the next collection.
  Bytes EdenSize(const Census& now) const;
  Bytes SurvivorLimit() const { return young_size_ / 3; }
  // The size at which the old generation is collected.
  Bytes old_limit() const { return old_limit_; }
  uint32_t tenuring_age() const { return tenuring_age_; }
  // The memory that is worth holding on to.
  Bytes Footprint(const Census& now) const;

  // What a pause can copy in half of its goal.
  Bytes AffordableCopy() const;
  // What a mixed collection may copy if it takes several groups, which it does
  // when they are holding up the next marking.
  Bytes MixedBudget(const Census& now) const;

  bool WantsMarking() const;
  // Whether the cycle under way has used up half of the room that it began
  // with.
  bool IsCycleLate() const {
    return size_at_marking_ &&
           old_size_ > (*size_at_marking_ + full_limit_) / 2;
  }
  // Whether the next collection should be a full one. If the old generation
  // `is_marked`, mixed collections are about to make room.
  bool WantsFull(const Census& now, bool is_marked = false) const;

 private:
  void ResizeYoung(const YoungCollection& collection);
  void ChooseTenuringAge(const evacuation::Outcome::ByAge& copied);

  const Options& options_;
  const Bytes capacity_;
  const Bytes smallest_young_size_;
  Bytes young_size_;
  Bytes live_size_;
  Bytes old_limit_;
  // The size at which there is no time left to collect it concurrently.
  Bytes full_limit_;
  // As the last collection left it, without the humongous objects born since.
  Bytes old_size_;
  // Since the last marking began, if it is still under way.
  std::optional<Bytes> size_at_marking_;
  Bytes peak_size_;
  // How much the old generation grows before a cycle starts to shrink it.
  Bytes growth_in_cycle_;

  // The share of the young generation that survives, erring on the high side.
  double survival_rate_ = 0.25;
  double bytes_per_nanosecond_ = 0.5;
  // Decaying sums, in nanoseconds. They begin as if a second had passed without
  // a pause, so that a short program stays small.
  double pause_time_ = 0;
  double total_time_ = 1e9;
  // The pause that last made the young generation shrink, until one meets the
  // goal.
  std::optional<double> missed_pause_;

  uint32_t tenuring_age_;
  // What the last collection kept young, by the age that it had.
  evacuation::Outcome::ByAge kept_ = {};
};

}  // namespace tenon::collectors

#endif  // TENON_COLLECTORS_GENERATIONAL_GENERATION_POLICY_H_
