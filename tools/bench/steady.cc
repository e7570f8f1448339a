#include "tools/bench/steady.h"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <deque>
#include <optional>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "re2/re2.h"
#include "tools/bench/files.h"
#include "tools/bench/turns.h"

namespace tenon::bench {
namespace {

constexpr Schedule kApplicationSchedule = {.turn_seconds = 0.3,
                                           .quiet_seconds = 4,
                                           .quiet_iterations = 20,
                                           .longest_warm_up = 180,
                                           .rounds = 20};
// Tenon tunes code that has lasted for a second and a half. A shorter spell
// would end in the silence before that, and the turns would time the probes.
constexpr Schedule kKernelSchedule = {.turn_seconds = 0.05,
                                      .quiet_seconds = 2.5,
                                      .quiet_iterations = 20,
                                      .longest_warm_up = 20,
                                      .rounds = 15};
constexpr int kProfileSeconds = 5;
constexpr char kLoopJar[] = "/bazel-bin/benchmarks/loop.jar";

// What it costs is timed beside the same Tenon without it.
struct Tool {
  const char* group;
  const char* description;
  const char* flag;
  bool needs_debugger = false;  // The flag is then followed by its address.
};
constexpr Tool kTools[] = {
    {"debugged/",
     "The applications of steady/ with an idle debugger attached, and without.",
     "-agentlib:jdwp=transport=dt_socket,server=n,suspend=y,address=",
     /*needs_debugger=*/true},
    {"recorded/",
     "The applications of steady/ with the default flight recording, and "
     "without.",
     "-XX:StartFlightRecording"}};
constexpr char kWithoutTool[] = "no tool";
constexpr char kDefaultRuntime[] = "Tenon";

struct Program {
  std::string name;
  std::string description;
  Schedule schedule;
  Words entry;  // The class and the method that make its work.
  Words flags = {};
  // An application's, with Main.java and perhaps `jars` and `flags`.
  std::string folder = {};
  const Tool* tool = nullptr;
  bool is_for_lowpause = false;

  const char* runtime() const {
    return is_for_lowpause ? "tenon-lowpause" : "tenon";
  }
};

Words WordsIn(const std::string& file) {
  return absl::StrSplit(ReadFile(file), absl::ByAnyChar(" \n"),
                        absl::SkipEmpty());
}

void AddApplications(const std::string& folder, std::vector<Program>& all) {
  for (const std::string& name : NamesIn(folder)) {
    if (!Exists(folder + name + "/Main.java")) continue;
    const std::string flags = folder + name + "/flags";
    all.push_back({.name = "steady/" + name,
                   .description = "Real applications: the time of an iteration "
                                  "once the VM has stopped compiling.",
                   .schedule = kApplicationSchedule,
                   .entry = {"Main", "work"},
                   .flags = Exists(flags) ? WordsIn(flags) : Words{},
                   .folder = folder + name});
  }
}

void AddKernels(const std::string& folder, std::vector<Program>& all) {
  for (const std::string& file : NamesIn(folder)) {
    std::string topic;
    if (!RE2::FullMatch(file, R"((\w+)Kernels\.java)", &topic)) continue;
    const std::string source = ReadFile(folder + file);
    Words flags;
    if (source.find("import jdk.incubator.vector.") != std::string::npos) {
      flags = {"--add-modules=jdk.incubator.vector"};
    }
    re2::StringPiece rest(source);
    for (std::string method;
         RE2::FindAndConsume(&rest, R"(\n  static Work (\w+)\(\))", &method);) {
      all.push_back(
          {absl::StrCat("kernels/", absl::AsciiStrToLower(topic), "/", method),
           "Small pieces of everyday Java, each in a process of its own, once "
           "the VM has stopped compiling.",
           kKernelSchedule,
           {topic + "Kernels", method},
           flags});
    }
  }
}

std::vector<Program> AllPrograms(const Setting& setting) {
  std::vector<Program> all;
  AddApplications(setting.root + "/benchmarks/steady/", all);
  const std::vector<Program> applications = all;
  const auto add = [&](Program program, const char* group,
                       const char* description) -> Program& {
    program.name = group + program.name.substr(program.name.find('/') + 1);
    program.description = description;
    return all.emplace_back(std::move(program));
  };
  for (const Tool& tool : kTools) {
    for (const Program& program : applications) {
      add(program, tool.group, tool.description).tool = &tool;
    }
  }
  for (const Program& program : applications) {
    add(program, "concurrent/",
        "The applications of steady/ under the concurrent collectors.")
        .is_for_lowpause = true;
  }
  AddKernels(setting.root + "/benchmarks/kernels/", all);
  return all;
}

// Words for a VM's command, or why there are none.
struct Prepared {
  Words words = {};
  std::string failure = {};
};

// The words are the jars. Maven gets the user's environment, which may say how
// to reach the registry.
Prepared InstallJars(const std::string& list, const Setting& setting) {
  const Outcome outcome = Execute(
      {{setting.root + "/tools/maven/jars", "install", list, setting.jars}});
  return {
      absl::StrSplit(outcome.output, absl::ByAnyChar(":\n"), absl::SkipEmpty()),
      outcome.Failure()};
}

// Every VM gets these arguments. An application's classes stay with the
// results, so that LoopCommand's line works after this program has ended.
Prepared Build(const Program& program, const Setting& setting) {
  Words path = {setting.root + kLoopJar};
  if (!program.folder.empty()) {
    const std::string classes = setting.results + '/' + program.name;
    path = path + Words{classes, program.folder};
    if (Exists(program.folder + "/jars")) {
      Prepared jars = InstallJars(program.folder + "/jars", setting);
      if (!jars.failure.empty()) return jars;
      path = path + jars.words;
    }
    const Outcome javac = Execute(setting.Isolated(
        {setting.jdk + "/bin/javac", "-J-XX:TieredStopAtLevel=1", "-proc:none",
         "-cp", absl::StrJoin(path, ":"), "-d", classes,
         program.folder + "/Main.java"},
        setting.scratch));
    if (javac.wait_status != 0) return {.failure = "javac: " + javac.Failure()};
  }
  return {program.flags + Words{"-cp", absl::StrJoin(path, ":"), "Loop"} +
          program.entry};
}

// In a heap that is not fixed and touched, short turns would time page faults.
// Without the cache, no run inherits code from another.
Words CommonFlags(const Setting& setting) {
  Words flags = {"-Xms1g", "-Xmx1g", "-XX:+AlwaysPreTouch",
                 "-XX:-AutoCreateSharedArchive"};
  if (!setting.profiles) return flags;
  return flags +
         Words{"-XX:+UnlockDiagnosticVMOptions", "-XX:+DumpPerfMapAtExit"};
}

Words TenonLauncher(const Setting& setting, const char* runtime = "tenon") {
  return Words{setting.CommandOf(runtime)} + CommonFlags(setting) +
         setting.tenon_flags;
}

bool IsBuild(const std::string& peer) { return peer.starts_with('/'); }
bool IsThisBuild(const std::string& peer) {
  return peer == kWithoutTool || peer == kDefaultRuntime;
}

Prepared PeerLauncher(const std::string& peer, const Setting& setting) {
  if (IsThisBuild(peer)) return {TenonLauncher(setting)};
  const Words launcher =
      Words{IsBuild(peer) ? peer : setting.CommandOf(kHotSpot)} +
      CommonFlags(setting);
  if (peer == "ZGC") return {launcher + Words{"-XX:+UseZGC"}};
  if (peer == "Shenandoah") {
    return {launcher +
            Words{"-XX:+UseShenandoahGC", "-XX:ShenandoahGCMode=generational"}};
  }
  if (peer != "Graal") return {launcher};
  // The JDK has an empty module for the compiler, which these jars replace.
  Prepared jars = InstallJars(setting.root + "/benchmarks/graal.jars", setting);
  if (!jars.failure.empty()) return jars;
  return {launcher +
          Words{"-XX:+UnlockExperimentalVMOptions", "-XX:+EnableJVMCI",
                "-XX:+UseGraalJIT",
                "--upgrade-module-path=" + absl::StrJoin(jars.words, ":")}};
}

// The debugger runs on HotSpot, and must outlive the VM.
Prepared ToolLauncher(const Tool& tool, const Setting& setting,
                      std::optional<Child>& debugger) {
  std::string flag = tool.flag;
  if (tool.needs_debugger) {
    Child& child = debugger.emplace(setting.Isolated(
        {setting.CommandOf(kHotSpot), "-XX:TieredStopAtLevel=1", "-cp",
         setting.root + kLoopJar, "Onlooker"},
        setting.scratch));
    const std::optional<std::string> address = child.Receive();
    if (!address) {
      return {.failure =
                  "the debugger did not start: " + child.Finish().Failure()};
    }
    absl::StrAppend(&flag, absl::StripAsciiWhitespace(*address));
  }
  return {TenonLauncher(setting) + Words{flag}};
}

// A VM in benchmarks/loop/Loop.java. It is frozen between its turns, so its
// compiler and collector neither disturb a rival nor work for free.
class LoopingVm {
 public:
  explicit LoopingVm(Command command) : command_(std::move(command)) {}

  Turn TakeTurn(double seconds) {
    static const RE2 report(
        R"(turn: (\d+) x (\d+) ns, compiled for (\d+) ms, result (\w+))");
    Child& child = child_ ? *child_ : child_.emplace(command_);
    child.Thaw();
    child.Send(absl::StrCat(std::lround(seconds * 1e3)));
    while (const std::optional<std::string> line = child.Receive()) {
      Turn turn;
      if (RE2::PartialMatch(*line, report, &turn.iterations, &turn.seconds_each,
                            &turn.compiling_seconds, &turn.result)) {
        child.Freeze();
        turn.seconds_each /= 1e9;
        turn.compiling_seconds /= 1e3;
        return turn;
      }
      // The VM's own words: a log that a flag asked for, or a crash's report.
      std::fprintf(stderr, "%s\n", line->c_str());
    }
    const std::string failure = Finish();
    return {failure.empty() ? "it ended before its turn did" : failure};
  }

  // These return what went wrong.
  std::string Profile(const std::string& path) {
    if (!child_) return "";
    WriteFile(path, "");
    Child perf({{"perf", "record", "--quiet", "--no-buildid-cache", "--pid",
                 absl::StrCat(child_->id()), "--output", path, "--", "sleep",
                 absl::StrCat(kProfileSeconds)}});
    std::string failure = TakeTurn(kProfileSeconds).failure;
    const Outcome outcome = perf.Finish();
    if (!failure.empty() || outcome.wait_status == 0) return failure;
    Fail("perf failed: " + outcome.Failure());
  }
  std::string Finish() {
    std::string failure = child_ ? child_->Finish().Failure() : "";
    child_.reset();
    return failure;
  }

 private:
  const Command command_;
  std::optional<Child> child_;
};

// Tenon is the first. Another build is named after its place in the list.
std::vector<Player> NamePlayers(const Program& program, const Words& peers) {
  std::vector<Player> players = {
      {{.name = program.is_for_lowpause ? "lowpause" : kDefaultRuntime}}};
  for (const std::string& peer : peers) {
    const std::string name =
        IsBuild(peer) ? absl::StrCat("peer ", players.size()) : peer;
    players[0].contender.beside.push_back(name);
    players.push_back(
        {{.name = name, .is_reference = !IsBuild(peer) && !IsThisBuild(peer)}});
  }
  return players;
}

Benchmark Run(const Program& program, const Setting& setting,
              const Progress& progress) {
  progress("installing and compiling");
  Words peers = setting.peers;
  if (program.tool != nullptr) {
    peers = {kWithoutTool};
  } else if (peers.empty() && program.is_for_lowpause) {
    peers = {kDefaultRuntime, "Shenandoah", "ZGC"};
  } else if (peers.empty()) {
    peers = {"HotSpot"};
  }
  std::vector<Player> players = NamePlayers(program, peers);
  const Prepared arguments = Build(program, setting);
  const Words temporary = {"-Djava.io.tmpdir=" + setting.scratch};
  std::optional<Child> debugger;
  const Prepared own =
      program.tool != nullptr
          ? ToolLauncher(*program.tool, setting, debugger)
          : Prepared{TenonLauncher(setting, program.runtime())};
  std::deque<LoopingVm> vms;
  for (size_t i = 0; i < players.size(); ++i) {
    const Prepared launcher =
        i == 0 ? own : PeerLauncher(peers[i - 1], setting);
    LoopingVm& vm = vms.emplace_back(
        setting.Isolated(launcher.words + temporary + arguments.words,
                         absl::StrCat(setting.scratch, "/cache-", i)));
    players[i].take_turn = [&vm](double time) { return vm.TakeTurn(time); };
    players[i].contender.command =
        absl::StrJoin(launcher.words + program.entry, " ");
    players[i].contender.failure = arguments.failure + launcher.failure;
  }

  Schedule schedule = program.schedule;
  if (setting.rounds != 0) schedule.rounds = setting.rounds;
  if (setting.longest_warm_up) {
    schedule.longest_warm_up = *setting.longest_warm_up;
  }
  PlayInTurns(players, /*judge=*/1, schedule, progress);

  Benchmark benchmark = {program.name, program.description};
  for (size_t i = 0; i < players.size(); ++i) {
    Contender& contender = players[i].contender;
    std::string failure;
    if (setting.profiles && !contender.series.empty()) {
      progress("profiling " + contender.name);
      failure = vms[i].Profile(absl::StrCat(
          setting.results, "/", program.name, "/",
          absl::StrReplaceAll(contender.name, {{" ", "-"}}), ".perf"));
    }
    failure += vms[i].Finish();
    if (!failure.empty()) contender.Disqualify(failure);
    benchmark.contenders.push_back(contender);
  }
  return benchmark;
}

std::string ForShell(const std::string& word) {
  if (RE2::FullMatch(word, R"([\w/.:=+-]+)")) return word;
  return '\'' + absl::StrReplaceAll(word, {{"'", R"('\'')"}}) + '\'';
}

}  // namespace

std::vector<Job> SteadyJobs(const Setting& setting) {
  std::vector<Job> jobs;
  for (const Program& program : AllPrograms(setting)) {
    jobs.push_back({program.name,
                    [program, &setting](const Progress& progress) {
                      return Run(program, setting, progress);
                    },
                    /*is_long=*/true});
  }
  return jobs;
}

std::string CheckedPeer(const std::string& value) {
  if (value == "HotSpot" || value == "Graal") return value;
  if (!Exists(value) || IsFolder(value)) {
    Fail("--beside needs HotSpot, Graal or a VM's path, not '" + value + "'");
  }
  return AbsolutePath(value);
}

std::string LoopCommand(const std::string& name, const Setting& setting) {
  const std::vector<Program> all = AllPrograms(setting);
  const auto program = std::ranges::find(all, name, &Program::name);
  if (program == all.end() || program->tool != nullptr) {
    Fail("steady/, concurrent/ and kernels/ have no '" + name +
         "'; --list names them");
  }
  const Prepared arguments = Build(*program, setting);
  if (!arguments.failure.empty()) Fail(arguments.failure);
  Words words = TenonLauncher(setting, program->runtime()) + arguments.words +
                Words{"60"};
  std::ranges::transform(words, words.begin(), ForShell);
  return absl::StrJoin(words, " ");
}

}  // namespace tenon::bench
