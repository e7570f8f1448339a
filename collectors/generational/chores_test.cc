// What goes on beside the mutators: refining cards, and watching for idleness.

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <random>
#include <shared_mutex>
#include <thread>
#include <utility>
#include <vector>

#include "collectors/common/caretaker.h"
#include "collectors/generational/testing/fake_runtime.h"
#include "gtest/gtest.h"

namespace tenon::collectors {

namespace {

using heap::Offset;
using enum heap::FakeClass;
using Client = heap::FakeClient<heap::ScaledSlot>;
using Runtime = FakeRuntime<Client>;

constinit const Options kSmall{
    .max_heap_size = MiB(8), .workers = 2, .verify = true};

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
// The tables have more cards than one worker may scan in a pause, however fast
// refinement is measured to be, so it keeps falling due.
TEST(Caretaker, RefinesCardsBesideMutatorsAndLosesNone) {
  constexpr uint32_t kLength = 500'000;
  constexpr uint32_t kStride = 50;
  FakeRuntime<ThreadedClient> runtime({.max_heap_size = MiB(32),
                                       .young_size = KiB(512),
                                       .workers = 1,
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

}  // namespace

}  // namespace tenon::collectors
