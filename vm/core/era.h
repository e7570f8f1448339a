// Tells a running thread that nothing has been done to the threads' stacks.
//
// Objects move, markings begin and end, classes are redefined and code is
// invalidated or freed only by way of a stop of the world or an errand to all
// threads. The time between two of those is an *era*. So what was true of a
// stack in an era, its references too, is true for any thread in the same era,
// wherever it has been kept meanwhile.

#ifndef TENON_VM_CORE_ERA_H_
#define TENON_VM_CORE_ERA_H_

#include <atomic>
#include <cstdint>

#include "vm/core/thread.h"

namespace tenon::vm {

namespace internal {
// Only safepoints.cc changes them.
constinit inline std::atomic<uint32_t> errands_sent = 0;
constinit inline std::atomic<uint32_t> stops_ended = 0;
}  // namespace internal

class Era {
 public:
  // One that is the same as no other, nor as itself.
  constexpr Era() = default;

  // That of the current thread, which is running, until its next safepoint.
  // It is in none while an errand waits for it.
  static Era Of(const Thread& thread) {
    const uint32_t errands = internal::errands_sent;
    if (thread.attendance.errands_done != errands) return {};
    return Era((uint64_t{internal::stops_ended} << 32 | errands) + 1);
  }

  // Once this has changed, every thread has been at a safepoint since a running
  // thread read it.
  static uint32_t CountStops() { return internal::stops_ended; }

  bool IsSameAs(Era other) const {
    return number_ == other.number_ && number_ != 0;
  }

 private:
  explicit Era(uint64_t number) : number_(number) {}

  uint64_t number_ = 0;
};

}  // namespace tenon::vm

#endif  // TENON_VM_CORE_ERA_H_
