// Compares VMs that have warmed up.
//
// A warm-up takes up to minutes, in which a machine's speed may drift by more
// than the difference that is sought. So each VM warms up once and stays alive.
// Then they take short turns, and each round of turns gives a ratio.

#ifndef TENON_TOOLS_BENCH_TURNS_H_
#define TENON_TOOLS_BENCH_TURNS_H_

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "tools/bench/results.h"
#include "tools/bench/setting.h"

namespace tenon::bench {

// What a VM reports of repeating its work for a while.
struct Turn {
  double seconds() const { return iterations * seconds_each; }

  std::string failure = {};
  double iterations = 0;
  double seconds_each = 0;
  // The length of the compilations that ended during it, on whichever thread.
  double compiling_seconds = 0;
  std::string result = {};
};

struct Schedule {
  double turn_seconds;
  // A VM has settled when it has run this long, and for this many iterations,
  // with next to no compiling.
  double quiet_seconds;
  double quiet_iterations;
  // One that has not settled after so long is timed as it is, and marked.
  double longest_warm_up;
  int rounds;
};

// Compilers never fall quite silent, since rare paths go on growing warm.
inline constexpr double kSettledShare = 0.03;

// The time spent compiling over the time spent running, in the last turns that
// make up the schedule's quiet spell, or in all if they are fewer.
double CompilingShare(std::span<const Turn> turns, const Schedule& schedule);
bool IsSettled(std::span<const Turn> turns, const Schedule& schedule);

struct Player {
  Contender contender;
  std::function<Turn(double seconds)> take_turn;
};

// Gives each contender its figures or its failure. The result of
// `players[judge]` is the right one.
void PlayInTurns(std::span<Player> players, size_t judge,
                 const Schedule& schedule, const Progress& progress);

}  // namespace tenon::bench

#endif  // TENON_TOOLS_BENCH_TURNS_H_
