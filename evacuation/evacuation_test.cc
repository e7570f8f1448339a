#include <algorithm>
#include <array>
#include <atomic>
#include <vector>

#include "evacuation/evacuator.h"
#include "gtest/gtest.h"
#include "heap/mutator_allocator.h"
#include "heap/testing/fake_client.h"

namespace tenon::evacuation {

namespace {

using heap::Offset;
using heap::RegionKind;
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
  std::vector<Slot> slots(100 * Splitter::kChunk + 1);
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

struct CountingClient : heap::FakeClient<Slot> {
  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method)
  Shape ShapeOf(uint32_t class_index) {
    ++decodings;
    return FakeClient::ShapeOf(class_index);
  }
  std::atomic<int> decodings = 0;
};

class EvacuatorTest : public testing::Test {
 protected:
  Offset New(heap::FakeClass klass, uint32_t length, uint32_t id = 0) {
    const CountingClient::Shape shape(klass);
    const Offset object =
        allocator_.TryAllocate(client_.mutators[0], shape.SizeFor(length));
    shape.Initialize(heap_->At(object), id, length);
    return object;
  }
  std::span<Slot> SlotsOf(Offset object) {
    return CountingClient::Shape::Elements(heap_->At(object));
  }
  void Store(Slot& slot, Offset value) { slot.Store(heap_->base(), value); }
  Offset Load(Slot slot) { return slot.Load(heap_->base()); }
  Offset Root() { return Load(client_.roots[0]); }

  // An array in the root, of leaves whose ids are their indices.
  void NewArray(uint32_t length) {
    Store(client_.roots[0], New(kArray, length));
    for (uint32_t i = 0; i < length; ++i) {
      Store(SlotsOf(Root())[i], New(kBytes, 0, i));
    }
  }
  void ExpectArrayIntact() {
    for (uint32_t i = 0; const Slot slot : SlotsOf(Root())) {
      const heap::Object element = heap_->At(Load(slot));
      ASSERT_FALSE(element.header().is_claimed() ||
                   heap_->RegionOf(Load(slot)).is_free());
      ASSERT_EQ(CountingClient::Shape::IdOf(element), i++);
    }
  }

  Outcome Evacuate(int workers, uint32_t tenuring_age,
                   uint32_t survivor_regions = heap::Space::kUnlimited) {
    heap::MutatorAllocator::Retire(client_.mutators[0]);
    allocator_.eden().Reset(heap::Space::kUnlimited);
    survivors_.Reset(survivor_regions);
    evacuator_.Evacuate({workers, tenuring_age, &survivors_, &old_});
    return evacuator_.Finish();
  }

  const std::unique_ptr<heap::Heap> heap_ =
      heap::Heap::Create({.capacity = MiB(16)});
  CountingClient client_;
  heap::MutatorAllocator allocator_{*heap_};
  heap::Space survivors_{*heap_, RegionKind::kSurvivor};
  heap::Space old_{*heap_, RegionKind::kOld};
  WorkerPool pool_{4};
  Evacuator<CountingClient> evacuator_{*heap_, client_, pool_};
};

TEST_F(EvacuatorTest, CopiesWhatIsLiveOnceAndDecodesItsClassOnce) {
  New(kBytes, 1000);
  NewArray(10'000);
  client_.roots[1] = client_.roots[0];
  const Outcome outcome = Evacuate(4, 1);
  ExpectArrayIntact();
  EXPECT_EQ(client_.roots[1].bits, client_.roots[0].bits);
  EXPECT_EQ(outcome.copied[0], Bytes(16 + 10'000 * (4 + 16)));
  // The few extra are for objects that opened a buffer.
  EXPECT_LT(client_.decodings, 10'100);
}

TEST_F(EvacuatorTest, PromotesWhatOverflowsTheSurvivorSpace) {
  NewArray(20'000);
  Evacuate(4, 5, 1);
  ExpectArrayIntact();
  const auto is_old = [&](Slot slot) {
    return heap_->RegionOf(Load(slot)).is_old();
  };
  EXPECT_GT(std::ranges::count_if(SlotsOf(Root()), is_old), 10'000);
}

TEST_F(EvacuatorTest, LeavesInPlaceWhatFindsNoRoom) {
  NewArray(20'000);
  old_.Reset(0);
  EXPECT_GT(Evacuate(4, 5, 1).failed, Bytes(0));
  ExpectArrayIntact();
  EXPECT_EQ(Evacuate(4, 5).failed, Bytes(0));
  ExpectArrayIntact();
}

TEST_F(EvacuatorTest, ScansOnlyTheDirtyCardsOfAnOldArray) {
  Store(client_.roots[0], New(kArray, 1'000'000));
  Evacuate(4, 0);
  for (const size_t i : {0, 500'000, 999'999}) {
    Store(SlotsOf(Root())[i], New(kBytes, 0));
    heap_->cards().Mark(&SlotsOf(Root())[i]);
  }
  // The cards stay dirty while their slots refer to young objects.
  for (const size_t cards : {3, 3, 0}) {
    const Outcome outcome = Evacuate(4, 1);
    EXPECT_EQ(outcome.dirty_cards, Bytes(heap::kCardSize) * cards);
    EXPECT_EQ(outcome.total_copied(), Bytes(16) * cards);
  }
}

}  // namespace

}  // namespace tenon::evacuation
