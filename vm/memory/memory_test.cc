#include "vm/memory/memory.h"

#include <atomic>
#include <cstdint>
#include <thread>
#include <vector>

#include "base/arena.h"
#include "gtest/gtest.h"
#include "vm/memory/ref.h"
#include "vm/memory/root.h"

namespace tenon::vm {

// The barriers of a heap that needs none.
Ref memory::Load(const HeapSlot* slot, barriers::Access /*access*/) {
  return Ref(*reinterpret_cast<const uint32_t*>(slot));
}
void memory::Store(HeapSlot* slot, Ref value, barriers::Access /*access*/) {
  *reinterpret_cast<uint32_t*>(slot) = static_cast<uint32_t>(value.bits());
}

namespace {

TEST(Slot, ANarrowValueIsExtendedAsJavaDoesIt) {
  EXPECT_EQ(Slot::Of(int8_t{-1}).As<int32_t>(), -1);
  EXPECT_EQ(Slot::Of(uint16_t{0xffff}).As<int32_t>(), 0xffff);
  EXPECT_EQ(Slot::Of(0x18080).As<int16_t>(), -0x7f80);
  EXPECT_EQ(Slot::Of(-0.0F).As<uint32_t>(), 0x80000000);
}

TEST(RootList, ARootStaysInPlaceAndIsVisitedOnce) {
  constexpr uint32_t kRoots = 5000;
  Arena arena;
  RootList list;
  std::vector<Root*> roots(kRoots);
  for (uint32_t i = 0; i < kRoots; ++i) roots[i] = list.Add(arena, Ref(i));
  uint32_t visits = 0;
  list.Visit([&](Ref* root) {
    *root = Ref(root->bits() + 7);
    ++visits;
  });
  EXPECT_EQ(visits, kRoots);
  for (uint32_t i = 0; i < kRoots; ++i) ASSERT_EQ(roots[i]->Get(), Ref(i + 7));
}

TEST(RootList, AVisitBesideAdditionsSeesAllEarlierRootsAndNoBlankOne) {
  constexpr uint32_t kRoots = 100'000;
  Arena arena;
  RootList list;
  std::atomic<uint32_t> added = 0;
  const std::jthread adder([&] {
    for (uint32_t i = 1; i <= kRoots; added = i++) list.Add(arena, Ref(i));
  });
  for (uint32_t earlier = 0; earlier < kRoots;) {
    earlier = added;
    uint32_t seen = 0;
    list.Visit([&](Ref* root) { seen += root->bits() <= earlier ? 1 : 0; });
    ASSERT_EQ(seen, earlier);
  }
}

}  // namespace
}  // namespace tenon::vm
