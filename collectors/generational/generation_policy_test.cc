#include "collectors/generational/generation_policy.h"

#include <cstdint>

#include "gtest/gtest.h"

namespace tenon::collectors {

namespace {

class Policy : public testing::Test {
 protected:
  static constexpr GenerationPolicy::Census kEmpty{.free = GiB(4)};
  static constexpr int64_t kMillisecond = 1'000'000;

  void Young(int64_t pause, int64_t mutator,
             evacuation::Outcome::ByAge copied = {}, Bytes old = {}) {
    policy_.AfterYoung({MiB(16),
                        {.copied = copied},
                        pause * kMillisecond,
                        mutator * kMillisecond},
                       {.old = old});
  }

  Options options_;
  GenerationPolicy policy_{options_, GiB(4)};
};

TEST_F(Policy, EdenGrowsWithCostlyPausesAndShrinksWithLongOnes) {
  const Bytes first = policy_.EdenSize(kEmpty);
  Young(1, 1000);
  EXPECT_EQ(policy_.EdenSize(kEmpty), first);
  for (int i = 0; i < 16; ++i) Young(10, 10);
  const Bytes grown = policy_.EdenSize(kEmpty);
  EXPECT_GT(grown, first * 8);
  Young(400, 10'000);
  EXPECT_LT(policy_.EdenSize(kEmpty), grown);
}

TEST_F(Policy, ALargerEdenNeedsABetterReasonToGrow) {
  for (int i = 0; i < 100; ++i) Young(5, 95);
  const Bytes settled = policy_.EdenSize(kEmpty);
  EXPECT_GT(settled, MiB(90));
  EXPECT_LT(settled, MiB(140));
  for (int i = 0; i < 3; ++i) Young(100, 10);
  const Bytes after_burst = policy_.EdenSize(kEmpty);
  Young(1, 100);
  EXPECT_EQ(policy_.EdenSize(kEmpty), after_burst);
}

TEST_F(Policy, ABusyProgramsEdenShrinksOnlyWhileThatShortensPauses) {
  for (int i = 0; i < 16; ++i) Young(50, 10);
  const auto shrinks = [&](int64_t pause) {
    const Bytes before = policy_.EdenSize(kEmpty);
    Young(pause, 10);
    return policy_.EdenSize(kEmpty) < before;
  };
  EXPECT_TRUE(shrinks(800));
  EXPECT_TRUE(shrinks(400));
  EXPECT_FALSE(shrinks(400));
}

TEST_F(Policy, ALargeInitialHeapStillRespectsThePauseGoal) {
  options_.initial_heap_size = GiB(4);
  const Bytes eden = GenerationPolicy(options_, GiB(4)).EdenSize(kEmpty);
  EXPECT_GT(eden, policy_.EdenSize(kEmpty));
  EXPECT_LT(eden, MiB(256));
}

TEST_F(Policy, EdenLeavesRoomForSurvivors) {
  Young(1, 1000, {MiB(16)});
  EXPECT_EQ(policy_.EdenSize({.free = MiB(10)}), MiB(5));
}

TEST_F(Policy, PromotesEarlyWhatDoesNotDie) {
  Young(1, 1000, {MiB(1)});
  Young(1, 1000, {MiB(1), KiB(100)});
  EXPECT_EQ(policy_.tenuring_age(), heap::Header::kMaxAge);
  Young(1, 1000, {MiB(1), KiB(100), KiB(100)});
  EXPECT_EQ(policy_.tenuring_age(), 2U);
}

TEST_F(Policy, MarksWhenTheOldGenerationGrowsAndCompactsWhenItIsTooLate) {
  policy_.AfterOld({.old = MiB(500)});
  Young(1, 1000, {}, MiB(1000));
  EXPECT_FALSE(policy_.WantsMarking());
  Young(1, 1000, {}, MiB(2000));
  EXPECT_TRUE(policy_.WantsMarking());
  EXPECT_FALSE(policy_.WantsFull(kEmpty));
  Young(1, 1000, {}, MiB(3800));
  EXPECT_TRUE(policy_.WantsFull(kEmpty));
}

TEST_F(Policy, ACycleThatIsShortOfRoomGetsSmallerEdensAndLargerSteps) {
  options_.young_size = GiB(1);
  GenerationPolicy policy(options_, GiB(4));
  const GenerationPolicy::Census tight{.old = MiB(3400), .free = MiB(696)};
  const Bytes before = policy.EdenSize(tight);
  policy.AtMarkingStart();
  EXPECT_LT(policy.EdenSize(tight), before / 2);
  EXPECT_EQ(policy.MixedBudget(tight), Bytes(0));
  EXPECT_FALSE(policy.IsCycleLate());
  policy.AfterYoung({}, tight);
  EXPECT_TRUE(policy.IsCycleLate());
  EXPECT_GT(policy.MixedBudget(tight), Bytes(0));
}

TEST_F(Policy, MarksAgainAtOnceAfterACycleThatLeftMuchGarbage) {
  policy_.AfterOld({.old = GiB(3)});
  EXPECT_FALSE(policy_.WantsMarking());
  policy_.AfterOld({.old = GiB(3)}, GiB(1));
  EXPECT_TRUE(policy_.WantsMarking());
}

TEST_F(Policy, MarksSoonerAfterLosingTheRace) {
  policy_.AfterOld({.old = GiB(2)});
  const Bytes first_limit = policy_.old_limit();
  Young(1, 1000, {}, first_limit);
  policy_.AtMarkingStart();
  Young(1, 1000, {}, MiB(4000));
  policy_.AfterOld({.old = GiB(2)});
  EXPECT_LT(policy_.old_limit(), first_limit - MiB(500));
}

}  // namespace

}  // namespace tenon::collectors
