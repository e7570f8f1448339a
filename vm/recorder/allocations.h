// Sampling allocation.
//
// A thread takes a sample when it has allocated some number of bytes since its
// last, and those bytes are the sample's weight. So a site is met in proportion
// to its bytes, however fast they come. That number is steered so that samples
// come at the rate that a recording asks for.

#ifndef TENON_VM_RECORDER_ALLOCATIONS_H_
#define TENON_VM_RECORDER_ALLOCATIONS_H_

#include <cstdint>

namespace tenon::vm::recorder {

void ListenToAllocations();

// So many samples in so many milliseconds. A negative count is no limit.
void SetAllocationRate(int64_t count, int64_t milliseconds);
// What threads have allocated so far is in no sample's weight.
void RestartAllocationSampling();

// For the sampler's thread, at least once in the period.
inline constexpr int64_t kSteeringPeriod = 100'000'000;
void SteerAllocationSampling();

}  // namespace tenon::vm::recorder

#endif  // TENON_VM_RECORDER_ALLOCATIONS_H_
