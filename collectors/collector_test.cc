#include <algorithm>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <random>
#include <shared_mutex>
#include <string>
#include <thread>
#include <vector>

#include "collectors/caretaker.h"
#include "collectors/generation_policy.h"
#include "collectors/no_collector.h"
#include "collectors/testing/fake_runtime.h"
#include "gtest/gtest.h"

namespace tenon::collectors {

namespace {

using heap::Offset;
using heap::RegionKind;
using enum heap::FakeClass;
using Client = heap::FakeClient<heap::ScaledSlot>;
using Runtime = FakeRuntime<Client>;
using Ids = std::vector<uint32_t>;

constinit const Options kSmall{
    .max_heap_size = MiB(8), .workers = 2, .verify = true};

// Builds a list in root 0 until memory runs out, and returns its length.
template <typename R>
size_t FillHeap(R& runtime) {
  for (size_t count = 0;; ++count) {
    const Offset node = runtime.New(kRecord, 60);
    if (node.is_null()) return count;
    runtime.Set(node, 0, runtime.Root(0));
    runtime.SetRoot(0, node);
  }
}

TEST(NoCollector, AllocatesUntilTheHeapIsFull) {
  FakeRuntime<Client, NoCollector> runtime(kSmall);
  EXPECT_GT(FillHeap(runtime) * 256, MiB(8).count() * 99 / 100);
  runtime.SetRoot(0, {});
  runtime.Full();
  EXPECT_TRUE(runtime.New(kRecord, 60).is_null());
}

TEST(Generational, UsesNearlyAllOfTheHeapAndRecoversFromRunningOut) {
  Runtime runtime(kSmall);
  EXPECT_GT(FillHeap(runtime) * 256, MiB(8).count() * 95 / 100);
  runtime.SetRoot(0, {});
  EXPECT_FALSE(runtime.New(kBytes, MiB(7).count()).is_null());
  EXPECT_TRUE(runtime.New(kBytes, GiB(3).count()).is_null());
}

TEST(Generational, PromotesAtTheTenuringAge) {
  Options options = kSmall;
  options.max_tenuring_age = 2;
  Runtime runtime(options);
  runtime.SetRoot(0, runtime.New(kRecord, 1));
  for (const RegionKind kind :
       {RegionKind::kSurvivor, RegionKind::kSurvivor, RegionKind::kOld}) {
    runtime.Young();
    EXPECT_EQ(runtime.KindOf(runtime.Root(0)), kind);
  }
}

TEST(Generational, YoungCollectionFreesDeadHumongousObjects) {
  Runtime runtime(kSmall);
  runtime.SetRoot(0, runtime.New(kBytes, MiB(1).count()));
  const Offset kept = runtime.Root(0);
  runtime.New(kArray, 100'000);
  runtime.Young();
  EXPECT_EQ(runtime.Root(0), kept);
  EXPECT_LT(runtime.heap->used(), MiB(1) + KiB(128));
  runtime.SetRoot(0, {});
  runtime.Young();
  EXPECT_EQ(runtime.heap->used(), Bytes(0));
}

TEST(Generational, LastResortMovesHumongousObjectsTogether) {
  Runtime runtime(kSmall);
  for (uint32_t i = 0; i < 15; ++i) {
    runtime.SetRoot(i, runtime.New(kBytes, KiB(500).count(), i));
  }
  for (uint32_t i = 0; i < 15; i += 2) runtime.SetRoot(i, {});
  EXPECT_FALSE(runtime.New(kBytes, MiB(4).count()).is_null());
  for (uint32_t i = 1; i < 15; i += 2) {
    EXPECT_EQ(runtime.IdOf(runtime.Root(i)), i);
  }
}

TEST(Generational, PinnedObjectsStayUntilUnpinned) {
  Runtime runtime(kSmall);
  runtime.New(kBytes, 100);
  runtime.SetRoot(0, runtime.New(kRecord, 1));
  runtime.NewInto(0, 0, kBytes, 8, 7);
  const Offset pinned = runtime.Root(0);
  runtime.heap->Pin(pinned);
  runtime.Young();
  runtime.Full();
  EXPECT_EQ(runtime.Root(0), pinned);
  runtime.heap->Unpin(pinned);
  runtime.Full();
  EXPECT_NE(runtime.Root(0), pinned);
  EXPECT_EQ(runtime.IdOf(runtime.Get(runtime.Root(0), 0)), 7U);
}

TEST(Generational, ImmortalObjectsStayAndHoldWhatIsStoredInThem) {
  Options options = kSmall;

  options.marking_threshold_percentage = 0;
  Runtime runtime(options);
  const Client::Shape shape(kArray);
  constexpr uint32_t kLength = 200'001;
  ASSERT_FALSE(runtime.heap->ReserveImmortal(GiB(1)));
  ASSERT_TRUE(
      runtime.heap->ReserveImmortal(shape.SizeFor(kLength) + shape.SizeFor(1)));
  const Offset first = heap::Heap::kImmortalBegin;
  const Offset second = first + shape.SizeFor(kLength);
  shape.Initialize(runtime.heap->At(first), 1, kLength);
  shape.Initialize(runtime.heap->At(second), 2, 1);

  runtime.SetRoot(0, first);
  runtime.New(kBytes, 100);
  runtime.Set(first, kLength - 1000, runtime.New(kBytes, 0, 3));
  runtime.Set(second, 0, runtime.New(kBytes, 0, 4));
  for (int i = 0; i < 20; ++i) i == 2 ? runtime.Full() : runtime.Young();
  EXPECT_EQ(runtime.Root(0), first);
  EXPECT_EQ(runtime.IdOf(runtime.Get(first, kLength - 1000)), 3U);
  EXPECT_EQ(runtime.IdOf(runtime.Get(second, 0)), 4U);
}

TEST(Generational, ReturnsIdleMemory) {
  Runtime runtime({.max_heap_size = GiB(2)});
  const Offset last = runtime.New(kBytes, GiB(1).count()) + GiB(1) - Bytes(8);
  *runtime.heap->At(last).FieldAt<uint64_t>(0) = 1;
  runtime.Full();
  EXPECT_FALSE(runtime.heap->RegionOf(last).written);
  EXPECT_EQ(*runtime.heap->At(last).FieldAt<uint64_t>(0), 0U);
}

TEST(Generational, StressCollectsAfterEverySoManyAllocations) {
  Options options = kSmall;
  options.stress_interval = 5;
  Runtime runtime(options);
  for (int i = 0; i < 100; ++i) runtime.New(kRecord, 1);
  EXPECT_EQ(runtime.collector.usage().collections, 20U);
}

TEST(Generational, LogsInTheUsualFormat) {
  char* text = nullptr;
  size_t size = 0;
  std::FILE* file = open_memstream(&text, &size);
  Options options = kSmall;
  options.log = Log(file, 0);
  Runtime runtime(options);
  runtime.New(kBytes, MiB(2).count());
  runtime.Young();
  runtime.Full();
  std::fclose(file);
  const std::string log(text, size);
  std::free(text);
  EXPECT_NE(log.find("[gc] GC(0) Pause Young (Normal) (Test) 2M->0M("),
            std::string::npos)
      << log;
  EXPECT_NE(log.find("[gc] GC(1) Pause Full (Test) 0M->0M("), std::string::npos)
      << log;
}

// A mutator holds the lock shared while it runs. It stops when it polls, or
// finds eden empty.
struct ThreadedClient : Client {
  static constexpr size_t kThreads = 4;
  static constexpr bool kStopsFromAnyThread = true;
  static inline thread_local bool is_mutator = false;

  ThreadedClient() { mutators.resize(kThreads); }
  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method)
  void WithWorldStopped(FunctionRef<void()> pause) {
    ++stoppers;
    if (is_mutator) world.unlock_shared();
    world.lock();
    pause();
    world.unlock();
    --stoppers;
    if (is_mutator) Enter();
  }
  void Poll() {
    if (stoppers == 0) return;
    world.unlock_shared();
    Enter();
  }
  void Enter() {
    while (stoppers != 0) std::this_thread::yield();
    world.lock_shared();
  }

  void RunMutators(size_t count, FunctionRef<void(size_t)> body) {
    std::vector<std::jthread> threads(count);
    for (size_t t = 0; t < count; ++t) {
      threads[t] = std::jthread([=, this] {
        is_mutator = true;
        Enter();
        body(t);
        world.unlock_shared();
      });
    }
  }

  std::shared_mutex world;
  std::atomic<int> stoppers = 0;
};

TEST(Generational, ServesSeveralMutators) {
  constexpr uint32_t kNodes = 200'000;
  constexpr uint32_t kKeptShare = 50;
  FakeRuntime<ThreadedClient> runtime(kSmall);
  runtime.client.RunMutators(ThreadedClient::kThreads, [&](size_t t) {
    for (uint32_t i = 1; i <= kNodes; ++i) {
      const Offset node = runtime.New(kRecord, 4, i, t);
      if (i % kKeptShare != 0) continue;
      runtime.Set(node, 0, runtime.Root(t));
      runtime.SetRoot(t, node);
    }
  });

  EXPECT_GT(runtime.collector.usage().collections, 3U);
  for (size_t t = 0; t < ThreadedClient::kThreads; ++t) {
    uint32_t id = kNodes;
    for (Offset node = runtime.Root(t); !node.is_null();
         node = runtime.Get(node, 0), id -= kKeptShare) {
      ASSERT_EQ(runtime.IdOf(node), id);
    }
    EXPECT_EQ(id, 0U);
    EXPECT_EQ(runtime.client.mutators[t].allocated_bytes(),
              uint64_t{kNodes} * 32);
  }
}

// Each thread shuffles an old table, and now and then replaces an entry by a
// new object, while the caretaker refines and cycles run back to back.
TEST(Caretaker, RefinesCardsBesideMutatorsAndLosesNone) {
  constexpr uint32_t kLength = 500'000;
  constexpr uint32_t kStride = 50;
  FakeRuntime<ThreadedClient> runtime({.max_heap_size = MiB(32),
                                       .young_size = KiB(512),
                                       .workers = 2,
                                       .concurrent_workers = 2,
                                       .marking_threshold_percentage = 0,
                                       .pause_goal_milliseconds = 1,
                                       .max_tenuring_age = 1,
                                       .verify = true});
  runtime.client.RunMutators(2, [&](size_t t) {
    runtime.SetRoot(t, runtime.New(kArray, kLength, 0, t));
    std::minstd_rand random(t + 1);
    std::vector<uint32_t> ids(kLength / kStride);
    uintptr_t table = runtime.client.mutators[t].cards;
    for (uint32_t id = 1, swaps = 0;
         swaps < 10 || runtime.collector.usage().collections < 30; ++id) {
      const size_t to = random() % ids.size();
      const size_t from = random() % ids.size();
      const bool is_new = id % 16 == 0;
      const Offset object = is_new
                                ? runtime.New(kRecord, 40, id, t)
                                : runtime.Get(runtime.Root(t), from * kStride);
      ids[to] = is_new ? id : ids[from];
      ASSERT_EQ(object.is_null() ? 0 : runtime.IdOf(object), ids[to]);
      runtime.Set(runtime.Root(t), to * kStride, object);
      runtime.client.Poll();
      swaps += std::exchange(table, runtime.client.mutators[t].cards) != table;
    }
  });
}

TEST(Caretaker, GivesBackTheMemoryOfAProgramThatHasGoneQuiet) {
  FakeRuntime<ThreadedClient> runtime(
      {.max_heap_size = MiB(256), .idle_milliseconds = 1});
  runtime.client.RunMutators(1, [&](size_t) {
    runtime.SetRoot(0, runtime.New(kBytes, MiB(100).count()));
    runtime.SetRoot(1, runtime.New(kBytes, 0, 7));
    runtime.Full();
    EXPECT_GT(runtime.heap->CountWritten(), MiB(100));
    runtime.SetRoot(0, {});
    while (runtime.heap->CountWritten() > MiB(4)) runtime.client.Poll();
    EXPECT_EQ(runtime.IdOf(runtime.Root(1)), 7U);
  });
}

TEST(IdleWatch, WaitsForQuietAndBacksOffWhileLittleComesBack) {
  IdleWatch watch(1000);
  const auto observe = [&](int64_t time, uint64_t collections, Bytes allocated,
                           Bytes surplus = GiB(1)) {
    return watch.Observe({time, collections, allocated, surplus});
  };
  EXPECT_EQ(observe(0, 1, MiB(0), MiB(1)), INT64_MAX);
  EXPECT_EQ(observe(500, 1, MiB(100)), 1000);
  EXPECT_EQ(observe(900, 2, MiB(0)), 1000);
  EXPECT_EQ(observe(1900, 2, MiB(1)), 0);
  watch.Collected({1901, 5, MiB(0), GiB(1)});
  EXPECT_EQ(observe(1901, 5, MiB(0)), 4000);
  EXPECT_EQ(observe(2000, 6, MiB(0), GiB(2)), 1000);
  // A slow collection buys a long rest.
  watch.Collected({3000, 9, MiB(0), GiB(1)});
  EXPECT_EQ(observe(3000, 9, MiB(0)), 50'000);
  EXPECT_EQ(IdleWatch(0).Observe({.surplus = GiB(1)}), INT64_MAX);
}

// Root 0 is an old array, of which one slot has been given a young object and
// another, on another card, an old one.
class Refinement : public testing::Test {
 protected:
  static constexpr size_t kToYoung = 1000;
  static constexpr size_t kToOld = 5000;

  Refinement() {
    runtime_.SetRoot(0, runtime_.New(kArray, 6000));
    runtime_.Full();
    runtime_.NewInto(0, kToYoung, kBytes, 0, 7);
    runtime_.Set(runtime_.Root(0), kToOld, runtime_.Root(0));
    runtime_.collector.SwapCards();
  }
  bool IsDirty(size_t index) const {
    return runtime_.heap->cards().IsDirty(
        runtime_.heap->OffsetOf(&runtime_.SlotsOf(runtime_.Root(0))[index]));
  }
  uint32_t IdAfterYoung(size_t index) {
    runtime_.Young();
    return runtime_.IdOf(runtime_.Get(runtime_.Root(0), index));
  }

  Runtime runtime_{kSmall};
};

TEST_F(Refinement, CarriesOverOnlyTheCardsThatReferToYoungObjects) {
  EXPECT_FALSE(IsDirty(kToYoung));
  runtime_.collector.SweepCards();
  EXPECT_TRUE(IsDirty(kToYoung));
  EXPECT_FALSE(IsDirty(kToOld));
  EXPECT_EQ(IdAfterYoung(kToYoung), 7U);
}

TEST_F(Refinement, ACollectionTakesOverWhatHasNotBeenSwept) {
  EXPECT_EQ(IdAfterYoung(kToYoung), 7U);
}

TEST_F(Refinement, MutatorsMarkTheOtherTableMeanwhile) {
  runtime_.NewInto(0, kToOld, kBytes, 0, 8);
  EXPECT_TRUE(IsDirty(kToOld));
  EXPECT_EQ(runtime_.client.mutators[0].cards, runtime_.heap->cards().cards());
  runtime_.collector.SweepCards();
  EXPECT_EQ(IdAfterYoung(kToOld), 8U);
}

class Deduplication : public testing::Test {
 protected:
  void NewText(size_t root, uint32_t contents) {
    runtime_.SetRoot(root, runtime_.New(kRecord, 1, Client::kTextId));
    runtime_.NewInto(root, 0, kBytes, 20, contents);
  }
  Offset LeafOf(size_t root) const {
    return runtime_.Get(runtime_.Root(root), 0);
  }

  Runtime runtime_{{.max_heap_size = MiB(16),
                    .workers = 2,
                    .concurrent_workers = 0,
                    .marking_threshold_percentage = 0,
                    .max_tenuring_age = 0,
                    .deduplicate = true,
                    .verify = true}};
};

TEST_F(Deduplication, AFullCollectionSharesEqualLeavesUnlessPinned) {
  for (const uint32_t root : {0, 1, 2}) NewText(root, root / 2);
  runtime_.Full();
  NewText(3, 0);
  runtime_.heap->Pin(LeafOf(3));
  runtime_.Full();
  EXPECT_EQ(LeafOf(0), LeafOf(1));
  EXPECT_NE(LeafOf(0), LeafOf(2));
  EXPECT_NE(LeafOf(0), LeafOf(3));
}

// Leaves die, move and are found again in every phase of a cycle.
TEST_F(Deduplication, TheTableFollowsTheOldGeneration) {
  std::minstd_rand random(runtime_.client.roots.size());
  std::vector<uint32_t> contents(8);
  for (uint32_t round = 0; round < 500; ++round) {
    const size_t root = round < 8 ? round : random() % contents.size();
    NewText(root, contents[root] = random() % 12);
    round % 100 == 99 ? runtime_.Full() : runtime_.Young();
    for (size_t i = 0; i < std::min<size_t>(round, contents.size()); ++i) {
      ASSERT_EQ(runtime_.IdOf(LeafOf(i)), contents[i]);
      ASSERT_EQ(LeafOf(i) == LeafOf(root), contents[i] == contents[root]);
    }
  }
}

// The parameter says whether collections are full ones.
class References : public testing::TestWithParam<bool> {
 protected:
  static constexpr size_t kTarget = 0;

  References() { runtime_.SetRoot(kTarget, runtime_.New(kRecord, 1, 100)); }

  // Puts a reference to the target in the root `id`.
  void Refer(heap::FakeClass klass, uint32_t id) {
    runtime_.SetRoot(id, runtime_.New(klass, 2, id));
    runtime_.Set(runtime_.Root(id), 0, runtime_.Root(kTarget));
  }
  Offset ReferentOf(uint32_t id) { return runtime_.Get(runtime_.Root(id), 0); }
  Ids Collect() {
    GetParam() ? runtime_.Full() : runtime_.Young();
    std::ranges::sort(runtime_.client.enqueued);
    return std::exchange(runtime_.client.enqueued, {});
  }

  Runtime runtime_{kSmall};
};

TEST_P(References, FollowALiveReferent) {
  uint32_t id = 0;
  for (const auto klass :
       {kSoftReference, kWeakReference, kFinalReference, kPhantomReference}) {
    Refer(klass, ++id);
  }
  runtime_.client.weak_roots[0] = runtime_.client.roots[kTarget];
  EXPECT_EQ(Collect(), Ids{});
  for (; id > 0; --id) EXPECT_EQ(ReferentOf(id), runtime_.Root(kTarget));
  EXPECT_EQ(runtime_.client.weak_roots[0].bits,
            runtime_.client.roots[kTarget].bits);
}

TEST_P(References, WeakGoesBeforeFinalizationAndPhantomAfter) {
  Refer(kWeakReference, 1);
  Refer(kFinalReference, 2);
  Refer(kPhantomReference, 3);
  runtime_.client.weak_roots[0] = runtime_.client.roots[kTarget];
  runtime_.NewInto(kTarget, 0, kBytes, 0, 101);
  runtime_.SetRoot(kTarget, {});

  EXPECT_EQ(Collect(), (Ids{1, 2}));
  EXPECT_TRUE(ReferentOf(1).is_null());
  EXPECT_EQ(runtime_.IdOf(runtime_.Get(ReferentOf(2), 0)), 101U);
  EXPECT_EQ(ReferentOf(3), ReferentOf(2));
  EXPECT_NE(runtime_.client.weak_roots[0].bits, 0U);
  EXPECT_EQ(Collect(), Ids{});

  runtime_.SetRoot(2, {});
  EXPECT_EQ(Collect(), Ids{3});
  EXPECT_TRUE(ReferentOf(3).is_null());
  EXPECT_EQ(runtime_.client.weak_roots[0].bits, 0U);
}

TEST_P(References, ThoseInsideRevivedObjectsAreProcessedToo) {
  Refer(kFinalReference, 1);
  runtime_.SetRoot(2, runtime_.NewInto(kTarget, 0, kWeakReference, 2, 2));
  runtime_.NewInto(2, 0, kBytes, 0);
  runtime_.SetRoot(2, {});
  runtime_.SetRoot(kTarget, {});
  EXPECT_EQ(Collect(), (Ids{1, 2}));
}

TEST_P(References, ADeadOneIsNotEnqueued) {
  Refer(kWeakReference, 1);
  runtime_.SetRoot(1, {});
  runtime_.SetRoot(kTarget, {});
  EXPECT_EQ(Collect(), Ids{});
}

TEST_P(References, SoftIsClearedOnlyWhenMemoryIsShort) {
  Refer(kSoftReference, 1);
  runtime_.SetRoot(kTarget, {});
  EXPECT_EQ(Collect(), Ids{});
  EXPECT_EQ(runtime_.IdOf(ReferentOf(1)), 100U);
  FillHeap(runtime_);
  EXPECT_EQ(runtime_.client.enqueued, Ids{1});
}

INSTANTIATE_TEST_SUITE_P(YoungAndFull, References, testing::Bool());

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
  std::minstd_rand random(kCount);
  runtime.SetRoot(0, runtime.New(kArray, kCount));
  for (uint32_t i = 0; i < 12 * kCount; ++i) {
    runtime.NewInto(0, random() % kCount, kBytes, 100);
  }
  EXPECT_GT(observer.pauses["Young (Mixed)"], 2);
  EXPECT_EQ(observer.pauses["Full"], 0);
}

// With no concurrent workers each phase takes exactly one young collection, and
// all that a test does between two of them comes before any marking.
class OldCycleTest : public testing::Test {
 protected:
  using Phase = OldCycle<Client>::Phase;

  void BeginMarking() {
    runtime_.Full();
    runtime_.Young();
    ASSERT_EQ(runtime_.collector.old_phase(), Phase::kMarking);
  }
  void FinishCycle() {
    while (runtime_.collector.old_phase() != Phase::kIdle) runtime_.Young();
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
    while (runtime_.collector.old_phase() != phase) runtime_.Young();
  }
  BeginMarking();
  FinishCycle();
  EXPECT_EQ(runtime_.IdOf(runtime_.Get(runtime_.Root(0), 999)), 999U);
}

TEST(VerifierDeathTest, FindsAMissingBarrier) {
  const auto run = [] {
    Runtime runtime(kSmall);
    runtime.SetRoot(0, runtime.New(kRecord, 1));
    runtime.Full();
    const Offset young = runtime.New(kBytes, 0);
    runtime.SlotsOf(runtime.Root(0))[0].Store(runtime.heap->base(), young);
    runtime.Young();
  };
  EXPECT_DEATH(run(), "card is clean");
}

TEST(VerifierDeathTest, FindsAStaleReference) {
  const auto run = [] {
    Runtime runtime(kSmall);
    const Offset stale = runtime.New(kRecord, 1);
    runtime.Young();
    runtime.SetRoot(0, stale);
    runtime.Young();
  };
  EXPECT_DEATH(run(), "in free memory");
}

std::string ErrorOf(Options options) {
  auto result = CreateHeap(options, heap::ScaledSlot::kReach);
  return result.index() == 0 ? "" : std::get<1>(result);
}

TEST(Options, BadOnesAreRefusedByName) {
  EXPECT_EQ(ErrorOf({.max_heap_size = GiB(32)}), "");
  EXPECT_NE(ErrorOf({.max_heap_size = GiB(33)}).find("-Xmx"),
            std::string::npos);
  EXPECT_NE(ErrorOf({.max_heap_size = KiB(1)}).find("-Xmx"), std::string::npos);
  EXPECT_NE(ErrorOf({.initial_heap_size = GiB(2), .max_heap_size = GiB(1)})
                .find("-Xms"),
            std::string::npos);
  EXPECT_EQ(ErrorOf({.max_memory_percentage = "12.5"}), "");
  EXPECT_NE(ErrorOf({.max_memory_percentage = "half"}).find("MaxRAMPercentage"),
            std::string::npos);
  EXPECT_NE(ErrorOf({.workers = -1}).find("ParallelGCThreads"),
            std::string::npos);
}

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
