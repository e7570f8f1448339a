// What arenas, their maps and counted symbols give back.

#include <span>
#include <string>
#include <utility>
#include <vector>

#include "base/arena.h"
#include "base/arena_map.h"
#include "base/symbol.h"
#include "gtest/gtest.h"

namespace tenon {
namespace {

TEST(SymbolTest, ACountedSymbolGoesWithItsLastHolder) {
  SymbolTable table;
  const Symbol* promoted = table.Intern(table.Hold("promoted")->view());
  const Bytes before = LastingMemory::size();
  std::vector<const Symbol*> held;
  held.reserve(40'000);
  for (int i = 0; i < 40'000; ++i) {
    held.push_back(table.Hold(std::to_string(i)).Detach());
  }
  for (const int parity : {0, 1}) {
    for (int i = parity; i < 40'000; i += 2) {
      ASSERT_EQ(table.Hold(std::to_string(i)), held[i]);
      table.Release(held[i]);
      ASSERT_EQ(table.Find(std::to_string(i)), nullptr);
    }
  }
  EXPECT_EQ(table.Find("promoted"), promoted);
  EXPECT_EQ(LastingMemory::size(), before);
}

TEST(ArenaMapTest, ErasingOneKeyKeepsTheRestAndItsRoom) {
  SymbolTable table;
  Arena arena;
  ArenaMap<Symbol, const Symbol> map;
  const auto key = [&](int i) { return table.Intern(std::to_string(i)); };
  for (int i = 0; i < 20'000; ++i) {
    map.Insert(arena, key(i), key(i));
    if (i < 30) continue;
    map.Erase(key(i - 30));
    ASSERT_EQ(map.Find(key(i - 30)), nullptr);
    for (int j = i - 29; j <= i; ++j) {
      ASSERT_EQ(FindByText(map, key(j)->view()), key(j));
    }
  }
  EXPECT_LT(arena.footprint(), KiB(8));
}

TEST(ArenaTest, ADraftLeavesOnlyWhatIsKept) {
  Arena arena(Arena::Sharing::kManyThreads);
  std::vector<std::span<uint8_t>> kept;
  const auto fill = [](Arena& from, size_t size, uint8_t value) {
    const std::span<uint8_t> bytes = from.NewArray<uint8_t>(size);
    for (uint8_t& byte : bytes) EXPECT_EQ(std::exchange(byte, value), 0);
    return bytes;
  };
  const Bytes before = LastingMemory::size();
  for (size_t i = 0; i < 3000; ++i) {
    DraftArena outer(arena);
    DraftArena failed(arena);
    kept.push_back(fill(outer, 40, 1));
    fill(failed, i, 2);
    kept.push_back(fill(arena, 24, 1));
    DraftArena inner(arena);
    kept.push_back(fill(inner, 36, 1));
    inner.Keep();
    outer.Keep();
  }
  for (const std::span<uint8_t> bytes : kept) {
    for (const uint8_t byte : bytes) ASSERT_EQ(byte, 1);
  }
  EXPECT_LT(LastingMemory::size() - before, Bytes(3000) * 100 * 2);
}

}  // namespace
}  // namespace tenon
