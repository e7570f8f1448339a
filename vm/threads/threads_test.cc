#include <cstdint>
#include <thread>

#include "gtest/gtest.h"
#include "vm/locks/monitors.h"
#include "vm/objects/known.h"
#include "vm/testing/test_vm.h"
#include "vm/threads/java_thread.h"

namespace tenon::vm {
namespace {

// Its peers stay alive for as long as the gate is shut.
class Threads : public testing::Test {
 protected:
  void Shut() { LockObject(thread_, gate_); }
  void Open() { UnlockObject(thread_, gate_); }
  Peer AtGate(bool is_daemon = false) {
    return {"peer", [this](Thread& own) { LockObject(own, gate_); }, is_daemon};
  }

  template <typename Key>
  static Thread* Find(Key key) {
    Thread* found = nullptr;
    WithLiveThread(key, [&](Thread& thread) { found = &thread; });
    return found;
  }

  Thread& thread_ = MainThread();
  const Ref gate_ = NewObject();
};

TEST_F(Threads, AreCountedWhileTheyLiveAndThePeakStays) {
  ResetPeakThreadCount();
  const ThreadCounts before = CountThreads();
  {
    Shut();
    const Peer user = AtGate();
    const Peer daemon = AtGate(/*is_daemon=*/true);
    EXPECT_EQ(CountThreads().live, before.live + 2);
    EXPECT_EQ(CountThreads().daemons, before.daemons + 1);
    Open();
  }
  const ThreadCounts after = CountThreads();
  EXPECT_EQ(after.live, before.live);
  EXPECT_EQ(after.daemons, before.daemons);
  EXPECT_EQ(after.peak, before.live + 2);
  EXPECT_EQ(after.started, before.started + 2);
}

// The table by identifier is built at the first question, and kept up after.
TEST_F(Threads, AreFoundOnlyWhileTheyLive) {
  for (int round = 0; round < 2; ++round) {
    Shut();
    Peer peer = AtGate();
    const int64_t id = IdOfThread(peer.java_thread());
    const Thread* found = Find(peer.java_thread());
    EXPECT_TRUE(found != nullptr && found->carrier == peer.java_thread());
    EXPECT_EQ(Find(id), found);
    Open();
    peer.Join();
    EXPECT_FALSE(Find(peer.java_thread()));
    EXPECT_FALSE(Find(id));
  }
}

TEST_F(Threads, OneThatEndsHasGivenUpItsLocksWhenAJoinReturns) {
  Shut();
  const Peer peer = AtGate();
  Open();
  KnownMethod("java/lang/Thread", "join", "()V")
      .Call(thread_, Local(thread_, peer.java_thread()));
  EXPECT_EQ(StatusOfThread(peer.java_thread()), ThreadStatus::kTerminated);
  EXPECT_FALSE(gate_.header().is_locked());
}

TEST_F(Threads, StartOnlyOnce) {
  const Local java_thread(
      thread_, KnownMethod("java/lang/Thread", "<init>", "()V").New(thread_));
  StartJavaThread(thread_, java_thread);
  EXPECT_EQ(TakeThrown(), "");
  AwaitOtherUserThreads(thread_);
  EXPECT_EQ(StatusOfThread(*java_thread), ThreadStatus::kTerminated);
  StartJavaThread(thread_, java_thread);
  EXPECT_EQ(TakeThrown(), "IllegalThreadStateException");
}

TEST_F(Threads, TheEndDoesNotAwaitADaemon) {
  Shut();
  const Peer daemon = AtGate(/*is_daemon=*/true);
  daemon.AwaitStatus(ThreadStatus::kBlocked);
  AwaitOtherUserThreads(thread_);
  EXPECT_EQ(StatusOfThread(daemon.java_thread()), ThreadStatus::kBlocked);
  Open();
}

TEST_F(Threads, TheJdksOwnHaveNoOsThreadUntilOneIsLookedAt) {
  const Thread* finalizer = nullptr;
  ForEachThread([&](Thread& each) {
    if (NameOfThread(each.carrier) == "Finalizer") finalizer = &each;
  });
  ASSERT_TRUE(finalizer);
  const int64_t own_id = IdOfThread(thread_.carrier);
  WakeDormantThreads(thread_, {&own_id, 1});
  EXPECT_EQ(StatusOfThread(finalizer->carrier), ThreadStatus::kWaiting);
  EXPECT_EQ(finalizer->os_id, 0);
  WakeDormantThreads(thread_, {});
  const SafeScope safe(thread_);
  while (finalizer->os_id == 0) std::this_thread::yield();
}

}  // namespace
}  // namespace tenon::vm
