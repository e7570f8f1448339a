#include "heap/snapshot.h"

#include <algorithm>
#include <atomic>
#include <memory>
#include <thread>
#include <vector>

#include "gtest/gtest.h"
#include "heap/heap.h"

namespace tenon::heap {

namespace {

class SnapshotTest : public testing::Test {
 protected:
  SnapshotTest() {
    snapshot_.LimitAt(region_.begin) = region_.end;
    for (Offset object = region_.begin; object < region_.end;
         object += Bytes(kWordSize)) {
      objects_.push_back(object);
    }
  }

  const std::unique_ptr<Heap> heap_ = Heap::Create({.capacity = MiB(8)});
  Snapshot& snapshot_ = heap_->snapshot();
  const Extent region_ =
      heap_->Claim(RegionKind::kOld, heap_->region_size()).extent;
  std::vector<Offset> objects_;
};

TEST_F(SnapshotTest, WhatRacingThreadsKeepIsTakenOnce) {
  constexpr int kThreads = 4;
  std::atomic<int> running = kThreads;
  std::vector<std::jthread> threads;
  threads.reserve(kThreads);
  for (int i = 0; i < kThreads; ++i) {
    threads.emplace_back([&] {
      for (const Offset object : objects_) snapshot_.Keep(object);
      --running;
    });
  }
  std::vector<Offset> taken;
  while (running != 0 || snapshot_.MayHaveKept()) {
    const std::vector<Offset> more = snapshot_.TakeKept();
    taken.insert(taken.end(), more.begin(), more.end());
  }
  std::ranges::sort(taken);
  EXPECT_EQ(taken, objects_);
}

TEST_F(SnapshotTest, AThreadThatHasEndedLeavesWhatItKept) {
  std::thread([&] { snapshot_.Keep(objects_[0]); }).join();
  EXPECT_TRUE(snapshot_.MayHaveKept());
  EXPECT_EQ(snapshot_.TakeKept(), std::vector{objects_[0]});
  EXPECT_FALSE(snapshot_.MayHaveKept());
}

TEST_F(SnapshotTest, AMarkingSeesNothingOfTheOneBefore) {
  snapshot_.Keep(objects_[0]);
  snapshot_.DropKept();
  snapshot_.Keep(objects_[1]);
  EXPECT_EQ(snapshot_.TakeKept(), std::vector{objects_[1]});
}

}  // namespace

}  // namespace tenon::heap
