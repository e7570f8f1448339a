#include <array>
#include <clocale>
#include <string>
#include <vector>

#include "base/arena.h"
#include "base/arena_map.h"
#include "base/flag_table.h"
#include "base/log.h"
#include "base/mutex.h"
#include "base/os_thread.h"
#include "base/symbol.h"
#include "base/virtual_memory.h"
#include "gtest/gtest.h"

namespace tenon {
namespace {

TEST(VirtualMemoryTest, AlignsAndReadsAsZeroAfterDiscard) {
  const VirtualMemory memory = VirtualMemory::Reserve(MiB(1), MiB(16));
  ASSERT_TRUE(memory);
  EXPECT_EQ(memory.start().AlignDown(MiB(16)), memory.start());
  ASSERT_TRUE(VirtualMemory::Commit(memory.start(), kPageSize));
  *memory.start().As<int>() = 7;
  VirtualMemory::Discard(memory.start(), kPageSize);
  EXPECT_EQ(*memory.start().As<int>(), 0);
}

TEST(ArenaTest, GivesZeroedDisjointMemoryOfAnySize) {
  Arena arena;
  for (size_t size = 1; size < 1'000'000; size = size * 3 + 1) {
    for (uint8_t& byte : arena.NewArray<uint8_t>(size)) {
      ASSERT_EQ(byte, 0);
      byte = 0xff;
    }
  }
}

TEST(SymbolTest, HoldingManyAtOnceIsAsHoldingEach) {
  SymbolTable table;
  const Symbol* permanent = table.Intern("permanent");
  const std::array<std::string_view, 3> texts = {"new", "permanent", "new"};
  std::array<const Symbol*, 3> held = {};
  table.HoldAll(texts, held);
  EXPECT_EQ(held[0]->view(), "new");
  EXPECT_EQ(held[1], permanent);
  table.Release(held[0]);
  EXPECT_EQ(table.Find("new"), held[2]);
  table.Release(held[2]);
  EXPECT_EQ(table.Find("new"), nullptr);
}

TEST(SymbolTest, SymbolsAndMapsSurviveGrowth) {
  SymbolTable table;
  Arena arena;
  ArenaMap<Symbol, int> map;
  constexpr int kCount = 40'000;
  for (int i = 0; i < kCount; ++i) {
    map.Insert(arena, table.Intern(std::to_string(i)), arena.New<int>(i));
  }
  for (int i = 0; i < kCount; ++i) {
    ASSERT_EQ(*map.Find(table.Find(std::to_string(i))), i);
  }
  EXPECT_EQ(map.size(), kCount);
  EXPECT_EQ(table.Find("absent"), nullptr);
  EXPECT_EQ(map.Find(table.Intern("")), nullptr);
}

TEST(ArenaMapTest, ErasingKeepsTheRestAndLeavesRoomForMore) {
  SymbolTable table;
  Arena arena;
  ArenaMap<Symbol, int> map;
  int value = 0;
  const auto key = [&](int i) { return table.Intern(std::to_string(i)); };
  for (int i = 1; i <= 20; ++i) map.Insert(arena, key(-i), &value);
  for (int i = 0; i < 100'000; ++i) {
    map.Insert(arena, key(i), &value);
    if (i % 30 != 29) continue;
    map.EraseIf([](const Symbol* k) { return !k->view().starts_with('-'); });
    ASSERT_EQ(map.Find(key(i)), nullptr);
    ASSERT_EQ(map.Find(key(-1 - i / 30 % 20)), &value);
    ASSERT_EQ(map.size(), 20);
  }
  EXPECT_LT(arena.footprint(), KiB(32));
}

TEST(MutexTest, ExcludesOtherThreads) {
  struct Counter {
    Mutex mutex;
    int value = 0;
  } counter;
  const OsThread::Body count = [](void* argument) {
    auto& shared = *static_cast<Counter*>(argument);
    for (int i = 0; i < 50'000; ++i) {
      MutexLock lock(shared.mutex);
      ++shared.value;
    }
  };
  std::array<OsThread, 4> threads;
  for (OsThread& thread : threads) {
    ASSERT_TRUE(thread.Start("counter", count, &counter));
  }
  for (OsThread& thread : threads) thread.Join();
  EXPECT_EQ(counter.value, 200'000);
}

TEST(ParkerTest, KeepsOneEarlyPermit) {
  Parker parker;
  parker.Unpark();
  parker.Unpark();
  EXPECT_TRUE(parker.Park());
  EXPECT_FALSE(parker.Park(Deadline::After(1000)));
}

// A multibyte locale stands in for one with a decimal comma, which few machines
// have: only there can printf convert this character.
TEST(LogTest, FormatsInThePlainLocaleAndRestoresTheThreads) {
  struct : LogSink {
    void Write(const char*, const char* text) override {
      lines.emplace_back(text);
    }
    std::vector<std::string> lines;
  } sink;
  locale_t multibyte = newlocale(LC_ALL_MASK, "C.UTF-8", nullptr);
  if (multibyte == nullptr) GTEST_SKIP() << "There is no C.UTF-8 locale";
  locale_t previous = uselocale(multibyte);
  Log(&sink).Info("gc", "%ls", L"\u20ac");
  Log(&sink).Info("gc", "%.1fms", 1.5);
  EXPECT_EQ(uselocale(previous), multibyte);
  freelocale(multibyte);
  EXPECT_EQ(sink.lines, std::vector<std::string>{"1.5ms"});
}

TEST(FlagTableTest, SetsFlagsAndNamesMistakes) {
  bool fast = false;
  Bytes size;
  FlagTable flags;
  flags.Add("Fast", &fast, "");
  flags.Add("Size", &size, "");
  EXPECT_EQ(flags.Set("+Fast"), std::nullopt);
  EXPECT_EQ(ParseSize("0x1fk"), KiB(31));
  EXPECT_EQ(flags.Set("Size=3M"), std::nullopt);
  EXPECT_TRUE(fast);
  EXPECT_EQ(size, MiB(3));
  EXPECT_EQ(flags.Set("+Slow"), "Unrecognized VM option 'Slow'");
  for (const char* bad : {"Fast", "Fast=1", "+Size", "Size", "Size=", "Size=1x",
                          "Size=-1", "Size=99999999999t"}) {
    EXPECT_NE(flags.Set(bad), std::nullopt) << bad;
  }
}

}  // namespace
}  // namespace tenon
