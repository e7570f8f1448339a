#include "vm/core/supertype_table.h"

#include <cstddef>
#include <cstdint>
#include <random>
#include <set>
#include <vector>

#include "base/arena.h"
#include "gtest/gtest.h"

namespace tenon::vm {
namespace {

constexpr uint32_t kIndexLimit = 20000;

// Returns how many of the indices need a search.
int CheckTable(size_t count) {
  std::mt19937 random(count);
  std::set<uint32_t> members;
  while (members.size() < count) {
    members.insert(1 + random() % (kIndexLimit - 1));
  }
  Arena arena;
  const SupertypeTable table =
      SupertypeTable::Of(std::vector(members.begin(), members.end()), arena);
  int crowded = 0;
  int wrong = 0;
  for (uint32_t index = 1; index < kIndexLimit; ++index) {
    const uint32_t found = table.Probe(index);
    const bool is_member = members.contains(index);
    if (found == SupertypeTable::kCrowded) {
      crowded += is_member ? 1 : 0;
    } else if ((found == index) != is_member) {
      ++wrong;
    }
  }
  EXPECT_EQ(wrong, 0) << "among " << count;
  return crowded;
}

TEST(SupertypeTable, AnswersWithOneProbeForUsualClasses) {
  for (const size_t count : {0, 1, 2, 3, 8, 17, 30}) {
    EXPECT_EQ(CheckTable(count), 0);
  }
}

TEST(SupertypeTable, MarksSlotsThatSeveralIndicesShare) {
  EXPECT_GT(CheckTable(200), 0);
  EXPECT_GT(CheckTable(2000), 1500);
}

TEST(SupertypeTable, TakesOneSlotForOneIndex) {
  Arena arena;
  EXPECT_EQ(SupertypeTable::Of(std::vector<uint32_t>{7}, arena).mask, 0);
}

}  // namespace
}  // namespace tenon::vm
