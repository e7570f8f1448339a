#include "tools/bench/turns.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "absl/strings/str_format.h"

namespace tenon::bench {
namespace {

struct Spell {
  bool IsLongEnough(const Schedule& schedule) const {
    return seconds >= schedule.quiet_seconds &&
           iterations >= schedule.quiet_iterations;
  }

  double seconds = 0;
  double iterations = 0;
  double compiling_seconds = 0;
};

Spell LastSpell(std::span<const Turn> turns, const Schedule& schedule) {
  Spell spell;
  for (size_t i = turns.size(); i > 0 && !spell.IsLongEnough(schedule); --i) {
    spell.seconds += turns[i - 1].seconds();
    spell.iterations += turns[i - 1].iterations;
    spell.compiling_seconds += turns[i - 1].compiling_seconds;
  }
  return spell;
}

class Match {
 public:
  Match(std::span<Player> players, size_t judge, const Schedule& schedule,
        const Progress& progress)
      : players_(players),
        judge_(players[judge]),
        schedule_(schedule),
        progress_(progress) {}

  void Play() {
    // A wrong result shows before any time goes into warming up.
    Check(judge_);
    for (Player& player : players_) {
      if (&player != &judge_) Check(player);
    }
    for (Player& player : players_) WarmUp(player);
    for (int round = 0; round < schedule_.rounds; ++round) {
      progress_(absl::StrFormat("round %d of %d", round + 1, schedule_.rounds));
      for (size_t place = 0; place < players_.size(); ++place) {
        Time(players_[(round + place) % players_.size()]);
      }
    }
  }

 private:
  // Empty if the player is out, from now or from before.
  std::optional<Turn> TakeTurn(Player& player, double seconds) {
    Contender& contender = player.contender;
    if (!contender.failure.empty()) return std::nullopt;
    Turn turn = player.take_turn(seconds);
    if (!turn.failure.empty()) {
      contender.Disqualify(turn.failure);
      return std::nullopt;
    }
    if (!expected_) expected_ = turn.result;
    if (turn.result == *expected_) return turn;
    contender.Disqualify(absl::StrFormat("its result is wrong: %s; %s's is %s",
                                         turn.result, judge_.contender.name,
                                         *expected_));
    return std::nullopt;
  }

  void Check(Player& player) {
    progress_("starting " + player.contender.name);
    if (&player == &judge_ || expected_ || !player.contender.failure.empty()) {
      TakeTurn(player, 0);
    } else {
      player.contender.Disqualify("there is no result to check it against");
    }
  }

  bool HasRivals() const {
    return std::ranges::count_if(players_, [](const Player& player) {
             return player.contender.failure.empty();
           }) > 1;
  }

  void WarmUp(Player& player) {
    std::vector<Turn> turns;
    double seconds = 0;
    do {
      if (!HasRivals()) return;
      std::optional<Turn> turn = TakeTurn(player, schedule_.turn_seconds);
      if (!turn) return;
      seconds += turn->seconds();
      turns.push_back(*std::move(turn));
      progress_(absl::StrFormat("%s has run %.0f s, compiling %.0f%% of late",
                                player.contender.name, seconds,
                                100 * CompilingShare(turns, schedule_)));
    } while (!IsSettled(turns, schedule_) &&
             seconds < schedule_.longest_warm_up);

    std::vector<Series>& series = player.contender.series;
    series = {{"time", "s", {}}, {"warm-up", "s", {seconds}}};
    if (IsSettled(turns, schedule_)) return;
    series.push_back(
        {"still compiling", "%", {100 * CompilingShare(turns, schedule_)}});
  }

  void Time(Player& player) {
    if (player.contender.series.empty()) return;
    if (const auto turn = TakeTurn(player, schedule_.turn_seconds)) {
      player.contender.series[0].values.push_back(turn->seconds_each);
    }
  }

  const std::span<Player> players_;
  Player& judge_;
  const Schedule& schedule_;
  const Progress& progress_;
  std::optional<std::string> expected_;
};

}  // namespace

double CompilingShare(std::span<const Turn> turns, const Schedule& schedule) {
  const Spell spell = LastSpell(turns, schedule);
  return spell.seconds > 0 ? spell.compiling_seconds / spell.seconds : 0;
}

bool IsSettled(std::span<const Turn> turns, const Schedule& schedule) {
  return LastSpell(turns, schedule).IsLongEnough(schedule) &&
         CompilingShare(turns, schedule) <= kSettledShare;
}

void PlayInTurns(std::span<Player> players, size_t judge,
                 const Schedule& schedule, const Progress& progress) {
  Match(players, judge, schedule, progress).Play();
}

}  // namespace tenon::bench
