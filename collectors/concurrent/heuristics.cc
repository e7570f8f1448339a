#include "collectors/concurrent/heuristics.h"

#include <algorithm>
#include <utility>

namespace tenon::collectors::concurrent {

namespace {

// Below this much garbage, a cycle would mostly cost its fixed part.
constexpr Bytes kLeastGrowth = MiB(96);
// The mutators may allocate this many times as much as is expected of them
// during a cycle, and not be paced.
constexpr size_t kMargin = 3;

}  // namespace

Heuristics::Heuristics(const heap::Heap& heap, const Options& options,
                       int64_t now)
    : heap_(heap),
      options_(options),
      last_{now, Bytes(0)},
      // Nothing is known of the program yet.
      need_(heap.capacity() / 2) {
  Plan();
}

void Heuristics::Choose(std::vector<Candidate>& candidates) const {
  const bool is_roomy = expected_live() < heap_.capacity() / 2;
  const Bytes most_live =
      heap_.region_size() - heap_.region_size() / (is_roomy ? 4 : 16);
  std::ranges::stable_sort(candidates, {}, &Candidate::live);
  // Nothing is freed before the cycle ends, and the mutators need their share.
  Bytes room = (heap_.capacity() - heap_.used()) / 3 * 2;
  size_t count = 0;
  for (const auto [region, live] : candidates) {
    if (live > std::min(most_live, room)) break;
    room -= live;
    ++count;
  }
  candidates.resize(count);
}

double Heuristics::RateUntil(Moment now) {
  const Moment before = std::exchange(last_, now);
  return static_cast<double>((now.allocated - before.allocated).count()) /
         static_cast<double>(std::max<int64_t>(now.time - before.time, 1));
}

void Heuristics::BeginCycle(int64_t now, Bytes allocated) {
  rate_before_cycle_ = RateUntil({now, allocated});
}

void Heuristics::EndCycle(int64_t now, Bytes allocated, Bytes live,
                          Bytes copied) {
  const auto duration = static_cast<double>(now - last_.time);
  // Pacing may have hidden the rate that the program would like.
  const double rate = std::max(rate_before_cycle_, RateUntil({now, allocated}));
  const Bytes need =
      Bytes(static_cast<size_t>(rate * duration)) * kMargin + copied / 2 * 3;
  need_ = std::min(std::max(need, need_ / 4 * 3), heap_.capacity());
  live_ = live;
  Plan();
}

bool Heuristics::EndFull(int64_t start, int64_t now, Bytes allocated) {
  const int64_t since_last = now - std::exchange(last_full_, now);
  last_ = {now, allocated};
  live_ = heap_.used();
  Plan();
  return (now - start) * 10 > since_last * 4;
}

void Heuristics::Plan() {
  const Bytes capacity = heap_.capacity();
  const Bytes used = heap_.used();
  reserve_ = std::min(capacity / 20, (capacity - used) / 4)
                 .AlignDown(heap_.region_size());
  const Bytes headroom =
      std::min(std::max(need_, capacity / 8) + reserve_, capacity);
  const Bytes wanted =
      std::max(options_.initial_heap_size, used + live_ * 2 + kLeastGrowth);
  const Bytes soonest =
      used + std::max((capacity - used) / 8, heap_.region_size());
  trigger_ =
      options_.stress_continuously
          ? 0
          : std::min(wanted, std::max(capacity - headroom, soonest)).count();
}

}  // namespace tenon::collectors::concurrent
