#include <cstdint>

#include "collectors/generational/testing/fake_runtime.h"
#include "gtest/gtest.h"

namespace tenon::collectors {

namespace {

using heap::Offset;
using heap::RegionKind;
using enum heap::FakeClass;
using Client = heap::FakeClient<heap::ScaledSlot>;

// The parameter says whether a full collection makes objects old.
class OldLargeObjects : public testing::TestWithParam<bool> {
 protected:
  static constexpr uint32_t kHolderSlots = 2000;

  // Root 0 gets an old array, whose first slot alone holds a large old one.
  void SetUp() override {
    runtime_.SetRoot(0, runtime_.New(kArray, kHolderSlots));
    runtime_.NewInto(0, 0, kArray, 100'000, 7);
    GetParam() ? runtime_.Full() : runtime_.Young();
    ASSERT_EQ(runtime_.KindOf(runtime_.Root(0)), RegionKind::kOld);
    ASSERT_EQ(runtime_.KindOf(Large()), RegionKind::kOldHumongous);
  }
  Offset Large() const { return runtime_.Get(runtime_.Root(0), 0); }
  bool SurvivesYoungCollections(Offset large) {
    for (int i = 0; i < 3; ++i) runtime_.Young();
    return runtime_.KindOf(large) == RegionKind::kOldHumongous;
  }

  FakeRuntime<Client> runtime_{{.max_heap_size = MiB(8),
                                .workers = 2,
                                .max_tenuring_age = 0,
                                .verify = true}};
};

TEST_P(OldLargeObjects, GoAtTheFirstYoungCollectionAfterTheirDeath) {
  const Offset large = Large();
  EXPECT_TRUE(SurvivesYoungCollections(large));
  runtime_.Set(runtime_.Root(0), 0, {});
  runtime_.Young();
  EXPECT_EQ(runtime_.KindOf(large), RegionKind::kFree);
}

TEST_P(OldLargeObjects, LiveByAnyKindOfReferrer) {
  const Offset large = Large();
  runtime_.SetRoot(1, large);
  runtime_.Set(runtime_.Root(0), 0, {});
  EXPECT_TRUE(SurvivesYoungCollections(large));

  runtime_.Set(runtime_.NewInto(0, 1, kRecord, 1), 0, large);
  runtime_.SetRoot(1, {});
  EXPECT_TRUE(SurvivesYoungCollections(large));

  runtime_.Set(runtime_.Root(0), kHolderSlots - 1, large);
  runtime_.Set(runtime_.Get(runtime_.Root(0), 1), 0, {});
  EXPECT_TRUE(SurvivesYoungCollections(large));
}

TEST_P(OldLargeObjects, KeepTheYoungObjectsThatTheyHold) {
  const Offset young = runtime_.New(kBytes, 8, 9);
  runtime_.Set(Large(), 99'999, young);
  runtime_.Young();
  EXPECT_EQ(runtime_.IdOf(runtime_.Get(Large(), 99'999)), 9U);
}

TEST_P(OldLargeObjects, WithManyReferrersCostAYoungCollectionNothing) {
  const Offset large = Large();
  for (uint32_t i = 1; i < kHolderSlots; ++i) {
    runtime_.Set(runtime_.Root(0), i, large);
  }
  EXPECT_TRUE(SurvivesYoungCollections(large));
  EXPECT_FALSE(runtime_.heap->RegionOf(large).is_watched);
}

INSTANTIATE_TEST_SUITE_P(Promoted, OldLargeObjects, testing::Bool());

}  // namespace

}  // namespace tenon::collectors
