// What a thread has spent its time on, for monitoring tools.

#ifndef TENON_VM_CORE_THREAD_ACCOUNTS_H_
#define TENON_VM_CORE_THREAD_ACCOUNTS_H_

#include <array>
#include <atomic>
#include <cstdint>
#include <utility>

#include "base/mutex.h"

namespace tenon::vm {

// Only running threads change it, so it may be read when the world is stopped.
class ThreadAccounts {
 public:
  enum class Phase : uint8_t { kRunning, kBlocked, kWaiting };

  // Whether the phases are timed, and not only counted.
  static constinit inline std::atomic<bool> is_timed = false;

  void Enter(Phase next) {
    if (next == phase_) return;
    ++Of(next).count;
    const int64_t now =
        is_timed.load(std::memory_order_relaxed) ? MonotonicNanoseconds() : 0;
    if (now != 0 && since_ != 0) Of(phase_).nanoseconds += now - since_;
    phase_ = next;
    since_ = now;
  }

  int64_t Count(Phase phase) const {
    return totals_[static_cast<size_t>(phase)].count;
  }
  // With the phase that is under way.
  int64_t Nanoseconds(Phase phase) const {
    return totals_[static_cast<size_t>(phase)].nanoseconds +
           (phase == phase_ && since_ != 0 ? MonotonicNanoseconds() - since_
                                           : 0);
  }
  // What the thread has allocated since the last call, given its total.
  uint64_t TakeNewlyAllocated(uint64_t total) {
    return total - std::exchange(reported_bytes_, total);
  }

  void ResetTimes() {
    for (Total& total : totals_) total.nanoseconds = 0;
    since_ = 0;
  }

 private:
  struct Total {
    int64_t count = 0;
    int64_t nanoseconds = 0;
  };

  Total& Of(Phase phase) { return totals_[static_cast<size_t>(phase)]; }

  std::array<Total, 3> totals_;
  int64_t since_ = 0;  // 0 if the phase is not being timed.
  uint64_t reported_bytes_ = 0;
  Phase phase_ = Phase::kRunning;
};

}  // namespace tenon::vm

#endif  // TENON_VM_CORE_THREAD_ACCOUNTS_H_
