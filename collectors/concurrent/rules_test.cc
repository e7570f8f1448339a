// The parts that decide when and how much, each without a collector.

#include <sys/mman.h>

#include <cstdint>
#include <memory>
#include <vector>

#include "collectors/concurrent/generation_policy.h"
#include "collectors/concurrent/heuristics.h"
#include "collectors/concurrent/pacer.h"
#include "collectors/concurrent/prefaulter.h"
#include "collectors/options.h"
#include "gtest/gtest.h"
#include "heap/object.h"

namespace tenon::collectors::concurrent {

namespace {

using heap::Offset;
using Slot = heap::ScaledSlot;
using enum Scope;

TEST(Pacer, GivesOutItsAllowanceAsTheWorkGetsOnButNeverAll) {
  Pacer pacer;
  EXPECT_FALSE(pacer.IsAhead(GiB(1)));
  pacer.BeginPhase(MiB(1000), MiB(100), MiB(10));
  EXPECT_FALSE(pacer.IsAhead(MiB(1020)));
  EXPECT_TRUE(pacer.IsAhead(MiB(1050)));
  pacer.Report(MiB(5));
  EXPECT_FALSE(pacer.IsAhead(MiB(1050)));
  pacer.Report(MiB(500));
  EXPECT_FALSE(pacer.IsAhead(MiB(1095)));
  EXPECT_TRUE(pacer.IsAhead(MiB(1100)));

  pacer.BeginPhase(MiB(1000), Bytes(0), MiB(10));
  pacer.Delay(MiB(1000) + KiB(1), Bytes(16));
  EXPECT_EQ(pacer.End().steps, 1);
  pacer.BeginPhase(MiB(1000), Bytes(0), MiB(10));
  pacer.Delay(MiB(1001), Bytes(16));
  EXPECT_EQ(pacer.End().steps, 5);
  EXPECT_FALSE(pacer.IsAhead(GiB(2)));
}

TEST(Pacer, KeepsItsLimitWhenASliceHasDoneItsShare) {
  Pacer pacer;
  pacer.BeginSlice(MiB(1000), MiB(100), MiB(10));
  pacer.Report(MiB(9));
  EXPECT_FALSE(pacer.HasPaidForSlice());
  EXPECT_TRUE(pacer.IsAhead(MiB(1100)));
  pacer.Report(MiB(2));
  EXPECT_TRUE(pacer.HasPaidForSlice());
  EXPECT_EQ(pacer.EndSlice(), MiB(11));
  EXPECT_FALSE(pacer.IsAhead(MiB(1080)));
  EXPECT_TRUE(pacer.IsAhead(MiB(1100)));
  EXPECT_FALSE(pacer.HasPaidForSlice());
}

TEST(Prefaulter, PreparesWhatIsClaimedNextAndNoMore) {
  Options options{.max_heap_size = MiB(256)};
  const auto heap = std::get<0>(CreateHeap(options, Slot::kReach));
  const auto has_page = [&](Offset place) {
    unsigned char state = 0;
    mincore(heap->At(place).address().As(), 1, &state);
    return (state & 1) != 0;
  };
  Prefaulter prefaulter(*heap);
  EXPECT_FALSE(prefaulter.IsDue());
  const Offset next = heap->Claim(heap::RegionKind::kEden, MiB(40)).extent.end;
  EXPECT_FALSE(prefaulter.IsBehind(GiB(1)));
  EXPECT_TRUE(prefaulter.IsBehind(MiB(10)));

  prefaulter.CatchUp(MiB(10));
  EXPECT_FALSE(has_page(next - MiB(1)));
  EXPECT_TRUE(has_page(next));
  EXPECT_TRUE(has_page(next + MiB(10)));
  EXPECT_FALSE(has_page(next + MiB(20)));
}

TEST(Heuristics, BeginSoonerWhenTheProgramAllocatesFaster) {
  constexpr int64_t kSecond = 1'000'000'000;
  const auto trigger_at = [](Bytes per_second) {
    Options options{.initial_heap_size = GiB(1), .max_heap_size = GiB(1)};
    const auto heap = std::get<0>(CreateHeap(options, Slot::kReach));
    Heuristics heuristics(*heap, options, 0);
    for (int64_t second = 0; second < 20; second += 2) {
      heuristics.BeginCycle((second + 1) * kSecond, per_second * (second + 1));
      heuristics.EndCycle((second + 2) * kSecond, per_second * (second + 2),
                          {.survived = MiB(1)});
    }
    return heuristics.trigger();
  };
  EXPECT_GT(trigger_at(MiB(1)), MiB(800));
  EXPECT_LT(trigger_at(MiB(200)), MiB(400));
}

class Policy : public testing::Test {
 protected:
  using enum GenerationPolicy::OldMarking;

  // Every other region is three quarters alive, and the rest are full.
  std::vector<Candidate> FillOld(Bytes old) {
    const Bytes size = heap_->region_size();
    std::vector<Candidate> alive;
    while (heap_->used() < old) {
      const heap::Grant grant = heap_->Claim(heap::RegionKind::kOld, size);
      alive.push_back({heap_->IndexOf(grant.extent.begin),
                       alive.size() % 2 == 0 ? size / 4 * 3 : size});
    }
    return alive;
  }

  Options options_{.max_heap_size = MiB(600)};
  const std::unique_ptr<heap::Heap> heap_ =
      std::get<0>(CreateHeap(options_, Slot::kReach));
  GenerationPolicy policy_{*heap_, options_};
};

TEST_F(Policy, MarksTheOldGenerationWhenItDoublesOrTakesAThirdOfTheRest) {
  policy_.Restart(MiB(50));
  EXPECT_EQ(policy_.NextScope(kNone, MiB(160)), kYoung);
  EXPECT_EQ(policy_.NextScope(kNone, MiB(170)), kOldStart);
  policy_.Restart(MiB(450));
  EXPECT_EQ(policy_.NextScope(kNone, MiB(490)), kYoung);
  EXPECT_EQ(policy_.NextScope(kNone, MiB(510)), kOldStart);
}

TEST_F(Policy, AnOldMarkingMustKeepUpWithPromotion) {
  policy_.BeginOldMarking(MiB(300));
  EXPECT_EQ(policy_.OldWorkDue(MiB(350)), MiB(150));
  policy_.NoteOldWork(MiB(200));
  EXPECT_EQ(policy_.OldWorkDue(MiB(350)), MiB(300) / 32);
  EXPECT_EQ(policy_.OldWorkDue(MiB(400)), MiB(100));
}

TEST_F(Policy, LeavesTheMutatorsTheirNeedIfThatSparesThemPacing) {
  constexpr Bytes kOld = MiB(510);
  const std::vector<Candidate> alive = FillOld(kOld);
  const auto copied = [&](Bytes need) {
    policy_.EndOldMarking(alive, kOld);
    return TotalLive(policy_.Choose(kMixed, {}, kOld, need));
  };
  EXPECT_EQ(copied(MiB(10)), MiB(60));
  EXPECT_EQ(copied(MiB(45)), MiB(45));
  EXPECT_EQ(copied(MiB(200)), MiB(60));
}

// No cycle has room to gain a 32nd of the generation, and it takes many.
TEST_F(Policy, GoesOnEvacuatingOldRegionsInAHeapThatIsNearlyFull) {
  constexpr Bytes kOld = MiB(570);
  const std::vector<Candidate> alive = FillOld(kOld);
  policy_.EndOldMarking(alive, kOld);
  size_t evacuated = 0;
  for (int cycle = 0; policy_.HasMixedWork(); ++cycle) {
    ASSERT_LT(cycle, 20);
    evacuated += policy_.Choose(kMixed, {}, kOld, Bytes(0)).size();
  }
  EXPECT_GT(evacuated, alive.size() * 2 / 5);
}

TEST_F(Policy, PromotesAtOnceForAWhileIfSurvivorsLiveOn) {
  EXPECT_FALSE(policy_.JudgeSurvivors(MiB(10), Bytes(0)));
  EXPECT_FALSE(policy_.JudgeSurvivors(MiB(10), MiB(2)));
  EXPECT_TRUE(policy_.JudgeSurvivors(MiB(10), MiB(9)));
  int promoting = 1;
  while (promoting < 100 && policy_.JudgeSurvivors(MiB(10), Bytes(0))) {
    ++promoting;
  }
  EXPECT_EQ(promoting, 15);
}

}  // namespace

}  // namespace tenon::collectors::concurrent
