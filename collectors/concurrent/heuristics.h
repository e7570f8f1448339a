#ifndef TENON_COLLECTORS_CONCURRENT_HEURISTICS_H_
#define TENON_COLLECTORS_CONCURRENT_HEURISTICS_H_

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <span>

#include "base/units.h"
#include "collectors/options.h"
#include "heap/heap.h"

namespace tenon::collectors::concurrent {

// A run that a marking has judged, and what it has found alive there.
struct Candidate {
  heap::RegionIndex region;
  Bytes live;
};
Bytes TotalLive(std::span<const Candidate> runs);

// Whether cycles are run to find faults, and so move all that they can.
inline bool IsStressed(const Options& options) {
  return options.stress_continuously || options.stress_interval != 0;
}

// When a cycle begins, and how much the heap holds on to. docs/lowpause.md
// states the rules. Times are in nanoseconds, and amounts of allocation are
// readings of Regions::allocated().
class Heuristics {
 public:
  struct Outcome {
    bool is_young = true;  // Whether the cycle has left the old objects alone.
    bool has_moved_old = false;
    Bytes survived;  // Of the young generation.
    Bytes copied;
    Bytes old;
  };

  Heuristics(const heap::Heap& heap, const Options& options, int64_t now);

  // These three are for any thread.
  bool WantsCycle() const { return heap_.used() >= trigger(); }
  Bytes trigger() const {
    return Bytes(trigger_.load(std::memory_order_relaxed));
  }
  // What the heap may use before it next decides whether to grow.
  Bytes committed() const {
    return std::max({trigger(), heap_.used(), options_.initial_heap_size});
  }

  // Free regions above this can go back to the system.
  Bytes worth_keeping() const { return worth_keeping_; }
  // Free memory that mutators leave alone, so that a cycle can begin to copy.
  Bytes reserve() const { return reserve_; }
  // What the mutators need, if they are not to be paced while a cycle moves old
  // objects and updates all the others.
  Bytes need_while_old_moves() const {
    return Bytes(static_cast<size_t>(rate_before_cycle_ * old_moving_time_)) /
           2 * 3;
  }

  void BeginCycle(int64_t now, Bytes allocated);
  void EndCycle(int64_t now, Bytes allocated, const Outcome& outcome);
  // Returns whether full collections leave the program too little of the time.
  [[nodiscard]] bool EndFull(int64_t start, int64_t now, Bytes allocated);

 private:
  struct Moment {
    int64_t time;
    Bytes allocated;
  };

  // The rate of allocation since the last call, in bytes a nanosecond.
  double RateUntil(Moment now);
  void Plan();

  const heap::Heap& heap_;
  const Options& options_;
  std::atomic<size_t> trigger_;
  Bytes reserve_;

  Moment last_;
  double rate_before_cycle_ = 0;
  double old_moving_time_ = 0;  // Of the last such cycle.
  // What a young cycle needs to be free when it begins: a peak that fades.
  Bytes need_;
  Bytes worth_keeping_;
  Outcome latest_;
  int64_t last_full_ = 0;
};

}  // namespace tenon::collectors::concurrent

#endif  // TENON_COLLECTORS_CONCURRENT_HEURISTICS_H_
