#include <algorithm>
#include <cstdint>
#include <map>
#include <random>
#include <string>
#include <vector>

#include "collectors/generational/testing/fake_runtime.h"
#include "gtest/gtest.h"

namespace tenon::collectors {

namespace {

using enum heap::FakeClass;
using Client = heap::FakeClient<heap::ScaledSlot>;
using Runtime = FakeRuntime<Client>;
using Ids = std::vector<uint32_t>;

// A quarter of the heap is live, and most of what is allocated gets old.
TEST(OldCycle, BorrowsFromThePausesRatherThanLoseTheRace) {
  constexpr uint32_t kCount = 35'000;
  struct : Observer {
    void OnBegin(const char* kind) override { ++pauses[kind]; }
    void OnEnd(const char*, const char*) override {}
    std::map<std::string, int> pauses;
  } observer;
  Runtime runtime({.max_heap_size = MiB(16),
                   .young_size = KiB(512),
                   .workers = 2,
                   .pause_goal_milliseconds = 100'000,
                   .max_tenuring_age = 0,
                   .observer = &observer});
  // NOLINTNEXTLINE(bugprone-random-generator-seed): a failure must repeat.
  std::minstd_rand random(kCount);
  runtime.SetRoot(0, runtime.New(kArray, kCount));
  for (uint32_t i = 0; i < 12 * kCount; ++i) {
    runtime.NewInto(0, random() % kCount, kBytes, 100);
  }
  EXPECT_GT(observer.pauses["Young (Mixed)"], 2);
  EXPECT_EQ(observer.pauses["Full"], 0);
}

TEST(OldCycle, AFullCollectionTakesItsPlaceWhenItIsTurnedOff) {
  Runtime runtime({.max_heap_size = MiB(8), .concurrent_marking = false});
  runtime.SetRoot(0, runtime.New(kArray, 100'000));
  runtime.Full();
  runtime.SetRoot(0, {});
  runtime.collector.HastenMarking("Test");
  EXPECT_EQ(runtime.old_phase(), OldCycle<Client>::Phase::kIdle);
  EXPECT_EQ(runtime.heap->used(), Bytes(0));
}

// With no concurrent workers each phase takes exactly one young collection, and
// all that a test does between two of them comes before any marking.
class OldCycleTest : public testing::Test {
 protected:
  using Phase = OldCycle<Client>::Phase;

  void BeginMarking() {
    runtime_.Full();
    runtime_.Young();
    ASSERT_EQ(runtime_.old_phase(), Phase::kMarking);
  }
  void FinishCycle() {
    while (runtime_.old_phase() != Phase::kIdle) runtime_.Young();
  }

  Runtime runtime_{{.max_heap_size = MiB(16),
                    .workers = 2,
                    .concurrent_workers = 0,
                    .marking_threshold_percentage = 0,
                    .verify = true}};
};

TEST_F(OldCycleTest, FreesGarbageRegionsAndEvacuatesSparseOnes) {
  constexpr uint32_t kCount = 4000;
  runtime_.SetRoot(0, runtime_.New(kArray, kCount));
  for (uint32_t i = 0; i < kCount; ++i) runtime_.NewInto(0, i, kBytes, 500, i);
  runtime_.SetRoot(1, runtime_.New(kArray, 500'000));
  runtime_.Full();
  runtime_.SetRoot(1, {});
  for (uint32_t i = 0; i < kCount; ++i) {
    if (i % 10 != 0) runtime_.Set(runtime_.Root(0), i, {});
  }
  runtime_.Young();
  FinishCycle();
  EXPECT_LT(runtime_.heap->used(), KiB(512));
  for (uint32_t i = 0; i < kCount; i += 10) {
    EXPECT_EQ(runtime_.IdOf(runtime_.Get(runtime_.Root(0), i)), i);
  }
}

TEST_F(OldCycleTest, KeepsAnObjectThatIsMovedAheadOfTheMarker) {
  runtime_.SetRoot(0, runtime_.New(kRecord, 1));
  runtime_.NewInto(0, 0, kBytes, 0, 7);
  BeginMarking();
  runtime_.SetRoot(1, runtime_.Get(runtime_.Root(0), 0));
  runtime_.Set(runtime_.Root(0), 0, {});
  FinishCycle();
  EXPECT_EQ(runtime_.IdOf(runtime_.Root(1)), 7U);
}

TEST_F(OldCycleTest, ProcessesReferencesButSparesAReferentThatWasLoaded) {
  for (uint32_t id = 1; id <= 3; ++id) {
    runtime_.SetRoot(
        id, runtime_.New(id == 3 ? kFinalReference : kWeakReference, 2, id));
    runtime_.SetRoot(10 + id, runtime_.NewInto(id, 0, kBytes, 0, 10 + id));
  }
  runtime_.Full();
  for (uint32_t id = 1; id <= 3; ++id) runtime_.SetRoot(10 + id, {});
  runtime_.Young();
  runtime_.client.roots[0] = runtime_.barriers.Load(
      barriers::kWeakAccess, runtime_.SlotsOf(runtime_.Root(1)).data());
  FinishCycle();

  std::ranges::sort(runtime_.client.enqueued);
  EXPECT_EQ(runtime_.client.enqueued, (Ids{2, 3}));
  EXPECT_EQ(runtime_.Get(runtime_.Root(1), 0), runtime_.Root(0));
  EXPECT_TRUE(runtime_.Get(runtime_.Root(2), 0).is_null());
  EXPECT_EQ(runtime_.IdOf(runtime_.Get(runtime_.Root(3), 0)), 13U);
}

TEST_F(OldCycleTest, AFullCollectionMayComeInAnyPhase) {
  runtime_.SetRoot(0, runtime_.New(kArray, 1000));
  for (uint32_t i = 0; i < 1000; ++i) runtime_.NewInto(0, i, kBytes, 500, i);
  for (const Phase phase :
       {Phase::kMarking, Phase::kScrubbing, Phase::kMixed}) {
    BeginMarking();
    while (runtime_.old_phase() != phase) runtime_.Young();
  }
  BeginMarking();
  FinishCycle();
  EXPECT_EQ(runtime_.IdOf(runtime_.Get(runtime_.Root(0), 999)), 999U);
}

}  // namespace

}  // namespace tenon::collectors
