#ifndef TENON_COLLECTORS_CONCURRENT_PACER_H_
#define TENON_COLLECTORS_CONCURRENT_PACER_H_

#include <atomic>
#include <cstdint>

#include "base/units.h"

namespace tenon::collectors::concurrent {

// Keeps the mutators from using up the free memory before a cycle is over.
//
// Each phase is given an allowance. The mutators get a part of it at once, and
// the rest as the phase gets on with its work. One that is ahead of that sleeps
// for a moment each time that it needs another few kilobytes.
//
// Amounts of allocation are readings of Regions::allocated().
class Pacer {
 public:
  struct Delays {
    int64_t steps = 0;
    int64_t nanoseconds = 0;
  };

  // For the cycle. The amount of work is an estimate.
  void BeginPhase(Bytes allocated, Bytes allowance, Bytes work);
  // The same for a slice of an old marking, which may go on past `work` until a
  // cycle is wanted. The limit holds until that cycle sets its own.
  void BeginSlice(Bytes allocated, Bytes allowance, Bytes work);
  // Returns the work that it has done.
  Bytes EndSlice();
  // These three are for any of the workers.
  void Report(Bytes work_done);
  Bytes work_done() const { return Bytes(work_done_); }
  bool HasPaidForSlice() const {
    return is_slice_ && work_done() >= expected_work_;
  }
  // Lifts the limit, and returns the delays since the last time.
  Delays End();

  bool IsAhead(Bytes allocated) const {
    return allocated.count() > limit_.load(std::memory_order_relaxed);
  }
  // Sleeps while IsAhead, but no longer than befits `size` and the lead.
  void Delay(Bytes allocated, Bytes size);

 private:
  Bytes start_;
  Bytes allowance_;
  Bytes expected_work_;
  bool is_slice_ = false;
  std::atomic<size_t> work_done_ = 0;
  std::atomic<size_t> limit_ = SIZE_MAX;

  std::atomic<int64_t> steps_ = 0;
  std::atomic<int64_t> delayed_ = 0;
};

}  // namespace tenon::collectors::concurrent

#endif  // TENON_COLLECTORS_CONCURRENT_PACER_H_
