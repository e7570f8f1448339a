#ifndef TENON_COLLECTORS_GENERATIONAL_CHORES_H_
#define TENON_COLLECTORS_GENERATIONAL_CHORES_H_

#include <algorithm>
#include <cstdint>
#include <optional>

#include "base/mutex.h"
#include "collectors/common/caretaker.h"
#include "collectors/generational/card_refinement.h"
#include "collectors/generational/generations.h"
#include "collectors/options.h"

namespace tenon::collectors {

// What the generational collector does of its own accord: it refines cards, and
// it collects for a program that has gone quiet. A heap too small for either
// gets no thread.
template <typename Collector>
class Chores {
 public:
  Chores(Collector& collector, const Options& options, Generations& generations,
         CardRefinement& refinement)
      : collector_(collector),
        options_(options),
        generations_(generations),
        refinement_(refinement),
        idle_(options.idle_milliseconds * kNanosecondsPerMillisecond),
        caretaker_(
            [](void* self) { return static_cast<Chores*>(self)->Round(); },
            this) {}

  void AfterCollection() {
    const Bytes expected = generations_.usage().committed;
    const bool may_shrink =
        generations_.ReadActivity().surplus >= IdleWatch::kWorthwhile ||
        expected >= options_.initial_heap_size + IdleWatch::kWorthwhile;
    if (MayRefine() || (may_shrink && options_.idle_milliseconds != 0)) {
      caretaker_.Prompt();
    }
  }
  void Stop() { caretaker_.Stop(); }

 private:
  bool MayRefine() {
    return options_.concurrent_workers != 0 && refinement_.MayBecomeDue();
  }

  Deadline Round() {
    const int64_t wait = std::min(TendCards(), TendIdleHeap());
    return wait == INT64_MAX ? Deadline::Never() : Deadline::After(wait);
  }

  // These two return the nanoseconds until they want to be called again.
  int64_t TendCards() {
    if (!MayRefine()) return INT64_MAX;
    if (refinement_.IsDue(generations_.NanosecondsLeft())) {
      collector_.SwapCards();
      collector_.SweepCards();
    }
    const double wait = std::max(options_.pause_goal_nanoseconds() / 8,
                                 generations_.NanosecondsLeft() / 16);
    return static_cast<int64_t>(std::clamp<double>(
        wait, kNanosecondsPerMillisecond, kNanosecondsPerSecond));
  }

  int64_t TendIdleHeap() {
    // If the program collects again, it takes the cycle along by itself.
    if (collections_so_far_ != generations_.collections()) {
      collections_so_far_.reset();
      const int64_t wait = idle_.Observe(generations_.ReadActivity());
      // Eden may yet grow, with no collection to say so.
      if (wait == INT64_MAX && options_.idle_milliseconds != 0 &&
          generations_.usage().committed >=
              options_.initial_heap_size + IdleWatch::kWorthwhile) {
        return options_.idle_milliseconds * kNanosecondsPerMillisecond;
      }
      if (wait > 0) return wait;
    } else if (collector_.is_marking_or_scrubbing()) {
      return 10 * kNanosecondsPerMillisecond;
    }
    if (collector_.StepWhileIdle(!collections_so_far_)) {
      collections_so_far_ = generations_.collections();
    } else {
      collections_so_far_.reset();
      idle_.Collected(generations_.ReadActivity());
    }
    return 0;
  }

  Collector& collector_;
  const Options& options_;
  Generations& generations_;
  CardRefinement& refinement_;
  IdleWatch idle_;
  // While an idle heap is being collected, pause by pause.
  std::optional<uint64_t> collections_so_far_;
  Caretaker caretaker_;
};

}  // namespace tenon::collectors

#endif  // TENON_COLLECTORS_GENERATIONAL_CHORES_H_
