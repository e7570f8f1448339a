#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string>

#include "collectors/generational/testing/fake_runtime.h"
#include "collectors/no_collector.h"
#include "gtest/gtest.h"

namespace tenon::collectors {

namespace {

using heap::Offset;
using heap::RegionKind;
using enum heap::FakeClass;
using Client = heap::FakeClient<heap::ScaledSlot>;
using Runtime = FakeRuntime<Client>;

constinit const Options kSmall{
    .max_heap_size = MiB(8), .workers = 2, .verify = true};

TEST(NoCollector, AllocatesUntilTheHeapIsFull) {
  FakeRuntime<Client, NoCollector> runtime(kSmall);
  EXPECT_GT(runtime.FillHeap() * 256, MiB(8).count() * 99 / 100);
  runtime.SetRoot(0, {});
  runtime.Full();
  EXPECT_TRUE(runtime.New(kRecord, 60).is_null());
}

TEST(Generational, UsesNearlyAllOfTheHeapAndRecoversFromRunningOut) {
  Runtime runtime(kSmall);
  EXPECT_GT(runtime.FillHeap() * 256, MiB(8).count() * 95 / 100);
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

}  // namespace

}  // namespace tenon::collectors
