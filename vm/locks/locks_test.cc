#include <algorithm>
#include <cstdint>
#include <deque>
#include <string>
#include <thread>
#include <vector>

#include "gtest/gtest.h"
#include "vm/locks/monitors.h"
#include "vm/locks/thread_status.h"
#include "vm/locks/wait_queues.h"
#include "vm/testing/test_vm.h"

namespace tenon::vm {
namespace {

constexpr char kNotOwner[] =
    "IllegalMonitorStateException: current thread is not owner";

class Locks : public testing::Test {
 protected:
  // A waiter with no thread. It adds its name to `events_` when it is woken,
  // and "+" too when it is notified.
  class Dummy final : public Waiter {
   public:
    Dummy(Locks& test, char name, Ref object, bool is_unmounted = false)
        : Waiter(is_unmounted), test_(test), name_(name), object_(object) {}

    Ref object() const override { return object_; }

   private:
    void OnNotified() override { test_.events_ += {'+', name_}; }
    void Wake() override { test_.events_ += name_; }

    Locks& test_;
    char name_;
    Ref object_;
  };

  void TearDown() override {
    EXPECT_EQ(thread_.locks.top, thread_.locks.bottom);
    EXPECT_EQ(TakeThrown(), "");
  }

  WaitQueues QueuesOf(Ref object) { return {thread_, object}; }
  // Does for the lock what a woken contender does, and unlocks it.
  void PassThrough(Waiter& woken) {
    ASSERT_TRUE(AcquireOrQueue(thread_, woken));
    thread_.locks.Push({woken.object(), 0});
    UnlockObject(thread_, woken.object());
  }

  Thread& thread_ = MainThread();
  const Ref a_ = NewObject();
  const Ref b_ = NewObject();
  std::string events_;
};

TEST_F(Locks, TheLastUnlockFreesAnObjectInWhateverOrderTheyCome) {
  for (const Ref object : {a_, b_, a_}) LockObject(thread_, object);
  UnlockObject(thread_, b_);
  EXPECT_FALSE(b_.header().is_locked());
  UnlockObject(thread_, a_);
  EXPECT_TRUE(HoldsLock(thread_, a_));
  UnlockObject(thread_, a_);
  EXPECT_FALSE(a_.header().is_locked());
  EXPECT_FALSE(UnlockObject(thread_, a_));
  EXPECT_EQ(TakeThrown(), kNotOwner);
}

TEST_F(Locks, AnUnstructuredLockOutlivesTheFrameThatHadTheObjectFirst) {
  LockObject(thread_, a_);
  LockObjectUnstructured(thread_, a_);
  LockObjectUnstructured(thread_, b_);
  UnlockNewest(thread_, 1);
  EXPECT_TRUE(HoldsLock(thread_, a_));
  EXPECT_TRUE(HoldsLock(thread_, b_));
  UnlockObjectUnstructured(thread_, a_);
  UnlockObjectUnstructured(thread_, b_);
  EXPECT_FALSE(a_.header().is_locked());
}

TEST_F(Locks, AFrameInheritsTheLockFromAnUnstructuredOne) {
  LockObjectUnstructured(thread_, a_);
  LockObject(thread_, a_);
  UnlockObjectUnstructured(thread_, a_);
  EXPECT_TRUE(HoldsLock(thread_, a_));
  UnlockNewest(thread_, 1);
  EXPECT_FALSE(a_.header().is_locked());
}

TEST_F(Locks, ADeepLockStackIsNotMisledByWhereAnObjectOnceWas) {
  std::vector<Ref> objects(200);
  std::ranges::generate(objects, NewObject);
  for (const Ref object : objects) LockObject(thread_, object);
  for (const Ref object : objects) ASSERT_TRUE(HoldsLock(thread_, object));
  UnlockObject(thread_, objects[5]);
  // It ends without unlocking, once it is let through.
  LockObject(thread_, a_);
  const Peer other("other", [&](Thread& own) {
    LockObject(own, objects[5]);
    LockObject(own, a_);
  });
  other.AwaitStatus(ThreadStatus::kBlocked);
  for (const Ref object : objects) {
    EXPECT_EQ(HoldsLock(thread_, object), object != objects[5]);
  }
  UnlockNewest(thread_, objects.size());
}

TEST_F(Locks, NobodyQueuesForALockThatHasComeFree) {
  Dummy late(*this, 'x', a_);
  EXPECT_FALSE(QueuesOf(a_).AwaitLock(late));
  QueuesOf(a_).WakeContenders();
  EXPECT_EQ(events_, "");
}

TEST_F(Locks, AnUnlockWakesTheOldestContenderOfEachKindAndNoMoreUntilOneHasIt) {
  Dummy x(*this, 'x', a_);
  Dummy y(*this, 'y', a_);
  Dummy v(*this, 'v', a_, /*is_unmounted=*/true);
  LockObject(thread_, a_);
  for (Dummy* waiter : {&x, &y, &v}) {
    EXPECT_FALSE(AcquireOrQueue(thread_, *waiter));
  }
  UnlockObject(thread_, a_);
  EXPECT_EQ(events_, "xv");
  LockObject(thread_, a_);
  UnlockObject(thread_, a_);
  EXPECT_EQ(y.state(), Waiter::State::kAwaitingLock);
  PassThrough(x);
  EXPECT_EQ(events_, "xvy");
  EXPECT_FALSE(a_.header().is_contended());
}

TEST_F(Locks, NotifiedWaitersBecomeContendersInOrder) {
  Dummy x(*this, 'x', a_);
  Dummy y(*this, 'y', a_);
  Dummy z(*this, 'z', a_);
  for (Dummy* waiter : {&x, &y, &z}) QueuesOf(a_).AwaitNotify(*waiter);
  QueuesOf(a_).StopAwaitingNotify(y);
  LockObject(thread_, a_);
  NotifyOne(thread_, a_);
  EXPECT_EQ(events_, "+x");
  QueuesOf(a_).StopAwaitingNotify(x);  // Too late.
  NotifyAll(thread_, a_);
  UnlockObject(thread_, a_);
  PassThrough(x);
  EXPECT_EQ(events_, "+x+zxz");
  EXPECT_TRUE(x.was_notified());
  EXPECT_FALSE(y.was_notified());
}

TEST_F(Locks, ObjectsWithOneHashHaveTheirOwnQueues) {
  for (const Ref object : {a_, b_}) {
    object.header_word() = object.header().WithHash(42).bits();
  }
  Dummy x(*this, 'x', a_);
  Dummy y(*this, 'y', b_);
  QueuesOf(a_).AwaitNotify(x);
  QueuesOf(b_).AwaitNotify(y);
  for (const Ref object : {b_, a_}) {
    LockObject(thread_, object);
    NotifyAll(thread_, object);
    UnlockObject(thread_, object);
  }
  EXPECT_EQ(events_, "+yy+xx");
}

TEST_F(Locks, ThreadsExcludeEachOther) {
  constexpr int kRounds = 300;
  int count = 0;
  std::deque<Peer> peers;
  for (int i = 0; i < 4; ++i) {
    peers.emplace_back("counter", [&](Thread& own) {
      for (int round = 0; round < kRounds; ++round) {
        const ObjectLock lock(own, Handle(&a_));
        const int seen = count;
        std::this_thread::yield();
        count = seen + 1;
      }
    });
  }
  peers.clear();
  EXPECT_EQ(count, 4 * kRounds);
}

TEST_F(Locks, AWaitGivesUpEveryLevelAndGetsThemBack) {
  const Peer waiter("waiter", [&](Thread& own) {
    LockObject(own, a_);
    LockObject(own, a_);
    SleepUntilNotified(own, a_, INT64_MAX);
    EXPECT_TRUE(UnlockObject(own, a_) && UnlockObject(own, a_));
  });
  waiter.AwaitStatus(ThreadStatus::kTimedWaiting);
  const ObjectLock lock(thread_, Handle(&a_));
  NotifyOne(thread_, a_);
  waiter.AwaitStatus(ThreadStatus::kBlocked);
}

TEST_F(Locks, AnInterruptEndsAWaitButLosesNoNotification) {
  const auto wait = [&](Thread& own) {
    const ObjectLock lock(own, Handle(&a_));
    SleepUntilNotified(own, a_, 0);
    events_ += IsInterrupted(own) ? "[still interrupted]" : TakeThrown(own);
  };
  for (const bool is_notified : {false, true}) {
    const Peer waiter("waiter", wait);
    waiter.AwaitStatus(ThreadStatus::kWaiting);
    const ObjectLock lock(thread_, Handle(&a_));
    if (is_notified) NotifyOne(thread_, a_);
    waiter.Interrupt();
  }
  EXPECT_EQ(events_, "InterruptedException[still interrupted]");
}

TEST_F(Locks, OnlyTheOwnerMayWaitOrNotify) {
  const ObjectLock lock(thread_, Handle(&a_));
  const Peer other("other", [&](Thread& own) {
    EXPECT_FALSE(TryLock(own, a_));
    EXPECT_FALSE(MayWait(own, a_));
    EXPECT_EQ(TakeThrown(own), kNotOwner);
    NotifyAll(own, a_);
    EXPECT_EQ(TakeThrown(own), kNotOwner);
  });
}

}  // namespace
}  // namespace tenon::vm
