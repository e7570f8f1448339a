#include "collectors/concurrent/generation_policy.h"

#include <algorithm>
#include <span>
#include <utility>

namespace tenon::collectors::concurrent {

namespace {

// Below this much growth, an old marking would mostly cost its fixed part.
constexpr Bytes kLeastOldGrowth = MiB(64);
constexpr int kMostMixedCycles = 4;
// Moving any old object means updating all of them, which is worth it only for
// this share of the old generation, or for that of the rest of the heap.
constexpr size_t kLeastGainShare = 32;
constexpr size_t kLeastGainShareOfRest = 16;
// After so many, one cycle looks again whether survivors still live long.
constexpr int kPromotingCycles = 15;

}  // namespace

GenerationPolicy::GenerationPolicy(const heap::Heap& heap,
                                   const Options& options)
    : heap_(heap), options_(options) {
  PlanOldMarking(Bytes(0));
}

void GenerationPolicy::PlanOldMarking(Bytes old) {
  const Bytes free = heap_.capacity() - std::min(old, heap_.capacity());
  const Bytes wanted = std::max(old + old_live_ + kLeastOldGrowth,
                                options_.initial_heap_size / 2);
  threshold_ = std::min(wanted, old + std::max(free / 3, Bytes(1)));
}

Scope GenerationPolicy::NextScope(OldMarking marking, Bytes old) {
  if (IsStressed(options_)) return NextScopeUnderStress(marking);
  if (marking == OldMarking::kTracing) return Scope::kYoung;
  if (marking == OldMarking::kNone && !HasMixedWork()) {
    return old >= threshold_ ? Scope::kOldStart : Scope::kYoung;
  }
  // A mixed cycle takes long and copies much, so it should not begin late.
  const Bytes used = heap_.used();
  const bool is_late = used - std::min(old, used) > heap_.capacity() - used;
  has_made_room_ = is_late && !has_made_room_;
  return has_made_room_ ? Scope::kYoung : Scope::kMixed;
}

Scope GenerationPolicy::NextScopeUnderStress(OldMarking marking) {
  if (marking == OldMarking::kTracing) return Scope::kYoung;
  if (marking == OldMarking::kTraced) {
    return cycles_ % 2 == 0 ? Scope::kMixed : Scope::kYoung;
  }
  if (cycles_ % 5 == 0) return Scope::kWhole;
  return cycles_ % 3 == 0 ? Scope::kYoung : Scope::kOldStart;
}

void GenerationPolicy::BeginOldMarking(Bytes old) {
  old_candidates_.clear();
  old_at_start_ = old;
  old_work_ = Bytes(0);
}

// It should be over when promotion has taken a third of what was not old.
Bytes GenerationPolicy::OldWorkDue(Bytes old) const {
  if (IsStressed(options_)) return old_at_start_ / 4;
  const Bytes room =
      (heap_.capacity() - std::min(old_at_start_, heap_.capacity())) / 3;
  const double progress =
      static_cast<double>((old - old_at_start_).count()) /
      static_cast<double>(std::max(room, heap_.region_size()).count());
  const Bytes due(static_cast<size_t>(
      static_cast<double>(old_at_start_.count()) * progress));
  return std::clamp(due - std::min(due, old_work_), old_at_start_ / 32,
                    old_at_start_);
}

void GenerationPolicy::EndOldMarking(std::vector<Candidate> alive, Bytes old) {
  old_live_ = TotalLive(alive);
  const bool is_roomy = old < heap_.capacity() / 2;
  const Bytes most_live =
      heap_.region_size() - heap_.region_size() / (is_roomy ? 4 : 8);
  std::erase_if(alive, [&](const Candidate& run) {
    return !IsMovable(run) || (run.live > most_live && !IsStressed(options_));
  });
  std::ranges::stable_sort(alive, {}, &Candidate::live);
  old_candidates_ = std::move(alive);
  mixed_cycles_left_ = kMostMixedCycles;
}

void GenerationPolicy::Restart(Bytes old) {
  old_candidates_.clear();
  old_live_ = old;
  survivors_ = Bytes(0);
  PlanOldMarking(old);
}

void GenerationPolicy::EndCycle(Scope scope, Bytes old) {
  ++cycles_;
  if (scope == Scope::kMixed || scope == Scope::kWhole) PlanOldMarking(old);
}

bool GenerationPolicy::JudgeSurvivors(Bytes of_new, Bytes of_survivors) {
  if (IsStressed(options_)) return cycles_ % 7 < 2;
  // Copying a few of them twice costs nothing, and keeps the rest young.
  if (survivors_ > heap_.region_size() * 2 &&
      of_survivors > survivors_ / 3 * 2) {
    promoting_cycles_left_ = kPromotingCycles;
  }
  const bool promotes = promoting_cycles_left_ > 0;
  if (promotes) --promoting_cycles_left_;
  survivors_ = promotes ? Bytes(0) : of_new;
  return promotes;
}

bool GenerationPolicy::IsMovable(const Candidate& run) const {
  const heap::Region& region = heap_.region(run.region);
  return !region.is_humongous() && !region.is_pinned();
}

bool GenerationPolicy::ShouldStay(const Candidate& run) const {
  return !IsMovable(run) ||
         (run.live > heap_.region_size() / 4 * 3 && !IsStressed(options_));
}

std::vector<Candidate> GenerationPolicy::Choose(Scope scope,
                                                std::vector<Candidate> young,
                                                Bytes old, Bytes need) {
  // Nothing is freed before the cycle ends, and the mutators need their share.
  // Under stress the set may not fit, which is part of the test.
  const Bytes third = (heap_.capacity() - heap_.used()) / 3;
  Bytes room = IsStressed(options_) ? heap_.capacity() * 2 : third * 2;
  std::erase_if(young, [&](const Candidate& run) { return ShouldStay(run); });
  std::ranges::stable_sort(young, {}, &Candidate::live);
  size_t count = 0;
  for (; count < young.size() && young[count].live <= room; ++count) {
    room -= young[count].live;
  }
  young.resize(count);
  if (scope == Scope::kMixed || scope == Scope::kWhole) {
    // Those that must be paced anyway gain most from a cycle that frees much.
    const Bytes more_for_mutators =
        need > third * 3 ? Bytes(0)
                         : std::clamp(need, third, third * 2) - third;
    ChooseOld(scope, room - std::min(room, more_for_mutators), old, young);
  }
  return young;
}

void GenerationPolicy::ChooseOld(Scope scope, Bytes room, Bytes old,
                                 std::vector<Candidate>& chosen) {
  const Bytes rest = heap_.capacity() - std::min(old, heap_.capacity());
  const auto is_worthwhile = [&](std::span<const Candidate> runs) {
    return !runs.empty() &&
           heap_.region_size() * runs.size() - TotalLive(runs) >=
               std::min(old / kLeastGainShare, rest / kLeastGainShareOfRest);
  };
  std::erase_if(old_candidates_,
                [&](const Candidate& run) { return !IsMovable(run); });
  auto end = old_candidates_.begin();
  for (; end != old_candidates_.end() && end->live <= room; ++end) {
    room -= end->live;
  }
  const bool gains = is_worthwhile({old_candidates_.begin(), end});
  if (gains || scope == Scope::kWhole || IsStressed(options_)) {
    chosen.insert(chosen.end(), old_candidates_.begin(), end);
    old_candidates_.erase(old_candidates_.begin(), end);
  }
  // In a full heap each cycle has little room, and makes more for the next.
  if (!gains || rest > old / 4) --mixed_cycles_left_;
  if (mixed_cycles_left_ <= 0 || !is_worthwhile(old_candidates_)) {
    old_candidates_.clear();
  }
}

}  // namespace tenon::collectors::concurrent
