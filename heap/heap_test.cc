#include "heap/heap.h"

#include <algorithm>
#include <cstring>
#include <vector>

#include "gtest/gtest.h"
#include "heap/mutator_allocator.h"
#include "heap/region_table.h"
#include "heap/space.h"

namespace tenon::heap {

namespace {

TEST(RegionTable, BeginsZeroAndFillsOnlyWhatHasBeenUsed) {
  const auto heap = Heap::Create({.capacity = GiB(1024), .start = GiB(64)});
  ASSERT_NE(heap, nullptr);
  const RegionIndex first = heap->first_region();
  RegionTable<int> table(*heap);
  EXPECT_EQ(table[heap->region_count() - 1], 0);
  heap->Claim(RegionKind::kYoungHumongous, heap->region_size() * 2);
  table.Fill(7);
  EXPECT_EQ(std::vector(&table[first - 1], &table[first + 3]),
            (std::vector{0, 7, 7, 0}));
}

TEST(Census, FollowsClaimsLabelsTailsAndReleases) {
  const auto heap =
      Heap::Create({.capacity = MiB(256), .extra_addresses = MiB(64)});
  ASSERT_NE(heap, nullptr);
  const Bytes size = heap->region_size() / 4 * 5;
  std::vector<RegionIndex> heads(100);
  for (RegionIndex& head : heads) {
    head = heap->IndexOf(
        heap->Claim(RegionKind::kYoungHumongous, size).extent.begin);
  }
  EXPECT_EQ(heap->UsedBy(RegionKind::kYoungHumongous), heap->used());
  heap->ReclaimTails([](RegionIndex) { return true; });
  heap->Relabel(heads[0], RegionKind::kOldHumongous);
  EXPECT_EQ(heap->UsedBy(RegionKind::kOldHumongous), size);
  heap->Release(heads);
  EXPECT_EQ(heap->UsedBy(RegionKind::kYoungHumongous), Bytes(0));
  EXPECT_EQ(heap->UsedBy(RegionKind::kOldHumongous), Bytes(0));
}

TEST(Header, FieldsAreIndependent) {
  Header header(Header::OfClass(Header::kMaxClassIndex).bits() |
                Header::kLocked);
  header = header.WithHash(Header::kHashMask);
  for (uint32_t age = 0; age < Header::kMaxAge; ++age) header = header.Aged();
  header = header.SelfForwarded().WithoutSelfForwarding();
  EXPECT_EQ(header.class_index(), Header::kMaxClassIndex);
  EXPECT_EQ(header.hash(), Header::kHashMask);
  EXPECT_EQ(header.age(), Header::kMaxAge);
  EXPECT_TRUE(header.is_locked());
  EXPECT_FALSE(header.is_contended() || header.is_claimed());
}

TEST(Header, ForwardingKeepsTheClassAndReachesEveryOffset) {
  const uint64_t last = PointerSlot::kReach.count() - kWordSize;
  const Header header = Header::OfClass(7).WithHash(5).ForwardedTo(last);
  EXPECT_EQ(header.forwardee_offset(), last);
  EXPECT_EQ(header.class_index(), 7U);
  EXPECT_FALSE(header.is_filler());
}

class HeapTest : public testing::Test {
 protected:
  const std::unique_ptr<Heap> heap_ = Heap::Create({.capacity = MiB(8)});
  const Bytes region_ = heap_->region_size();
};

TEST_F(HeapTest, TwoHeapsAreIndependent) {
  const auto other = Heap::Create({.capacity = MiB(8)});
  const Offset mine = heap_->Claim(RegionKind::kEden, region_).extent.begin;
  EXPECT_FALSE(mine.is_null());
  EXPECT_EQ(other->used(), Bytes(0));
  EXPECT_NE(other->base(), heap_->base());
}

TEST_F(HeapTest, ClaimsTheLowestRunThatFits) {
  std::vector<RegionIndex> claimed;
  while (heap_->CanClaim(region_)) {
    claimed.push_back(
        heap_->IndexOf(heap_->Claim(RegionKind::kOld, region_).extent.begin));
  }
  ASSERT_EQ(claimed.size(), heap_->usable_regions());
  for (const size_t i : {1, 3, 4, 9}) heap_->Release(claimed[i]);

  EXPECT_FALSE(heap_->CanClaim(region_ * 3));
  const Grant pair =
      heap_->Claim(RegionKind::kYoungHumongous, region_ + Bytes(8));
  EXPECT_EQ(pair.extent.begin, heap_->BeginOf(claimed[3]));
  EXPECT_FALSE(pair.is_zeroed);
  EXPECT_EQ(heap_->Claim(RegionKind::kEden, region_).extent.begin,
            heap_->BeginOf(claimed[1]));
  EXPECT_EQ(heap_->free_regions(), 1U);
}

TEST_F(HeapTest, FindsEachRunOfDirtyCards) {
  const Bytes card(kCardSize);
  Extent rest = heap_->Claim(RegionKind::kOldHumongous, MiB(1)).extent;
  const Offset begin = rest.begin;
  heap_->cards().MarkRange(
      heap_->At(begin + card * 64 - Bytes(4)).address().As(), Bytes(8));
  heap_->cards().Mark(heap_->At(rest.end - Bytes(4)).address().As());

  Extent run = heap_->cards().FindDirty(rest);
  EXPECT_EQ(run.begin, begin + card * 63);
  EXPECT_EQ(run.size(), card * 2);
  heap_->cards().Clean(run);
  run = heap_->cards().FindDirty(rest);
  EXPECT_EQ(run.begin, rest.end - card);
  heap_->cards().Clean(run);
  EXPECT_TRUE(heap_->cards().FindDirty(rest).empty());
}

TEST(LargeRegions, AGapLongerThanAnyObjectStaysWalkable) {
  const auto heap = Heap::Create({.capacity = GiB(1)});
  const Extent region =
      heap->Claim(RegionKind::kOld, Heap::kMaxRegionSize).extent;
  heap->Fill(region);
  const Offset last =
      heap->object_starts().ObjectCovering(region.end - Bytes(kCardSize));
  ASSERT_TRUE(heap->At(last).header().is_filler());
  EXPECT_EQ(last + Bytes(heap->At(last).header().filler_size()), region.end);
}

TEST_F(HeapTest, BitmapDrainsInOrder) {
  const Extent region = heap_->Claim(RegionKind::kEden, region_).extent;
  const std::vector<Offset> objects = {region.begin, region.begin + Bytes(504),
                                       region.end - Bytes(8)};
  for (const Offset object : objects) {
    EXPECT_TRUE(heap_->marks().TryMark(object));
  }
  EXPECT_FALSE(heap_->marks().TryMark(objects[1]));
  std::vector<Offset> drained;
  heap_->marks().Drain(region,
                       [&](Offset object) { drained.push_back(object); });
  EXPECT_EQ(drained, objects);
  EXPECT_FALSE(heap_->marks().IsMarked(objects[1]));
}

TEST_F(HeapTest, SpaceKeepsToItsBudgetAndUsesUpLeftovers) {
  Space space(*heap_, RegionKind::kEden);
  space.Reset(2);
  const Bytes large = region_ / 8 * 3;
  const Offset first = space.Take(large, large).extent.begin;
  for (int i = 0; i < 3; ++i) {
    EXPECT_FALSE(space.Take(large, large).extent.empty());
  }
  EXPECT_TRUE(space.Take(large, large).extent.empty());
  EXPECT_EQ(space.Take(Bytes(8), KiB(1)).extent.begin, first + large * 2);
}

TEST(SpareRegions, ServeOnlyUrgentAllocations) {
  const auto heap = Heap::Create({.capacity = MiB(2), .spare_regions = 1});
  MutatorAllocator allocator(*heap);
  MutatorState ordinary;
  MutatorState urgent = {.is_urgent = true};
  const Bytes size(kCardSize);
  const auto fill = [&](MutatorState& mutator) {
    Bytes total;
    while (!allocator.TryAllocate(mutator, size).is_null()) total += size;
    return total;
  };
  EXPECT_EQ(fill(ordinary), MiB(2));
  EXPECT_FALSE(allocator.TryAllocate(urgent, size).is_null());
  EXPECT_EQ(fill(ordinary), Bytes(0));
  EXPECT_EQ(fill(urgent), heap->region_size() - size);
  EXPECT_EQ(heap->used(), heap->capacity());

  // The first region to come free is the spare again.
  heap->Release(heap->first_region());
  EXPECT_EQ(fill(ordinary), Bytes(0));
  EXPECT_EQ(fill(urgent), heap->region_size());
}

TEST_F(HeapTest, AllocationsAreZeroEvenInUsedMemory) {
  const Extent all =
      heap_->Claim(RegionKind::kYoungHumongous, heap_->capacity()).extent;
  std::memset(heap_->At(all.begin).address().As(), 1, all.size().count());
  heap_->Release(heap_->first_region());

  MutatorAllocator allocator(*heap_);
  MutatorState mutator;
  uint64_t total = 0;
  for (uint64_t i = 1;; ++i) {
    const uint64_t size = (i % 100 == 0 ? i : i % 7 + 1) * kWordSize;
    Offset object(mutator.TryAllocate(size));
    if (object.is_null()) object = allocator.TryAllocate(mutator, Bytes(size));
    if (object.is_null()) break;
    char* const bytes = heap_->At(object).FieldAt<char>(0);
    ASSERT_EQ(std::count(bytes, bytes + size, 0), size);
    std::memset(bytes, 2, size);
    total += size;
  }
  EXPECT_EQ(mutator.allocated_bytes(), total);
  EXPECT_GT(total, MiB(4).count());
}

}  // namespace

}  // namespace tenon::heap
