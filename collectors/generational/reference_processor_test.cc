#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "collectors/generational/testing/fake_runtime.h"
#include "gtest/gtest.h"

namespace tenon::collectors {

namespace {

using heap::Offset;
using enum heap::FakeClass;
using Client = heap::FakeClient<heap::ScaledSlot>;
using Runtime = FakeRuntime<Client>;
using Ids = std::vector<uint32_t>;

constinit const Options kSmall{
    .max_heap_size = MiB(8), .workers = 2, .verify = true};

// The parameter says whether collections are full ones.
class References : public testing::TestWithParam<bool> {
 protected:
  static constexpr size_t kTarget = 0;

  References() { runtime_.SetRoot(kTarget, runtime_.New(kRecord, 1, 100)); }

  // Puts a reference to the target in the root `id`.
  void Refer(heap::FakeClass klass, uint32_t id) {
    runtime_.SetRoot(id, runtime_.New(klass, 2, id));
    runtime_.Set(runtime_.Root(id), 0, runtime_.Root(kTarget));
  }
  Offset ReferentOf(uint32_t id) { return runtime_.Get(runtime_.Root(id), 0); }
  Ids Collect() {
    GetParam() ? runtime_.Full() : runtime_.Young();
    std::ranges::sort(runtime_.client.enqueued);
    return std::exchange(runtime_.client.enqueued, {});
  }

  Runtime runtime_{kSmall};
};

TEST_P(References, FollowALiveReferent) {
  uint32_t id = 0;
  for (const auto klass :
       {kSoftReference, kWeakReference, kFinalReference, kPhantomReference}) {
    Refer(klass, ++id);
  }
  runtime_.client.weak_roots[0] = runtime_.client.roots[kTarget];
  EXPECT_EQ(Collect(), Ids{});
  for (; id > 0; --id) EXPECT_EQ(ReferentOf(id), runtime_.Root(kTarget));
  EXPECT_EQ(runtime_.client.weak_roots[0].bits,
            runtime_.client.roots[kTarget].bits);
}

TEST_P(References, WeakGoesBeforeFinalizationAndPhantomAfter) {
  Refer(kWeakReference, 1);
  Refer(kFinalReference, 2);
  Refer(kPhantomReference, 3);
  runtime_.client.weak_roots[0] = runtime_.client.roots[kTarget];
  runtime_.NewInto(kTarget, 0, kBytes, 0, 101);
  runtime_.SetRoot(kTarget, {});

  EXPECT_EQ(Collect(), (Ids{1, 2}));
  EXPECT_TRUE(ReferentOf(1).is_null());
  EXPECT_EQ(runtime_.IdOf(runtime_.Get(ReferentOf(2), 0)), 101U);
  EXPECT_EQ(ReferentOf(3), ReferentOf(2));
  EXPECT_NE(runtime_.client.weak_roots[0].bits, 0U);
  EXPECT_EQ(Collect(), Ids{});

  runtime_.SetRoot(2, {});
  EXPECT_EQ(Collect(), Ids{3});
  EXPECT_TRUE(ReferentOf(3).is_null());
  EXPECT_EQ(runtime_.client.weak_roots[0].bits, 0U);
}

TEST_P(References, ThoseInsideRevivedObjectsAreProcessedToo) {
  Refer(kFinalReference, 1);
  runtime_.SetRoot(2, runtime_.NewInto(kTarget, 0, kWeakReference, 2, 2));
  runtime_.NewInto(2, 0, kBytes, 0);
  runtime_.SetRoot(2, {});
  runtime_.SetRoot(kTarget, {});
  EXPECT_EQ(Collect(), (Ids{1, 2}));
}

TEST_P(References, ADeadOneIsNotEnqueued) {
  Refer(kWeakReference, 1);
  runtime_.SetRoot(1, {});
  runtime_.SetRoot(kTarget, {});
  EXPECT_EQ(Collect(), Ids{});
}

TEST_P(References, SoftIsClearedOnlyWhenMemoryIsShort) {
  Refer(kSoftReference, 1);
  runtime_.SetRoot(kTarget, {});
  EXPECT_EQ(Collect(), Ids{});
  EXPECT_EQ(runtime_.IdOf(ReferentOf(1)), 100U);
  runtime_.FillHeap();
  EXPECT_EQ(runtime_.client.enqueued, Ids{1});
}

INSTANTIATE_TEST_SUITE_P(YoungAndFull, References, testing::Bool());

}  // namespace

}  // namespace tenon::collectors
