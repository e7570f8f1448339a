#include "tools/bench/workload.h"

#include <algorithm>
#include <optional>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "tools/bench/files.h"
#include "tools/bench/trial.h"

namespace tenon::bench {
namespace {

constexpr char kNoCache[] = "-XX:-AutoCreateSharedArchive";

// An entrant while its workload runs.
class Runner {
 public:
  Runner(const Workload& workload, const Entrant& entrant,
         const Setting& setting, size_t lane)
      : workload_(workload),
        entrant_(entrant),
        setting_(setting),
        vm_{setting.CommandOf(entrant.runtime), entrant.flags,
            absl::StrCat(setting.scratch, "/cache-", lane)},
        contender_{.name = entrant.name,
                   .is_reference = entrant.runtime == kHotSpot,
                   .beside = entrant.beside} {
    if (!contender_.is_reference && entrant.memory == Memory::kAsShipped) {
      vm_.flags.emplace_back(kNoCache);
    }
    contender_.command =
        absl::StrCat(entrant.runtime, " ",
                     absl::StrJoin(vm_.flags + workload.arguments, " "));
  }

  Contender& contender() { return contender_; }

  // Returns what it computed, unless it is out of the race.
  std::optional<std::string> Run() {
    if (!contender_.failure.empty()) return std::nullopt;
    Trial trial;
    if (contender_.series.empty() || entrant_.memory == Memory::kEmptyCache) {
      trial.failure = Prepare();
    }
    if (trial.failure.empty()) trial = RunTrial(workload_, vm_, setting_);
    if (trial.failure.empty() &&
        (trial.figures.empty() || !contender_.Record(trial.figures))) {
      trial.failure = "it did not print the times that it should";
    }
    if (trial.failure.empty()) return trial.result;
    contender_.Disqualify(trial.failure);
    return std::nullopt;
  }

 private:
  // Returns what went wrong.
  std::string Prepare() {
    // This reads the VM's files into memory. Tenon also checks its base archive
    // and notes that in the cache, as it does once after it is installed.
    Remove(vm_.cache);
    Words version = {vm_.command, "-version"};
    if (!contender_.is_reference) version.insert(version.begin() + 1, kNoCache);
    std::string failure =
        Execute(setting_.Isolated(version, vm_.cache)).Failure();
    if (entrant_.memory == Memory::kEarlierRuns) {
      for (int run = 0; run < 3 && failure.empty(); ++run) {
        failure = RunTrial(workload_, vm_, setting_).failure;
      }
    } else if (entrant_.memory == Memory::kAotCache && failure.empty()) {
      Vm training = vm_;
      training.flags.emplace_back("-XX:AOTCacheOutput=hotspot.aot");
      failure = RunTrial(workload_, training, setting_).failure;
      // In this mode HotSpot uses the cache or refuses to start.
      vm_.flags =
          vm_.flags + Words{"-XX:AOTMode=on", "-XX:AOTCache=hotspot.aot"};
    }
    return failure;
  }

  const Workload& workload_;
  const Entrant& entrant_;
  const Setting& setting_;
  Vm vm_;
  Contender contender_;
};

}  // namespace

Benchmark RunWorkload(const Workload& workload, const Setting& setting,
                      const Progress& progress) {
  std::vector<Runner> runners;
  runners.reserve(workload.entrants.size());
  for (const Entrant& entrant : workload.entrants) {
    runners.emplace_back(workload, entrant, setting, runners.size());
  }
  // HotSpot opens, and says what the result is. After that the entrants take
  // turns to go first, in case that is an advantage.
  const size_t opener =
      std::ranges::find(workload.entrants, kHotSpot, &Entrant::runtime) -
      workload.entrants.begin();
  std::optional<std::string> expected;
  const int rounds = setting.rounds != 0 ? setting.rounds : workload.rounds;
  for (int round = 0; round < rounds; ++round) {
    for (size_t turn = 0; turn < runners.size(); ++turn) {
      Runner& runner = runners[(opener + round + turn) % runners.size()];
      Contender& contender = runner.contender();
      progress(absl::StrCat("round ", round + 1, " of ", rounds, ", ",
                            contender.name));
      if (round == 0 && turn == 0) {
        expected = runner.Run();
      } else if (!expected) {
        if (contender.failure.empty()) {
          contender.Disqualify("there is no result to check it against");
        }
      } else if (const auto result = runner.Run();
                 result && *result != *expected) {
        contender.Disqualify(absl::StrCat("its result is wrong:\n", *result,
                                          "HotSpot's is:\n", *expected));
      }
    }
  }
  Benchmark benchmark = {workload.name, workload.description};
  for (Runner& runner : runners) {
    benchmark.contenders.push_back(runner.contender());
  }
  return benchmark;
}

}  // namespace tenon::bench
