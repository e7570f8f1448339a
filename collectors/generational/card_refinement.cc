#include "collectors/generational/card_refinement.h"

#include <algorithm>
#include <optional>

#include "base/check.h"
#include "collectors/common/collector_log.h"

namespace tenon::collectors {

namespace {

using heap::Extent;
using heap::Offset;
using heap::RegionIndex;

constexpr Bytes kCard = Bytes(heap::kCardSize);
// The part of the pause goal that scanning cards may take.
constexpr double kShareOfGoal = 0.25;

}  // namespace

CardRefinement::CardRefinement(heap::Heap& heap, const Options& options,
                               int pause_workers, int sweepers)
    : heap_(heap),
      options_(options),
      pause_workers_(pause_workers),
      pool_(std::max(sweepers, 1)) {}

void CardRefinement::Settle() {
  collecting_ = true;
  MutexLock lock(mutex_);
  MergeUnswept();
  old_.clear();
}

void CardRefinement::Survey() {
  MutexLock lock(mutex_);
  for (RegionIndex i = heap_.first_region(); i < heap_.used_limit(); ++i) {
    if (heap_.region(i).is_old()) old_.push_back(i);
  }
  collecting_ = false;
}

double CardRefinement::TolerableCards() const {
  return options_.pause_goal_nanoseconds() * kShareOfGoal * pause_workers_ /
         nanoseconds_per_card_;
}

double CardRefinement::CardsOfOldRegions() const {
  const size_t cards = heap_.region_size() * old_.size() / kCard;
  return static_cast<double>(cards);
}

bool CardRefinement::MayBecomeDue() {
  MutexLock lock(mutex_);
  return CardsOfOldRegions() > TolerableCards();
}

// The barrier counts nothing, and reading the whole table would take too long.
double CardRefinement::EstimateDirtyCards() {
  constexpr double kHitsAtTheLimit = 32;
  const auto probes = static_cast<int>(
      std::clamp(kHitsAtTheLimit * CardsOfOldRegions() / TolerableCards(),
                 256.0, 16384.0));
  int hits = 0;
  for (int i = 0; i < probes; ++i) {
    random_ = random_ * 6364136223846793005 + 1;
    const Offset place =
        heap_.BeginOf(old_[(random_ >> 40) % old_.size()]) +
        Bytes((random_ >> 16) & (heap_.region_size().count() - 1));
    if (heap_.cards().At(place) == heap::Card::kDirty) ++hits;
  }
  return CardsOfOldRegions() * hits / probes;
}

bool CardRefinement::IsDue(double nanoseconds_left) {
  MutexLock lock(mutex_);
  if (CardsOfOldRegions() <= TolerableCards()) return false;
  const double cards = EstimateDirtyCards();
  if (cards <= TolerableCards()) return false;
  // Long before a collection, the same cards would only be dirtied again.
  const double sweep = cards * nanoseconds_per_card_ / pool_.size();
  return nanoseconds_left < 4 * sweep || MonotonicNanoseconds() > rest_until_;
}

void CardRefinement::Swap(OldRegions* regions) {
  MutexLock lock(mutex_);
  MergeUnswept();
  if (!second_table_) {
    second_table_ = VirtualMemory::Allocate(
        heap::CardTable::SizeFor(Bytes(heap_.limit().value()))
            .AlignUp(kPageSize));
    if (!second_table_) ExitForLackOfMemory("the second card table");
    retired_ = heap::CardTable(second_table_.start(), heap_.base());
  }
  retired_ = heap_.SwapCards(retired_);
  regions_ = regions;
  next_unswept_ = heap_.first_region();
  unswept_end_ = heap_.used_limit();
  // Null and the immortal objects.
  std::fill_n(&ages_[0], heap_.RegionsFor(heap::Heap::kBottom), Age::kOld);
  ages_.Fill(Age::kMaybeYoung);
  for (const RegionIndex region : old_) {
    ages_[region] = heap_.region(region).is_watched ? Age::kWatched : Age::kOld;
  }
}

void CardRefinement::SweepWith(HasYoung has_young) {
  MutexLock lock(mutex_);
  if (next_unswept_ >= unswept_end_) return;
  const int64_t start = MonotonicNanoseconds();
  std::atomic<size_t> cards = 0;
  pool_.Run(pool_.size(), [&](int) {
    for (RegionIndex i; !collecting_ && (i = next_unswept_++) < unswept_end_;) {
      if (ages_[i] != Age::kMaybeYoung) {
        cards += Refine(heap_.UsedPartOf(i), has_young);
      }
      CleanRetired(i);
    }
  });

  constexpr int kRestPerWork = 7;
  constexpr size_t kEnoughToTime = 1000;
  const int64_t took = MonotonicNanoseconds() - start;
  rest_until_ = start + took * (1 + kRestPerWork);
  if (cards >= kEnoughToTime) {
    // Within bounds, since the threads may have had to wait for a processor.
    nanoseconds_per_card_ = std::clamp(
        static_cast<double>(took * pool_.size()) / static_cast<double>(cards),
        50.0, 1000.0);
  }
  if (options_.detail_log.enabled()) {
    options_.detail_log.Info("gc,refine", "Refined %zu cards %.3fms",
                             cards.load(), Milliseconds(took));
  }
}

size_t CardRefinement::Refine(Extent used, HasYoung has_young) const {
  std::optional<MutexLock> not_scrubbed_meanwhile;
  if (regions_ != nullptr) {
    not_scrubbed_meanwhile.emplace(regions_->MutexOf(used.begin));
  }
  size_t read = 0;
  Extent run = retired_.FindDirty(used);
  while (!run.empty()) {
    const Extent next = retired_.FindDirty({run.end, used.end});
    evacuation::PrefetchCard(heap_, next.begin);
    for (Offset card = run.begin; card < run.end; card += kCard) {
      const bool is_known = retired_.At(card) == heap::Card::kYoung;
      read += is_known ? 0 : 1;
      if (is_known || has_young({card, card + kCard})) {
        heap_.cards().MarkYoung(card);
      }
    }
    run = next;
  }
  return read;
}

void CardRefinement::MergeUnswept() {
  for (RegionIndex i; (i = next_unswept_) < unswept_end_; ++next_unswept_) {
    if (ages_[i] != Age::kMaybeYoung) {
      heap_.cards().TakeOver(retired_, heap_.UsedPartOf(i));
    }
    CleanRetired(i);
  }
}

void CardRefinement::CleanRetired(RegionIndex region) const {
  retired_.Clean({heap_.BeginOf(region), heap_.BeginOf(region + 1)});
}

}  // namespace tenon::collectors
