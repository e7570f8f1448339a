#include "collectors/compaction/last_resorts.h"

#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "base/units.h"
#include "collectors/options.h"
#include "gtest/gtest.h"
#include "heap/heap.h"

namespace tenon::collectors {
namespace {

// A full heap of 128 regions, and collections that free as
// many regions as they are told.
class Ladder : public testing::Test {
 protected:
  struct Yield {
    int partial = 0;
    int quick = 0;
    int last = 0;
  };

  // Returns the rungs that were climbed, and how that ended.
  std::string Climb(Yield yield, bool starves_program = false) {
    while (heap_->CanClaim(heap_->region_size())) {
      const heap::Grant grant =
          heap_->Claim(heap::RegionKind::kOld, heap_->region_size());
      held_.push_back(heap_->IndexOf(grant.extent.begin));
    }
    std::string rungs;
    const bool has_room = resorts_.MakeRoom(
        heap_->region_size(),
        [&] {
          Free(yield.partial);
          return true;
        },
        [&](const char* cause, Thoroughness thoroughness) {
          rungs += std::string(cause) + ", ";
          Free(thoroughness == Thoroughness::kQuick ? yield.quick : yield.last);
          resorts_.NoteFull(starves_program);
        });
    return rungs + (has_room ? "room" : "none");
  }

  void Starve(int times) {
    for (int i = 0; i < times; ++i) {
      EXPECT_EQ(Climb({.quick = 1}, true), "Allocation Failure, room");
    }
  }

  Options options_{.max_heap_size = MiB(128)};

 private:
  void Free(int regions) {
    for (; regions > 0; --regions) {
      heap_->Release(held_.back());
      held_.pop_back();
    }
  }

  std::unique_ptr<heap::Heap> heap_ = std::get<0>(CreateHeap(options_, GiB(4)));
  std::vector<heap::RegionIndex> held_;
  LastResorts resorts_{*heap_, options_};
};

TEST_F(Ladder, StopsAtTheFirstRungThatMakesRoom) {
  EXPECT_EQ(Climb({.partial = 1}), "room");
  EXPECT_EQ(Climb({.quick = 1}), "Allocation Failure, room");
  EXPECT_EQ(Climb({.last = 1}), "Allocation Failure, Last Resort, room");
  EXPECT_EQ(Climb({}), "Allocation Failure, Last Resort, none");
}

TEST_F(Ladder, GivesUpAtTheEighthFutileCollectionAndThenStartsAfresh) {
  Starve(7);
  EXPECT_EQ(Climb({.quick = 1}, true), "Allocation Failure, Last Resort, none");
  Starve(6);
}

TEST_F(Ladder, GoesOnIfTheLastResortFreesMuch) {
  Starve(7);
  EXPECT_EQ(Climb({.quick = 1, .last = 3}, true),
            "Allocation Failure, Last Resort, room");
}

TEST_F(Ladder, CountsFutileCollectionsOnlyInARow) {
  Starve(7);
  EXPECT_EQ(Climb({.quick = 3}, true), "Allocation Failure, room");
  Starve(7);
  EXPECT_EQ(Climb({.quick = 1}), "Allocation Failure, room");
  Starve(7);
}

TEST_F(Ladder, NeverGivesUpIfToldSo) {
  options_.gives_up_if_futile = false;
  Starve(20);
}

}  // namespace
}  // namespace tenon::collectors
