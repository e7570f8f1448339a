#include <atomic>
#include <cstdint>
#include <map>
#include <string>

#include "gtest/gtest.h"
#include "vm/diagnostics/heap_walk.h"
#include "vm/diagnostics/thread_dump.h"
#include "vm/diagnostics/thread_snapshot.h"
#include "vm/locks/monitors.h"
#include "vm/objects/known.h"
#include "vm/objects/objects.h"
#include "vm/testing/test_vm.h"
#include "vm/threads/java_thread.h"

namespace tenon::vm {
namespace {

using classfile::U2;

TEST(HeapWalk, VisitsOnceWhatIsReachableEvenWeakly) {
  Thread& thread = MainThread();
  const Local ring(thread, NewArrayOf(thread, JdkClass("java/lang/Object"), 3));
  const Ref referent = NewObject();
  const Ref garbage = NewObject();
  const Ref weak = KnownMethod("java/lang/ref/WeakReference", "<init>",
                               "(Ljava/lang/Object;)V")
                       .New(thread, Handle(&referent));
  SetElement(*ring, 0, *ring);
  SetElement(*ring, 1, weak);
  SetElement(*ring, 2, weak);
  std::map<uint64_t, int> visits;
  const StoppedWorld stopped(thread, "Test");
  WalkHeap([&](Ref object) { ++visits[object.bits()]; });
  for (const Ref object : {*ring, weak, referent}) {
    EXPECT_EQ(visits[object.bits()], 1);
  }
  EXPECT_EQ(visits[garbage.bits()], 0);
}

TEST(ThreadDump, AnActivationShowsAsMuchOfItsSourceAsIsKnown) {
  using enum classfile::Opcode;
  classfile::ClassBuilder builder("p/A");
  builder.AddMethod({.name = "bare", .code = {kReturn}});
  builder.AddMethod({.name = "foreign", .flags = classfile::kAccNative});
  builder.AddMethod(
      {.name = "lined",
       .code = {kNop, kNop, kReturn},
       .code_attributes = {builder.Attribute(
           "LineNumberTable", {U2(2), U2(2), U2(20), U2(0), U2(10)})}});
  EXPECT_EQ(DescribeActivation({&Define(builder)->methods[2]}),
            "p.A.lined(Unknown Source)");
  builder.AddAttribute("SourceFile", U2(builder.Utf8("A.java")));
  const std::span<Method> methods = Define(builder)->methods;
  EXPECT_EQ(DescribeActivation({&methods[0]}), "p.A.bare(A.java)");
  EXPECT_EQ(DescribeActivation({&methods[1]}), "p.A.foreign(Native Method)");
  EXPECT_EQ(DescribeActivation({&methods[2], 1}), "p.A.lined(A.java:10)");
}

TEST(ThreadSnapshots, KnowWhoBlocksAThreadAndWhatItHolds) {
  Thread& thread = MainThread();
  const Ref held = NewObject();
  const Ref wanted = NewObject();
  LockObject(thread, wanted);
  const Peer peer("peer", [&](Thread& own) {
    LockObject(own, held);
    LockObject(own, wanted);
  });
  peer.AwaitStatus(ThreadStatus::kBlocked);
  const int64_t ids[] = {IdOfThread(peer.java_thread()), INT64_MAX};
  const ThreadSnapshots snapshots(thread, {.ids = ids});
  UnlockObject(thread, wanted);

  ASSERT_EQ(snapshots.all().size(), 1);
  const ThreadSnapshot& snapshot = snapshots.all().front();
  EXPECT_EQ(*snapshot.blocker, wanted);
  EXPECT_EQ(*snapshot.blocker_owner, thread.carrier);
  ASSERT_EQ(snapshot.monitors.size(), 1);
  EXPECT_EQ(*snapshot.monitors[0].object, held);
  EXPECT_EQ(snapshot.monitors[0].depth, -1);
  EXPECT_TRUE(snapshots.Deadlocks(true).empty());
}

TEST(ThreadSnapshots, ADeadlockLeavesOutAThreadThatOnlyWaitsForIt) {
  Thread& thread = MainThread();
  // The peers can never end, so they and all that they use are kept for good.
  static const Peer* peers[3];
  static const Ref locks[] = {NewObject(), NewObject(), NewObject()};
  static std::atomic<int> holders = 0;
  const auto start = [](const char* name, int own_lock, int next_lock) {
    peers[own_lock] = new Peer(name, [=](Thread& own) {
      LockObject(own, locks[own_lock]);
      for (++holders; holders < 3; own.Poll()) std::this_thread::yield();
      LockObject(own, locks[next_lock]);
    });
  };
  start("outsider", 0, 1);
  start("first", 1, 2);
  start("second", 2, 1);
  for (const Peer* peer : peers) peer->AwaitStatus(ThreadStatus::kBlocked);

  const ThreadSnapshots snapshots(thread, ThreadSnapshots::Wanted());
  std::string names;
  for (const ThreadSnapshots::Cycle& cycle : snapshots.Deadlocks(false)) {
    for (const ThreadSnapshot* member : cycle) {
      names += NameOfThread(*member->java_thread) + " ";
    }
    names += "| ";
  }
  EXPECT_EQ(names, "first second | ");
  EXPECT_TRUE(
      DescribeAllThreads(thread, false).ends_with("Found 1 deadlock.\n\n"));
}

}  // namespace
}  // namespace tenon::vm
