#include <algorithm>
#include <array>
#include <atomic>
#include <thread>
#include <vector>

#include "evacuation/testing/fake_evacuation.h"
#include "evacuation/testing/schedule.h"
#include "gtest/gtest.h"

namespace tenon::evacuation {

namespace {

using heap::Offset;
using enum heap::FakeClass;
using Slot = heap::ScaledSlot;

TEST(WorkerPool, EachIndexIsDoneOnceInEachRound) {
  WorkerPool pool(8);
  std::vector<int> visits(100);
  for (int round = 0; round < 200; ++round) {
    pool.ForEach(1 + round % 8, visits.size(), [&](size_t i) { ++visits[i]; });
  }
  EXPECT_EQ(std::ranges::count(visits, 200), 100);
}

TEST(WorkQueue, ThievesGetTheOldestTasks) {
  WorkQueue owner;
  WorkQueue thief;
  for (uintptr_t i = 0; i < 4; ++i) owner.Push(Task{i});
  EXPECT_FALSE(thief.TakeFrom(owner));
  owner.ShareSurplus();
  ASSERT_TRUE(thief.TakeFrom(owner));
  EXPECT_EQ(thief.Pop(), Task{0});
  EXPECT_TRUE(thief.empty());
  EXPECT_EQ(owner.Pop(), Task{3});
}

TEST(WorkQueue, WhatOverflowsTheShelfStaysOnTheStack) {
  WorkQueue owner;
  WorkQueue thief;
  owner.Offer(Task{1}, 100'000);
  while (thief.TakeFrom(owner)) {
  }
  EXPECT_EQ(thief.stack().size(), WorkQueue::kShelfSize);
  EXPECT_EQ(owner.stack().size(), 100'000 - WorkQueue::kShelfSize);
}

// A task n spawns two tasks n - 1. Nobody may stop while work is left, or hang.
TEST(Team, EndsExactlyWhenTheWorkDoes) {
  constexpr int kWorkers = 6;
  WorkerPool pool(kWorkers);
  std::array<WorkQueue, kWorkers> queues;
  std::vector<WorkQueue*> members;
  members.reserve(kWorkers);
  for (WorkQueue& queue : queues) members.push_back(&queue);

  for (uintptr_t depth = 0; depth < 18; ++depth) {
    const uint64_t all = (uint64_t{2} << depth) - 1;
    std::atomic<uint64_t> done = 0;
    Team team(members);
    queues[0].Push(Task{depth});
    pool.Run(kWorkers, [&](int worker) {
      if (worker != 0 && !team.Join()) return;
      do {
        for (WorkQueue& queue = queues[worker]; !queue.empty(); ++done) {
          const auto n = static_cast<uintptr_t>(queue.Pop());
          for (int child = 0; n > 0 && child < 2; ++child) {
            queue.Push(Task{n - 1});
          }
          queue.ShareSurplus();
        }
      } while (team.FindWork(worker));
      EXPECT_EQ(done, all);
    });
  }
}

TEST(SplitArray, OffersOneTicketPerWorkerAndCoversEachSlotOnce) {
  using Splitter = SplitArray<Slot>;
  std::vector<Slot> slots(100 * Splitter::kLongestChunk + 1);
  Arena arena;
  WorkQueue owner;
  Splitter::Split(slots, 8, arena, owner);

  WorkQueue thief;
  while (thief.TakeFrom(owner)) {
  }
  size_t tickets = 0;
  for (; !thief.empty(); ++tickets) owner.Push(thief.Pop());
  EXPECT_EQ(tickets, 7U);

  while (!owner.empty()) {
    for (Slot& slot : Splitter::Redeem(owner.Pop(), owner)) ++slot.bits;
  }
  EXPECT_TRUE(
      std::ranges::all_of(slots, [](Slot slot) { return slot.bits == 1; }));
}

class Leasing : public testing::Test {
 protected:
  static constexpr Bytes kRich = GiB(1);

  const std::unique_ptr<heap::Heap> heap_ =
      heap::Heap::Create({.capacity = MiB(16)});
  const Offset object_ = heap_->BeginOf(heap_->first_region());
  const Offset in_next_block_ = object_ + Leases::kBlockSize;
  Leases leases_{*heap_};
  Leases::Tenant first_{leases_};
  Leases::Tenant second_{leases_};
};

TEST_F(Leasing, EachLeaseIsPaidForAndTheRestIsCommon) {
  first_.Acquire(object_, Leases::kPrice);
  first_.Acquire(in_next_block_, Leases::kPrice);
  EXPECT_TRUE(first_.Holds(object_));
  EXPECT_FALSE(second_.Holds(object_) || second_.Shares(object_));
  second_.Acquire(in_next_block_, kRich);
  EXPECT_TRUE(first_.Shares(in_next_block_) && second_.Shares(in_next_block_));

  leases_.Vacate({object_, in_next_block_ + Bytes(8)});
  second_.Acquire(in_next_block_, kRich);
  EXPECT_TRUE(second_.Holds(in_next_block_));
}

TEST_F(Leasing, ANewcomerWaitsUntilTheHolderHasSteppedOut) {
  first_.Acquire(object_, kRich);
  first_.Acquire(in_next_block_, kRich);
  std::atomic<bool> has_taken = false;
  std::thread newcomer([&] {
    second_.Acquire(object_, kRich);
    has_taken = true;
  });
  // The knock suspends all of its leases.
  while (first_.Holds(in_next_block_)) std::this_thread::yield();
  EXPECT_FALSE(has_taken);
  first_.Acquire(in_next_block_, kRich);
  newcomer.join();
  EXPECT_TRUE(second_.Holds(object_) && first_.Holds(in_next_block_));
  EXPECT_FALSE(first_.Holds(object_));
}

// It counts the questions that it is asked.
struct CountingClient : heap::FakeClient<Slot> {
  static inline std::atomic<int> decodings;
  static inline std::atomic<int> scans;
  static inline std::atomic<int> array_tests;
  static inline std::atomic<int> sharing_tests;

  CountingClient() { decodings = scans = array_tests = sharing_tests = 0; }

  // NOLINTBEGIN(bugprone-derived-method-shadowing-base-method)
  struct Shape : FakeClient::Shape {
    using FakeShape::FakeShape;

    template <typename Visitor>
    void ForEachSlot(heap::Object object, const Visitor& visit) const {
      ++scans;
      FakeShape::ForEachSlot(object, visit);
    }
    static std::span<Slot> Elements(heap::Object array) {
      ++array_tests;
      return FakeShape::Elements(array);
    }
  };
  static Shape ShapeOf(uint32_t class_index) {
    ++decodings;
    return Shape(static_cast<heap::FakeClass>(class_index));
  }
  static Slot* SharedSlotOf(heap::Object record) {
    ++sharing_tests;
    return FakeClient::SharedSlotOf(record);
  }
  // NOLINTEND(bugprone-derived-method-shadowing-base-method)
};

class Evacuation : public testing::Test, protected FakeHeap<CountingClient> {
 protected:
  Evacuation() : FakeHeap({.capacity = MiB(16)}) {}

  // An array in the root, of leaves whose ids are their indices.
  void NewLeaves(uint32_t count) {
    SetRoot(NewArray(count, [&](uint32_t i) { return New(kBytes, 0, i); }));
  }
  void ExpectLeavesIntact() const {
    for (uint32_t i = 0; const Slot slot : SlotsOf(Root())) {
      ASSERT_FALSE(heap->At(Load(slot)).header().is_claimed() ||
                   heap->RegionOf(Load(slot)).is_free());
      ASSERT_EQ(IdOf(Load(slot)), i++);
    }
  }
};

TEST_F(Evacuation, CopiesWhatIsLiveOnceAndDecodesItsClassOnce) {
  New(kBytes, 1000);
  NewLeaves(10'001);
  client.roots[1] = client.roots[0];
  const Outcome outcome = Evacuate(Prepare(4));
  ExpectLeavesIntact();
  EXPECT_EQ(client.roots[1].bits, client.roots[0].bits);
  EXPECT_EQ(outcome.copied[0], Bytes(16 + 10'001 * (4 + 16) + 4));
  // The few extra are for objects that opened a buffer.
  EXPECT_LT(CountingClient::decodings, 10'100);
}

// Each row has the same elements, so the workers keep meeting.
TEST_F(Evacuation, WorkersThatRaceForTheSameObjectsCopyEachOnce) {
  constexpr uint32_t kRows = 64;
  constexpr uint32_t kWidth = 4000;
  for (int round = 0; round < 50; ++round) {
    Clear();
    NewLeaves(kWidth);
    const std::span<Slot> leaves = SlotsOf(Root());
    SetRoot(NewArray(kRows, [&](uint32_t) {
      return NewArray(kWidth, [&](uint32_t i) { return Load(leaves[i]); });
    }));
    ASSERT_EQ(Evacuate(Prepare(4)).total_copied(),
              Bytes(16 + kRows * (4 + 16 + kWidth * 4) + kWidth * 16));
  }
}

TEST_F(Evacuation, NeedsNoTechniqueToBeRight) {
  NewLeaves(10'000);
  Evacuate<Techniques{false, false, false, false, false, false, false}>(
      Prepare(4));
  ExpectLeavesIntact();
  // With small buffers, many more objects open one.
  EXPECT_GT(CountingClient::decodings, 10'300);
}

TEST_F(Evacuation, AsksEachKindOfObjectOnlyItsOwnQuestions) {
  SetRoot(NewArray(900, [&](uint32_t i) {
    return i % 3 == 0 ? New(kRecord, 2) : New(kBytes, i);
  }));
  LeafTable leaves(*heap);
  Plan plan = Prepare(4, 0);
  plan.leaves = &leaves;
  Evacuate(plan);
  EXPECT_EQ(CountingClient::scans, 300);
  EXPECT_EQ(CountingClient::sharing_tests, 300);
  // To test the one array, and to split it.
  EXPECT_EQ(CountingClient::array_tests, 2);
}

TEST_F(Evacuation, PromotesOneOfEqualLeavesAndCopiesNoOther) {
  SetRoot(NewTexts(10'000, 3000));
  LeafTable leaves(*heap);
  for (const uint32_t entries : {0, 3000}) {
    Plan plan = Prepare(4, 1);
    plan.leaves = &leaves;
    const Bytes copied = Evacuate(plan).total_copied();
    EXPECT_EQ(leaves.Sum().entries, entries);
    EXPECT_EQ(copied, Bytes(16 + 10'000 * (4 + 24)) +
                          Bytes(64) * (entries == 0 ? 10'000 : entries));
  }
  const auto leaf = [&](size_t i) {
    return Load(SlotsOf(Load(SlotsOf(Root())[i]))[0]);
  };
  for (size_t i = 0; i < 10'000; ++i) {
    ASSERT_EQ(leaf(i), leaf(i % 3000));
    ASSERT_EQ(IdOf(leaf(i)), i % 3000);
  }
}

TEST_F(Evacuation, MarksNoCardOfASurvivor) {
  NewLeaves(10'000);
  Evacuate(Prepare(4));
  EXPECT_TRUE(heap->cards().FindDirty({Offset(), heap->limit()}).empty());
}

TEST_F(Evacuation, PromotesWhatOverflowsTheSurvivorSpace) {
  NewLeaves(20'000);
  Evacuate(Prepare(4, 5, 1));
  ExpectLeavesIntact();
  const auto is_old = [&](Slot slot) {
    return heap->RegionOf(Load(slot)).is_old();
  };
  EXPECT_GT(std::ranges::count_if(SlotsOf(Root()), is_old), 10'000);
}

TEST_F(Evacuation, LeavesInPlaceWhatFindsNoRoom) {
  NewLeaves(20'000);
  old.Reset(0);
  EXPECT_GT(Evacuate(Prepare(4, 5, 1)).failed, Bytes(0));
  ExpectLeavesIntact();
  EXPECT_EQ(Evacuate(Prepare(4, 5)).failed, Bytes(0));
  ExpectLeavesIntact();
}

TEST_F(Evacuation, ScansOnlyTheDirtyCardsOfAnOldArray) {
  SetRoot(New(kArray, 1'000'000));
  Evacuate(Prepare(4, 0));
  for (const size_t i : {0, 500'000, 999'999}) {
    Store(SlotsOf(Root())[i], New(kBytes, 0));
    heap->cards().Mark(&SlotsOf(Root())[i]);
  }
  // The cards stay dirty while their slots refer to young objects.
  for (const size_t cards : {3, 3, 0}) {
    const Outcome outcome = Evacuate(Prepare(4, 1));
    EXPECT_EQ(outcome.dirty_cards, Bytes(heap::kCardSize) * cards);
    EXPECT_EQ(outcome.total_copied(), Bytes(16) * cards);
  }
}

TEST_F(Evacuation, OffersALongRunOfDirtyCardsToOtherWorkers) {
  NewLeaves(10'000);
  Evacuate(Prepare(4, 0));
  for (Slot& slot : SlotsOf(Root())) heap->cards().Mark(&slot);
  Evacuator<CountingClient> evacuator(*heap, client, pool);
  evacuator.Begin(Prepare(4));
  auto& worker = evacuator.crew().leader();
  worker.ScanCards(heap->UsedPartOf(heap->IndexOf(Root())));
  EXPECT_TRUE(worker.queue().has_shelved());
}

// Walks a tree, and adds up how many fetches are under way at each visit.
struct Walker : Tracer<Walker, heap::FakeClient<Slot>> {
  Walker(const heap::Heap& heap, heap::FakeClient<Slot>& client)
      : Tracer(heap, client) {}

  static bool Concerns(Offset target) { return !target.is_null(); }
  static bool MayDie(Offset) { return false; }
  void Prefetch(Offset) { ++fetches; }
  void Visit(Slot* slot) {
    overlap += fetches - visits++;
    Scan(Shape(kRecord), At(slot->Load(base_)));
  }

  int fetches = 0;
  int visits = 0;
  int overlap = 0;
};

TEST(Tracer, KeepsManyFetchesUnderWay) {
  FakeHeap<heap::FakeClient<Slot>> fake({.capacity = MiB(16)});
  fake.SetRoot(fake.NewScatteredTree(10'000));
  Walker walker(*fake.heap, fake.client);
  walker.Push(fake.client.roots.data());
  walker.Drain();
  EXPECT_EQ(walker.visits, 10'000);
  EXPECT_GT(walker.overlap, 15 * walker.visits);
}

// The markers are tracers like this one.
TEST(Tracer, OffersALongArrayToOtherWorkersBeforeItReadsAny) {
  FakeHeap<heap::FakeClient<Slot>> fake({.capacity = MiB(16)});
  Walker walker(*fake.heap, fake.client);
  walker.BeginTrace(4, SoftReferences::kKeep);
  walker.PushElements(fake.SlotsOf(fake.New(kArray, 10'000)));
  EXPECT_TRUE(walker.queue().has_shelved());
  EXPECT_EQ(walker.queue().stack().size(), 1U);
}

class Scaling : public testing::Test {
 protected:
  template <Techniques kUses = Techniques{}>
  Schedule Count(int workers, Offset root) {
    fake_.SetRoot(root);
    return CountSchedule<kUses>(fake_, workers);
  }

  CountedHeap fake_{{.capacity = MiB(256)}};
};

TEST_F(Scaling, SplittingShortensTheChainAndKeeps64WorkersBusy) {
  const Schedule split = Count(64, fake_.NewWideArrays(16, 100'000));
  const Schedule whole = Count<Techniques{.splitting = false}>(
      64, fake_.NewWideArrays(16, 100'000));
  EXPECT_GE(whole.longest_chain, 8 * split.longest_chain);
  EXPECT_GT(split.speedup, 56);
  EXPECT_GT(split.speedup, whole.speedup);
  EXPECT_LT(split.imbalance, 1.1);
}

TEST_F(Scaling, StealingSpreadsATree) {
  EXPECT_GT(Count(64, fake_.NewTree(100'000)).speedup, 56);
  EXPECT_EQ(
      Count<Techniques{.stealing = false}>(64, fake_.NewTree(100'000)).speedup,
      1);
}

TEST_F(Scaling, TenTimesTheLiveDataIsTenTimesTheWork) {
  const double small = Count(2, fake_.NewWideArrays(16, 10'000)).work;
  EXPECT_NEAR(Count(2, fake_.NewWideArrays(16, 100'000)).work / small, 10, 0.1);
}

TEST_F(Scaling, AHugeOldArrayCostsWhatItsDirtyCardsDo) {
  constexpr size_t kLength = 50'000'000;
  constexpr size_t kSlotsPerCard = heap::kCardSize / sizeof(Slot);
  fake_.SetRoot(fake_.New(kArray, kLength));
  fake_.Evacuate(fake_.Prepare(2, 0));
  for (const size_t written : {0, 100, 10'000}) {
    for (size_t i = 0; i < written; ++i) {
      CountedSlot& slot = fake_.SlotsOf(fake_.Root())[kLength / written * i];
      fake_.Store(slot, fake_.New(kBytes, 0));
      fake_.heap->cards().Mark(&slot);
    }
    CountedSlot::reads = 0;
    EXPECT_EQ(fake_.Evacuate(fake_.Prepare(1, 0)).copied[0],
              Bytes(16) * written);
    EXPECT_LE(CountedSlot::reads,
              fake_.client.roots.size() + written * (kSlotsPerCard + 2));
  }
}

}  // namespace

}  // namespace tenon::evacuation
