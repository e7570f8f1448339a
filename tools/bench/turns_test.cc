// When a VM has settled, and what comes of its turns.

#include "tools/bench/turns.h"

#include <string>
#include <vector>

#include "gtest/gtest.h"
#include "tools/bench/figures.h"

namespace tenon::bench {
namespace {

constexpr Schedule kSchedule = {.turn_seconds = 1,
                                .quiet_seconds = 3,
                                .quiet_iterations = 6,
                                .longest_warm_up = 10,
                                .rounds = 6};

// Turns of a second each.
bool Settles(const std::vector<double>& compiling, double iterations = 4) {
  std::vector<Turn> turns;
  turns.reserve(compiling.size());
  for (const double seconds : compiling) {
    turns.push_back({"", iterations, 1 / iterations, seconds});
  }
  return IsSettled(turns, kSchedule);
}

TEST(Settling, TakesAWholeQuietSpellAtTheEnd) {
  EXPECT_FALSE(Settles({}));
  EXPECT_FALSE(Settles({0, 0}));
  EXPECT_TRUE(Settles({0, 0, 0}));
  EXPECT_FALSE(Settles({1, 1, 0, 0}));
  EXPECT_TRUE(Settles({1, 1, 0, 0, 0}));
  EXPECT_FALSE(Settles({0, 0, 0, 0, 1}));
}

TEST(Settling, AllowsATrickle) {
  EXPECT_TRUE(Settles({1, 0.08, 0, 0}));
  EXPECT_FALSE(Settles({1, 0.04, 0.03, 0.03}));
}

TEST(Settling, WaitsLongerForSlowIterations) {
  EXPECT_FALSE(Settles({1, 0, 0, 0, 0, 0}, 1));
  EXPECT_TRUE(Settles({1, 0, 0, 0, 0, 0, 0}, 1));
}

// A VM that is slower by a second while it compiles.
struct Fake {
  std::string name;
  double seconds_each;
  int compiling_turns = 0;
  int first_wrong_turn = 1000;
  int fatal_turn = 1000;
  int turns = 0;
};

class Turns : public testing::Test {
 protected:
  // The first is compared with the second, which judges.
  Benchmark Play(std::vector<Fake> fakes) {
    std::vector<Player> players;
    players.reserve(fakes.size());
    for (Fake& fake : fakes) {
      players.push_back({{fake.name}, [&](double) { return TurnOf(fake); }});
    }
    PlayInTurns(players, 1, kSchedule, [](const std::string&) {});
    Benchmark benchmark;
    for (const Player& player : players) {
      benchmark.contenders.push_back(player.contender);
    }
    return benchmark;
  }

  std::string order_;

 private:
  Turn TurnOf(Fake& fake) {
    order_ += fake.name;
    const int turn = fake.turns++;
    if (turn == fake.fatal_turn) return {"it crashed"};
    const double compiling = turn < fake.compiling_turns;
    const double seconds = fake.seconds_each + compiling;
    return {"", 1 / seconds, seconds, compiling,
            turn < fake.first_wrong_turn ? "7" : "8"};
  }
};

TEST_F(Turns, EachWarmsUpForAsLongAsItNeedsAndOnlyThenIsTimed) {
  const Benchmark played = Play({{"t", 0.125, 2}, {"h", 0.25, 5}});
  EXPECT_EQ(order_, std::string("ht") + "tttt" + "hhhhhhh" + "thhtthhtthht");
  EXPECT_EQ(played.contenders[0].series,
            (std::vector<Series>{{"time", "s", std::vector(6, 0.125)},
                                 {"warm-up", "s", {4}}}));
  EXPECT_EQ(FormatRatio(RatioOf(played, "time", "t", "h").value_or(Ratio())),
            "0.50 (0.50–0.50)");
}

TEST_F(Turns, OneThatNeverSettlesIsTimedAndMarked) {
  const Benchmark played = Play({{"t", 0.25}, {"h", 1, 1000}});
  EXPECT_EQ(played.contenders[0].Find("still compiling"), nullptr);
  EXPECT_EQ(played.contenders[1].series,
            (std::vector<Series>{{"time", "s", std::vector(6, 2.0)},
                                 {"warm-up", "s", {10}},
                                 {"still compiling", "%", {100}}}));
}

TEST_F(Turns, AWrongResultFailsWheneverItComes) {
  for (const int turn : {0, 2, 9}) {  // At once, in the warm-up, at the last.
    const Benchmark played = Play({{"t", 0.25, 0, turn}, {"h", 0.25}});
    EXPECT_EQ(played.contenders[0].failure, "its result is wrong: 8; h's is 7");
    EXPECT_TRUE(played.contenders[0].series.empty());
    EXPECT_EQ(played.contenders[1].failure, "");
  }
}

TEST_F(Turns, NoTimeGoesIntoWarmingUpAloneButTwoGoOn) {
  Play({{"t", 0.25, 0, 0}, {"h", 0.25}});
  EXPECT_EQ(order_, "ht");
  const Benchmark played =
      Play({{"t", 0.25}, {"h", 0.5}, {"g", 0.25, 0, 1000, 6}});
  EXPECT_EQ(played.contenders[2].failure, "it crashed");
  EXPECT_TRUE(RatioOf(played, "time", "t", "h"));
}

TEST_F(Turns, WithoutTheJudgesResultNoneIsBelieved) {
  const Benchmark played = Play({{"t", 0.25}, {"h", 0.25, 0, 1000, 0}});
  EXPECT_EQ(order_, "h");
  EXPECT_EQ(played.contenders[0].failure,
            "there is no result to check it against");
}

}  // namespace
}  // namespace tenon::bench
