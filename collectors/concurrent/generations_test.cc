// Young cycles, and old markings between them. As in phases_test.cc, no
// collector thread runs, and the verifier checks each cycle.

#include <cstdint>
#include <memory>
#include <vector>

#include "collectors/concurrent/generation_policy.h"
#include "collectors/concurrent/testing/fake_runtime.h"
#include "gtest/gtest.h"

namespace tenon::collectors::concurrent {

namespace {

using barriers::kWeakAccess;
using heap::Offset;
using Slot = heap::ScaledSlot;
using enum heap::FakeClass;
using enum Phase;
using enum Scope;

constexpr Phase kPhases[] = {kMarking,    kTraced,   kClearing, kCleared,
                             kEvacuating, kUpdating, kUpdated,  kIdle};

// Local 0 is an old record, the holder.
class Generations : public testing::Test,
                    public FakeRuntime<Slot>,
                    public FakeThread<Slot> {
 protected:
  Generations()
      : FakeRuntime(
            {.max_heap_size = MiB(8), .concurrent_workers = 0, .verify = true}),
        FakeThread(static_cast<FakeRuntime&>(*this)) {
    testing::GTEST_FLAG(death_test_style) = "threadsafe";
    SetLocal(0, New(kRecord, 8));
    PromoteAll();
  }

  Slot* Field(size_t index) const { return SlotOf(Local(0), index); }
  Slot* Child(size_t field) const { return SlotOf(Load(Field(field)), 0); }
  Offset NewInto(size_t field, heap::FakeClass klass, size_t length,
                 uint32_t id) {
    const Offset object = New(klass, length, id);
    Store(Field(field), object);
    return object;
  }
  // The child has the next id, and no other path.
  void NewParent(size_t field, heap::FakeClass klass, uint32_t id) {
    NewInto(field, klass, 1, id);
    const Offset child = New(kRecord, 1, id + 1);
    Store(Child(field), child);
  }

  void AdvanceTo(Phase phase, Scope scope = kYoung) {
    ConcurrentTestPeer::AdvanceTo(collector, phase, scope);
  }
  void Run(Scope scope) { AdvanceTo(kIdle, scope); }
  void PromoteAll() {
    Run(kYoung);
    Run(kYoung);
  }
  void TraceOld() { ConcurrentTestPeer::TraceOld(collector); }
  bool IsYoung(Offset object) const {
    return ConcurrentTestPeer::IsYoung(collector, object);
  }
};

TEST_F(Generations, AnObjectSurvivesOnceAndIsThenPromotedForGood) {
  const Offset holder = Local(0);
  ASSERT_FALSE(IsYoung(holder));
  const Offset born = NewInto(0, kBytes, 8, 7);
  Run(kYoung);
  EXPECT_TRUE(heap->RegionOf(born).is_free());
  EXPECT_TRUE(IsYoung(Load(Field(0))));
  Run(kYoung);
  const Offset old = Load(Field(0));
  EXPECT_FALSE(IsYoung(old));
  Run(kYoung);
  EXPECT_EQ(Load(Field(0)), old);
  EXPECT_EQ(IdOf(old), 7U);
  EXPECT_EQ(Local(0), holder);
  EXPECT_FALSE(heap->cards().IsDirty(holder));
}

TEST_F(Generations, AYoungCycleReadsNoOldObjectOnACleanCard) {
  NewInto(0, kBytes, 8, 7);
  PromoteAll();
  options.verify = false;
  client.interruption = [] { ADD_FAILURE(); };
  SetLocal(1, New(kRecord, 1));
  Run(kYoung);
  client.interruption = nullptr;
}

TEST_F(Generations, AStoreInAnyPhaseIsRemembered) {
  for (const Phase phase : kPhases) {
    // Its holder is promoted by this very cycle.
    NewInto(1, kRecord, 1, 1);
    Run(kYoung);
    SetLocal(1, New(kBytes, 8, 7));
    AdvanceTo(phase);
    Store(Field(0), Local(1));
    SetLocal(1, Offset());
    const Offset newer = New(kBytes, 8, 8);
    Store(Child(1), newer);
    for (int i = 0; i < 3; ++i) Run(kYoung);
    EXPECT_EQ(IdOf(Load(Field(0))), 7U);
    EXPECT_EQ(IdOf(Load(Child(1))), 8U);
  }
}

TEST_F(Generations, FullRegionsAndHumongousArraysArePromotedInPlace) {
  constexpr size_t kLength = 100'000;
  const Offset array = NewInto(0, kArray, kLength, 1);
  for (size_t i = 0; i < 400; ++i) {
    const Offset element = New(kRecord, 100);
    Store(SlotOf(array, i), element);
  }
  const Offset middle = Load(SlotOf(array, 200));
  PromoteAll();
  EXPECT_EQ(Load(Field(0)), array);
  EXPECT_EQ(Load(SlotOf(array, 200)), middle);
  EXPECT_FALSE(IsYoung(array) || IsYoung(middle));

  Store(SlotOf(array, kLength - 1), New(kBytes, 8, 7));
  Store(SlotOf(middle, 99), New(kBytes, 8, 8));
  PromoteAll();
  EXPECT_EQ(IdOf(Load(SlotOf(array, kLength - 1))), 7U);
  EXPECT_EQ(IdOf(Load(SlotOf(middle, 99))), 8U);
}

TEST_F(Generations, OnlyAnOldMarkingClearsReferencesToOldObjects) {
  NewParent(0, kWeakReference, 10);
  SetLocal(1, Load(Child(0)));
  PromoteAll();
  SetLocal(1, Offset());
  NewParent(1, kWeakReference, 20);
  Run(kOldStart);
  TraceOld();
  EXPECT_EQ(client.enqueued, std::vector<uint32_t>{20});
  Run(kYoung);
  AdvanceTo(kOldClearing, kMixed);
  EXPECT_TRUE(Load(Child(0), kWeakAccess).is_null());
  AdvanceTo(kIdle);
  EXPECT_EQ(client.enqueued, (std::vector<uint32_t>{20, 10}));
}

// In each phase of the cycle that begins the marking, and of a later one.
TEST_F(Generations, AnOldMarkingFindsWhatIsHiddenDuringYoungCycles) {
  for (const bool is_later : {false, true}) {
    for (const Phase phase : kPhases) {
      NewInto(0, kBytes, 8, 7);
      NewParent(1, kWeakReference, 10);
      SetLocal(1, Load(Child(1)));
      SetLocal(2, New(kBytes, 8, 8));
      SetLocal(3, New(kBytes, 8, 9));
      PromoteAll();
      // Only young objects lead to these two old ones.
      for (const size_t i : {2, 3}) {
        NewInto(i, kRecord, 1, 0);
        Store(Child(i), Local(i));
      }
      for (const size_t i : {1, 2, 3}) SetLocal(i, Offset());

      if (is_later) Run(kOldStart);
      AdvanceTo(phase, is_later ? kYoung : kOldStart);
      SetLocal(1, Load(Field(0)));
      Store(Field(0), Offset());
      SetLocal(2, Load(Child(2)));
      Store(Child(2), Offset());
      SetLocal(3, Load(Child(1), kWeakAccess));
      Run(kYoung);
      TraceOld();
      Run(kMixed);
      EXPECT_EQ(IdOf(Local(1)), 7U);
      EXPECT_EQ(IdOf(Local(2)), 8U);
      EXPECT_EQ(IdOf(Load(Child(3))), 9U);
      EXPECT_EQ(Load(Child(1), kWeakAccess), Local(3));
    }
  }
}

TEST_F(Generations, AMixedCycleCompactsOldRegionsAndForgetsTheirDead) {
  constexpr size_t kObjects = 2000;
  NewInto(0, kArray, kObjects, 1);
  for (uint32_t i = 0; i < kObjects; ++i) {
    const Offset element = New(kRecord, 100, i);
    Store(SlotOf(Load(Field(0)), i), element);
  }
  PromoteAll();
  const Bytes before = heap->used();
  for (size_t i = 0; i < kObjects; ++i) {
    Slot* const element = SlotOf(Load(Field(0)), i);
    if (i % 8 != 0) Store(element, Offset());
  }
  Run(kOldStart);
  TraceOld();
  const Offset young = New(kBytes, 8, 7);
  Store(SlotOf(Load(Child(0)), 0), young);
  Run(kMixed);
  EXPECT_LT(heap->used(), before / 2);
  PromoteAll();
  EXPECT_EQ(IdOf(Load(SlotOf(Load(Child(0)), 0))), 7U);
  EXPECT_EQ(IdOf(Load(SlotOf(Load(Field(0)), 800))), 800U);
}

// A young cycle cannot know that the old half of the ring is dead.
TEST_F(Generations, ARequestAbandonsTheOldMarkingAndJudgesAllAtOnce) {
  NewParent(0, kWeakReference, 10);
  SetLocal(1, Load(Child(0)));
  PromoteAll();
  const Offset young = New(kRecord, 1);
  Store(SlotOf(young, 0), Local(1));
  Store(SlotOf(Local(1), 0), young);
  Run(kOldStart);
  TraceOld();
  SetLocal(1, Offset());
  collector.Collect("Test");
  EXPECT_EQ(client.enqueued, std::vector<uint32_t>{10});
}

TEST_F(Generations, AFullCollectionAbandonsTheOldMarkingAndLeavesAllOld) {
  NewParent(0, kRecord, 10);
  Run(kOldStart);
  for (int i = 0; i < 10'000; ++i) ASSERT_FALSE(New(kBytes, 1000).is_null());
  EXPECT_FALSE(IsYoung(Load(Child(0))));
  const Offset young = New(kBytes, 8, 7);
  Store(SlotOf(Load(Child(0)), 0), young);
  Run(kOldStart);
  Run(kMixed);
  EXPECT_EQ(IdOf(Load(SlotOf(Load(Child(0)), 0))), 7U);
}

TEST_F(Generations, VerifierCatchesAStoreWithoutItsCard) {
  *Field(0) = Encode(New(kBytes, 8, 7));
  EXPECT_DEATH(Run(kYoung), "missed by the marking");
}

}  // namespace

}  // namespace tenon::collectors::concurrent
