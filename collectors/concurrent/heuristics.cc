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

Bytes TotalLive(std::span<const Candidate> runs) {
  Bytes total;
  for (const Candidate& run : runs) total += run.live;
  return total;
}

Heuristics::Heuristics(const heap::Heap& heap, const Options& options,
                       int64_t now)
    : heap_(heap),
      options_(options),
      last_{now, Bytes(0)},
      // Nothing is known of the program yet.
      need_(heap.capacity() / 2) {
  Plan();
}

double Heuristics::RateUntil(Moment now) {
  const Moment before = std::exchange(last_, now);
  return static_cast<double>((now.allocated - before.allocated).count()) /
         static_cast<double>(std::max<int64_t>(now.time - before.time, 1));
}

// Memory is counted in whole buffers, so a moment says nothing of the rate.
void Heuristics::BeginCycle(int64_t now, Bytes allocated) {
  const bool is_telling = now - last_.time >= kNanosecondsPerMillisecond;
  const double rate = RateUntil({now, allocated});
  if (is_telling) rate_before_cycle_ = rate;
}

void Heuristics::EndCycle(int64_t now, Bytes allocated,
                          const Outcome& outcome) {
  const auto duration = static_cast<double>(now - last_.time);
  // Pacing may have hidden the rate that the program would like.
  const double rate = std::max(rate_before_cycle_, RateUntil({now, allocated}));
  if (outcome.is_young) {
    const Bytes need = Bytes(static_cast<size_t>(rate * duration)) * kMargin +
                       outcome.copied / 2 * 3;
    need_ = std::min(std::max(need, need_ / 4 * 3), heap_.capacity());
  } else {
    worth_keeping_ = Bytes(0);
  }
  if (outcome.has_moved_old) old_moving_time_ = duration;
  latest_ = outcome;
  Plan();
}

bool Heuristics::EndFull(int64_t start, int64_t now, Bytes allocated) {
  const int64_t since_last = now - std::exchange(last_full_, now);
  last_ = {now, allocated};
  latest_ = {.old = heap_.used()};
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
  // A young cycle costs what survives, and a look at each old card.
  const Bytes growth = std::min(latest_.survived * 4 + latest_.old / 8,
                                (latest_.survived + latest_.old) * 2);
  const Bytes wanted =
      std::max(options_.initial_heap_size, used + growth + kLeastGrowth);
  const Bytes soonest =
      used + std::max((capacity - used) / 8, heap_.region_size());
  trigger_ =
      options_.stress_continuously
          ? 0
          : std::min(wanted, std::max(capacity - headroom, soonest)).count();
  // It fades, or the next young generation would fault in what this one gave
  // up.
  worth_keeping_ = std::max(committed() + need_, worth_keeping_ / 16 * 15);
}

}  // namespace tenon::collectors::concurrent
