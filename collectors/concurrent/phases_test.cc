// Holds the collector at a named phase, and acts there. No collector thread
// runs, so each test has exactly one interleaving.

#include <cstdint>
#include <cstdio>
#include <functional>
#include <string>
#include <thread>
#include <vector>

#include "collectors/concurrent/testing/fake_runtime.h"
#include "gtest/gtest.h"

namespace tenon::collectors::concurrent {

namespace {

using barriers::kRootAccess;
using barriers::kWeakAccess;
using heap::Offset;
using Slot = heap::ScaledSlot;
using enum heap::FakeClass;
using enum Phase;

constexpr barriers::Access kWeakRoot = {
    .place = barriers::Place::kRoot, .strength = barriers::Strength::kPhantom};
constexpr barriers::Access kPeek = {.strength = barriers::Strength::kWeak,
                                    .peek = true};
constexpr Phase kBusyPhases[] = {kMarking,    kTraced,   kClearing, kCleared,
                                 kEvacuating, kUpdating, kUpdated};

class Lines final : public LogSink {
 public:
  void Write(const char* /*tags*/, const char* line) override {
    text_.append(line).push_back('\n');
  }
  bool Has(const char* part) const { return text_.find(part) != text_.npos; }
  void Clear() { text_.clear(); }

 private:
  std::string text_;
};

// Local 0 is a record, the holder. Its slots are the only paths to the objects
// that the tests watch, which therefore move only when somebody gets to them.
class Phases : public testing::Test,
               public FakeRuntime<Slot>,
               public FakeThread<Slot> {
 protected:
  Phases()
      : FakeRuntime(
            {.max_heap_size = MiB(8), .concurrent_workers = 0, .verify = true}),
        FakeThread(static_cast<FakeRuntime&>(*this)) {
    // A forked child has none of the collector's threads.
    testing::GTEST_FLAG(death_test_style) = "threadsafe";
    options.log = Log(&lines_);
    SetLocal(0, New(kRecord, 8));
  }

  Slot* Field(size_t index) const { return SlotOf(Local(0), index); }
  Offset NewInto(size_t field, heap::FakeClass klass, size_t length,
                 uint32_t id) {
    const Offset object = New(klass, length, id);
    Store(Field(field), object);
    return object;
  }
  // A reference in `field` whose referent has the next id, and no other path.
  void NewReference(size_t field, heap::FakeClass klass, uint32_t id) {
    NewInto(field, klass, 1, id);
    const Offset referent = New(kRecord, 1, id + 1);
    Store(Referent(field), referent);
  }
  Slot* Referent(size_t field) const { return SlotOf(Load(Field(field)), 0); }
  void AdvanceTo(Phase phase) {
    ConcurrentTestPeer::AdvanceTo(collector, phase, Scope::kWhole);
  }

  Lines lines_;
};

TEST_F(Phases, LoadMovesTheObjectAndHealsTheSlot) {
  const Offset from = NewInto(0, kBytes, 8, 7);
  const heap::Header header(At(from).header().WithHash(99).bits() |
                            heap::Header::kLocked | heap::Header::kContended);
  At(from).set_header(header);
  AdvanceTo(kEvacuating);
  ASSERT_EQ(Decode(*Field(0)), from);

  const Offset to = Load(Field(0));
  EXPECT_NE(to, from);
  EXPECT_EQ(Decode(*Field(0)), to);
  AdvanceTo(kIdle);
  EXPECT_EQ(Load(Field(0)), to);
  EXPECT_EQ(At(to).header(), header);
  EXPECT_TRUE(heap->RegionOf(from).is_free());
}

// The worker reads the header, then one mutator does, and then a second one
// copies, wins and writes. The other two have yet to swap.
TEST_F(Phases, WorkerAndTwoThreadsAgreeOnOneCopy) {
  const Offset from = NewInto(0, kBytes, 8, 7);
  Store(Field(1), from);
  Store(Field(2), from);
  AdvanceTo(kEvacuating);
  Offset first;
  Offset second;
  client.interruption = [&] {
    client.interruption = [&] {
      second = Load(Field(1));
      IdOf(second) = 8;
    };
    first = Load(Field(0));
  };
  AdvanceTo(kIdle);
  EXPECT_NE(second, from);
  EXPECT_EQ(first, second);
  EXPECT_EQ(Load(Field(2)), second);
  EXPECT_EQ(IdOf(second), 8U);
}

TEST_F(Phases, ThreadLosesToOneThatFindsNoRoom) {
  const Offset from = NewInto(0, kBytes, 8, 7);
  Store(Field(1), from);
  AdvanceTo(kEvacuating);
  client.interruption = [&] {
    heap->Pin(from);
    IdOf(Load(Field(1))) = 8;
    heap->Unpin(from);
  };
  EXPECT_EQ(Load(Field(0)), from);
  AdvanceTo(kIdle);
  EXPECT_EQ(IdOf(Load(Field(0))), 8U);
  EXPECT_FALSE(At(from).header().is_claimed());
}

TEST_F(Phases, HealingDoesNotUndoAStore) {
  NewInto(0, kBytes, 8, 7);
  AdvanceTo(kEvacuating);
  const Offset stored = New(kRecord, 0, 8);
  client.interruption = [&] { Store(Field(0), stored); };
  EXPECT_EQ(Load(Field(0)), stored);
  AdvanceTo(kIdle);
  EXPECT_EQ(IdOf(Load(Field(0))), 8U);
}

TEST_F(Phases, SwapNeverFailsFalsely) {
  for (const Phase phase : kBusyPhases) {
    Store(Field(1), NewInto(0, kBytes, 8, 7));
    AdvanceTo(phase);
    const Offset desired = New(kRecord, 0, 8);
    EXPECT_TRUE(Swap(Field(1), Load(Field(0)), desired));
    EXPECT_FALSE(Swap(Field(0), desired, desired));
    AdvanceTo(kIdle);
    EXPECT_EQ(IdOf(Load(Field(0))), 7U);
    EXPECT_EQ(IdOf(Load(Field(1))), 8U);
  }
}

TEST_F(Phases, SwapThatHealsSeesAnotherSwap) {
  Store(Field(1), NewInto(0, kBytes, 8, 7));
  AdvanceTo(kEvacuating);
  const Offset winner = New(kRecord, 0, 8);
  client.interruption = [&] {
    EXPECT_TRUE(Swap(Field(0), Load(Field(1)), winner));
  };
  EXPECT_TRUE(Swap(Field(0), winner, Offset()));
  AdvanceTo(kIdle);
  EXPECT_TRUE(Load(Field(0)).is_null());
}

// The verifier would find the new objects' slots in from-space.
TEST_F(Phases, CopyAndCloneSpreadNoFromSpace) {
  for (const Phase phase : kBusyPhases) {
    NewInto(0, kBytes, 8, 7);
    NewInto(1, kBytes, 8, 8);
    AdvanceTo(phase);
    SetLocal(1, New(kArray, 1));
    barriers.Copy(SlotOf(Local(1), 0), Field(0), 1);
    SetLocal(2, New(kRecord, 8));
    barriers.Clone(At(Local(2)), At(Local(0)), Shape(kRecord).SizeFor(8));
    AdvanceTo(kIdle);
    EXPECT_EQ(IdOf(Load(SlotOf(Local(1), 0))), 7U);
    EXPECT_EQ(IdOf(Load(SlotOf(Local(2), 1))), 8U);
  }
}

TEST_F(Phases, MarkingFindsWhatAThreadHides) {
  NewInto(0, kBytes, 8, 7);
  Store(&client.roots[0], New(kBytes, 8, 8), kRootAccess);
  AdvanceTo(kMarking);
  SetLocal(1, Load(Field(0)));
  SetLocal(2, Load(&client.roots[0], kRootAccess));
  Store(Field(0), Offset());
  Store(&client.roots[0], Offset(), kRootAccess);
  AdvanceTo(kIdle);
  EXPECT_EQ(IdOf(Local(1)), 7U);
  EXPECT_EQ(IdOf(Local(2)), 8U);
}

TEST_F(Phases, WeakLoadKeepsUntilMarkingEndsAndPeekDoesNot) {
  NewReference(0, kWeakReference, 10);
  NewReference(1, kWeakReference, 20);
  const Offset child = New(kBytes, 8, 12);
  Store(SlotOf(Load(Referent(0)), 0), child);
  AdvanceTo(kTraced);
  SetLocal(1, Load(Referent(0), kWeakAccess));
  EXPECT_FALSE(Load(Referent(1), kPeek).is_null());

  AdvanceTo(kClearing);
  EXPECT_FALSE(Decode(*Referent(1)).is_null());
  EXPECT_TRUE(Load(Referent(1), kWeakAccess).is_null());
  EXPECT_TRUE(Load(Referent(1), kPeek).is_null());

  AdvanceTo(kEvacuating);
  EXPECT_EQ(Load(Referent(0), kPeek), Local(1));
  AdvanceTo(kIdle);
  EXPECT_EQ(IdOf(Load(SlotOf(Local(1), 0))), 12U);
  EXPECT_EQ(client.enqueued, std::vector<uint32_t>{20});
}

TEST_F(Phases, WeakRootsAreDeniedClearedAndUpdated) {
  Store(&client.weak_roots[0], NewInto(0, kBytes, 8, 7), kWeakRoot);
  Store(&client.weak_roots[1], New(kBytes, 8, 8), kWeakRoot);
  AdvanceTo(kClearing);
  EXPECT_EQ(Load(&client.weak_roots[0], kWeakRoot), Load(Field(0)));
  EXPECT_TRUE(Load(&client.weak_roots[1], kWeakRoot).is_null());
  AdvanceTo(kIdle);
  EXPECT_EQ(Decode(client.weak_roots[0]), Load(Field(0)));
  EXPECT_TRUE(Decode(client.weak_roots[1]).is_null());
}

// While the revival is tracing the referent's child, a weak load finds nothing,
// and a load of a weak root waits and then gets the object.
TEST_F(Phases, RevivalIsHiddenFromWeakLoadsAndAwaitedByPhantomOnes) {
  NewReference(0, kFinalReference, 10);
  NewInto(1, kWeakReference, 1, 20);
  const Offset child = New(kBytes, 8, 12);
  Store(SlotOf(Load(Referent(0)), 0), child);
  Store(Referent(1), Load(Referent(0)));
  Store(&client.weak_roots[0], child, kWeakRoot);
  AdvanceTo(kTraced);

  std::thread loader;
  Offset loaded;
  client.interruption = [&] {
    EXPECT_TRUE(collector.barrier_support().is_reviving());
    EXPECT_TRUE(Load(Referent(1), kWeakAccess).is_null());
    loader = std::thread([&] {
      FakeThread<Slot> other(static_cast<FakeRuntime&>(*this));
      loaded = other.Load(&client.weak_roots[0], kWeakRoot);
    });
  };
  AdvanceTo(kCleared);
  loader.join();
  EXPECT_EQ(loaded, child);
  AdvanceTo(kIdle);
  EXPECT_EQ(client.enqueued, (std::vector<uint32_t>{20, 10}));
  EXPECT_EQ(IdOf(Load(Referent(0))), 11U);
}

TEST_F(Phases, PinnedObjectStaysWheneverItWasPinned) {
  for (const Phase phase : kBusyPhases) {
    NewInto(0, kBytes, 8, 7);
    AdvanceTo(phase);
    const Offset pinned = Load(Field(0));
    heap->Pin(pinned);
    AdvanceTo(kIdle);
    AdvanceTo(kIdle);
    EXPECT_EQ(Load(Field(0)), pinned);
    EXPECT_EQ(IdOf(pinned), 7U);
    heap->Unpin(pinned);
  }
}

TEST_F(Phases, ObjectsStayWhenMemoryRunsOutWhileEvacuating) {
  constexpr size_t kLength = 4000;
  options.stress_continuously = true;  // Or the set would be one that fits.
  const Offset from = NewInto(0, kBytes, kLength, 7);
  AdvanceTo(kCleared);
  while (heap->free_regions() != 0) {
    heap->Claim(heap::RegionKind::kEden, heap->region_size());
  }
  AdvanceTo(kEvacuating);
  ASSERT_TRUE(collector.barrier_support().IsInCollectionSet(from));
  SetLocal(1, Load(Field(0)));
  AdvanceTo(kIdle);
  EXPECT_EQ(Local(1), from);
  EXPECT_EQ(Shape::LengthOf(At(from)), kLength);
  EXPECT_FALSE(heap->RegionOf(from).is_free());

  AdvanceTo(kIdle);
  AdvanceTo(kIdle);
  EXPECT_NE(Local(1), from);
  EXPECT_EQ(IdOf(Local(1)), 7U);
}

TEST_F(Phases, HumongousArraysAreUpdatedInPlaceOrFreed) {
  constexpr size_t kLength = 100'000;
  const Offset dead = New(kArray, kLength);
  const Offset old = NewInto(0, kArray, kLength, 1);
  const Offset from = NewInto(2, kBytes, 8, 7);
  AdvanceTo(kMarking);
  const Offset young = NewInto(1, kArray, kLength, 2);
  for (const Offset array : {old, young}) {
    Store(SlotOf(array, kLength - 1), from);
  }
  AdvanceTo(kCleared);
  EXPECT_TRUE(heap->RegionOf(dead).is_free());
  AdvanceTo(kIdle);
  ASSERT_NE(Load(Field(2)), from);
  for (const Offset array : {old, young}) {
    EXPECT_EQ(Decode(*SlotOf(array, kLength - 1)), Load(Field(2)));
  }
}

TEST_F(Phases, ImmortalObjectsAreRoots) {
  const Offset immortal = heap::Heap::kImmortalBegin;
  ASSERT_TRUE(heap->ReserveImmortal(Shape(kRecord).SizeFor(2)));
  Shape(kRecord).Initialize(At(immortal), 1, 2);
  const Offset from = New(kBytes, 8, 7);
  Store(SlotOf(immortal, 1), from);
  AdvanceTo(kIdle);
  const Offset to = Decode(*SlotOf(immortal, 1));
  EXPECT_NE(to, from);
  EXPECT_EQ(IdOf(to), 7U);
}

TEST_F(Phases, ConstantsMoveInThePauseUnlessTheyAreTooMany) {
  const Offset from = New(kBytes, 8, 7);
  client.constants.push_back(Encode(from));
  AdvanceTo(kEvacuating);
  const Offset to = Decode(client.constants[0]);
  EXPECT_NE(to, from);
  AdvanceTo(kIdle);

  client.constants.resize(10'000, Encode(to));
  AdvanceTo(kIdle);
  EXPECT_EQ(Decode(client.constants.back()), to);
  EXPECT_EQ(IdOf(to), 7U);
}

TEST_F(Phases, AllocationFailureFinishesTheCycleFromAnyPhase) {
  NewInto(0, kBytes, 8, 7);
  bool has_compacted = false;
  for (const Phase phase : kBusyPhases) {
    for (int i = 0; i < 1000; ++i) New(kBytes, 1000);
    AdvanceTo(phase);
    lines_.Clear();
    while (!lines_.Has("Allocation Stall")) {
      ASSERT_FALSE(New(kBytes, 1000).is_null());
    }
    EXPECT_TRUE(lines_.Has("Concurrent Cycle"));
    // A cycle that has yet to free the garbage above makes room by itself.
    EXPECT_FALSE(phase < kCleared && lines_.Has("Pause Full"));
    has_compacted |= lines_.Has("Pause Full");
    EXPECT_EQ(IdOf(Load(Field(0))), 7U);
    collector.Collect("Test");
  }
  EXPECT_TRUE(has_compacted);
}

// The copies take over half of the free memory. An allocation that failed here
// would wait for ever for the step that it has interrupted.
TEST_F(Phases, ReserveShrinksAsTheCopiesAreMade) {
  constexpr size_t kObjects = 2100;
  SetLocal(1, New(kArray, kObjects));
  for (size_t i = 0; i < kObjects; ++i) {
    New(kBytes, 990);
    const Offset object = New(kBytes, 990);
    Store(SlotOf(Local(1), i), object);
  }
  AdvanceTo(kEvacuating);
  size_t allocations = 0;
  const std::function<void()> allocate = [&] {
    allocations += New(kBytes, 200).is_null() ? 0 : 1;
    client.interruption = allocate;
  };
  client.interruption = allocate;
  AdvanceTo(kUpdating);
  client.interruption = nullptr;
  EXPECT_GT(allocations, kObjects * 9 / 10);
}

TEST_F(Phases, SoftReferencesGoBeforeMemoryRunsOut) {
  NewReference(0, kSoftReference, 10);
  collector.Collect("Test");
  EXPECT_TRUE(client.enqueued.empty());
  for (Offset link; !(link = New(kRecord, 100)).is_null(); SetLocal(1, link)) {
    Store(SlotOf(link, 0), Local(1));
  }
  EXPECT_EQ(client.enqueued, std::vector<uint32_t>{10});
  EXPECT_GT(heap->used(), heap->capacity() / 100 * 97);

  SetLocal(1, Offset());
  EXPECT_FALSE(New(kBytes, MiB(6).count()).is_null());
}

TEST_F(Phases, DuplicateThatAThreadHasLoadedOutlivesItsSlot) {
  options.deduplicate = true;
  for (const size_t field : {0, 1}) {
    NewInto(field, kRecord, 1, FakeClient<Slot>::kTextId);
    const Offset leaf = New(kBytes, 8, 7);
    Store(Referent(field), leaf);
  }
  AdvanceTo(kMarking);
  SetLocal(1, Load(Referent(0)));
  SetLocal(2, Load(Referent(1)));
  AdvanceTo(kIdle);
  EXPECT_EQ(Load(Referent(0)), Load(Referent(1)));
  EXPECT_NE(Local(1), Local(2));
  EXPECT_EQ(IdOf(Local(1)), 7U);
  EXPECT_EQ(IdOf(Local(2)), 7U);
}

TEST_F(Phases, VerifierCatchesALoadWithoutItsBarrier) {
  NewInto(0, kBytes, 8, 7);
  AdvanceTo(kEvacuating);
  SetLocal(1, Decode(*Field(0)));
  EXPECT_DEATH(AdvanceTo(kIdle), "a thread holds from-space");
}

TEST_F(Phases, VerifierCatchesAStoreWithoutItsBarrier) {
  const Offset hidden = NewInto(0, kBytes, 8, 7);
  AdvanceTo(kMarking);
  SetLocal(1, hidden);
  *Field(0) = {};
  EXPECT_DEATH(AdvanceTo(kIdle), "missed by the marking");
}

}  // namespace

}  // namespace tenon::collectors::concurrent
