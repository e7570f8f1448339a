#include "collectors/generational/generation_policy.h"

#include <algorithm>

namespace tenon::collectors {

namespace {

// Small enough to stay in a last-level cache, and to keep a short program
// small.
constexpr Bytes kFirstYoungSize = MiB(16);
// The young generation grows while pauses take more than some share of the
// time. Each doubling costs twice the memory of the last and saves half the
// time, so that share rises with the size, between these bounds.
constexpr double kLeastPauseShare = 0.02;
constexpr double kMostPauseShare = 0.12;
constexpr Bytes kSizePerPercent = MiB(20);
// An age of which more than this survives again is taken to be long-lived.
constexpr double kLongLivedSurvival = 0.8;
// The old generation may grow by this much, or to this multiple of what is
// live, before it is collected again.
constexpr Bytes kLeastOldGrowth = MiB(192);
constexpr size_t kOldGrowthFactor = 3;

double Real(Bytes size) { return static_cast<double>(size.count()); }
Bytes Scaled(Bytes size, double factor) {
  return Bytes(static_cast<size_t>(Real(size) * factor));
}
Bytes Excess(Bytes size, Bytes over) { return size - std::min(size, over); }

uint32_t OldestAge(const Options& options) {
  return std::min(static_cast<uint32_t>(options.max_tenuring_age),
                  heap::Header::kMaxAge);
}

}  // namespace

GenerationPolicy::Census GenerationPolicy::Census::Of(const heap::Heap& heap) {
  Census census;
  census.eden = heap.UsedBy(heap::RegionKind::kEden);
  census.survivors = heap.UsedBy(heap::RegionKind::kSurvivor);
  census.humongous = heap.UsedBy(heap::RegionKind::kYoungHumongous) +
                     heap.UsedBy(heap::RegionKind::kOldHumongous);
  census.old = Excess(heap.used(), census.eden + census.survivors);
  census.free = heap.capacity() - heap.used();
  return census;
}

GenerationPolicy::GenerationPolicy(const Options& options, Bytes capacity)
    : options_(options),
      capacity_(capacity),
      smallest_young_size_(std::min(kFirstYoungSize, capacity / 3)),
      young_size_(options.young_size),
      tenuring_age_(OldestAge(options)) {
  RestartYoung();
  AfterOld({});
}

// A program often begins by building what it keeps, so all of it may survive.
void GenerationPolicy::RestartYoung() {
  if (options_.young_size != Bytes(0)) return;
  young_size_ =
      std::max(smallest_young_size_,
               std::min(options_.initial_heap_size / 4, AffordableCopy() * 2));
}

void GenerationPolicy::AfterYoung(const YoungCollection& collection,
                                  const Census& after) {
  old_size_ = after.old;
  peak_size_ = std::max(peak_size_, old_size_);
  if (collection.is_early) return;
  const Bytes survived =
      collection.outcome.total_copied() + collection.outcome.failed;
  const double rate =
      std::min(1.0, Real(survived) / std::max(1.0, Real(collection.collected)));
  survival_rate_ = std::max(rate, (survival_rate_ + rate) / 2);
  // A pause that copies little says nothing about the speed of copying.
  if (survived > MiB(1)) {
    bytes_per_nanosecond_ =
        (bytes_per_nanosecond_ +
         Real(survived) /
             static_cast<double>(collection.pause_nanoseconds + 1)) /
        2;
  }
  if (options_.young_size == Bytes(0)) ResizeYoung(collection);
  ChooseTenuringAge(collection.outcome.copied);
}

// A pause costs what survives, not what was allocated, so a larger generation
// makes pauses rarer without making them much longer.
void GenerationPolicy::ResizeYoung(const YoungCollection& collection) {
  const auto pause = static_cast<double>(collection.pause_nanoseconds);
  const double time = std::max(
      1.0, pause + static_cast<double>(collection.mutator_nanoseconds));
  constexpr double kDecay = 0.875;
  pause_time_ = pause_time_ * kDecay + pause;
  total_time_ = total_time_ * kDecay + time;
  const double pause_share = pause_time_ / total_time_;
  // Neither a phase that is over nor one costly pause is a reason to grow.
  const double lasting_share = std::min(pause_share, pause / time);
  const double tolerated_share =
      std::clamp(Real(Excess(young_size_, options_.initial_heap_size / 2)) /
                     Real(kSizePerPercent) / 100,
                 kLeastPauseShare, kMostPauseShare);
  const double goal = options_.pause_goal_nanoseconds();

  double factor = 1;
  if (pause <= goal) missed_pause_.reset();
  if (pause > goal) {
    // If the program hardly runs as it is, more pauses must at least be
    // shorter.
    if (pause / time < 0.5 || !missed_pause_ || pause < *missed_pause_ * 0.9) {
      factor = std::max(0.5, 0.9 * goal / pause);
      missed_pause_ = pause;
    }
  } else if (lasting_share > tolerated_share) {
    factor = std::min({2.0, lasting_share / tolerated_share,
                       std::max(1.0, 0.9 * goal / pause)});
  } else if (pause_share < tolerated_share / 10 &&
             young_size_ > options_.initial_heap_size / 4) {
    factor = 0.9;
  }
  young_size_ = std::clamp(Scaled(young_size_, factor), smallest_young_size_,
                           Scaled(capacity_, 0.6));
}

// Copying an object again pays only if it may yet die young. So promotion
// begins at the first age that was seen not to die, or that would crowd the
// survivors.
void GenerationPolicy::ChooseTenuringAge(
    const evacuation::Outcome::ByAge& copied) {
  const uint32_t used_age = tenuring_age_;
  const Bytes negligible = SurvivorLimit() / 256;
  Bytes younger;
  for (tenuring_age_ = std::min(1U, OldestAge(options_));
       tenuring_age_ < OldestAge(options_); ++tenuring_age_) {
    const Bytes before = kept_[tenuring_age_ - 1];
    if (before > negligible &&
        copied[tenuring_age_] > Scaled(before, kLongLivedSurvival)) {
      break;
    }
    younger += copied[tenuring_age_ - 1];
    if (younger > SurvivorLimit() / 2) break;
  }
  kept_ = copied;
  std::fill(kept_.begin() + used_age, kept_.end(), Bytes(0));
}

void GenerationPolicy::AfterOld(const Census& after,
                                std::optional<Bytes> kept_by_marking) {
  old_size_ = after.old;
  live_size_ = std::min(old_size_, kept_by_marking.value_or(old_size_));
  kept_ = {};
  const Bytes wanted =
      std::max({options_.initial_heap_size, live_size_ * kOldGrowthFactor,
                live_size_ + kLeastOldGrowth});
  const Bytes slack = capacity_ - live_size_;
  if (!options_.concurrent_marking) {
    // The young generation needs the rest.
    old_limit_ = full_limit_ = std::min(wanted, live_size_ + slack / 4 * 3);
    return;
  }
  if (size_at_marking_) {
    // A cycle that lost the race would have needed more than it got.
    const Bytes growth = Excess(peak_size_, *size_at_marking_);
    growth_in_cycle_ = std::max(peak_size_ > full_limit_ ? growth * 2 : growth,
                                growth_in_cycle_ / 4 * 3);
    size_at_marking_.reset();
  }
  full_limit_ = live_size_ + slack / 8 * 7;
  const Bytes head_start =
      std::max(slack / 8 * 3, Scaled(growth_in_cycle_, 1.5));
  old_limit_ = std::min(wanted, std::max(Excess(full_limit_, head_start),
                                         live_size_ + slack / 16));
}

Bytes GenerationPolicy::AffordableCopy() const {
  return Bytes(static_cast<size_t>(bytes_per_nanosecond_ *
                                   options_.pause_goal_nanoseconds() / 2));
}

bool GenerationPolicy::WantsMarking() const {
  if (!options_.concurrent_marking) return false;
  if (options_.marking_threshold_percentage == Options::kAutomatic) {
    return old_size_ > old_limit_;
  }
  return old_size_ >= capacity_ / 100 * options_.marking_threshold_percentage;
}

Bytes GenerationPolicy::EdenSize(const Census& now) const {
  // Eden and the copies of what survives must fit into the free regions.
  const double rate = std::min(1.0, survival_rate_ * 1.25 + 0.05);
  const Bytes affordable =
      Scaled(Excess(now.free, Scaled(now.survivors, rate)), 1 / (1 + rate));
  Bytes wanted = std::max(Excess(young_size_, now.survivors), young_size_ / 2);
  if (size_at_marking_) {
    // A cycle takes several pauses, and each must find room for promotion.
    constexpr size_t kPausesAhead = 4;
    const Bytes room = Excess(full_limit_, now.old + now.survivors);
    wanted = std::min(wanted, std::max(Scaled(room / kPausesAhead, 1 / rate),
                                       smallest_young_size_ / 2));
  }
  return std::min(affordable, wanted);
}

Bytes GenerationPolicy::Footprint(const Census& now) const {
  return std::clamp(now.old + now.survivors + EdenSize(now) +
                        Scaled(young_size_, survival_rate_),
                    options_.initial_heap_size, capacity_);
}

Bytes GenerationPolicy::MixedBudget(const Census& now) const {
  if (old_size_ < old_limit_) return Bytes(0);
  const Bytes young = Scaled(now.eden + now.survivors, survival_rate_);
  return Excess(std::min(AffordableCopy(), now.free / 2), young);
}

bool GenerationPolicy::WantsFull(const Census& now, bool is_marked) const {
  return (old_size_ > full_limit_ && !is_marked) ||
         Scaled(now.eden + now.survivors, survival_rate_) > now.free;
}

}  // namespace tenon::collectors
