#include "collectors/concurrent/pacer.h"

#include <algorithm>

#include "base/mutex.h"

namespace tenon::collectors::concurrent {

namespace {

// The shares of the allowance that are given at once, and by the time that the
// expected work is done. The rest is for a phase that takes longer.
constexpr double kAtOnce = 0.25;
constexpr double kWhenExpected = 0.8;

constexpr int64_t kStepNanoseconds = 100'000;
constexpr Bytes kBytesPerStep = KiB(16);
// A step a buffer is too little for a slow collector, or for many mutators.
constexpr Bytes kLeadPerStep = KiB(256);
constexpr size_t kMostSteps = 64;

}  // namespace

void Pacer::BeginPhase(Bytes allocated, Bytes allowance, Bytes work) {
  start_ = allocated;
  allowance_ = allowance;
  expected_work_ = std::max(work, Bytes(1));
  work_done_ = 0;
  Report(Bytes(0));
}

void Pacer::BeginSlice(Bytes allocated, Bytes allowance, Bytes work) {
  is_slice_ = true;
  BeginPhase(allocated, allowance, work);
}

Bytes Pacer::EndSlice() {
  is_slice_ = false;
  return work_done();
}

void Pacer::Report(Bytes work_done) {
  const double progress = static_cast<double>(work_done_ += work_done.count()) /
                          static_cast<double>(expected_work_.count());
  const double share = progress <= 1
                           ? kAtOnce + (kWhenExpected - kAtOnce) * progress
                           : 1 - (1 - kWhenExpected) / progress;
  limit_.store(
      start_.count() +
          static_cast<size_t>(static_cast<double>(allowance_.count()) * share),
      std::memory_order_relaxed);
}

Pacer::Delays Pacer::End() {
  limit_ = SIZE_MAX;
  return {steps_.exchange(0), delayed_.exchange(0)};
}

void Pacer::Delay(Bytes allocated, Bytes size) {
  const int64_t start = MonotonicNanoseconds();
  Parker alarm;
  const Bytes lead = allocated - std::min(allocated, Bytes(limit_));
  for (size_t left =
           std::min(1 + size / kBytesPerStep + lead / kLeadPerStep, kMostSteps);
       left > 0 && IsAhead(allocated); --left) {
    alarm.Park(Deadline::After(kStepNanoseconds));
    ++steps_;
  }
  delayed_ += MonotonicNanoseconds() - start;
}

}  // namespace tenon::collectors::concurrent
