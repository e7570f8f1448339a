#include "vm/recorder/allocations.h"

#include <algorithm>
#include <atomic>

#include "base/mutex.h"
#include "vm/objects/events.h"
#include "vm/recorder/record.h"

namespace tenon::vm::recorder {
namespace {

constexpr double kShortestDistance = 4096;
constexpr double kLongestDistance = 1e12;
// The distance is steered after the time in which so many are wanted.
constexpr uint32_t kSamplesInWindow = 16;
// Past twice as many as are wanted between steerings, each sample lengthens it.
constexpr double kBrake = 1.25;
// So soon a thread notices that the settings or the distance have changed.
constexpr int64_t kLongestStride = KiB(256).count();
constexpr int64_t kUnlimited = 0;
constexpr int64_t kNoSamples = INT64_MAX;

constinit std::atomic<int64_t> window_nanoseconds = kUnlimited;
constinit std::atomic<int64_t> burst = INT64_MAX;
constinit std::atomic<double> distance = 65536;
constinit std::atomic<uint32_t> samples = 0;  // In this window.
constinit std::atomic<uint32_t> restarts = 0;
constinit std::atomic<int64_t> window_start = 0;

struct Progress {
  uint32_t restarts = 0;
  uint32_t random = 0;
  uint64_t sampled_bytes = 0;
  uint64_t next_look = 0;
};
constinit thread_local Progress progress;

// From a half to one and a half, so that no loop keeps in step.
double Scatter(uint32_t random) { return 0.5 + random * 0x1p-32; }

void Scale(double factor) {
  distance = std::clamp(distance * factor, kShortestDistance, kLongestDistance);
}

// Returns how many more bytes may pass before the thread looks again.
[[gnu::noinline]] int64_t Consider(Thread& thread, const Class* klass,
                                   Bytes size) {
  const int64_t window = window_nanoseconds;
  if (!IsEnabled(Kind::kObjectAllocationSample) || window == kNoSamples) {
    return kLongestStride;
  }
  const uint64_t before = thread.mutator.allocated_bytes();
  // The second holds after a sampled allocation that failed.
  if (progress.restarts != restarts || progress.sampled_bytes > before) {
    progress = {restarts, static_cast<uint32_t>(MonotonicNanoseconds()),
                before};
  }
  const auto weight =
      static_cast<int64_t>(before + size.count() - progress.sampled_bytes);
  const int64_t due =
      window != kUnlimited
          ? static_cast<int64_t>(distance * Scatter(progress.random))
          : 0;
  if (weight < due) return std::min(due - weight, kLongestStride);
  progress.sampled_bytes += weight;
  progress.random = progress.random * 1'664'525 + 1'013'904'223;
  if (++samples > burst && window != kUnlimited) Scale(kBrake);
  Record(Kind::kObjectAllocationSample, {.thread = &thread}, {klass, weight});
  return 0;
}

void OnSlowAllocation(Thread& thread, const Class* klass, Bytes size) {
  const uint64_t after = thread.mutator.allocated_bytes() + size.count();
  // An OS thread that attaches again begins again at zero.
  if (after < progress.next_look && after > progress.sampled_bytes) return;
  const int64_t stride = Consider(thread, klass, size);
  progress.next_look = after + stride;
}

}  // namespace

void ListenToAllocations() { slow_allocation.Listen(OnSlowAllocation); }

void SetAllocationRate(int64_t count, int64_t milliseconds) {
  if (count < 0 || milliseconds <= 0) {
    window_nanoseconds = count == 0 ? kNoSamples : kUnlimited;
  } else if (count == 0) {
    window_nanoseconds = kNoSamples;
  } else {
    window_nanoseconds = std::max<int64_t>(
        milliseconds * kNanosecondsPerMillisecond * kSamplesInWindow / count,
        1);
    burst = int64_t{2} * kSamplesInWindow *
            (kSteeringPeriod / window_nanoseconds + 1);
  }
}

void RestartAllocationSampling() {
  ++restarts;
  samples = 0;
  window_start = MonotonicNanoseconds();
}

void SteerAllocationSampling() {
  const int64_t window = window_nanoseconds;
  const int64_t now = MonotonicNanoseconds();
  const int64_t elapsed = now - window_start;
  if (window == kUnlimited || elapsed < window) return;
  window_start = now;
  const double wanted = kSamplesInWindow * static_cast<double>(elapsed) /
                        static_cast<double>(window);
  const uint32_t taken = samples.exchange(0);
  // Only half the way, as so few samples are a poor measure.
  if (taken <= burst || taken < wanted) Scale((1 + taken / wanted) / 2);
}

}  // namespace tenon::vm::recorder
