#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <random>
#include <vector>

#include "collectors/generational/testing/fake_runtime.h"
#include "gtest/gtest.h"

namespace tenon::collectors {

namespace {

using heap::Offset;
using enum heap::FakeClass;
using Client = heap::FakeClient<heap::ScaledSlot>;
using Runtime = FakeRuntime<Client>;

class Deduplication : public testing::Test {
 protected:
  void NewText(size_t root, uint32_t contents) {
    runtime_.SetRoot(root, runtime_.New(kRecord, 1, Client::kTextId));
    runtime_.NewInto(root, 0, kBytes, 20, contents);
  }
  Offset LeafOf(size_t root) const {
    return runtime_.Get(runtime_.Root(root), 0);
  }

  Runtime runtime_{{.max_heap_size = MiB(16),
                    .workers = 2,
                    .concurrent_workers = 0,
                    .marking_threshold_percentage = 0,
                    .max_tenuring_age = 0,
                    .deduplicate = true,
                    .verify = true}};
};

TEST_F(Deduplication, AFullCollectionSharesEqualLeavesUnlessPinned) {
  for (const uint32_t root : {0, 1, 2}) NewText(root, root / 2);
  runtime_.Full();
  NewText(3, 0);
  runtime_.heap->Pin(LeafOf(3));
  runtime_.Full();
  EXPECT_EQ(LeafOf(0), LeafOf(1));
  EXPECT_NE(LeafOf(0), LeafOf(2));
  EXPECT_NE(LeafOf(0), LeafOf(3));
}

// Leaves die, move and are found again in every phase of a cycle.
TEST_F(Deduplication, TheTableFollowsTheOldGeneration) {
  std::minstd_rand random(runtime_.client.roots.size());
  std::vector<uint32_t> contents(8);
  for (uint32_t round = 0; round < 500; ++round) {
    const size_t root = round < 8 ? round : random() % contents.size();
    NewText(root, contents[root] = random() % 12);
    round % 100 == 99 ? runtime_.Full() : runtime_.Young();
    for (size_t i = 0; i < std::min<size_t>(round, contents.size()); ++i) {
      ASSERT_EQ(runtime_.IdOf(LeafOf(i)), contents[i]);
      ASSERT_EQ(LeafOf(i) == LeafOf(root), contents[i] == contents[root]);
    }
  }
}

// A young collection may free such a leaf, and knows its referrers by their
// cards alone.
TEST_F(Deduplication, LeavesThatAreWatchedAreNotShared) {
  for (const size_t root : {0, 1}) {
    runtime_.SetRoot(root, runtime_.New(kRecord, 1, Client::kTextId));
    runtime_.NewInto(root, 0, kBytes, KiB(200).count(), 7);
  }
  for (int i = 0; i < 40; ++i) runtime_.Young();
  ASSERT_TRUE(runtime_.heap->RegionOf(LeafOf(0)).is_watched);
  EXPECT_NE(LeafOf(0), LeafOf(1));
}

}  // namespace

}  // namespace tenon::collectors
