#include "base/spares.h"

#include <atomic>
#include <set>
#include <thread>
#include <vector>

#include "base/mutex.h"
#include "gtest/gtest.h"

namespace tenon {
namespace {

// A Spares must outlive its users, so the tests' own thread is never one.
template <typename Work>
void OnAnotherThread(const Work& work) {
  std::thread(work).join();
}

TEST(Spares, AThreadThatEndsLeavesAllToTheOthers) {
  Spares spares;
  std::vector<char> things(Spares::kBatch * 5 + 3);
  OnAnotherThread([&] {
    EXPECT_EQ(spares.TryTake(), nullptr);
    for (char& thing : things) spares.GiveBack(&thing);
  });
  std::multiset<void*> taken;
  OnAnotherThread([&] {
    while (void* thing = spares.TryTake()) taken.insert(thing);
  });
  EXPECT_EQ(taken.size(), things.size());
  for (char& thing : things) EXPECT_EQ(taken.count(&thing), 1U);
}

TEST(Spares, TakingAsManyAsAreGivenBackNeedsNoLock) {
  static std::atomic<int> locks = 0;
  Spares spares;
  OnAnotherThread([&] {
    char thing = 0;
    spares.GiveBack(&thing);
    Mutex::Observe([](const void* /*site*/) { ++locks; });
    for (int i = 0; i < 1000; ++i) spares.GiveBack(spares.TryTake());
    EXPECT_EQ(locks, 0);
    EXPECT_EQ(spares.TryTake(), &thing);
    EXPECT_EQ(spares.TryTake(), nullptr);
    EXPECT_EQ(locks, 1);
    Mutex::Observe(nullptr);
  });
}

}  // namespace
}  // namespace tenon
